"""Later mentions of a value that was already found, where nothing else would give it away."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Protocol, runtime_checkable

from winnowed.text.patterns import word_set
from winnowed.text.redaction.shapes import is_mixed
from winnowed.text.redaction.spans import MASK, SENSITIVE_CLASSES, Masked, MaskSpan

WORD = re.compile(r"[A-Za-z\d]+|[^\W\d_]")
# Stock passwords are also everyday words; masking each mention would erase the conversation.
_STOCK = word_set("""
    admin root test user guest pass default example postgres postgresql mysql redis mongo rabbitmq
    docker ubuntu debian oracle elastic minio grafana demo local localhost development
""").union(SENSITIVE_CLASSES)
_FEW = 32
_LONGEST_WORDS = 20
_PLAIN_WORDS = re.compile(r"(?!.*[^aeiouy_-]{5})[A-Z]?[a-z]{1,14}(?:[_-][a-z]+)?")
_GROUPED_NUMBER = re.compile(r"(?=(?:\D{0,3}\d){7})[\d ()+./-]{8,40}")
_SETS = re.compile(r"""(?:[=:>|]\s*|["']\s*,\s*|\s-\w|-\w+\s)\\?["']?$""")


def is_worth_tracking(value: str) -> bool:
    return 4 <= len(value) <= 4000 and value.lower() not in _STOCK and not MASK.search(value)


def spellings_of(value: str) -> list[str]:
    """A value as it may come back: a number grouped otherwise, a password in a lower-case slug."""
    if _GROUPED_NUMBER.fullmatch(value):
        groups = WORD.findall(value)
        return [value, *(gap.join(groups) for gap in ("", " ", "-"))]
    return [value, value.lower()] if is_mixed(value) and len(value) <= _LONGEST_WORDS else [value]


def is_everyday(text: str, start: int, end: int) -> bool:
    """Whether a value may well turn up by chance, so that only a direct reply can echo it.

    A word in a setting is often the name of the project or its user, as in `DB_PASSWORD=shop`.
    """
    value = text[start:end]
    if value.isdigit():
        return len(value) == 3
    is_setting = _SETS.search(text, max(0, start - 8), start) is not None
    if value.lower() in _STOCK:
        return not is_setting
    return is_setting and is_plain_word(value)


def is_plain_word(value: str) -> bool:
    """A word or two that can be pronounced, as a name can and a generated password cannot."""
    return 4 <= len(value) <= _LONGEST_WORDS and _PLAIN_WORDS.fullmatch(value) is not None


@runtime_checkable
class ValueFinder(Protocol):
    def find(self, text: str) -> Iterator[MaskSpan]: ...


def finder_of(known: Iterable[str] | ValueFinder) -> ValueFinder:
    return known if isinstance(known, ValueFinder) else KnownValues(known)


class KnownValues:
    """Values filed by their first word, so that one pass finds them, however many there are."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._kinds: dict[str, Masked] = {}
        self._placements: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        self.update(values)

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def update(self, values: Iterable[str], kind: Masked = "secret") -> None:
        for value in values:
            if anchor := WORD.search(value):
                self._kinds.setdefault(value, kind)
                self._placements[anchor[0]].add((anchor.start(), len(value)))

    def find(self, text: str) -> Iterator[MaskSpan]:
        """Each whole-word occurrence."""
        if len(self._kinds) <= _FEW and not any(value in text for value in self._kinds):
            return
        for word in WORD.finditer(text):
            for offset, length in self._placements.get(word[0], ()):
                start = word.start() - offset
                end = start + length
                kind = self._kinds.get(text[start:end]) if start >= 0 and end <= len(text) else None
                if kind and not is_mid_word(text, end):
                    yield MaskSpan(start, end, kind)


def is_mid_word(text: str, position: int) -> bool:
    pair = text[position - 1 : position + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
