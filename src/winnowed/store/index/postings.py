"""Which rows hold a term, and how often."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Rows, joined
from winnowed.store.index.layout import POSTING

# A posting is one number: the term's key, then the row, then the count. Sorting groups them.
_COUNT_BITS, _ROW_BITS = 6, 26
_MOST_COUNT = (1 << _COUNT_BITS) - 1


class Postings:
    """Sorted runs, merged as they reach like sizes, so that adding rows stays cheap."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []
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
        if self._unsorted:
            self._sort()
        edges = np.array([(key << 32, key << 32 | 0xFFFFFFFF) for key in keys], np.uint64)
        found = [
            run[start:end] for run in self._runs for start, end in run.searchsorted(edges).tolist()
        ]
        if not found:
            return np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.intp)
        terms = np.repeat(np.arange(len(found)) % len(keys), [len(part) for part in found])
        packed = np.concatenate(found).view(np.intp)
        return terms, packed >> _COUNT_BITS & (1 << _ROW_BITS) - 1, packed & _MOST_COUNT

    def _sort(self) -> None:
        parts, self._unsorted = self._unsorted, []
        while self._runs and len(self._runs[-1]) < 8 * sum(map(len, parts)):
            parts.append(self._runs.pop())
        run = np.concatenate(parts)
        run.sort()
        self._runs.append(run)
