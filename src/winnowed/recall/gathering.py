"""For a question about a whole set: the rest of it, which is more like its first members."""

import numpy as np

from winnowed.domain.time import to_micros
from winnowed.nlp.runtime.encoder import Vector, unit
from winnowed.recall.pool import Matches, Pool
from winnowed.recall.search import Search
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Mask, Rows, Scores, best, distinct, top
from winnowed.store.index.layout import Flag

GATHERING = frozenset({"every", "advice", "timeline"})
"""What a question may ask that the best few hits do not answer."""
_LEADERS, _TEMPERATURE = 6, 3.0
_NEAR_TOPIC = 0.3


class Leaders:
    """What the best candidates have in common: a direction in meaning, and one in topic."""

    def __init__(
        self, search: Search, pool: Pool, matches: Matches, centre: Scores, scores: Scores
    ) -> None:
        self._search, self._pool, self._centre = search, pool, centre
        self._vectors = matches.vectors
        leading = best(scores, _LEADERS)
        says = np.zeros(len(pool.rows), np.float32)
        says[pool.own[leading]] = np.exp((scores[leading] - scores[leading[0]]) / _TEMPERATURE)
        # A turn may speak of much else, so its memory that is nearest to the query speaks for it.
        near = matches.own_nearness
        nearest = near[pool.keys] >= pool.with_keys(np.where(pool.is_memory, near, -99))[pool.hosts]
        says[pool.keys[nearest]] = says[pool.hosts[nearest]]
        says[pool.hosts] *= 0.5
        says *= near != 0
        self.meaning = unit(says @ matches.vectors - says.sum() * centre)
        self._memories = np.flatnonzero(pool.is_memory)
        self._topics = search.index.topics.of(pool.rows[self._memories])
        self.topic = unit(says[self._memories] @ self._topics)

    def likeness(self) -> tuple[Scores, Scores]:
        """Of each candidate, in meaning and in topic."""
        pool, centred = self._pool, self._vectors - self._centre
        lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred)) + 1e-9
        meaning = centred @ self.meaning / lengths * self._vectors.any(axis=1)
        topic = np.zeros(len(pool.rows), np.float32)
        topic[self._memories] = self._topics @ self.topic
        return pool.with_keys(meaning)[pool.own], pool.with_keys(topic)[pool.own]

    def followers(self, asked: Vector | None, count: int) -> Rows:
        """About `count` rows like them, and as many again from a period that the query names."""
        search, index = self._search, self._search.index
        if index.vectors is None:
            return np.zeros(0, np.intp)
        said = search.seen & (index["flags"] & Flag.MACHINE.value == 0)
        masks = [said]
        for period in search.plan.periods:
            start, end = to_micros(period.start), to_micros(period.end)
            masks.append(said & (index["start"] < end) & (index["end"] >= start))
        found = []
        topics = [self.topic] if asked is None else [self.topic, asked]
        for allowed in masks:
            rows, cosines = index.vectors.nearest(self.meaning, allowed)
            found.append(rows[top(cosines, count)])
            rows = distinct(
                np.concatenate([_nearest(index, each, allowed, count) for each in topics])
            )
            topical = (index.topics.of(rows) @ np.transpose(topics)).max(axis=1)
            found.append(rows[top(topical, count // 2, _NEAR_TOPIC)])
        return np.concatenate(found)


def _nearest(index: ScopeIndex, topic: Vector, allowed: Mask, count: int) -> Rows:
    rows, cosines = index.topics.near(topic, allowed)
    return rows[top(cosines, count)]
