"""Arithmetic that the small learned heads share."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def softmax(logits: Matrix) -> Matrix:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Matrix = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(logits: Matrix) -> Matrix:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def gelu(values: Matrix) -> Matrix:
    """The approximation with tanh (Hendrycks and Gimpel 2016)."""
    inner: Matrix = np.asarray(1.5957691 * (values + 0.044715 * values * values * values))
    return np.asarray(np.multiply(values, sigmoid(inner)))
