"""High effort: a cross-encoder reads the best candidates, and its opinion joins the fused score."""

from collections.abc import Mapping

import numpy as np

from winnowed.nlp.runtime.reranker import Reranker
from winnowed.recall.ranking import Ranking
from winnowed.store import entries
from winnowed.store.index.arrays import Scores, best
from winnowed.text.excerpts import excerpt

RERANKED = 30
WEIGHT = 0.35
_READ_CHARS = 700


def texts_to_rerank(ranking: Ranking, scores: Scores) -> dict[str, str]:
    """By id. Hold the index's lock."""
    search = ranking.search
    ids = [search.index.ids[row] for row in ranking.pool.candidates[best(scores, RERANKED)]]
    cards = entries.cards(search.tx, ids)
    texts = {id: ": ".join(filter(None, (card.speaker, card.text))) for id, card in cards.items()}
    return {id: excerpt(texts.get(id, ""), search.plan.terms, _READ_CHARS) for id in ids}


def opinions(reranker: Reranker, query: str, texts: Mapping[str, str]) -> dict[str, float]:
    """What to add to each one's score. It is never negative, so the unread stay behind."""
    logits = reranker.score(query, list(texts.values()))
    return dict(zip(texts, (WEIGHT * (logits - logits.min())).tolist(), strict=True))


def as_part(ranking: Ranking, added: Mapping[str, float]) -> Scores:
    ids = ranking.search.index.ids
    return np.array([added.get(ids[row], 0.0) for row in ranking.pool.candidates])
