"""Entries' ids by row, and rows by id, with no Python object for each row of a snapshot."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Rows
from winnowed.store.index.blobs import Blobs
from winnowed.store.index.saved import Kept, Loaded, Saving, as_part, in_blocks


class Hashed:
    """Numbers under the hashes of ids. Ids may share a hash, so the caller checks what it finds."""

    def __init__(self, table: NDArray[np.uint64] | None = None) -> None:
        self._table = np.zeros(0, np.uint64) if table is None else table

    @staticmethod
    def table(hashes: NDArray[np.uint64], numbers: Rows) -> NDArray[np.uint64]:
        return np.sort(hashes << 32 | numbers.astype(np.uint64))

    def under(self, id: bytes) -> Iterator[int]:
        table, key = self._table, zlib.crc32(id)
        at = int(table.searchsorted(np.uint64(key << 32)))
        while at < len(table) and (held := table.item(at)) >> 32 == key:
            yield held & 0xFFFFFFFF
            at += 1

    def likely(self, ids: Sequence[str]) -> list[str]:
        """Those whose hash is here."""
        if not len(self._table):
            return []
        keys = hashes([id.encode() for id in ids])
        nearest = self._table.take(self._table.searchsorted(keys << 32), mode="clip")
        return [ids[at] for at in np.flatnonzero(nearest >> 32 == keys).tolist()]


def hashes(ids: Sequence[bytes]) -> NDArray[np.uint64]:
    return np.fromiter(map(zlib.crc32, ids), np.uint64, len(ids))


class Ids:
    """Of every row, live or dead."""

    def __init__(self, loaded: Loaded | None = None) -> None:
        self._mapped = Blobs(loaded.part("text") if loaded else None)
        self._first = len(self._mapped)
        self._later: list[str] = [] if loaded else [""]
        self.row_of = RowOf(self._mapped, Hashed(loaded["hashed"] if loaded else None))

    def __len__(self) -> int:
        return self._first + len(self._later)

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        if row >= self._first:
            return self._later[row - self._first]
        return self._mapped[int(row)].decode()

    def extend(self, ids: Sequence[str]) -> None:
        self.row_of.add(zip(ids, range(len(self), len(self) + len(ids)), strict=True))
        self._later += ids

    def save(self, kept: Kept) -> Saving:
        every = self._mapped.copy()
        every.extend(id.encode() for id in self._later[: len(kept.new_row) - self._first])
        yield from as_part("text", every.save(kept.rows))
        keys = np.concatenate([*in_blocks(lambda rows: hashes(every.of(rows)), kept.rows[1:])])
        yield "hashed", [Hashed.table(keys, np.arange(1, len(kept.rows)))]


class RowOf(Mapping[str, int]):
    """The live rows."""

    def __init__(self, mapped: Blobs, hashed: Hashed) -> None:
        self._mapped, self._hashed = mapped, hashed
        self._dropped: set[int] = set()
        self._later: dict[str, int] = {}

    def __len__(self) -> int:
        return max(len(self._mapped) - 1, 0) - len(self._dropped) + len(self._later)

    def __iter__(self) -> Iterator[str]:
        mapped = (row for row in range(1, len(self._mapped)) if row not in self._dropped)
        yield from (self._mapped[row].decode() for row in mapped)
        yield from self._later

    def __getitem__(self, id: str) -> int:
        if row := self._later.get(id) or self._mapped_row(id):
            return row
        raise KeyError(id)

    def add(self, rows: Iterable[tuple[str, int]]) -> None:
        self._later.update(rows)

    def remove(self, ids: Sequence[str]) -> list[int]:
        """Returns the rows that they had."""
        mapped = [row for id in self._hashed.likely(ids) if (row := self._mapped_row(id))]
        self._dropped.update(mapped)
        return [*mapped, *(self._later.pop(id) for id in ids if id in self._later)]

    def _mapped_row(self, id: str) -> int:
        wanted = id.encode()
        rows = (row for row in self._hashed.under(wanted) if self._mapped[row] == wanted)
        return next((row for row in rows if row not in self._dropped), 0)
