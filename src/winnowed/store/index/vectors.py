"""Vectors as bytes, and their sign bits for comparing many at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.errors import StoreError
from winnowed.nlp.runtime.encoder import Vector
from winnowed.store.index.arrays import Growing, Mask, Rows, joined, top
from winnowed.store.index.layout import sign_bits

EXACT_ROWS = 4_000
"""Up to this many rows, every cosine is computed."""
_SHORTEST_LIST, _LONGEST_LIST = 1_000, 4_000
_SAMPLE = 160
_BLOCK = 256
_BIT_BLOCK = 16_384


class Vectors:
    """A vector for each row, and a sketch of each of its words. A row may have neither."""

    def __init__(self, rows: int, dimensions: int) -> None:
        self.dimensions = dimensions
        self._width = -(-dimensions // 64)
        # Half of the signs are compared, and sums of bytes are the fastest.
        self._count: Any = np.uint8 if dimensions < 500 else np.uint16
        self._bytes = Growing(np.int8, dimensions)
        self._scales = Growing(np.float32)
        self._words: list[bytes | None] = []
        self._centre: Vector | None = None
        self._signs = [Growing(np.uint64) for _ in range(self._width)]
        self.extend([None] * rows, [None] * rows)

    @property
    def present(self) -> Mask:
        return self._scales.values > 0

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
        self._words += words

    def sketch(self, row: int) -> bytes | None:
        """The sign bits of each of its words, in order."""
        return self._words[row]

    def has(self, rows: Rows) -> Mask:
        return self._scales.values[rows] > 0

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
            rows = top((self._agreeing_signs(query) * allowed).astype(np.float32), length, 0)
        return rows, self.cosines(rows, query)

    def sample(self, allowed: Mask) -> Rows:
        """Rows with vectors, spread evenly over the scope."""
        # An odd step, since turns alternate between speakers.
        step = len(allowed) // _SAMPLE | 1
        return np.flatnonzero(allowed[::step] & (self._scales.values[::step] > 0)) * step

    def word_matches(self, rows: Rows, words: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each query word and row, how near the row's nearest word is: about a cosine.

        A row with no word sketches gets NaN.
        """
        held = [self._words[row] or b"" for row in rows.tolist()]
        sketches, counts = joined(held, np.dtype(("<u8", (self._width,))))
        matches = np.full((len(words), len(rows)), np.nan, np.float32)
        if len(sketches) and len(words):
            signs, masks = _strong_signs(words)
            differing = np.ascontiguousarray(sketches.T) ^ signs[:, :, None]
            differing &= masks[:, :, None]
            distances = np.bitwise_count(differing).sum(axis=1, dtype=self._count)
            worded = counts > 0
            nearest = np.minimum.reduceat(distances, (counts.cumsum() - counts)[worded], axis=1)
            matches[:, worded] = 1 - nearest * np.float32(4 / self.dimensions)
        return matches

    def _agreeing_signs(self, query: Vector) -> NDArray[Any]:
        centre = self._sketch_new_rows()
        signs, masks = _strong_signs((query - centre * (query @ centre) / (centre @ centre))[None])
        agreeing = np.ones(len(self._scales.values), self._count)
        for start in range(0, len(agreeing), _BIT_BLOCK):
            part = slice(start, start + _BIT_BLOCK)
            for column, sign, mask in zip(self._signs, ~signs[0], masks[0], strict=True):
                same = column.values[part] ^ sign
                same &= mask
                agreeing[part] += np.bitwise_count(same)
        return agreeing

    def _sketch_new_rows(self) -> Vector:
        """Signs are taken about the scope's mean, where they split the rows evenly."""
        if self._centre is None:
            embedded = np.flatnonzero(self.present)
            self._centre = self.of(embedded[:: len(embedded) // 4096 | 1]).mean(axis=0)
        done = len(self._signs[0].values)
        rows, scales = self._bytes.values[done:], self._scales.values[done:, None]
        bits = np.empty((len(rows), self._width), np.uint64)
        for start in range(0, len(rows), _BLOCK):
            part = slice(start, start + _BLOCK)
            block = rows[part].astype(np.float32)
            block *= scales[part]
            bits[part] = sign_bits(block, above=self._centre)
        for column, more in zip(self._signs, bits.T, strict=True):
            column.extend(more)
        return self._centre


def _strong_signs(rows: NDArray[np.float32]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Sign bits, and a mask of the larger half of the components: the small ones are noise."""
    sizes = np.abs(rows)
    middle = (rows.shape[1] - 1) // 2
    return sign_bits(rows), sign_bits(sizes - np.partition(sizes, middle)[:, middle, None])
