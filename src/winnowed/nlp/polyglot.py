"""The multilingual model, whose vectors are carried into the English encoder's space."""

from dataclasses import replace

import numpy as np

from winnowed.config import POLYGLOT_BASE, Settings
from winnowed.errors import ModelError
from winnowed.nlp import linear
from winnowed.nlp.runtime.encoder import Encoder, Encoding, Vector, load_encoder
from winnowed.nlp.runtime.files import digest_of, read_weights
from winnowed.nlp.runtime.hub import source_folder
from winnowed.nlp.runtime.matrices import Matrix

FROZEN_LAYERS, TRUNK_LAYERS, ALL_LAYERS = 6, 9, 12
"""The judge builds on the first so many, and the reader on the trunk."""
CUTS = (FROZEN_LAYERS, TRUNK_LAYERS)
_BASE_DIGEST = "490f64304cdc2e3a"
_FRAME_TOKENS = 2


def foreign_chance(english: Encoding) -> float:
    """That a text is in another language than English, by the English encoder's trunk."""
    if english.trunk is None or not len(english.trunk):
        return 0.0
    return float(linear.chances("language", "foreign", english.trunk.mean(axis=0))[0])


def base_weights(base: str) -> dict[str, Matrix]:
    weights = read_weights(base, source_folder(base))
    if digest_of(weights.get("embeddings.position_embeddings.weight")) != _BASE_DIGEST:
        raise ModelError(f"`multilingual_base` must be a copy of {POLYGLOT_BASE}; {base} is not.")
    return weights


def base_encoder(settings: Settings) -> Encoder:
    return load_encoder(
        settings.multilingual_base,
        cache=settings.model_cache,
        threads=settings.threads,
        cuts=CUTS,
    )


def whole_and_parts(encoding: Encoding) -> tuple[Vector, Matrix]:
    """The text's unit vector, and how each token differs from it."""
    mean = (encoding.tokens.sum(axis=0) + encoding.frame) / (len(encoding.tokens) + _FRAME_TOKENS)
    size = np.linalg.norm(mean)
    return mean / size, (encoding.tokens - mean) / size


def carried_over(encoding: Encoding, centre: Vector, is_query: bool) -> Encoding:
    """`centre` is the English encoder's."""
    maps, (whole, parts) = linear.heads("bridge"), whole_and_parts(encoding)
    kind = "query" if is_query else "passage"
    meaning, differences = whole @ maps[kind] + maps[f"{kind}.bias"], parts @ maps["words"]
    frame = _FRAME_TOKENS * meaning - differences.sum(axis=0)
    return replace(
        encoding, tokens=meaning + differences, frame=frame, centre=centre, language="foreign"
    )
