"""Bytes of any length for each row."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Rows
from winnowed.store.index.saved import Loaded, Saving, in_blocks


class Blobs:
    """A snapshot's lie end to end in its file, and later ones in a list."""

    def __init__(self, loaded: Loaded | None = None) -> None:
        self._bytes = loaded["bytes"].data if loaded else memoryview(b"")
        self._edges = loaded["edges"] if loaded else np.zeros(1, np.intp)
        self._mapped = len(self._edges) - 1
        self._later: list[bytes | None] = []

    def __len__(self) -> int:
        return self._mapped + len(self._later)

    def __getitem__(self, row: int) -> bytes:
        if row >= self._mapped:
            return self._later[row - self._mapped] or b""
        return self._bytes[self._edges.item(row) : self._edges.item(row + 1)].tobytes()

    def copy(self) -> "Blobs":
        twin = copy.copy(self)
        twin._later = self._later.copy()
        return twin

    def extend(self, more: Iterable[bytes | None]) -> None:
        self._later += more

    def of(self, rows: Rows) -> list[Any]:
        """Bytes, or views of them."""
        later, mapped = self._later, self._mapped
        if not mapped:
            return [later[row] or b"" for row in rows.tolist()]
        starts, ends = (self._edges.take(each, mode="clip").tolist() for each in (rows, rows + 1))
        return [
            self._bytes[start:end] if row < mapped else later[row - mapped] or b""
            for row, start, end in zip(rows.tolist(), starts, ends, strict=True)
        ]

    def save(self, rows: Rows) -> Saving:
        lengths = [np.zeros(1, np.intp)]

        def joined(block: Rows) -> NDArray[np.uint8]:
            held = self.of(block)
            lengths.append(np.fromiter(map(len, held), np.intp, len(held)))
            return np.frombuffer(b"".join(held), np.uint8)

        yield "bytes", in_blocks(joined, rows)
        yield "edges", [np.concatenate(lengths).cumsum()]
