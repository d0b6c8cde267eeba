"""Arrays that grow, and the few operations on them that search repeats."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Rows = NDArray[np.intp]
Scores = NDArray[Any]
Mask = NDArray[np.bool_]
T = TypeVar("T")
LEADERS = 512


class Growing:
    """An array that is appended to along its first axis, in amortised constant time."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self._buffer: NDArray[Any] = np.zeros((0, *shape), dtype)
        self.values = self._buffer

    @staticmethod
    def over(buffer: NDArray[Any], size: int | None = None) -> "Growing":
        """One that starts with the buffer's first rows, and grows into the rest."""
        growing = Growing(buffer.dtype)
        growing._buffer, growing.values = buffer, buffer[:size]
        return growing

    def extend(self, more: NDArray[Any]) -> None:
        size, needed = len(self.values), len(self.values) + len(more)
        if needed > len(self._buffer):
            grown = np.empty((needed + size // 2, *self._buffer.shape[1:]), self._buffer.dtype)
            grown[:size] = self.values
            self._buffer = grown
        self._buffer[size:needed] = more
        self.values = self._buffer[:needed]


class Codes(Generic[T]):
    """Numbers each distinct value in order of arrival. None is always 0."""

    def __init__(self, values: Sequence[T | None] = (None,)) -> None:
        self.code_of: dict[T | None, int] = dict(zip(values, range(len(values)), strict=True))

    def __len__(self) -> int:
        return len(self.code_of)

    def encode(self, values: Sequence[T | None]) -> Rows:
        known = self.code_of
        for value in dict.fromkeys(values):
            known.setdefault(value, len(known))
        return np.fromiter(map(known.__getitem__, values), np.intp, len(values))


def joined(blobs: Sequence[bytes], dtype: np.dtype[Any]) -> tuple[NDArray[Any], Rows]:
    """The items of many packed arrays, end to end, and how many each has."""
    counts = np.fromiter(map(len, blobs), np.intp, len(blobs)) // dtype.itemsize
    return np.frombuffer(b"".join(blobs), dtype), counts


def spans(starts: Rows, ends: Rows) -> Rows:
    """The numbers of many ranges, end to end."""
    lengths = ends - starts
    numbers: Rows = np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    return numbers


def distinct(rows: Rows) -> Rows:
    """As `np.unique`, which hashes and is several times slower on so few."""
    ordered = np.sort(rows)
    first = np.ones(len(ordered), np.bool_)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def top(scores: Scores, count: int, floor: float = -np.inf, among: Mask | None = None) -> Rows:
    """The rows with the highest scores above the floor, in row order; later rows win ties."""
    bound = floor
    if len(scores) > 64 * count:
        # The best of a sample bound the best of all, and one comparison then drops nearly all rows.
        step = int((len(scores) / count) ** 0.5)
        sample = scores[::step] if among is None else scores[::step][among[::step]]
        bound = _lowest_of_best(sample, count) if len(sample) >= count else floor
    passing = scores >= bound if bound > floor else scores > floor
    if among is not None:
        passing &= among
    rows = passing.nonzero()[0]
    if len(rows) > count:
        kept = scores[rows]
        lowest = _lowest_of_best(kept, count)
        keep = kept >= lowest
        if surplus := np.count_nonzero(keep) - count:
            keep[(kept == lowest).nonzero()[0][:surplus]] = False
        rows = rows[keep]
    return rows


class Leaderboard:
    """A score for every row, of which the highest are asked for many times."""

    def __init__(self, scores: Scores, floor: float = -np.inf, likely: Rows | None = None) -> None:
        """`likely`, in any order, must include the `LEADERS` highest."""
        self.scores = scores
        self._leaders: Rows | None = None
        if len(scores) > 64 * LEADERS:
            rows = top(scores, LEADERS, floor) if likely is None else distinct(likely)
            self._leaders = rows[top(scores[rows], LEADERS, floor)]

    def __getitem__(self, rows: Rows) -> Scores:
        return self.scores[rows]

    def top(self, count: int, floor: float, among: Mask | None = None) -> Rows:
        if (leaders := self._leaders) is not None:
            allowed = None if among is None else among[leaders]
            if len(found := top(self.scores[leaders], count, floor, allowed)) == count:
                return leaders[found]
        return top(self.scores, count, floor, among)


def best(scores: Scores, count: int, floor: float = -np.inf) -> Rows:
    """The same rows, best first."""
    rows = top(scores, count, floor)
    return rows[scores[rows].argsort(kind="stable")[::-1]]


def _lowest_of_best(scores: Scores, count: int) -> float:
    """Sorting is quicker than partitioning where most scores are equal."""
    lowest: float = np.sort(scores)[-count]
    return lowest
