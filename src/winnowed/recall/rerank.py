"""High effort: a cross-encoder reads the best candidates, and its opinion joins the fused score."""

from collections.abc import Sequence

import numpy as np

from winnowed.models.reranker import Reranker
from winnowed.recall.plan import Plan
from winnowed.store.index.arrays import Scores
from winnowed.text.excerpts import excerpt

RERANKED = 30
WEIGHT = 0.35
_READ_CHARS = 700


def cross_scores(reranker: Reranker, plan: Plan, texts: Sequence[str]) -> Scores:
    """What to add to each text's score. It is never negative, so the unread stay behind."""
    logits = reranker.score(plan.text, [excerpt(text, plan.terms, _READ_CHARS) for text in texts])
    added: Scores = WEIGHT * (logits - logits.min()).astype(np.float64)
    return added
