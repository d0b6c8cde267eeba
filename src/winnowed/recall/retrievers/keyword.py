"""BM25 (Robertson and Zaragoza 2009) over a turn, the turns around it, and its session."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from winnowed.recall.pool import Features, Matches, Pool
from winnowed.recall.search import Search
from winnowed.store import entries
from winnowed.store.index.arrays import LEADERS, Leaderboard, Mask, Rows, Scores, distinct, top
from winnowed.store.index.layout import term_key
from winnowed.text.terms import fold, terms

K1, B = 1.2, 0.5
_MOST_TERMS = 48
_CHECKED_FOR_EXACT = 40
_LENGTHS_SAMPLED = 20_000
_SPARSE = 8


def rarity(holding: Scores, total: int) -> Scores:
    """Inverse document frequency, in Lucene's form, which is never negative."""
    rare: Scores = np.log1p((total - holding + 0.5) / (holding + 0.5))
    return rare


class _Holders(NamedTuple):
    """The rows that hold one term, in order, each with how often and how strongly."""

    rows: Rows
    counts: Scores
    strengths: Scores

    def at(self, rows: Rows) -> Scores:
        """The strengths of any rows."""
        if not len(self.rows):
            return np.zeros(len(rows), np.float32)
        nearest = self.rows[:-1].searchsorted(rows)
        found: Scores = self.strengths[nearest] * (self.rows[nearest] == rows)
        return found


