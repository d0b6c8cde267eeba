"""Saves trained weights in the form that `winnowed.nlp.weights` reads, and reads them back."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from torch import Tensor, from_numpy, no_grad

from winnowed.nlp.runtime.graph import WEIGHT_RANGE, quantise
from winnowed.nlp.weights import load_weights


def save_weights(tensors: Mapping[str, Tensor], path: Path) -> None:
    """A layer's matrices are stored as the integers that they are run as."""
    arrays = {name: tensor.detach().numpy().copy() for name, tensor in tensors.items()}
    for name, values in list(arrays.items()):
        if name.startswith("encoder.layer.") and values.ndim == 2:
            arrays[name], arrays[f"{name}.scales"] = quantise(values, WEIGHT_RANGE)
        else:
            arrays[name] = values.astype(np.float16)
    draft = path.with_suffix(".draft")
    save_file(arrays, draft)
    draft.replace(path)


@no_grad()
def resume(tensors: Mapping[str, Tensor], path: Path) -> None:
    """Fill a model's tensors, named as they are saved, from a file of an earlier training."""
    saved = load_weights(path, layers=True) | load_weights(path, layers=False)
    for name, tensor in tensors.items():
        tensor.copy_(from_numpy(saved[name]))
