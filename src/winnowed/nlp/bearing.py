"""Whether something from an agent's past work bears on a prompt.

Any two turns of coding share words, so a head first weighs how much each word says of the topic.
"""

import math
from collections.abc import Sequence

import numpy as np

from winnowed.models.encoder import Encoder
from winnowed.models.matrices import Matrix
from winnowed.nlp.work import chances_by, features, head_weights
from winnowed.text.terms import terms, word_spans

_READ_CHARS = 600


def word_vectors(encoder: Encoder, prompt: str) -> tuple[list[tuple[int, int]], Matrix]:
    spans = [(a, b) for a, b in word_spans(prompt[:_READ_CHARS]) if terms(prompt[a:b])]
    (encoding,) = encoder.encode_trunk([prompt[:_READ_CHARS]])
    return spans, encoding.words(spans) + encoding.centre


def topic_weights(encoder: Encoder, prompt: str) -> dict[str, float]:
    """From 0 to 1 for each term."""
    spans, vectors = word_vectors(encoder, prompt)
    logits = vectors @ head_weights()["topical"][1] + head_weights()["topical.bias"][1]
    weights: dict[str, float] = {}
    for (start, end), logit in zip(spans, logits.tolist(), strict=True):
        term = terms(prompt[start:end])[0]
        weights[term] = max(weights.get(term, 0), 1 / (1 + math.exp(-logit)))
    return weights


def routine_chance(encoder: Encoder, prompt: str) -> float:
    """That no memory could help with it, as with "commit this" or "what is a closure?"."""
    return chances_by("asking", features(encoder, [prompt]))[0][0]


def signs(weights: Sequence[float], held: Sequence[bool], near: float, routine: float) -> Matrix:
    """`near` is their cosine, from 0 for unrelated texts to 1."""
    found = sum(weight for weight, holds in zip(weights, held, strict=True) if holds)
    lacking = sum(weights) - found
    return np.array([math.log1p(found), math.log1p(lacking), 4 * near, routine], np.float32)


def bearing_chance(found: Matrix) -> float:
    logit = float(found @ head_weights()["bearing"][1] + head_weights()["bearing.bias"][1])
    return 1 / (1 + math.exp(-logit))
