"""Sentences that repeat forgotten memories. The nearer to a source, the less has to match."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message, Role
from winnowed.forget.names import Naming, words_of
from winnowed.forget.spans import FoundWords
from winnowed.text.cues import has_cue
from winnowed.text.sentences import sentences
from winnowed.text.sought import longest_roots
from winnowed.text.terms import fold, terms

_RESTATED_SHARE = 0.75
_RECITED_TERMS, _RECITED_EXTRA = 4, 2
"""With this many terms of a memory, and no more than so many others, a sentence recites it."""
_TELLING_TERMS = 3
"""With fewer, only the assistant is taken to mean the memory by using them all."""
_SHORT_VERB, _SHORT_CODE = 5, 4
_MOST_HINTS = 40
_MASK = re.compile(r"\[[a-z_ ]+\]")
_CLAUSE_END = re.compile(r"[:;,.!?。\"“”()]\s|\s[-–—]\s")


@dataclass(frozen=True, slots=True)
class FunctionFinder:
    """A `Finder` made of one function."""

    words: Collection[str]
    find: Callable[[str], list[FoundWords]]

    def in_text(self, text: str, place: str) -> list[FoundWords]:
        return self.find(text)

    in_label = in_text


class Echoes:
    def __init__(
        self,
        doomed: Sequence[Memory],
        sessions: Collection[str],
        shared: Collection[str],
        naming: Naming,
    ) -> None:
        """`sessions` are those that the memories came from. Memories that stay have `shared`."""
        self.sessions, self._naming = sessions, naming
        self._terms = {m.id: set(terms(m.text)) - set(terms(m.speaker or "")) for m in doomed}
        self.words = {root for m in doomed for root in longest_roots(fold(m.text), 2)}
        self._names = {
            term: word
            for memory in doomed
            for word in _names_and_codes(memory.text, naming)
            for term in terms(word)[:1]
            if term in self._terms[memory.id] and term not in shared
        }
        self._hints = {*self.words, *self._names.values()}
        self._copies: dict[str, list[Memory]] = defaultdict(list)
        for memory in doomed:
            self._copies[_plain(memory.text)].append(memory)
        self._masked = [_masked(m.text) for m in doomed if _MASK.search(m.text)]
        # Versions share most words, so each is looked up by those that set it apart.
        distinct = {frozenset(self._terms[memory.id]): memory for memory in doomed}
        counts = Counter(term for held in distinct for term in held)
        self._by_term: dict[str, list[Memory]] = defaultdict(list)
        for held, memory in distinct.items():
            fewest = min((counts[term] for term in held), default=0)
            for term in (term for term in held if counts[term] == fewest):
                self._by_term[term].append(memory)

    def telling(self, memory: Memory) -> set[str]:
        """Its terms, less the verb of "I like…", which any reply might use."""
        opening = memory.text.split(maxsplit=2)
        has_verb = len(opening) == 3 and len(opening[1]) <= _SHORT_VERB
        is_own = has_verb and has_cue("first_person", opening[0])
        verb = terms(opening[1]) if is_own and not has_cue("possession", opening[0]) else ()
        return self._terms[memory.id].difference(verb) or self._terms[memory.id]

    def restates(self, text: str) -> bool:
        return any(self._restated(set(terms(text))))

    def in_message(self, message: Message, telling: Collection[str]) -> list[FoundWords]:
        """In a session that a memory came from. Any `telling` word is enough."""
        return self._near(message.text, telling, message.role)

    def may_be_elsewhere(self, text: str) -> bool:
        """What a message must pass for `elsewhere` to find anything in it."""
        return self._may_be_in(text) and self.restates(text)

    def elsewhere(self, message: Message) -> list[FoundWords]:
        """In another session, only the speaker's same words, or the assistant reciting them."""
        if not self.may_be_elsewhere(message.text):
            return []
        hits = []
        for start, end in sentences(message.text):
            sentence = message.text[start:end]
            held = set(terms(sentence))
            if restated := list(self._restated(held)):
                same = self._copies.get(_plain(sentence), ())
                sure = any(_is_speaker(message, memory) for memory in same) or any(
                    self._recites(message, held, memory) for memory in restated
                )
                hits.append(FoundWords(start, end, sure))
        return hits

    def in_text(self, text: str, place: str) -> list[FoundWords]:
        """In a payload or a label: a copy, word for word, that is a clause of its own."""
        if place in self.sessions:
            return self._near(text, (), "user") or self._copied(text)
        return self._copied(text)

    in_label = in_text

    def as_near(self) -> FunctionFinder:
        return FunctionFinder(self.words, lambda text: self._near(text, (), "assistant"))

    def as_doubts(self) -> FunctionFinder:
        """A document came from no conversation, whatever it says."""
        return FunctionFinder(
            self.words, lambda text: [FoundWords(a, b, False) for a, b, _ in self._copied(text)]
        )

    def _may_be_in(self, text: str) -> bool:
        """Far cheaper than finding a long text's terms, while there are few words to look for."""
        if not 0 < len(self._hints) <= _MOST_HINTS:
            return True
        folded = fold(text)
        return any(hint in folded for hint in self._hints)

    def _near(self, text: str, telling: Collection[str], role: Role) -> list[FoundWords]:
        def verdict(part: str) -> bool | None:
            held = set(terms(part))
            if not held.isdisjoint(telling) or _plain(part) in self._copies:
                return True
            restated = [self._terms[memory.id] for memory in self._restated(held)]
            names = [self._names[term] for term in held if term in self._names]
            if not restated and not names:
                return None
            return any(map(self._naming.is_rare, names)) or any(
                own <= held and (len(own) >= _TELLING_TERMS or role == "assistant" or own == held)
                for own in restated
            )

        if not telling and not self._may_be_in(text):
            return []
        # Most texts fail as a whole, which spares splitting them.
        spans = sentences(text) if verdict(text) is not None else ()
        judged = ((start, end, verdict(text[start:end])) for start, end in spans)
        return [FoundWords(start, end, sure) for start, end, sure in judged if sure is not None]

    def _copied(self, text: str) -> list[FoundWords]:
        if not self._may_be_in(text):
            return []
        if self._is_copy(text):
            return [FoundWords(0, len(text), True)]
        hits = []
        for start, end in sentences(text):
            sentence = text[start:end]
            if (sure := self._has_copy(sentence)) or self.restates(sentence):
                hits.append(FoundWords(start, end, sure))
        return hits

    def _has_copy(self, sentence: str) -> bool:
        starts = [0, *(found.end() for found in _CLAUSE_END.finditer(sentence))]
        return any(self._is_copy(sentence[start:]) for start in starts[:8])

    def _is_copy(self, text: str) -> bool:
        plain = _plain(text)
        is_same = " " in plain or not plain.isascii()
        return (is_same and plain in self._copies) or any(m.fullmatch(plain) for m in self._masked)

    def _restated(self, held: set[str]) -> Iterator[Memory]:
        for term in held:
            for memory in self._by_term.get(term, ()):
                own = self._terms[memory.id]
                if len(own & held) >= max(min(2, len(own)), _RESTATED_SHARE * len(own)):
                    yield memory

    def _recites(self, message: Message, held: set[str], memory: Memory) -> bool:
        own = self._terms[memory.id]
        is_whole = len(own) >= _RECITED_TERMS and own <= held
        could_recall = message.at >= memory.said_at and _reaches(memory, message)
        is_bare = len(held - own) <= _RECITED_EXTRA
        return message.role == "assistant" and is_whole and could_recall and is_bare


def _is_speaker(message: Message, memory: Memory) -> bool:
    is_theirs = message.name == memory.speaker if memory.speaker else message.owner
    return is_theirs and _reaches(memory, message)


def _reaches(memory: Memory, message: Message) -> bool:
    return memory.agent_id in (None, message.agent_id) and memory.project in (None, message.project)


def _names_and_codes(text: str, naming: Naming) -> list[str]:
    found = [
        word.key
        for start, end in sentences(text)
        for name in naming.find(text[start:end])
        if " " in text[start + name.start : start + name.end] or name.certain
        for word in words_of(text[start + name.start : start + name.end])
    ]
    codes = (word for word in terms(text) if any(map(str.isdigit, word)))
    return [*found, *(code for code in codes if len(code) > _SHORT_CODE)]


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(text)))


def _masked(statement: str) -> re.Pattern[str]:
    """Payloads are not masked, so a mask such as `[card]` stands for whatever it hid."""
    pieces = [re.escape(_plain(piece)) for piece in _MASK.split(statement)]
    return re.compile(
        ".{1,200}?".join(pieces[:4]) + ".*" * (len(pieces) > 4) if any(pieces) else "$^"
    )
