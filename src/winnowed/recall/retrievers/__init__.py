"""Each retriever nominates rows, and then scores every candidate that any of them nominated."""

from typing import Protocol

from winnowed.recall.pool import Features, Matches, Pool
from winnowed.store.index.arrays import Leaderboard, Rows


class Retriever(Protocol):
    def nominate(self, rough: Leaderboard, count: int) -> Rows:
        """About `count` rows. `rough` is a first score of every row; negative if out of bounds."""
        ...

    def features(self, pool: Pool, matches: Matches) -> Features:
        """Named values for each candidate. The first is the retriever's own main score."""
        ...
