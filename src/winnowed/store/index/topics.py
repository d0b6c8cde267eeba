"""The topic vectors of a user's memories. Statements that bear on one another lie close."""

from collections.abc import Sequence

import numpy as np

from winnowed.domain.findings import TOPIC_WIDTH, Vector
from winnowed.store.index.arrays import Growing, Mask, Rows, Scores
from winnowed.store.index.saved import Kept, Loaded, Saving, as_part, in_blocks
from winnowed.store.index.signs import Floats, Signs

EXACT_ROWS = 20_000
"""Up to this many memories, a search computes every cosine."""
_SHORTLIST = 2_000
_NONE = bytes(TOPIC_WIDTH)


class Topics:
    def __init__(self, loaded: Loaded | None = None) -> None:
        self._rows = loaded.growing("rows") if loaded else Growing(np.intp)
        self._vectors = loaded.growing("vectors") if loaded else Growing(np.float32, TOPIC_WIDTH)
        self.unread: set[int] = set(loaded["unread"].tolist() if loaded else ())
        """Rows of memories that the reader has not seen, such as those of an older store."""
        self._signs = Signs.load(loaded.part("signs")) if loaded else None

    @property
    def rows(self) -> Rows:
        """Of all memories, dead rows included. It only grows, until the index starts again."""
        return self._rows.values

    def add(self, rows: Rows, is_memory: Mask, packed: Sequence[bytes | None]) -> None:
        chosen = np.flatnonzero(is_memory).tolist()
        self.unread.update(int(rows[at]) for at in chosen if packed[at] is None)
        joined = b"".join(packed[at] or _NONE for at in chosen)
        vectors = np.frombuffer(joined, np.int8).reshape(-1, TOPIC_WIDTH).astype(np.float32)
        self._vectors.extend(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))
        self._rows.extend(rows[chosen])

    def cosines(self, topic: Vector) -> Scores:
        """For each of `rows`."""
        return self._vectors.values @ topic

    def near(self, topic: Vector, allowed: Mask) -> tuple[Rows, Scores]:
        """Allowed rows in order, with their cosines: all of them, or of very many the likely."""
        kept = allowed.take(self.rows)
        if len(kept) <= EXACT_ROWS:
            return self.rows[kept], self.cosines(topic)[kept]
        self._signs = self._signs or Signs.about(self._at, np.arange(len(kept)))
        places = self._signs.cover(self._at, len(kept)).shortlist(topic, kept, _SHORTLIST)
        return self.rows[places], self._at(places) @ topic

    def of(self, row: int | Rows) -> Vector:
        vector: Vector = self._vectors.values[self.rows.searchsorted(row)]
        return vector

    def save(self, kept: Kept) -> Saving:
        rows = self.rows[: self.rows.searchsorted(len(kept.new_row))]
        places = np.flatnonzero(kept.new_row[rows])
        yield "rows", [kept.new_row[rows[places]]]
        yield "vectors", in_blocks(self._at, places)
        yield "unread", [kept.new_row[np.intersect1d(rows[places], list(self.unread)).astype(int)]]
        if len(places) > EXACT_ROWS:
            signs = Signs.about(self._at, places)
            signs.cover(lambda new_places: self._at(places[new_places]), len(places))
            yield from as_part("signs", signs.save())

    def _at(self, places: Rows) -> Floats:
        return self._vectors.values.take(places, axis=0)
