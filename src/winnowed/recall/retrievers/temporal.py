"""Time: the period that a query names, the event that it is timed by, and recency."""

import numpy as np

from winnowed.domain.time import to_micros
from winnowed.recall.pool import Features, Matches, Pool
from winnowed.recall.retrievers.keyword import KeywordRetriever
from winnowed.recall.search import Search
from winnowed.store.index.arrays import Leaderboard, Rows, Scores, top
from winnowed.store.index.layout import MEMORY, TYPES, Flag

DAY = 86_400_000_000
# People tell of things in the days after them, and less often in the days before.
_DAYS_AFTER, _DAYS_BEFORE = 5.0, 2.0
_RECENT_DAYS = 60.0


class TemporalRetriever:
    def __init__(self, search: Search, keyword: KeywordRetriever) -> None:
        self._search, self._keyword = search, keyword
        self._periods = [
            (to_micros(each.start), to_micros(each.end)) for each in search.plan.periods
        ]
        self._pivot: int | None = None

    def nominate(self, rough: Leaderboard, count: int) -> Rows:
        index, anchor = self._search.index, self._search.plan.anchor
        if anchor and (event := self._keyword.scores_for(set(anchor.terms))).any():
            self._pivot = int(top(np.where(event > 0, 4 * event + rough.scores, -1), 1)[0])
        inside = np.zeros(len(index), np.bool_)
        for start, end in self._periods:
            inside |= (index["at"] >= start - DAY) & (index["at"] < end + _DAYS_AFTER * DAY)
            inside |= (index["start"] < end) & (index["end"] > start)
        rows = np.flatnonzero(inside)
        return rows[top(rough[rows], count, -0.5)]

    def features(self, pool: Pool, matches: Matches) -> Features:
        request, asks = self._search.request, self._search.plan.asks
        at, dated = pool.column("at"), pool.flagged(Flag.DATED)
        said, about, held = np.zeros((3, len(at)))
        for start, end in self._periods:
            days = np.maximum((at - end) / _DAYS_AFTER, (start - at) / _DAYS_BEFORE) / DAY
            said = np.maximum(said, np.exp(-np.maximum(days, 0)))
            first, last = pool.column("start"), pool.column("end")
            overlap = np.minimum(last, end) - np.maximum(first, start)
            # "Last year" says little about one day of it.
            about = np.maximum(
                about, dated * np.sqrt(np.maximum(overlap, 0) / np.maximum(last - first, 1))
            )
            state = (pool.column("kind") == MEMORY) & (pool.column("type") != TYPES.index("event"))
            holds = (pool.column("valid_from") < end) & (pool.column("valid_to") > start)
            held = np.maximum(held, state & holds)
        about = pool.with_keys(about)[pool.own]
        age = np.maximum(to_micros(request.as_of or request.now) - at[pool.own], 0) / DAY
        recency = 1 / (1 + age / _RECENT_DAYS)
        dated = pool.with_keys(dated)[pool.own]
        return {
            "in the period": np.maximum(said[pool.own], about),
            "speaks of the period": about,
            "held in the period": pool.with_keys(held)[pool.own],
            "dated, when asked when": dated * ("when" in asks),
            "recent": recency,
            "recent, when asked about now": recency * ("present" in asks),
            "on the asked side of an event": self._beside_pivot(pool),
        }

    def _beside_pivot(self, pool: Pool) -> Scores:
        anchor, index = self._search.plan.anchor, self._search.index
        if anchor is None or self._pivot is None:
            return np.zeros(len(pool))
        later = index["valid_from"][pool.candidates] - index["at"][self._pivot]
        sides: Scores = np.sign(later if anchor.side == "after" else -later).astype(np.float64)
        return sides
