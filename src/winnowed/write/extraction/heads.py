"""The gate's weights: a linear model over hashed features, plus a small network over vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from winnowed.models.matrices import Matrix
from winnowed.write.extraction.labels import CATEGORIES, TYPES, Label

LABEL_COLUMNS = slice(0, len(Label))
TYPE_COLUMNS = slice(LABEL_COLUMNS.stop, LABEL_COLUMNS.stop + len(TYPES))
CATEGORY_COLUMNS = slice(TYPE_COLUMNS.stop, TYPE_COLUMNS.stop + len(CATEGORIES))
SMALL_TALK_COLUMN = CATEGORY_COLUMNS.stop
DEPENDENT_COLUMN = SMALL_TALK_COLUMN + 1
LEXICAL = "lexical"
WEIGHTS = Path(__file__).parent / "weights"


class Dense(NamedTuple):
    """A clause as the encoder read it."""

    views: Matrix
    """The mean of its token vectors, of its first few, and of the message's, end to end."""
    tokens: Matrix


@dataclass(frozen=True, slots=True, eq=False)
class Head:
    keys: NDArray[np.uint32]
    """The sorted hashes of the lexical features that have weights."""
    table: NDArray[np.int8]
    """A row of weights for each key, in units of `step`."""
    step: float
    bias: Matrix
    hidden: Matrix
    """Reads a clause's views. It has no rows in the lexical-only head, nor has `detectors`."""
    hidden_bias: Matrix
    detectors: Matrix
    """Read each token, so that one telling word is not averaged away."""
    detectors_bias: Matrix
    output: Matrix
    multilingual: bool

    @property
    def dimensions(self) -> int:
        return len(self.detectors)

    def logits(self, lexical: Sequence[Sequence[int]], dense: Sequence[Dense] | None) -> Matrix:
        """A row for each clause, with the columns named above."""
        counts = [len(hashes) for hashes in lexical]
        hashes = np.fromiter(chain.from_iterable(lexical), np.uint32, sum(counts))
        rows = np.minimum(self.keys.searchsorted(hashes), len(self.keys) - 1)
        weights = self.table[rows] * (self.keys[rows] == hashes)[:, None]
        sums = np.add.reduceat(weights, [0, *accumulate(counts[:-1])], dtype=np.float32)
        scale = np.array([[self.step * feature_scale(count)] for count in counts], np.float32)
        logits: Matrix = sums * scale + self.bias
        if dense is not None:
            logits += self._activations(dense) @ self.output
        return logits

    def _activations(self, dense: Sequence[Dense]) -> Matrix:
        views, tokens = zip(*dense, strict=True)
        counts = [len(each) for each in tokens]
        starts = [0, *accumulate(counts[:-1])]
        found = np.maximum(np.concatenate(tokens) @ self.detectors + self.detectors_bias, 0)
        damping = np.array([[feature_scale(count)] for count in counts], np.float32)
        return np.hstack(
            [
                np.maximum(np.array(views) @ self.hidden + self.hidden_bias, 0),
                np.maximum.reduceat(found, starts),
                np.add.reduceat(found, starts) * damping,
            ]
        )


def feature_scale(count: int) -> float:
    """Damp the sum over a clause's features, so that length alone does not make it sure."""
    return float(count**-0.5)


@cache
def head_name(encoder: str) -> str:
    return Path(encoder).name.lower()


@cache
def load_head(name: str) -> Head | None:
    """The shipped head of that name, if there is one."""
    path = WEIGHTS / f"{name}.npz"
    if not path.is_file():
        return None
    with np.load(path) as stored:
        floats = ("bias", "hidden", "hidden_bias", "detectors", "detectors_bias", "output")
        return Head(
            keys=stored["keys"],
            table=stored["table"],
            step=float(stored["step"]),
            multilingual=bool(stored["multilingual"]),
            **{field: stored[field].astype(np.float32) for field in floats},
        )
