"""The weights that we trained. A layer's matrices are stored as integers, with their scales."""

from pathlib import Path

import numpy as np

from winnowed.errors import ModelError
from winnowed.nlp.runtime.matrices import Matrix

FOLDER = Path(__file__).parent
LAYERS = "encoder.layer."


def load_weights(path: Path, *, layers: bool) -> dict[str, Matrix]:
    """Either the layers, which become a graph once, or the heads, which NumPy runs."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            names = [name for name in file.offset_keys() if name.startswith(LAYERS) == layers]
            stored = {name: file.get_tensor(name).astype(np.float32) for name in names}
    except (OSError, SafetensorError) as error:
        raise ModelError(f"Cannot read {path} ({error}). Reinstall Winnowed.") from error
    return {
        name: values * stored[f"{name}.scales"][:, None] if f"{name}.scales" in stored else values
        for name, values in stored.items()
    }


def version_of(path: Path) -> str:
    """Differs between trainings: the first bytes of data are those of trained scales."""
    import hashlib

    try:
        with path.open("rb") as file:
            return hashlib.sha256(file.read(1 << 16)).hexdigest()
    except OSError as error:
        raise ModelError(f"Cannot read {path} ({error}). Reinstall Winnowed.") from error
