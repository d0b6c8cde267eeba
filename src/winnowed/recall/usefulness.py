"""For a context block: each candidate's chance of being needed, which says where to stop."""

import numpy as np

from winnowed.nlp.linear import heads
from winnowed.nlp.questions import ASKS
from winnowed.nlp.runtime.matrices import Matrix, gelu
from winnowed.recall.ranking import Ranking
from winnowed.store.index.arrays import Scores
from winnowed.store.index.layout import STATUSES, TYPES, Flag

_OF_RETRIEVERS = (
    "cosine",
    "cosine before",
    "cosine after",
    "words in context",
    "words of session",
    "bm25",
    "bm25 of session",
    "terms held",
    "in the period",
    "speaks of the period",
    "on the topic",
    "remembered",
    "by a machine",
    "tells of the past",
    "length",
    "late in its session",
    "like the best of other sessions",
)


def signs(ranking: Ranking, scores: Scores) -> Matrix:
    """A row for each candidate. The first column is its log share of all the candidates' odds."""
    search, pool = ranking.search, ranking.pool
    named = {name: each for found in ranking.features.values() for name, each in found.items()}
    order = np.argsort(-scores, kind="stable")
    behind = scores - scores[order[0]]
    rivals = np.log(np.exp(behind).sum())
    ranks = np.empty(len(scores))
    ranks[order] = np.log1p(np.arange(len(scores)))
    by_place = np.full(len(pool.rows), behind.min())
    by_place[pool.own] = behind
    meaning, topic = ranking.leaders(scores).likeness()
    holds = pool.column("status") == STATUSES.index("active")

    def has(values: Scores) -> Scores:
        return pool.with_keys(values)[pool.own]

    columns = [
        behind - rivals,
        ranks,
        pool.best_of_session(by_place),
        meaning,
        topic,
        *(has(holds & (pool.column("type") == TYPES.index(t))) for t in ("preference", "event")),
        has(pool.is_memory & ~holds),
        *(has(pool.flagged(flag)) for flag in (Flag.NUMBER, Flag.DATED, Flag.NAMES)),
        *(named[name] for name in _OF_RETRIEVERS),
    ]
    asked = [rivals, search.established, search.among_people, bool(search.plan.periods)]
    asked += (search.plan.chances.get(name, 0.0) for name in ASKS)
    table = np.empty((len(scores), len(columns) + len(asked)), np.float32)
    table[:, : len(columns)], table[:, len(columns) :] = np.array(columns).T, asked
    return table


def logits(ranking: Ranking, scores: Scores) -> Scores:
    fitted, given = heads("usefulness"), signs(ranking, scores)
    scaled = (given - fitted["centre"]) * fitted["scales"]
    hidden = gelu(scaled @ fitted["hidden.weight"].T + fitted["hidden.bias"])
    found: Scores = hidden @ fitted["out.weight"][0] + scaled @ fitted["direct.weight"][0]
    return found.astype(np.float64) + float(fitted["out.bias"][0])
