"""The two learned heads, as plain numpy. `training/pairs.py` fits and writes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from winnowed.domain.findings import Vector
from winnowed.models.matrices import Matrix, softmax

WEIGHTS = Path(__file__).with_name("weights")
LEXICAL = "lexical"
"""The heads for any encoder that has none of its own. They read no vectors."""
RELATIONS = ("duplicate", "refines", "changes", "coexists")


@dataclass(frozen=True, slots=True, eq=False)
class Heads:
    feature_rows: Mapping[str, int]
    word_weights: Matrix
    vector_weights: Matrix
    attribute_bias: Vector
    commonness: Mapping[str, float]
    """Of the terms that people often use, up to nearly one."""
    pair_rows: Mapping[str, int]
    pair_embeddings: Matrix
    hidden_weights: Matrix
    hidden_bias: Vector
    output_weights: Matrix
    output_bias: Vector

    @property
    def reads_vectors(self) -> bool:
        return len(self.vector_weights) > 0

    def attributes(self, features: Sequence[str], vector: Vector) -> Vector:
        """The probability of each of `ATTRIBUTES`."""
        rows = [self.feature_rows[name] for name in features if name in self.feature_rows]
        logits = self.word_weights.take(rows, axis=0).sum(axis=0) + self.attribute_bias
        return softmax(logits + vector @ self.vector_weights if self.reads_vectors else logits)

    def relations(
        self, numbers: Sequence[Sequence[float]], words: Sequence[Sequence[str]]
    ) -> Matrix:
        """For each pair, the probability of each of `RELATIONS`."""
        known = self.pair_rows
        embedded = [
            self.pair_embeddings.take([known[w] for w in each if w in known], axis=0).sum(axis=0)
            for each in words
        ]
        inputs = np.hstack([np.array(numbers, np.float32), embedded])
        hidden = inputs @ self.hidden_weights + self.hidden_bias
        return softmax(np.maximum(hidden, 0) @ self.output_weights + self.output_bias)


def weights_path(encoder_name: str) -> Path:
    return WEIGHTS / f"{Path(encoder_name).name}.npz"


@cache
def heads_for(encoder_name: str) -> Heads:
    own = weights_path(encoder_name)
    with np.load(own if own.exists() else weights_path(LEXICAL)) as stored:
        return heads_from(stored)


def heads_from(stored: Mapping[str, Any]) -> Heads:
    def rows(name: str) -> dict[str, int]:
        return {word: row for row, word in enumerate(bytes(stored[name]).decode().split("\n"))}

    tables: dict[str, Any] = {
        "feature_rows": rows("features"),
        "pair_rows": rows("pair_words"),
        "commonness": dict(zip(rows("common_terms"), stored["commonness"].tolist(), strict=False)),
    }
    arrays = {n: stored[n].astype(np.float32) for n in Heads.__slots__ if n not in tables}
    return Heads(**tables, **arrays)
