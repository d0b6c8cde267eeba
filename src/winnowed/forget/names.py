"""Which names a sentence mentions. All that erasure knows about reading names is here."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby

from winnowed.domain.time import utc_now
from winnowed.text.aliases import is_title
from winnowed.text.cues import has_cue, is_calendar_word
from winnowed.text.dates import find_dates
from winnowed.text.roles import ROLES, role_of
from winnowed.text.terms import STOP_WORDS, fold
from winnowed.workspace import Workspace
from winnowed.write.entities.relating import relations_of
from winnowed.write.extraction import names_in_text

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u0652\u0900-\u0963])+"
_PARTICLE = re.compile(r"(?<!\w)([A-Z])['’](?=[A-Z][a-z])")
_WORD = re.compile(rf"(?:{_PARTICLE.pattern})?{_LETTERS}(?:\+\+|#)?")
_OPENING = re.compile(r"[.!?:\"“(\[*>–—|]|\s-\s")
_LONGEST_WORD, _READ_CHARS = 40, 200


@dataclass(frozen=True, slots=True)
class KeyedWord:
    start: int
    end: int
    key: str
    """Folded."""


@dataclass(frozen=True, slots=True)
class NameMention:
    start: int
    end: int
    title: str | None = None
    role: str | None = None
    """What the sentence says its bearer is to someone: a son, a dentist."""
    ask_reader: Callable[[], bool] | None = None
    """Given where it may owe its capital only to opening the sentence."""

    @property
    def certain(self) -> bool:
        return self.ask_reader is None or self.ask_reader()


def words_of(text: str) -> list[KeyedWord]:
    return [KeyedWord(*found.span(), fold(closed_up(found[0]))) for found in _WORD.finditer(text)]


def closed_up(name: str) -> str:
    """O'Brien is one word, and is also written without its apostrophe."""
    return _PARTICLE.sub(r"\1", name)


def is_everyday(key: str) -> bool:
    """Whether the word is far more often not a name: "will", "us", "may"."""
    return key in STOP_WORDS or is_calendar_word(key)


class Naming:
    """The reader says what is a name. Capitals add to that, since erasure must miss none."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.is_rare = cache(self._is_rare)
        self._read = cache(partial(names_in_text, workspace))

    def _is_rare(self, key: str) -> bool:
        """A word that the encoder has to spell out is too rare to be taken for a common noun."""
        if is_everyday(key):
            return False
        return len(self._workspace.encoder.encode([key[:_LONGEST_WORD]])[0].offsets) != 1

    def is_read_at(self, sentence: str, offset: int) -> bool:
        """Whether the reader takes the word there for a name, or a part of one."""
        first = max(offset - _READ_CHARS, 0)
        names = self._read(sentence[first : offset + _READ_CHARS])
        return any(name.start <= offset - first < name.end for name in names)

    def find(self, sentence: str) -> list[NameMention]:
        """The capitalised names in a sentence, each without its title."""
        words = words_of(sentence)
        has_dates = any(is_calendar_word(word.key) for word in words)
        dates = find_dates(sentence, utc_now()) if has_dates else []
        runs = [self._trimmed(sentence, words, *run) for run in _runs(sentence, words)]
        written = [sentence[words[first].start : words[stop - 1].end] for first, stop, _ in runs]
        roles = {name: role for _, role, name in relations_of(sentence, written) if role in ROLES}
        names = []
        for (first, stop, opens), name in zip(runs, written, strict=True):
            start, end = words[first].start, words[stop - 1].end
            before = words[first - 1].key if first else ""
            title = before if is_title(before) else None
            role = _role_before(sentence, words, first - bool(title)) or _role_after(words, stop)
            role = roles.get(name) or role
            if stop - first == 1 and not role and any(d.start <= start < d.end for d in dates):
                continue
            is_in_doubt = opens and not (role or title)
            ask = partial(self.is_read_at, sentence, start) if is_in_doubt else None
            names.append(NameMention(start, end, title, role, ask))
        return names

    def _trimmed(
        self, sentence: str, words: Sequence[KeyedWord], first: int, stop: int
    ) -> tuple[int, int, bool]:
        """ "Dear Victor", "Aunt May" and "Will Smith" each hold one name. Also whether it opens."""
        opens = first == 0 or bool(_OPENING.search(_gap(sentence, words, first)))
        while stop - first > 1 and (
            is_title(words[first].key)
            or role_of(words[first].key)
            or (opens and self._starts_after(sentence, *words[first : first + 2]))
        ):
            first, opens = first + 1, False
        return first, stop, opens

    def _starts_after(self, sentence: str, opener: KeyedWord, following: KeyedWord) -> bool:
        """A reader that sees no name in "New York" has not shown that "York" stands alone."""
        if self.is_read_at(sentence, opener.start):
            return False
        return is_everyday(opener.key) or self.is_read_at(sentence, following.start)


def _runs(sentence: str, words: Sequence[KeyedWord]) -> list[tuple[int, int]]:
    """The stretches of capitalised words, as positions in `words`."""
    marks, run = [], 0
    for at, word in enumerate(words):
        gap, before = _gap(sentence, words, at), words[at - 1].key if at else ""
        joins = gap in (" ", "-") or (gap in (".", ". ") and (is_title(before) or len(before) == 1))
        is_day = is_calendar_word(word.key) and word.key.endswith("day")
        run += not joins or is_day
        marks.append(run if sentence[word.start].isupper() and word.key != "i" else None)
    grouped = groupby(range(len(words)), marks.__getitem__)
    runs = [list(places) for mark, places in grouped if mark is not None]
    return [(places[0], places[-1] + 1) for places in runs]


def _gap(sentence: str, words: Sequence[KeyedWord], at: int) -> str:
    return sentence[words[at - 1].end if at else 0 : words[at].start]


def _role_before(sentence: str, words: Sequence[KeyedWord], at: int) -> str | None:
    """ "Aunt May", "my tutor Felix"."""
    if at < 1 or _gap(sentence, words, at) not in (" ", ", "):
        return None
    word = words[at - 1].key
    is_owned = at > 1 and has_cue("possession", words[at - 2].key)
    is_next = _gap(sentence, words, at) == " "
    return role_of(word) or (word if is_owned and is_next else None)


def _role_after(words: Sequence[KeyedWord], stop: int) -> str | None:
    """ "May is my aunt", "Felix, our son"."""
    following = [word.key for word in words[stop : stop + 3]]
    following = following[1:] if following[:1] == ["is"] else following[:2]
    is_owned = len(following) == 2 and has_cue("possession", following[0])
    return role_of(following[1]) if is_owned else None
