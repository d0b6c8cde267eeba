"""Fits the heads that `winnowed.nlp.linear` runs."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score
from sklearn.model_selection import KFold, cross_val_predict

from training.weights import save_weights
from winnowed.nlp.linear import BUCKETS
from winnowed.nlp.weights import FOLDER

_STRENGTH = 20.0
_POOL_WEIGHTS = (0.8, 0.4, 0.4)
"""Of the mean, the maximum and the opening, where the words weigh 1."""


def scales_of(features: np.ndarray) -> np.ndarray:
    width = (features.shape[1] - BUCKETS) // len(_POOL_WEIGHTS)
    spread = features[:, :-BUCKETS].std(axis=0) * np.sqrt(width)
    return np.concatenate([np.repeat(_POOL_WEIGHTS, width) / spread, np.ones(BUCKETS)], dtype="f")


def fit(
    head: str,
    rows: np.ndarray,
    labels: Mapping[str, Sequence[bool | None]],
    scales: np.ndarray | float,
    favour: float = 2,
) -> dict[str, np.ndarray]:
    """A row of weights for each label, from the cases that have it one way or the other.

    A case that has the label counts `favour` times.
    """
    centre, weights, biases = rows.mean(axis=0), [], []
    for name, known in labels.items():
        given = (rows[[each is not None for each in known]] - centre) * scales
        wanted = [each for each in known if each is not None]
        model = LogisticRegression(C=_STRENGTH, max_iter=200, class_weight={True: favour, False: 1})
        found = cross_val_predict(model, given, wanted, cv=KFold(3, shuffle=True, random_state=0))
        precision, recall = precision_score(wanted, found), recall_score(wanted, found)
        print(f"{name}: on unseen cases, precision {precision:.2f} and recall {recall:.2f}")
        model.fit(given, wanted)
        weights.append(model.coef_[0] * scales)
        biases.append(model.intercept_[0] - weights[-1] @ centre)
    return {head: np.array(weights), f"{head}.bias": np.array(biases)}


def save(file: str, fitted: Mapping[str, np.ndarray]) -> None:
    tensors = {name: torch.tensor(values) for name, values in fitted.items()}
    save_weights(tensors, FOLDER / f"{file}.safetensors")
