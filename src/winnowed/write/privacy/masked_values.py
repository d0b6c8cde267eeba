"""Find masked values in later turns, from their traces alone."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from winnowed.text.redaction.repeats import WORD, is_mid_word
from winnowed.text.redaction.spans import MASK, MaskSpan
from winnowed.write.privacy.key import TraceKey
from winnowed.write.privacy.traces import Value, shape_of


def value_of(text: str, key: TraceKey, *, replies_only: bool) -> Value | None:
    first = WORD.search(text)
    if first is None:
        return None
    tags = key.tag(text), key.tag(first[0])
    return Value(*tags, first.start(), len(text), shape_of(text), replies_only)


class MaskedValues:
    def __init__(self, key: TraceKey) -> None:
        self._key = key
        self._tags: set[str] = set()
        self._placements: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        self._shapes: defaultdict[tuple[int, int], set[str]] = defaultdict(set)

    def __bool__(self) -> bool:
        return bool(self._tags or self._shapes)

    def __contains__(self, value: str) -> bool:
        return self._key.tag(value) in self._tags

    def add(self, value: Value) -> None:
        self._tags.add(value.tag)
        self._placements[value.first_word].add((value.offset, value.length))

    def add_shape(self, value: Value) -> None:
        """For a value whose tags another key made: all that looks like it is masked."""
        self._shapes[value.offset, value.length].add(value.shape)

    def find(self, text: str) -> Iterator[MaskSpan]:
        if not self:
            return
        tag = cache(self._key.tag)
        text = MASK.sub(lambda mask: "\0" * len(mask[0]), text)
        for word in WORD.finditer(text):
            for placement in (*self._placements.get(tag(word[0]), ()), *self._shapes):
                start = word.start() - placement[0]
                end = start + placement[1]
                if start < 0 or end > len(text) or is_mid_word(text, end):
                    continue
                found, shapes = text[start:end], self._shapes.get(placement)
                if "\0" in found:
                    continue
                if (shapes and shape_of(found) in shapes) or self._key.tag(found) in self._tags:
                    yield MaskSpan(start, end, "secret")
