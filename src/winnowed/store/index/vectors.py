"""Vectors as bytes, and sketches of their words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.errors import StoreError
from winnowed.nlp.runtime.encoder import Vector
from winnowed.store.index.arrays import Growing, Mask, Rows, joined
from winnowed.store.index.blobs import Blobs
from winnowed.store.index.layout import sign_bits
from winnowed.store.index.saved import Kept, Loaded, Saving, as_part, in_blocks
from winnowed.store.index.signs import Signs

EXACT_ROWS = 4_000
"""Up to this many rows, every cosine is computed."""
_SHORTEST_LIST, _LONGEST_LIST = 1_000, 4_000
_SAMPLE = 160
_BLOCK = 256


class Vectors:
    """A vector for each row, and a sketch of each of its words. A row may have neither."""

    def __init__(self, rows: int, dimensions: int) -> None:
        self.dimensions = dimensions
        self._width = -(-dimensions // 64)
        # Half of a word's signs are compared, and sums of bytes are the fastest.
        self._count: Any = np.uint8 if dimensions < 500 else np.uint16
        self._bytes = Growing(np.int8, dimensions)
        self._scales = Growing(np.float32)
        self._present = Growing(np.bool_)
        self._words = Blobs()
        self._signs: Signs | None = None
        self.extend([None] * rows, [None] * rows)

    @property
    def present(self) -> Mask:
        return self._present.values

    def extend(self, vectors: Sequence[bytes | None], words: Sequence[bytes | None]) -> None:
        nothing = bytes(self.dimensions)
        flat = np.frombuffer(b"".join([vector or nothing for vector in vectors]), np.int8)
        if len(flat) != len(vectors) * self.dimensions:
            raise StoreError("The store holds vectors of two encoders. Run `winnowed reembed`.")
        rows = flat.reshape(-1, self.dimensions)
        self._bytes.extend(rows)
        squares = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK].astype(np.float32)
            np.vecdot(block, block, out=squares[start : start + _BLOCK])
        self._scales.extend((squares > 0) / np.maximum(np.sqrt(squares), 1))
        self._present.extend(squares > 0)
        self._words.extend(words)

    def sketch(self, row: int) -> bytes | None:
        """The sign bits of each of its words, in order."""
        return self._words[row] or None

    def has(self, rows: Rows) -> Mask:
        return self.present[rows]

    def of(self, rows: Rows) -> NDArray[np.float32]:
        """Unit vectors; zero for a row that has none."""
        scaled: NDArray[np.float32] = self._bytes.values.take(rows, axis=0).astype(np.float32)
        scaled *= self._scales.values[rows, None]
        return scaled

    def cosines(self, rows: Rows, query: Vector) -> NDArray[np.float32]:
        """With one query, or with each column of a matrix of them."""
        found = np.empty((len(rows), *query.shape[1:]), np.float32)
        for start in range(0, len(rows), _BLOCK):
            block = self._bytes.values.take(rows[start : start + _BLOCK], axis=0)
            np.matmul(block.astype(np.float32), query, out=found[start : start + _BLOCK])
        np.multiply(found.T, self._scales.values[rows], out=found.T)
        return found

    def nearest(self, query: Vector, allowed: Mask) -> tuple[Rows, NDArray[np.float32]]:
        """Allowed rows with their cosines: all of them, or of very many a generous shortlist."""
        allowed = allowed & self.present
        if np.count_nonzero(allowed) <= EXACT_ROWS:
            rows = np.flatnonzero(allowed)
        else:
            length = min(_SHORTEST_LIST + len(allowed) // 100, _LONGEST_LIST)
            self._signs = self._signs or Signs.about(self.of, np.flatnonzero(self.present))
            rows = self._signs.cover(self.of, len(allowed)).shortlist(query, allowed, length)
        return rows, self.cosines(rows, query)

    def sample(self, allowed: Mask) -> Rows:
        """Rows with vectors, spread evenly over the scope."""
        # An odd step, since turns alternate between speakers.
        step = len(allowed) // _SAMPLE | 1
        return np.flatnonzero(allowed[::step] & self.present[::step]) * step

    def word_matches(self, rows: Rows, words: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each query word and row, how near the row's nearest word is: about a cosine.

        A row with no word sketches gets NaN.
        """
        sketches, counts = joined(self._words.of(rows), np.dtype(("<u8", (self._width,))))
        matches = np.full((len(words), len(rows)), np.nan, np.float32)
        if len(sketches) and len(words):
            bits, masks = _strong_signs(words)
            differing = np.ascontiguousarray(sketches.T) ^ bits[:, :, None]
            differing &= masks[:, :, None]
            distances = np.bitwise_count(differing).sum(axis=1, dtype=self._count)
            worded = counts > 0
            nearest = np.minimum.reduceat(distances, (counts.cumsum() - counts)[worded], axis=1)
            matches[:, worded] = 1 - nearest * np.float32(4 / self.dimensions)
        return matches

    def save(self, kept: Kept) -> Saving:
        yield "bytes", in_blocks(lambda rows: self._bytes.values.take(rows, axis=0), kept.rows)
        yield "scales", [self._scales.values[kept.rows]]
        yield "present", [self.present[kept.rows]]
        yield from as_part("words", self._words.save(kept.rows))
        if len(rows := kept.rows[self.present[kept.rows]]) > EXACT_ROWS:
            signs = Signs.about(self.of, rows)
            signs.cover(lambda new_rows: self.of(kept.rows[new_rows]), len(kept.rows))
            yield from as_part("signs", signs.save())

    @staticmethod
    def load(loaded: Loaded) -> "Vectors | None":
        if "bytes" not in loaded:
            return None
        vectors = Vectors(0, loaded["bytes"].shape[1])
        vectors._bytes, vectors._scales = loaded.growing("bytes"), loaded.growing("scales")
        vectors._present, vectors._words = loaded.growing("present"), Blobs(loaded.part("words"))
        vectors._signs = Signs.load(loaded.part("signs"))
        return vectors


def _strong_signs(rows: NDArray[np.float32]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Sign bits, and a mask of the larger half of the components: the small ones are noise."""
    sizes = np.abs(rows)
    middle = (rows.shape[1] - 1) // 2
    return sign_bits(rows), sign_bits(sizes - np.partition(sizes, middle)[:, middle, None])
