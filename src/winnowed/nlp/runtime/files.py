"""Find a model's files: in the cache, else converted from its pretrained weights."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from winnowed.config import DEFAULT_ENCODER, ENCODER_BASE
from winnowed.errors import ModelError
from winnowed.nlp.runtime.hub import POOLING_FILE, source_folder

if TYPE_CHECKING:
    import onnx

TRUNK_LAYERS = 6
"""The first layers of the base, on which our encoder and the reader both build."""
_TRUNK_DIGEST = "fdb361ce453090a0"
_GRAPH_VERSION = 4


@dataclass(frozen=True, slots=True)
class ModelFiles:
    folder: Path

    def graph(self, stage: int = 0) -> Path:
        return self.folder / f"stage-{stage}.onnx"

    def write_graph(self, graph: "onnx.ModelProto", stage: int = 0) -> None:
        """Weights in a file of their own are mapped, so only those in use take time and memory."""
        import onnx

        path, weights = self.graph(stage), self.graph(stage).with_suffix(".weights")
        onnx.save(graph, path, save_as_external_data=True, location=weights.name)
        shutil.copymode(path, weights)  # It is made private, but a cache may be shared.

    @property
    def tokenizer(self) -> Path:
        return self.folder / "tokenizer.json"

    @property
    def config(self) -> Path:
        return self.folder / "config.json"


@dataclass(frozen=True, slots=True)
class Student:
    """Trained layers that take the place of all those after the trunk of `base`."""

    base: str
    version: str
    layers: Callable[[], dict[str, NDArray[np.float32]]]


Measure = Callable[[ModelFiles], dict[str, Any]]


def model_files(
    name_or_folder: str,
    cache: Path,
    measure: Measure = lambda _: {},
    student: Student | None = None,
    cuts: Sequence[int] = (),
) -> ModelFiles:
    """The converted BERT. The first call makes it; later ones need no network.

    `measure` tries the new model out before it is cached, and what it returns joins its config.
    `cuts` are the layers at which a new stage begins.
    """

    def make(files: ModelFiles) -> None:
        base = student.base if student else name_or_folder
        config = _convert(base, source_folder(base), files, student, cuts)
        files.config.write_text(json.dumps(config), encoding="utf-8")
        files.config.write_text(json.dumps(config | measure(files)), encoding="utf-8")

    return cached(name_or_folder, cache, make, student.version if student else variant_of(cuts))


def variant_of(cuts: Sequence[int]) -> str:
    return " ".join(map(str, cuts))


def files_of(name_or_folder: str, cache: Path, variant: str) -> ModelFiles:
    """Where they are, or will be."""
    return ModelFiles(cache / "models" / _cache_name(name_or_folder, variant))


def cached(
    name_or_folder: str, cache: Path, make: Callable[[ModelFiles], None], variant: str = ""
) -> ModelFiles:
    """One process makes the files while the others wait, and they appear whole or not at all."""
    files = files_of(name_or_folder, cache, variant)
    if files.folder.is_dir():
        return files
    from filelock import FileLock

    try:
        files.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{files.folder}.lock"):
            if not files.folder.is_dir():
                draft = Path(f"{files.folder}.draft")
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                make(ModelFiles(draft))
                draft.rename(files.folder)
    except OSError as error:
        raise ModelError(
            f"Cannot prepare the model {name_or_folder} in {cache}: {error}. Make that folder "
            "writable, with 1 GB free, or set WINNOWED_MODEL_CACHE to another."
        ) from error
    return files


def read_weights(name: str, source: Path) -> dict[str, NDArray[np.float32]]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        stored = load_file(source / "model.safetensors")
    except (SafetensorError, TypeError) as error:
        raise _not_a_bert(name, source, error) from error
    return {key: np.asarray(value, np.float32) for key, value in stored.items()}


def digest_of(weights: NDArray[np.float32] | None) -> str:
    return "" if weights is None else hashlib.sha256(weights.tobytes()).hexdigest()[:16]


def _cache_name(name_or_folder: str, variant: str) -> str:
    identity = name_or_folder
    if (weights := Path(name_or_folder) / "model.safetensors").is_file():
        state = weights.stat()
        identity = f"{weights.resolve()} {state.st_size} {state.st_mtime_ns}"
    digest = hashlib.sha256(f"{identity} {_GRAPH_VERSION} {variant}".encode()).hexdigest()[:10]
    return f"{re.sub(r'[^A-Za-z0-9.-]', '_', Path(name_or_folder).name)[:60]}-{digest}"


def _convert(
    name: str, source: Path, target: ModelFiles, student: Student | None, cuts: Sequence[int]
) -> dict[str, Any]:
    from winnowed.nlp.runtime.graph import bert_graph

    weights = read_weights(name, source)
    sample = weights.get(f"encoder.layer.{TRUNK_LAYERS - 1}.output.dense.weight")
    trunk = [TRUNK_LAYERS] if digest_of(sample) == _TRUNK_DIGEST else [*cuts]
    if student and not trunk:
        raise ModelError(f"`encoder_base` must be a copy of {ENCODER_BASE}, and {name} is not.")
    try:
        config = _read_config(name, source)
        if student:
            weights |= (trained := student.layers())
            config["num_hidden_layers"] = 1 + max(int(key.split(".")[2]) for key in trained)
        for stage, layers in enumerate(pairwise([0, *trunk, config["num_hidden_layers"]])):
            graph = bert_graph(config, weights, range(*layers))
            target.write_graph(graph, stage)
    except (ValueError, KeyError, TypeError) as error:
        raise _not_a_bert(name, source, error) from error
    shutil.copyfile(source / "tokenizer.json", target.tokenizer)
    return config | {"scores_pairs": "classifier.weight" in weights, "stages": 1 + len(trunk)}


def _not_a_bert(name: str, source: Path, error: Exception) -> ModelError:
    return ModelError(
        f"The files of the model {name} are damaged or are not those of a BERT ({error!r}). "
        f"Fetch them again in place of {source}, or choose another model."
    )


def _read_config(name: str, source: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((source / "config.json").read_bytes())
    design = (
        config.get("model_type"),
        config.get("hidden_act", "gelu"),
        config.get("position_embedding_type", "absolute"),
    )
    if design != ("bert", "gelu", "absolute"):
        raise ModelError(
            f"The model {name} is not a standard BERT (it is {', '.join(map(str, design))}). "
            f"Choose one that is, such as {DEFAULT_ENCODER}."
        )
    pooling = source / POOLING_FILE
    pooled = json.loads(pooling.read_bytes()) if pooling.is_file() else {}
    return config | {"pools_first_token": bool(pooled.get("pooling_mode_cls_token"))}
