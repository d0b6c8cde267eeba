"""High effort: a cross-encoder reads the best candidates, and its opinion joins the fused score."""

import numpy as np

from winnowed.nlp.runtime.reranker import Reranker
from winnowed.recall.ranking import Ranking
from winnowed.store import entries
from winnowed.store.index.arrays import Scores, best
from winnowed.text.excerpts import excerpt

RERANKED = 30
WEIGHT = 0.35
_READ_CHARS = 700


def reranked(reranker: Reranker, ranking: Ranking, scores: Scores) -> Scores:
    """What to add to each candidate's score. It is never negative, so the unread stay behind."""
    search, top = ranking.search, best(scores, RERANKED)
    ids = [search.index.ids[row] for row in ranking.pool.candidates[top]]
    cards = entries.cards(search.tx, ids)
    texts = (
        ": ".join(filter(None, (cards[id].speaker, cards[id].text))) if id in cards else ""
        for id in ids
    )
    read = [excerpt(text, search.plan.terms, _READ_CHARS) for text in texts]
    logits, added = reranker.score(search.plan.text, read), np.zeros(len(scores))
    added[top] = WEIGHT * (logits - logits.min())
    return added
