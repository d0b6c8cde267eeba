"""A quick reading of a prompt to an agent: whether it is routine, and what it is about."""

from dataclasses import dataclass

from winnowed.nlp import linear
from winnowed.nlp.runtime.encoder import Encoder, Encoding
from winnowed.nlp.runtime.matrices import Matrix
from winnowed.text.terms import terms, word_spans

READ_CHARS = 600
_ANY_WORD, _SHORT = 0.4, 4
"""The heads know only English. In another language, any word of more bytes may say something."""


@dataclass(frozen=True, slots=True)
class Prompt:
    routine: float
    """The chance that no memory could help, as with "commit this" or "what is a closure?"."""
    topics: dict[str, float]
    """How much each term says of the topic, from 0 to 1. Any two turns of coding share words."""


def read_prompt(encoder: Encoder, prompt: str) -> Prompt:
    text = prompt[:READ_CHARS]
    (encoding,) = encoder.encode_trunk([text])
    if encoding.language != "english":
        return Prompt(
            0.0, {term: _ANY_WORD * (len(term.encode()) > _SHORT) for term in terms(text)}
        )
    found, vectors = word_vectors(text, encoding)
    weights = linear.chances("prompts", "topical", vectors)[:, 0].tolist()
    routine = linear.chances("prompts", "routine", linear.features(text, encoding))
    return Prompt(float(routine[0]), dict(sorted(zip(found, weights, strict=True))))


def word_vectors(text: str, encoding: Encoding) -> tuple[list[str], Matrix]:
    """Each word's term, and its vector in context."""
    named = {(a, b): found[0] for a, b in word_spans(text) if (found := terms(text[a:b]))}
    return list(named.values()), encoding.words(list(named)) + encoding.centre
