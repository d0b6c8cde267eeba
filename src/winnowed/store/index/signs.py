"""One bit for each component of a vector, by which very many are compared at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Growing, Mask, Rows, top
from winnowed.store.index.clusters import Clusters, Floats, Take, cluster
from winnowed.store.index.layout import sign_bits
from winnowed.store.index.saved import Kept, Loaded, Saving, in_blocks

SCANNED_ROWS = 150_000
"""Of more rows than this, only so many are compared: those of the nearest clusters."""
_BIT_BLOCK = 16_384
_CENTRE_SAMPLE = 4_096


@dataclass(frozen=True, slots=True)
class Signs:
    """The clustered rows come first, cluster by cluster, and then later ones as they arrived."""

    centre: Floats
    """Signs are taken about the scope's mean, where they split the rows evenly."""
    clusters: Clusters | None
    rows: Growing
    columns: list[Growing]
    """Each has 64 bits of every row."""

    @staticmethod
    def of(take: Take, rows: Rows, *, clustered: bool) -> "Signs":
        centre = take(rows[:: len(rows) // _CENTRE_SAMPLE | 1]).mean(axis=0)
        clusters, rows = cluster(take, rows) if clustered else (None, rows)
        columns = [Growing(np.uint64) for _ in range(0, len(centre), 64)]
        signs = Signs(centre, clusters, Growing(np.intp), columns)
        signs.extend(take, rows)
        return signs

    def extend(self, take: Take, rows: Rows) -> None:
        bits = np.concatenate([*in_blocks(lambda some: sign_bits(take(some), self.centre), rows)])
        for column, more in zip(self.columns, bits.T, strict=True):
            column.extend(more)
        self.rows.extend(rows)

    def shortlist(self, query: Floats, allowed: Mask, count: int, length: int) -> Rows:
        """Of the `count` allowed rows, those whose signs agree most with the query's, in order."""
        # A filter leaves fewer rows in each cluster, so more clusters are read.
        scanned = SCANNED_ROWS * len(self.rows.values) // count
        if self.clusters and 1.25 * scanned < len(self.clusters):
            starts, ends = self.clusters.nearest(query, scanned)
            parts = [*map(slice, starts.tolist(), ends.tolist()), slice(len(self.clusters), None)]
            if len(found := self._best(query, allowed, length, parts)) == length:
                return found
        return self._best(query, allowed, length, [slice(None)])

    def save(self, kept: Kept) -> Saving:
        yield "centre", [self.centre]
        yield "rows", [kept.new_row[self.rows.values]]
        yield from ((str(at), [column.values]) for at, column in enumerate(self.columns))
        yield from self.clusters.save() if self.clusters else ()

    @staticmethod
    def load(loaded: Loaded) -> "Signs | None":
        if "centre" not in loaded:
            return None
        centre = loaded["centre"]
        columns = [loaded.growing(str(at // 64)) for at in range(0, len(centre), 64)]
        return Signs(centre, Clusters.load(loaded), loaded.growing("rows"), columns)

    def _best(self, query: Floats, allowed: Mask, length: int, parts: list[slice]) -> Rows:
        def read(column: Growing) -> NDArray[Any]:
            held = [column.values[part] for part in parts]
            return held[0] if len(held) == 1 else np.concatenate(held)

        centre, rows = self.centre, read(self.rows)
        signs, masks = strong_signs((query - centre * (query @ centre) / (centre @ centre))[None])
        agreeing = np.ones(len(rows), count_type(len(centre)))
        for column, sign, mask in zip(map(read, self.columns), ~signs[0], masks[0], strict=True):
            for start in range(0, len(rows), _BIT_BLOCK):
                same = column[start : start + _BIT_BLOCK] ^ sign
                same &= mask
                agreeing[start : start + _BIT_BLOCK] += np.bitwise_count(same)
        agreeing *= allowed.take(rows)
        at_least = np.bincount(agreeing)[::-1].cumsum()[::-1]
        places = np.flatnonzero(agreeing >= max(int(np.count_nonzero(at_least >= length)) - 1, 1))
        return np.sort(rows[places[top(agreeing[places].astype(np.float32), length)]])


def count_type(dimensions: int) -> Any:
    """Half of the signs are compared, and sums of bytes are the fastest."""
    return np.uint8 if dimensions < 500 else np.uint16


def strong_signs(rows: Floats) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Sign bits, and a mask of the larger half of the components: the small ones are noise."""
    sizes = np.abs(rows)
    middle = (rows.shape[1] - 1) // 2
    return sign_bits(rows), sign_bits(sizes - np.partition(sizes, middle)[:, middle, None])
