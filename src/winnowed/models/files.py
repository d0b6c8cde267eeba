"""Find a model's files: in the cache, else converted from a folder or a download."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from winnowed.config import DEFAULT_ENCODER
from winnowed.errors import ModelError

_SOURCE_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_POOLING_FILE = "1_Pooling/config.json"
_GRAPH_VERSION = 3


@dataclass(frozen=True, slots=True)
class ModelFiles:
    folder: Path

    @property
    def graph(self) -> Path:
        return self.folder / "model.onnx"

    @property
    def tokenizer(self) -> Path:
        return self.folder / "tokenizer.json"

    @property
    def config(self) -> Path:
        return self.folder / "config.json"


Measure = Callable[[ModelFiles], dict[str, Any]]


def model_files(name_or_folder: str, cache: Path, measure: Measure = lambda _: {}) -> ModelFiles:
    """The converted model. The first call makes it; later ones need no network.

    `measure` tries the new model out before it is cached, and what it returns joins its config.
    """
    files = ModelFiles(cache / "models" / _cache_name(name_or_folder))
    if not files.folder.is_dir():
        try:
            _prepare(name_or_folder, files, measure)
        except OSError as error:
            raise ModelError(
                f"Cannot prepare the model {name_or_folder} in {cache}: {error}. "
                "Make that folder writable, with 1 GB free, or set WINNOWED_MODEL_CACHE to another."
            ) from error
    return files


def _cache_name(name_or_folder: str) -> str:
    identity = name_or_folder
    if (weights := Path(name_or_folder) / "model.safetensors").is_file():
        state = weights.stat()
        identity = f"{weights.resolve()} {state.st_size} {state.st_mtime_ns}"
    digest = hashlib.sha256(f"{identity} {_GRAPH_VERSION}".encode()).hexdigest()[:10]
    return f"{re.sub(r'[^A-Za-z0-9.-]', '_', Path(name_or_folder).name)[:60]}-{digest}"


def _prepare(name_or_folder: str, files: ModelFiles, measure: Measure) -> None:
    """One process works while the others wait, and the result appears whole or not at all."""
    from filelock import FileLock

    files.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{files.folder}.lock"):
        if files.folder.is_dir():
            return
        downloads, draft = Path(f"{files.folder}.download"), Path(f"{files.folder}.draft")
        source = Path(name_or_folder)
        if not source.is_dir():
            source = _download(name_or_folder, downloads)
        try:
            _convert(name_or_folder, source, ModelFiles(draft))
        finally:
            # Also after a failure, so that a damaged download is fetched again.
            if downloads.exists():
                shutil.rmtree(downloads)
        made = ModelFiles(draft)
        config = json.loads(made.config.read_bytes()) | measure(made)
        made.config.write_text(json.dumps(config), encoding="utf-8")
        draft.rename(files.folder)


def _download(name: str, folder: Path) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]

    try:
        snapshot_download(name, allow_patterns=[*_SOURCE_FILES, _POOLING_FILE], local_dir=folder)
    except (OSError, ValueError, HTTPError) as error:
        raise ModelError(
            f"Cannot download the model {name}: {error}. Check the name and the network, then try "
            f"again; or name a folder that holds {', '.join(_SOURCE_FILES)}."
        ) from error
    return folder


def _convert(name: str, source: Path, target: ModelFiles) -> None:
    import numpy as np
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from winnowed.models.graph import build_graph

    if missing := [file for file in _SOURCE_FILES if not (source / file).is_file()]:
        raise ModelError(
            f"The model {name} lacks {', '.join(missing)}. If its download was cut short, "
            "try again; otherwise choose a BERT model with safetensors weights."
        )
    try:
        config = _read_config(name, source)
        stored = load_file(source / "model.safetensors")
        config["scores_pairs"] = "classifier.weight" in stored
        graph = build_graph(config, {key: np.asarray(stored[key], np.float32) for key in stored})
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise ModelError(
            f"The files of the model {name} are damaged or are not those of a BERT ({error!r}). "
            "Fetch them again, or choose another model."
        ) from error
    target.folder.mkdir(exist_ok=True)
    target.graph.write_bytes(graph.SerializeToString())
    target.config.write_text(json.dumps(config), encoding="utf-8")
    shutil.copyfile(source / "tokenizer.json", target.tokenizer)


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
    pooling = source / _POOLING_FILE
    pooled = json.loads(pooling.read_bytes()) if pooling.is_file() else {}
    return config | {"pools_first_token": bool(pooled.get("pooling_mode_cls_token"))}
