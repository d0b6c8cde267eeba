"""A question's topic: near the topic vectors of the statements that would answer it."""

from functools import cache

import numpy as np

from winnowed.domain.findings import Vector
from winnowed.models.encoder import Encoding, unit
from winnowed.models.matrices import Matrix, gelu
from winnowed.nlp.scene import meaning_of
from winnowed.nlp.weights import FOLDER, load_weights

_TRUNK_SCALE = 16


def topic_asked_about(question: Encoding) -> Vector | None:
    """None for an encoder that the head was not trained on."""
    if question.trunk is None or not len(question.tokens):
        return None
    head, given = _head(), summary_of(question)
    hidden = gelu(head["hidden.weight"] @ given + head["hidden.bias"])
    return unit(head["topic.weight"] @ np.concatenate([given, hidden]) + head["topic.bias"])


def summary_of(question: Encoding) -> Vector:
    assert question.trunk is not None
    trunk = _TRUNK_SCALE * unit(question.trunk.mean(axis=0))
    return np.concatenate([meaning_of(question.tokens, question.centre), trunk])


@cache
def _head() -> dict[str, Matrix]:
    return load_weights(FOLDER / "questions.safetensors", layers=False)