class KeywordRetriever:
    def __init__(self, search: Search, stands_for: Mapping[str, Rows]) -> None:
        """`stands_for` gives, by term, rows that count as holding it although they do not."""
        self._search = search
        index, seen = search.index, search.seen
        asked = [term for term in search.plan.terms if term not in search.ignored]
        postings = index.terms.by_term([term_key(term) for term in asked])
        found = [
            _among(seen, *each, stands_for.get(term))
            for term, each in zip(asked, postings, strict=True)
        ]
        rarest = sorted(range(len(asked)), key=lambda at: len(found[at][0]) or len(index))
        kept = sorted(rarest[:_MOST_TERMS])
        self.terms = [asked[at] for at in kept]

        total, lengths = int(np.count_nonzero(seen)), index["length"]
        step = total // _LENGTHS_SAMPLED | 1
        sampled = seen[::step].astype(np.float32)
        usual = max(float(lengths[::step] @ sampled) / max(float(sampled.sum()), 1), 1.0)
        self._held = [_weighed(*found[at], lengths, usual) for at in kept]
        self.holding = np.array([len(each.rows) for each in self._held], np.intp)
        self.rarity = rarity(self.holding.astype(np.float64), total)
        self._rarest = rarity(np.ones(1), max(total, 1))
        self._bm25 = Leaderboard(self._summed(self.rarity), 0)
        self._top = float(self._bm25[self._bm25.top(1, 0)].max(initial=1e-9))
        self._exact: list[Rows] = []

    @property
    def unknown(self) -> set[str]:
        """The terms of the query that nothing holds."""
        return {
            term for term, count in zip(self.terms, self.holding.tolist(), strict=True) if not count
        }

    @property
    def found_exactly(self) -> bool:
        return any(map(len, self._exact))

    def scores(self, rows: Rows) -> Scores:
        """From 0 to 1."""
        return self._bm25[rows] / self._top

    def leaders(self) -> Rows | None:
        """The best reachable rows, if a large scope has enough of them to fill a leaderboard."""
        if len(self._search.index) <= 64 * LEADERS:
            return None
        rows = self._bm25.top(LEADERS, 0, self._search.reachable)
        return rows if len(rows) == LEADERS else None

    def scaled(self, weight: float) -> Scores:
        """For every row, from 0 to `weight`."""
        return self._bm25.scores * (weight / self._top)

    def holders(self, wanted: list[str]) -> Rows:
        """The rows that hold all of some terms of the query."""
        held = [each for term, each in zip(self.terms, self._held, strict=True) if term in wanted]
        rows = min((each.rows for each in held), key=len, default=np.zeros(0, np.intp))
        for each in held:
            rows = rows[each.at(rows) > 0]
        return rows

    def scores_for(self, wanted: set[str]) -> Scores:
        """BM25 of some terms of the query, for every row, on the scale of `scores`."""
        return self._summed(self.rarity * [term in wanted for term in self.terms] / self._top)

    def scores_beyond(self, seed: int, rows: Rows) -> Scores:
        """The scores of some rows for the terms of the query that one row lacks."""
        adding = np.zeros(len(rows))
        for each, rare in zip(self._held, self.rarity, strict=True):
            if len(each.rows) and each.rows.item(each.rows[:-1].searchsorted(seed)) != seed:
                adding += each.at(rows) * (rare / self._top)
        return adding

    def nominate(self, rough: Leaderboard, count: int) -> Rows:
        self._exact = [self._holding_exactly(piece, rough) for piece in self._search.plan.exact[:4]]
        return np.concatenate([self._bm25.top(count, 0, self._search.reachable), *self._exact])

    def match(self, pool: Pool) -> Scores:
        """For each place in the pool and each term, the strength of the match."""
        strengths = np.empty((len(pool.rows), len(self.terms)), np.float32)
        for number, each in enumerate(self._held):
            strengths[:, number] = each.at(pool.rows)
        return strengths

    def features(self, pool: Pool, matches: Matches) -> Features:
        weights = self.rarity / self._top
        scores = matches.terms @ weights
        known = self.rarity * (self.holding > 0)
        exact = np.zeros(len(pool.rows))
        for rows in self._exact:
            exact[pool.places_of(rows)] += 1 / len(self._exact)
        return {
            "bm25": scores[pool.own],
            "bm25, among people": scores[pool.own] * self._search.among_people,
            "bm25 in context": pool.in_context(matches.terms) @ weights,
            "bm25 before": scores[pool.before],
            "bm25 after": scores[pool.after],
            "terms held": (matches.terms[pool.own] > 0) @ known / max(known.sum(), 1e-9),
            "bm25 two before": scores[pool.before2],
            "bm25 of session": self._session_scores(pool),
            "exact": pool.with_keys(exact)[pool.own],
            "the name asked about": pool.in_context(matches.terms > 0) @ self._names(),
        }

    def _names(self) -> Scores:
        """For each term, its share in the query's names, and less the commoner it is."""
        # In some languages every noun has a capital.
        is_english = self._search.encoding.language == "english"
        named = terms(" ".join(self._search.plan.names)) if is_english else []
        is_name = np.array([term in named for term in self.terms], np.bool_) & (self.holding > 0)
        shares: Scores = is_name * self.rarity / self._rarest / max(int(is_name.sum()), 1)
        return shares

    def _summed(self, weights: Scores) -> Scores:
        scores = np.zeros(len(self._search.index), np.float32)
        for each, weight in zip(self._held, weights.tolist(), strict=True):
            np.add.at(scores, each.rows, each.strengths * weight)
        return scores

    def _session_scores(self, pool: Pool) -> Scores:
        sessions = self._search.index["session"][pool.candidates]
        # An entry from no session is a session of its own.
        return np.where(sessions > 0, self._by_session[sessions], self.scores(pool.candidates))

    @cached_property
    def _by_session(self) -> Scores:
        """BM25 of whole sessions, by their codes, from 0 to 1."""
        index = self._search.index
        scores, totals = np.zeros((2, len(index.sessions)), np.float32)
        for each in self._held:
            sessions = index["session"].take(each.rows)
            np.add.at(totals, sessions, each.counts)
            totals[0] = 0
            is_sparse = _SPARSE * len(sessions) < len(totals)
            matched = distinct(sessions) if is_sparse else slice(None)
            counts = totals[matched]
            rare = float(rarity(np.array(np.count_nonzero(counts > 0)), len(totals)))
            scores[matched] += counts / (counts + K1) * rare
            totals[matched] = 0
        found: Scores = scores / max(scores.max(), 1e-9)
        return found

    def _holding_exactly(self, piece: str, rough: Leaderboard) -> Rows:
        """Postings know no order of words, so the likeliest texts are read."""
        rows = self.holders(held) if (held := terms(piece)) else np.arange(len(rough.scores))
        rows = rows[top(rough[rows], _CHECKED_FOR_EXACT, -0.5)]
        ids = self._search.index.ids
        cards = entries.cards(self._search.tx, (ids[row] for row in rows))
        wanted = " ".join(piece.split())
        texts = (cards[ids[row]].text if ids[row] in cards else "" for row in rows)
        return rows[np.array([wanted in " ".join(fold(text).split()) for text in texts], np.bool_)]


def _among(seen: Mask, rows: Rows, counts: Scores, also: Rows | None) -> tuple[Rows, Scores]:
    if also is not None:
        more = np.setdiff1d(also, rows)
        places = rows.searchsorted(more)
        rows, counts = np.insert(rows, places, more), np.insert(counts, places, 1)
    kept = seen.take(rows)
    return (rows, counts) if kept.all() else (rows[kept], counts[kept])


def _weighed(rows: Rows, counts: Scores, lengths: Scores, usual: float) -> _Holders:
    counts = counts.astype(np.float32)
    damping = lengths.take(rows) * (K1 * B / usual) + K1 * (1 - B)
    return _Holders(rows, counts, counts * (K1 + 1) / (counts + damping))
