"""BM25 (Robertson and Zaragoza 2009) over a turn, the turns around it, and its session."""

from collections.abc import Mapping

import numpy as np

from winnowed.recall.pool import Features, Matches, Pool
from winnowed.recall.search import Search
from winnowed.store import entries
from winnowed.store.index.arrays import Rows, Scores, distinct, top
from winnowed.store.index.layout import term_key
from winnowed.text.terms import fold, terms

K1, B = 1.2, 0.5
_MOST_TERMS = 48
_CHECKED_FOR_EXACT = 40


def rarity(holding: Scores, total: int) -> Scores:
    """Inverse document frequency, in Lucene's form, which is never negative."""
    rare: Scores = np.log1p((total - holding + 0.5) / (holding + 0.5))
    return rare


class KeywordRetriever:
    def __init__(self, search: Search, stands_for: Mapping[str, Rows]) -> None:
        """`stands_for` gives, by term, rows that count as holding it although they do not."""
        self._search = search
        index, seen = search.index, search.seen
        self.terms = [term for term in search.plan.terms if term not in search.ignored]
        which, rows, counts = index.terms.find([term_key(term) for term in self.terms])
        for number, term in enumerate(self.terms):
            if term in stands_for:
                more = np.setdiff1d(stands_for[term], rows[which == number])
                which, rows = np.append(which, np.full(len(more), number)), np.append(rows, more)
                counts = np.append(counts, np.ones_like(more))
        kept = seen[rows]
        if len(self.terms) > _MOST_TERMS:
            holding = np.bincount(which[kept], minlength=len(self.terms))
            rarest = np.sort(
                np.argsort(np.where(holding, holding, len(index)), kind="stable")[:_MOST_TERMS]
            )
            self.terms = [self.terms[number] for number in rarest]
            kept &= np.isin(which, rarest)
            which = rarest.searchsorted(which)
        self._which, self._rows, self._counts = which[kept], rows[kept], counts[kept]

        total = int(np.count_nonzero(seen))
        self.holding = np.bincount(self._which, minlength=len(self.terms))
        self.rarity = rarity(self.holding.astype(np.float64), total)
        lengths = index["length"]
        usual = max(float(lengths @ seen.astype(np.float32)) / total, 1.0)
        damping = K1 * (1 - B + B * lengths[self._rows] / usual)
        self._strengths = self._counts * (K1 + 1) / (self._counts + damping)
        weighted = self._strengths * self.rarity[self._which]
        self.scores: Scores = np.zeros(len(index), np.float32)
        np.add.at(self.scores, self._rows, weighted.astype(np.float32))
        self._top = max(float(self.scores.max()), 1e-9)
        self.scores /= self._top
        """For every row, from 0 to 1."""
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

    def holders(self, wanted: list[str]) -> Rows:
        """The rows that hold all of some terms of the query."""
        numbers = [number for number, term in enumerate(self.terms) if term in wanted]
        rows, counts = np.unique(self._rows[np.isin(self._which, numbers)], return_counts=True)
        complete: Rows = rows[counts == len(numbers)]
        return complete

    def scores_for(self, wanted: set[str]) -> Scores:
        """BM25 of some terms of the query, for every row, on the scale of `scores`."""
        weights = self.rarity * [term in wanted for term in self.terms] / self._top
        return np.bincount(self._rows, self._strengths * weights[self._which], len(self.scores))

    def scores_beyond(self, seed: int, rows: Rows) -> Scores:
        """The scores of some rows for the terms of the query that one row lacks."""
        lacking = np.ones(len(self.terms), np.bool_)
        lacking[self._which[self._rows == seed]] = False
        if not (lacking & (self.holding > 0)).any():
            return np.zeros(len(rows))
        wanted = np.zeros(len(self.scores), np.bool_)
        wanted[rows] = True
        found = np.flatnonzero(wanted[self._rows] & lacking[self._which])
        adding = self._strengths[found] * self.rarity[self._which[found]] / self._top
        ordered = distinct(rows)
        sums = np.bincount(ordered.searchsorted(self._rows[found]), adding, len(ordered))
        return sums[ordered.searchsorted(rows)]

    def nominate(self, rough: Scores, count: int) -> Rows:
        self._exact = [self._holding_exactly(piece, rough) for piece in self._search.plan.exact[:4]]
        return np.concatenate([top(self.scores * (rough >= 0), count, 0), *self._exact])

    def match(self, pool: Pool) -> Scores:
        """For each place in the pool and each term, the strength of the match."""
        places = pool.place_of[self._rows]
        inside = np.flatnonzero(places)
        strengths = np.zeros((len(pool.rows), len(self.terms)), np.float32)
        strengths[places[inside], self._which[inside]] = self._strengths[inside]
        return strengths

    def features(self, pool: Pool, matches: Matches) -> Features:
        weights = self.rarity / self._top
        scores = matches.terms @ weights
        known = self.rarity * (self.holding > 0)
        exact = np.zeros(len(pool.rows))
        for rows in self._exact:
            exact[pool.place_of[rows]] += 1 / len(self._exact)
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
        }

    def _session_scores(self, pool: Pool) -> Scores:
        index = self._search.index
        sessions = index["session"]
        # Only the sessions with a match get a row of the table.
        matched = np.zeros(len(index.sessions), np.intp)
        matched[sessions[self._rows]] = 1
        matched[0] = 0
        place_of = matched.cumsum() * matched
        shape = (int(place_of.max()) + 1, len(self.terms))
        cells = place_of[sessions[self._rows]] * shape[1] + self._which
        counts = np.bincount(cells, self._counts, shape[0] * shape[1]).reshape(shape)
        counts[0] = 0
        scores = counts / (counts + K1) @ rarity((counts > 0).sum(axis=0), len(index.sessions))
        found = scores[place_of[sessions[pool.candidates]]] / max(scores.max(), 1e-9)
        # An entry from no session is a session of its own.
        return np.where(sessions[pool.candidates] > 0, found, self.scores[pool.candidates])

    def _holding_exactly(self, piece: str, rough: Scores) -> Rows:
        """Postings know no order of words, so the likeliest texts are read."""
        rows = self.holders(held) if (held := terms(piece)) else np.arange(len(rough))
        rows = rows[top(rough[rows], _CHECKED_FOR_EXACT, -0.5)]
        ids = self._search.index.ids
        cards = entries.cards(self._search.tx, (ids[row] for row in rows))
        wanted = " ".join(piece.split())
        texts = (cards[ids[row]].text if ids[row] in cards else "" for row in rows)
        return rows[np.array([wanted in " ".join(fold(text).split()) for text in texts], np.bool_)]
