"""The topic vectors of a user's memories. Statements that bear on one another lie close."""

from collections.abc import Sequence

import numpy as np

from winnowed.domain.findings import TOPIC_WIDTH, Vector
from winnowed.store.index.arrays import Growing, Mask, Rows, Scores, spans
from winnowed.store.index.clusters import Clusters, Floats, cluster
from winnowed.store.index.saved import Kept, Loaded, Saving, in_blocks

COMPARED_ROWS = 8_000
"""Of many times more memories than this, a search compares only so many, by their clusters."""
_GATHERING_COST = 4
"""A row that is picked out takes about as long as this many that lie in order."""
_NONE = bytes(TOPIC_WIDTH)


class Topics:
    def __init__(self, loaded: Loaded | None = None) -> None:
        self._rows = loaded.growing("rows") if loaded else Growing(np.intp)
        self._vectors = loaded.growing("vectors") if loaded else Growing(np.float32, TOPIC_WIDTH)
        self.unread: set[int] = set(loaded["unread"].tolist() if loaded else ())
        """Rows of memories that the reader has not seen, such as those of an older store."""
        # With the places in `rows` of their members.
        self._clustered: tuple[Clusters, Rows] | None = None
        if loaded and (clusters := Clusters.load(loaded)):
            self._clustered = clusters, loaded["members"]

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
        if self._clustered:
            clusters, members = self._clustered
            compared = COMPARED_ROWS * len(allowed) // max(int(np.count_nonzero(allowed)), 1)
            if _GATHERING_COST * compared < len(members):
                likely = np.sort(members[spans(*clusters.nearest(topic, compared))])
                places = np.concatenate([likely, np.arange(len(members), len(self.rows))])
                places = places[allowed[self.rows[places]]]
                if len(places) > COMPARED_ROWS // 8:
                    return self.rows[places], self._at(places) @ topic
        kept = allowed[self.rows]
        return self.rows[kept], self.cosines(topic)[kept]

    def of(self, row: int | Rows) -> Vector:
        vector: Vector = self._vectors.values[self.rows.searchsorted(row)]
        return vector

    def regroup(self) -> None:
        """It needs no lock."""
        self._clustered = self._cluster(np.arange(len(self.rows)))

    def save(self, kept: Kept) -> Saving:
        rows = self.rows[: self.rows.searchsorted(len(kept.new_row))]
        places = np.flatnonzero(kept.new_row[rows])
        yield "rows", [kept.new_row[rows[places]]]
        yield "vectors", in_blocks(self._at, places)
        yield "unread", [kept.new_row[np.intersect1d(rows[places], list(self.unread)).astype(int)]]
        if clustered := self._cluster(places):
            yield from clustered[0].save()
            yield "members", [places.searchsorted(clustered[1])]

    def _cluster(self, places: Rows) -> tuple[Clusters, Rows] | None:
        return cluster(self._at, places) if len(places) > _GATHERING_COST * COMPARED_ROWS else None

    def _at(self, places: Rows) -> Floats:
        return self._vectors.values.take(places, axis=0)
