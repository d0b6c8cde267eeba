"""The candidates of one search, and how each matches the query."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.recall.search import Search
from winnowed.store.index.arrays import Mask, Rows, Scores, distinct
from winnowed.store.index.layout import MEMORY, Flag
from winnowed.store.index.scope import NOWHERE

Features = dict[str, NDArray[Any]]

# The share of a word's match that a turn takes from the one that it answers, and from others near.
_FROM_BEFORE, _FROM_NEARBY = 0.8, 0.7


@dataclass(frozen=True, slots=True)
class Matches:
    """A row for each place in a pool. Where named `own`, a message's memories are left aside."""

    own_terms: Scores
    terms: Scores
    """The BM25 strength of each term of the query."""
    vectors: Scores
    own_nearness: Scores
    nearness: Scores
    """The cosine with the query, in deviations above the scope's mean."""
    held: Mask
    """Whether it holds each word of the query."""
    words: Scores
    """How near its nearest word is to each word of the query."""
    topics: Scores
    """How near it is as a whole to each word of the query."""


class Pool:
    """The candidates, with the rows around them that count as evidence for them.

    A memory is a key to the message that it came from, and the two are one candidate. It is a
    candidate by itself only where no such message may be returned. Attributes other than `rows`
    hold places in `rows`; place 0 is nowhere.
    """

    def __init__(self, search: Search, nominated: Rows) -> None:
        index, seen, wanted = search.index, search.seen, search.wanted
        self._index = index
        chosen = np.zeros(len(index), np.bool_)
        chosen[nominated] = True
        citing, cited = index.citations

        # Whichever of a memory and its message was nominated stands for both.
        pairs = index.links.touching(nominated, chosen)
        memories, messages = citing[pairs], cited[pairs]
        returnable = wanted[messages]
        hosted = chosen[memories] & returnable
        found = np.concatenate([nominated, messages[hosted], memories[~returnable]])
        chosen[found] = wanted[found]
        chosen[memories[returnable]] = False
        candidates = distinct(found[chosen[found]])

        turns, borrowing = candidates.copy(), seen[messages] & chosen[memories]
        turns[candidates.searchsorted(memories[borrowing])] = messages[borrowing]
        before, after = index.neighbours
        around = np.array([before[before[turns]], before[turns], after[turns]])
        around *= seen[around]
        keyed = index.links.touching(candidates, chosen)
        keyed = keyed[chosen[cited[keyed]] & seen[citing[keyed]]]

        self.rows: Rows = distinct(
            np.concatenate([[NOWHERE], candidates, turns, around.ravel(), citing[keyed]])
        )
        self.own: Rows = self.rows.searchsorted(candidates)
        self.turn: Rows = self.rows.searchsorted(turns)
        self.before2, self.before, self.after = self.rows.searchsorted(around)
        self.keys: Rows = self.rows.searchsorted(citing[keyed])
        self.hosts: Rows = self.rows.searchsorted(cited[keyed])
        self.candidates = candidates
        sessions = index["session"][self.rows]
        self.sessions: Rows = np.where(sessions > 0, sessions, -self.rows)
        """For each place. An entry from no session is a session of its own."""
        self._flags = index["flags"][self.rows]
        self.is_memory: Mask = (index["kind"][self.rows] == MEMORY) & (self.rows != NOWHERE)

    def __len__(self) -> int:
        return len(self.candidates)

    def places_of(self, rows: Rows) -> Rows:
        """0 for a row that is not in the pool."""
        nearest = self.rows[:-1].searchsorted(rows)
        return np.where(self.rows[nearest] == rows, nearest, 0)

    def column(self, name: str) -> NDArray[Any]:
        values: NDArray[Any] = self._index[name][self.rows]
        return values

    def flagged(self, flag: Flag) -> Mask:
        has: Mask = self._flags & flag.value > 0
        return has

    def with_keys(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values by place, each message's raised to the best of its memories'."""
        raised = values.copy()
        hosts, lent = self.hosts, values[self.keys]
        if values.ndim == 2:
            # NumPy does this many times faster in one dimension.
            hosts = hosts[:, None] * values.shape[1] + np.arange(values.shape[1])
        np.maximum.at(raised.reshape(-1), hosts.ravel(), lent.ravel())
        return raised

    def best_of_session(self, values: Scores) -> Scores:
        """For each candidate, the highest of the values of the places in its session."""
        sessions = self.sessions
        order = np.argsort(sessions)
        ordered = sessions[order]
        starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
        highest: Scores = np.maximum.reduceat(values[order], starts)
        return highest[ordered[starts].searchsorted(sessions[self.own])]

    def in_context(self, matches: Scores) -> Scores:
        """For each candidate and query word, its own match, or a share of a neighbour's."""
        nearby = np.maximum(matches[self.after], matches[self.before2])
        lent = np.maximum(_FROM_BEFORE * matches[self.before], _FROM_NEARBY * nearby)
        best: Scores = np.maximum(matches[self.own], lent)
        return best
