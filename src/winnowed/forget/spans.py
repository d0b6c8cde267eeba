"""Stretches of text, and cutting them out. Pure functions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from winnowed.text.clipping import GAP

Span = tuple[int, int]


class FoundWords(NamedTuple):
    """Words that say what is being forgotten or, if not `sure`, may do."""

    start: int
    end: int
    sure: bool


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def sparing(cuts: Iterable[Span], kept: Iterable[Span]) -> list[Span]:
    """What is left of the cuts outside the kept spans."""
    left = list(cuts)
    for start, end in merged(kept):
        pieces = (piece for a, b in left for piece in ((a, min(b, start)), (max(a, end), b)))
        left = [(a, b) for a, b in pieces if a < b]
    return left


def blanked(text: str, cuts: Iterable[Span]) -> str:
    """The length stays, so that other memories' offsets stay right."""
    pieces = _pieces(text, cuts)
    return "".join(kept + (GAP if size >= len(GAP) else "").ljust(size) for kept, size in pieces)


def shortened(text: str, cuts: Iterable[Span]) -> str:
    return "".join(kept + GAP * bool(size) for kept, size in _pieces(text, cuts))


def leaves_words(text: str, cuts: Iterable[Span]) -> bool:
    return any(letter.isalnum() for kept, _ in _pieces(text, cuts) for letter in kept)


def _pieces(text: str, cuts: Iterable[Span]) -> Iterator[tuple[str, int]]:
    """Each stretch that stays, with the size of the cut after it."""
    position = 0
    for start, end in merged(cuts):
        yield text[position:start], max(0, min(end, len(text)) - start)
        position = end
    yield text[position:], 0
