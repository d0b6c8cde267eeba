"""The part of a long text that a query is about."""

from collections.abc import Sequence

from winnowed.text.terms import fold


def excerpt(text: str, wanted: Sequence[str], size: int) -> str:
    """The stretch of a text, at most `size` characters long, that holds most of the terms."""
    if len(text) <= size:
        return text
    # A stem opens its word, apart from a last "i" for "y". Looking for it beats stemming the text.
    step, asked = max(size // 2, 1), {term.removesuffix("i") or term for term in wanted}
    pieces = (fold(text[at : at + step]) for at in range(0, len(text), step))
    halves = [{stem for stem in asked if stem in piece} for piece in pieces]
    start = step * max(range(len(halves) - 1), key=lambda at: len(halves[at] | halves[at + 1]))
    piece = text[start : start + size]
    if start:
        piece = "…" + piece[1:].partition(" ")[2] if " " in piece[:40] else "…" + piece[1:]
    return piece[:-1] + "…" if start + size < len(text) else piece
