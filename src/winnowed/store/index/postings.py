"""Which rows hold a term, and how often."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Rows, Scores, joined
from winnowed.store.index.layout import POSTING
from winnowed.store.index.saved import Blocks, Kept

# A posting is one number: the term's key, then the row, then the count. Sorting groups them.
_COUNT_BITS, _ROW_BITS = 6, 26
_MOST_COUNT, _LAST_ROW = (1 << _COUNT_BITS) - 1, (1 << _ROW_BITS) - 1
_BLOCK = 1 << 18


class Postings:
    """Sorted runs, merged as they reach like sizes, so that adding rows stays cheap."""

    def __init__(self, loaded: NDArray[np.uint64] | None = None) -> None:
        self._runs: list[NDArray[np.uint64]] = [] if loaded is None else [loaded]
        self._unsorted: list[NDArray[np.uint64]] = []

    def add(self, rows: Rows, blobs: Sequence[bytes]) -> None:
        """Take in each row's terms, as `pack_terms` packed them."""
        postings, sizes = joined(blobs, POSTING)
        low = np.repeat((rows << _COUNT_BITS).astype(np.uint32), sizes)
        low |= np.minimum(postings["count"].copy(), _MOST_COUNT)
        halves = np.empty((len(low), 2), "<u4")
        halves[:, 0], halves[:, 1] = low, postings["term"]
        self._unsorted.append(halves.view("<u8").ravel())

    def find(self, keys: list[int]) -> tuple[Rows, Rows, Rows]:
        """For each posting of these terms: the term's place in `keys`, the row and the count."""
        found = self.by_term(keys)
        if not found:
            return np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.intp)
        terms = np.repeat(np.arange(len(keys)), [len(rows) for rows, _ in found])
        rows, counts = map(np.concatenate, zip(*found, strict=True))
        return terms, rows, counts.astype(np.intp)

    def by_term(self, keys: list[int]) -> list[tuple[Rows, Scores]]:
        """For each term, the rows that hold it, in order, and how often."""
        if self._unsorted:
            self._sort()
        edges = np.array([(key << 32, key << 32 | 0xFFFFFFFF) for key in keys], np.uint64)
        runs = self._runs or [np.zeros(0, np.uint64)]
        found = []
        # A later run holds later rows.
        for bounds in zip(*(run.searchsorted(edges).tolist() for run in runs), strict=True):
            held = [run[start:end] for run, (start, end) in zip(runs, bounds, strict=True)]
            packed = (held[0] if len(held) == 1 else np.concatenate(held)).view(np.intp)
            rows = packed >> _COUNT_BITS
            rows &= _LAST_ROW
            found.append((rows, packed.astype(np.uint8) & _MOST_COUNT))
        return found

    def frozen(self) -> "Postings":
        twin = Postings()
        twin._unsorted = [*self._runs, *self._unsorted]
        return twin

    def save(self, kept: Kept) -> Blocks:
        """Of a frozen one."""
        self._sort()
        (run,) = self._runs
        for start in range(0, len(run) or 1, _BLOCK):
            packed = run[start : start + _BLOCK].view(np.intp)
            rows = packed >> _COUNT_BITS & _LAST_ROW
            new_rows = kept.new_row[rows]
            yield (packed + (new_rows - rows << _COUNT_BITS))[new_rows > 0].view(np.uint64)

    def _sort(self) -> None:
        parts, self._unsorted = self._unsorted, []
        while self._runs and len(self._runs[-1]) < 8 * sum(map(len, parts)):
            parts.append(self._runs.pop())
        run = np.concatenate(parts)
        run.sort()
        self._runs.append(run)
