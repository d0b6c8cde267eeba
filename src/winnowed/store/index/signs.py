"""One bit for each component of a vector, by which very many are compared at once.

It is a bit-sliced index (O'Neil and Quass 1997): each component has a plane with a bit for every
row. A search reads only the planes of the query's largest components, and adds 64 rows at a time.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Mask, Rows
from winnowed.store.index.saved import Loaded, Saving

Floats = NDArray[np.float32]
Bits = NDArray[np.uint64]
Take = Callable[[Rows], Floats]

MOST_BITS = 180_000_000
"""A search reads a quarter of the planes, and up to half while they hold no more bits than this."""
_FEWEST_PLANES = 64
_BLOCK = 1_024
_CENTRE_SAMPLE = 4_096


class Signs:
    """They cover whole blocks of rows. The few rows after those are on every shortlist."""

    def __init__(self, centre: Floats, planes: Bits | None = None) -> None:
        self._centre = centre
        self._planes = np.zeros((len(centre), 0), np.uint64) if planes is None else planes

    @staticmethod
    def about(take: Take, rows: Rows) -> "Signs":
        """Signs are taken about the mean of these rows, where they split them evenly."""
        return Signs(take(rows[:: len(rows) // _CENTRE_SAMPLE | 1]).mean(axis=0))

    def cover(self, take: Take, count: int) -> "Signs":
        """Take in the rows below `count` that are new."""
        starts = range(64 * self._planes.shape[1], count - _BLOCK + 1, _BLOCK)
        if starts:
            blocks = (take(np.arange(start, start + _BLOCK)) > self._centre for start in starts)
            more = [_packed(np.ascontiguousarray(block.T)) for block in blocks]
            self._planes = np.concatenate([self._planes, *more], axis=1)
        return self

    def shortlist(self, query: Floats, allowed: Mask, length: int) -> Rows:
        """In order, about `length` allowed rows whose signs agree most with the query's."""
        centre, covered = self._centre, 64 * self._planes.shape[1]
        query = query - centre * (query @ centre) / max(centre @ centre, 1e-9) * self._is_shared
        count = min(max(MOST_BITS // max(covered, 1), len(query) // 4), len(query) // 2)
        largest = np.argsort(-np.abs(query))[: max(count, _FEWEST_PLANES)].tolist()
        rising, falling = _Sums(), _Sums()
        for rank, at in enumerate(largest):
            counts_twice = 3 * rank < len(largest)
            (rising if query[at] > 0 else falling).add(self._planes[at], int(counts_twice))
        # To invert a sum's few digits is to invert all its planes, give or take a constant.
        for digit, plane in falling.digits():
            rising.add(~plane, digit)
        digits = [plane for _, plane in rising.digits()]
        found = _highest(digits, _packed(allowed[:covered]), length)
        return np.concatenate([found, np.flatnonzero(allowed[covered:]) + covered])

    @property
    def _is_shared(self) -> bool:
        """Whether all rows lie mostly along the centre, which then tells none from another."""
        return bool(self._centre @ self._centre > 0.5)

    def save(self) -> Saving:
        yield "centre", [self._centre]
        yield "planes", [self._planes]

    @staticmethod
    def load(loaded: Loaded) -> "Signs | None":
        return Signs(loaded["centre"], loaded["planes"]) if "centre" in loaded else None


class _Sums:
    """A sum for each row, kept as a plane for each binary digit."""

    def __init__(self) -> None:
        self._totals: dict[int, Bits] = {}
        self._waiting: dict[int, Bits] = {}

    def add(self, plane: Bits, digit: int) -> None:
        """Planes wait for a second, since one full adder takes in two."""
        if (total := self._totals.get(digit)) is None:
            self._totals[digit] = plane.copy()
        elif (other := self._waiting.pop(digit, None)) is None:
            self._waiting[digit] = plane
        else:
            carry = other ^ plane
            total ^= other
            carry &= total
            carry ^= other
            total ^= plane
            self.add(carry, digit + 1)

    def digits(self) -> list[tuple[int, Bits]]:
        """Lowest first."""
        while self._waiting:
            digit = min(self._waiting)
            other = self._waiting.pop(digit)
            self.add(self._totals[digit] & other, digit + 1)
            self._totals[digit] ^= other
        return sorted(self._totals.items())


def _highest(digits: list[Bits], tied: Bits, count: int) -> Rows:
    """Of the rows in `tied`, those with the highest sums; later rows win ties."""
    above = np.zeros_like(tied)
    for digit in reversed(digits):
        higher = tied & digit
        if (found := int(np.bitwise_count(higher).sum())) >= count:
            tied = higher
        else:
            above, tied, count = above | higher, tied ^ higher, count - found
    return np.sort(np.concatenate([_rows_of(above), _rows_of(tied)[-count:]]))


def _packed(bits: Mask) -> Bits:
    return np.packbits(bits, axis=-1).view(np.uint64)


def _rows_of(bits: Bits) -> Rows:
    words = np.flatnonzero(bits != 0)
    places = np.flatnonzero(np.unpackbits(bits[words].view(np.uint8)).view(np.bool_))
    rows: Rows = words[places >> 6] << 6 | places & 63
    return rows
