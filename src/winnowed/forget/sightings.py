"""Where a name's words stand in a text, and in what form. Whom they mean is `bearer`'s to say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from winnowed.forget.names import KeyedWord, NameMention, Naming, is_everyday, words_of
from winnowed.text.cues import is_calendar_word
from winnowed.text.sentences import sentences
from winnowed.text.spelling import is_respelling
from winnowed.text.terms import STOP_WORDS, fold, is_unspaced, stem

Key = tuple[str, ...]
Form = Literal["long", "single", "other", "doubtful", "word"]
"""A name of several words; of one; a longer name around it; perhaps a name; no name."""

_JOINS = re.compile(r"[\s_.\-‐+&'’]{1,3}")
_CAPITALISED_BEFORE = re.compile(r"\b([^\W\d_a-z]\w*) \Z")
_PROSE_WORDS, _SHORT_WORD = 3, 4


@dataclass(frozen=True, slots=True)
class Sighting:
    start: int
    end: int
    form: Form
    word: str = ""
    """The one word that was seen, unless the form is long."""
    title: str | None = None
    role: str | None = None
    capitalised: bool = True
    leads: bool = False
    """Whether it opens a sentence as a subject might: "Victor sounds…", not "Mark the…"."""
    follows: str = ""
    """The capitalised word just before it, folded: "new" in "New York"."""


@dataclass(frozen=True)
class Spellings:
    long: frozenset[Key]
    single: frozenset[str]
    """Names of one word, and the ends of the long ones."""
    others: frozenset[Key]
    """Longer names that hold one of these and belong to other entities."""
    acronyms: frozenset[str]
    """Everyday words that are this name only in capitals: US, IT."""
    is_person: bool
    naming: Naming

    @cached_property
    def words(self) -> set[str]:
        whole = {*self.single, *(max(key, key=len) for key in self.long)}
        # An apostrophe may follow the first letter: O'Brien, D'Souza.
        return {word[1:] if word[0] in "od" and len(word) > _SHORT_WORD else word for word in whole}

    def may_be_in(self, text: str) -> bool:
        folded = fold(text)
        return any(word in folded for word in self.words)

    def in_text(self, text: str) -> list[Sighting]:
        if not self.may_be_in(text):
            return []
        # A long name may be wrapped over two lines, or be split as two sentences at an initial.
        words = words_of(text)
        whole = dict(self._long_in(text, words))
        found = list(self._unspaced_in(text))
        starts, at = sorted(whole), 0
        for start, end in sentences(text):
            inside = []
            while at < len(starts) and starts[at] < end:
                inside.append((starts[at] - start, whole[starts[at]] - start))
                at += 1
            if inside or self.may_be_in(text[start:end]):
                found += [
                    replace(each, start=each.start + start, end=each.end + start)
                    for each in self._in_sentence(text[start:end], inside)
                ]
        ends = set(whole.values())
        return [each for each in found if each.form == "long" or each.end not in ends]

    def in_label(self, text: str) -> list[Sighting]:
        """Tags, paths and keys are in lower case whether they are names or not."""
        if not self.may_be_in(text):
            return []
        words = words_of(text)
        if " " in text and (len(words) >= _PROSE_WORDS or not text.islower()):
            return self.in_text(text)
        whole = list(self._long_in(text, words))
        found = [*self._unspaced_in(text), *(Sighting(a, b, "long") for a, b in whole)]
        for word in words:
            if word.key in self.single and not any(a <= word.start < b for a, b in whole):
                is_upper = text[word.start].isupper()
                is_plain = not is_everyday(word.key) or (is_upper and word.key in STOP_WORDS)
                is_name = self.naming.is_rare(word.key) or (len(words) == 1 and is_plain)
                form: Form = "single" if is_name else "doubtful"
                found.append(Sighting(word.start, word.end, form, word.key, None, None, is_upper))
        return found

    def _long_in(self, text: str, words: Sequence[KeyedWord]) -> Iterator[tuple[int, int]]:
        joined = {"".join(key) for key in self.long}
        parts = {word for key in self.long for word in key}
        longest_first = sorted(self.long, key=lambda key: (-len(key), key))
        taken = 0
        for at, word in enumerate(words):
            is_near = word.key in parts or (at + 1 < len(words) and words[at + 1].key in parts)
            if at < taken or not (is_near or word.key in joined):
                continue
            sizes = (_spelled(text, words, at, key) for key in longest_first)
            if size := 1 if word.key in joined else next(filter(None, sizes), 0):
                taken = at + size
                yield word.start, words[taken - 1].end

    def _unspaced_in(self, text: str) -> Iterator[Sighting]:
        for word in sorted(self.single):
            for found in re.finditer(re.escape(word), text) if is_unspaced(word) else ():
                yield Sighting(*found.span(), "single" if len(word) > 1 else "doubtful", word)

    def _in_sentence(self, sentence: str, whole: Sequence[tuple[int, int]]) -> Iterator[Sighting]:
        names = self.naming.find(sentence)
        for start, end in whole:
            name = _name_at(names, start) or NameMention(start, end)
            around, own = _keys(sentence[name.start : max(name.end, end)]), sentence[start:end]
            form: Form = "other" if around in self.others and name.start >= start else "long"
            form = "other" if around in self.others and name.certain else form
            if own.islower() and any(map(is_everyday, _keys(own))):
                form = "doubtful"
            yield Sighting(start, end, form, "", name.title, name.role)
        for word in words_of(sentence):
            is_taken = any(start <= word.start < end for start, end in whole)
            if word.key in self.single and not is_taken and not is_unspaced(word.key):
                yield self._single(sentence, word, names)
            elif not is_taken and sentence[word.start].isupper() and self._is_inflected(word.key):
                yield Sighting(word.start, word.end, "doubtful")

    def _is_inflected(self, key: str) -> bool:
        """Where names take endings, this may be a form of the name, or another with its stem."""
        return not key.isascii() and stem(key) in map(stem, self.single)

    def _single(self, sentence: str, word: KeyedWord, names: Sequence[NameMention]) -> Sighting:
        seen = Sighting(word.start, word.end, "word", word.key)
        letter = sentence[word.start]
        if not letter.isupper():
            return self._in_lower_case(sentence, replace(seen, capitalised=not letter.islower()))
        is_miswritten = word.key in self.acronyms and not sentence[word.start : word.end].isupper()
        if is_miswritten or (name := _name_at(names, word.start)) is None:
            return seen
        ahead = _CAPITALISED_BEFORE.search(sentence, max(0, word.start - 40), word.start)
        follows = fold(ahead[1]) if ahead else ""
        seen = replace(seen, title=name.title, role=name.role, follows=follows)
        before, after = (
            _keys(sentence[name.start : word.start]),
            _keys(sentence[word.end : name.end]),
        )
        if not before and not after:
            is_name = self.naming.is_rare(word.key) or name.certain
            leads = not STOP_WORDS.issuperset(_keys(sentence[word.end :])[:1])
            return replace(seen, form="single" if is_name else "doubtful", leads=leads)
        if is_everyday(word.key):
            return replace(seen, form="other" if name.certain else "doubtful")
        return self._among_capitals(sentence, seen, before, after, name.certain)

    def _among_capitals(
        self, sentence: str, seen: Sighting, before: Key, after: Key, certain: bool
    ) -> Sighting:
        """Tell "New York" and "Felix Braun" from "Email Victor", "V. Crane" and a heading."""
        before = () if before and before[-1] in STOP_WORDS and len(before[-1]) > 1 else before
        after = () if after and after[0] in STOP_WORDS else after
        firsts = {key[0] for key in self.long}
        if not after and len(before) == 1 and any(first[0] == before[0] for first in firsts):
            return replace(seen, form="single", title=before[0])
        is_rare = self.naming.is_rare(seen.word)
        is_first_name = seen.word in firsts or (not self.long and (self.is_person or is_rare))
        follows_an_opener = len(before) == 1 and not certain and not after and is_first_name
        is_known = (*before, seen.word, *after) in self.others
        in_heading = sentence.istitle() and is_rare and not is_known
        if follows_an_opener or in_heading or not (before or after):
            return replace(seen, form="single")
        return replace(seen, form="other" if certain or is_known or after else "doubtful")

    def _in_lower_case(self, sentence: str, seen: Sighting) -> Sighting:
        """Where a writer uses capitals, a word without one is seldom a name."""
        start, is_uncased = seen.start, not any(letter.isupper() for letter in sentence)
        if is_everyday(seen.word):
            is_meant = is_uncased and self.is_person and self.naming.is_read_at(sentence, start)
            return replace(seen, form="single") if is_meant else seen
        raised = sentence[:start] + sentence[start].upper()[0] + sentence[start + 1 :]
        name = _name_at(self.naming.find(raised), start) or NameMention(start, seen.end)
        is_surname = any(seen.word == key[-1] for key in self.long)
        is_rare = self.naming.is_rare(seen.word) and not (is_surname and not is_uncased)
        is_shown = name.role is not None or sentence.startswith(("'s", "’s"), seen.end)
        if (
            is_rare
            or name.title
            or (is_uncased and (is_shown or self.naming.is_read_at(sentence, start)))
        ):
            return replace(seen, form="single", title=name.title, role=name.role)
        return replace(seen, form="doubtful") if is_uncased else seen


def _spelled(text: str, words: Sequence[KeyedWord], at: int, key: Key) -> int:
    """How many words from here spell the name, with an initial or surname first. Else 0."""
    for size in (len(key), len(key) + 1):
        run = words[at : at + size]
        keys = tuple(word.key for word in run)
        gaps = [text[one.end : other.start] for one, other in pairwise(run)]
        if len(run) < size:
            break
        if size == len(key) == 2 and keys[::-1] == key and gaps[0] in (", ", "_", "-"):
            return size
        if not all(_JOINS.fullmatch(gap) for gap in gaps):
            continue
        if size > len(key):
            is_middle = text[run[1].start].isupper() and text[run[0].start].isupper()
            if is_middle and not is_calendar_word(keys[1]) and (keys[0], *keys[2:]) == key:
                return size if gaps[0] == " " and (len(keys[1]) == 1 or gaps[1] == " ") else 0
        elif keys == key or is_respelling(" ".join(keys), " ".join(key)):
            ends_sentence = any(gap == ". " for gap in gaps) and min(map(len, key)) > 2
            return 0 if ends_sentence else size
    return 0


def _keys(text: str) -> Key:
    return tuple(word.key for word in words_of(text))


def _name_at(names: Sequence[NameMention], position: int) -> NameMention | None:
    return next((name for name in names if name.start <= position < name.end), None)
