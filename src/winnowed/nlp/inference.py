"""Whether a claim follows from evidence, by the judge's base model as its makers trained it."""

import json
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from winnowed.models.files import ModelFiles, cached
from winnowed.models.hub import source_folder
from winnowed.models.matrices import gelu, softmax
from winnowed.models.runner import Threads, damaged
from winnowed.nlp.judge import ALL_LAYERS, LONGEST, Layers, base_weights

_HEADS = ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight", "classifier.bias")
_HEADS_FILE = "heads.npz"
_ENTAILMENT = 1


class Inference:
    def __init__(self, files: ModelFiles, threads: int | None) -> None:
        self._layers, self._threads = Layers(files), Threads(threads)
        try:
            with np.load(files.folder / _HEADS_FILE) as heads:
                self._heads = [heads[name] for name in _HEADS]
        except (OSError, ValueError, KeyError) as error:
            raise damaged(files.folder, error) from error

    def follows(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The chance, for each evidence and claim. It is 0 where they are too long to read."""
        return list(self._threads.map(self._weigh, pairs))

    def _weigh(self, pair: tuple[str, str], threads: int) -> float:
        if (ids := self._layers.whole_pair(*pair)) is None:
            return 0.0
        pool, pool_bias, classes, class_bias = self._heads
        pooled = gelu(pool @ self._layers.states(ids, threads)[0] + pool_bias)
        return float(softmax(classes @ pooled + class_bias)[_ENTAILMENT])


def inference_files(base: str, cache: Path) -> ModelFiles:
    def make(files: ModelFiles) -> None:
        from winnowed.nlp.graphs import judge_graph

        weights = base_weights(base)
        files.graph().write_bytes(judge_graph(weights, ALL_LAYERS, LONGEST).SerializeToString())
        files.config.write_text(json.dumps({}), encoding="utf-8")
        heads = {name: weights[name] for name in _HEADS}
        np.savez(files.folder / _HEADS_FILE, allow_pickle=False, **heads)
        shutil.copyfile(source_folder(base) / "tokenizer.json", files.tokenizer)

    return cached(base, cache, make, "inference")


_loaded: dict[tuple[str, Path, int | None], Inference] = {}
_loading = threading.Lock()


def load_inference(base: str, *, cache: Path, threads: int | None) -> Inference:
    key = (base, cache, threads)
    with _loading:
        if key not in _loaded:
            _loaded[key] = Inference(inference_files(base, cache), threads)
        return _loaded[key]
