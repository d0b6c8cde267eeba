"""What a question asks for, and its topic: near those of the statements that would answer it."""

import numpy as np

from winnowed.domain.findings import Vector
from winnowed.nlp import linear
from winnowed.nlp.runtime.encoder import Encoding, unit
from winnowed.nlp.runtime.matrices import gelu
from winnowed.nlp.scene import meaning_of

ASKS = (
    *("assistant", "advice", "agenda", "many", "every", "timeline"),
    *("when", "amount", "name", "past", "present", "state"),
    *("preference", "event", "relation", "entity"),
)
"""See training/data/queries."""
_TRUNK_SCALE = 16


def asks_of(text: str, question: Encoding) -> dict[str, float]:
    """The chance of each. The encoding must have a trunk."""
    if question.language == "unread":
        return {}
    chances = linear.chances(_file("queries", question), "asks", linear.features(text, question))
    return dict(zip(ASKS, chances.tolist(), strict=True))


def topic_asked_about(question: Encoding) -> Vector | None:
    """None for an encoder that the head was not trained on."""
    if question.trunk is None or not len(question.tokens) or question.language == "unread":
        return None
    head, given = linear.heads(_file("questions", question)), summary_of(question)
    hidden = gelu(head["hidden.weight"] @ given + head["hidden.bias"])
    return unit(head["topic.weight"] @ np.concatenate([given, hidden]) + head["topic.bias"])


def summary_of(question: Encoding) -> Vector:
    assert question.trunk is not None
    trunk = _TRUNK_SCALE * unit(question.trunk.mean(axis=0))
    return np.concatenate([meaning_of(question.tokens, question.centre), trunk])


def _file(name: str, question: Encoding) -> str:
    return f"{name}-multilingual" if question.language == "foreign" else name
