"""The topic vectors of a user's memories. Statements that bear on one another lie close."""

from collections.abc import Sequence

import numpy as np

from winnowed.domain.findings import TOPIC_WIDTH, Vector
from winnowed.store.index.arrays import Growing, Mask, Rows, Scores

_NONE = bytes(TOPIC_WIDTH)


class Topics:
    def __init__(self) -> None:
        self._rows = Growing(np.intp)
        self._vectors = Growing(np.float32, TOPIC_WIDTH)
        self.unread: set[int] = set()
        """Rows of memories that the reader has not seen, such as those of an older store."""

    @property
    def rows(self) -> Rows:
        """Of all memories, dead rows included. It only grows, until the index starts again."""
        return self._rows.values

    def add(self, rows: Rows, is_memory: Mask, packed: Sequence[bytes | None]) -> None:
        chosen = np.flatnonzero(is_memory).tolist()
        self.unread.update(int(rows[at]) for at in chosen if packed[at] is None)
        joined = b"".join(packed[at] or _NONE for at in chosen)
        vectors = np.frombuffer(joined, np.int8).reshape(-1, TOPIC_WIDTH).astype(np.float32)
        self._rows.extend(rows[chosen])
        self._vectors.extend(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))

    def cosines(self, topic: Vector) -> Scores:
        """For each of `rows`."""
        return self._vectors.values @ topic

    def of(self, row: int | Rows) -> Vector:
        vector: Vector = self._vectors.values[self.rows.searchsorted(row)]
        return vector
