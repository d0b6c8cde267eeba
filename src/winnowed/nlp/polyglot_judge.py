"""The judge for other languages: the upper half of the multilingual model, trained on pairs."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from winnowed.config import Settings
from winnowed.nlp import polyglot
from winnowed.nlp.deberta import LowerHalf, SplitModel, adapted
from winnowed.nlp.runtime.files import ModelFiles, cached
from winnowed.nlp.runtime.hub import source_folder
from winnowed.nlp.runtime.loading import once
from winnowed.nlp.runtime.matrices import Matrix, gelu
from winnowed.nlp.runtime.runner import Runner
from winnowed.nlp.weights import FOLDER, load_weights, version_of

WEIGHTS = FOLDER / "judge-multilingual.safetensors"


class PolyglotLower(LowerHalf):
    def beside(self, size: int) -> dict[str, np.ndarray]:
        return {}

    def given(self, ids: Sequence[int]) -> dict[str, np.ndarray]:
        return {"ids": np.array([ids], np.int64), "types": np.zeros((1, len(ids)), np.int64)}


class PolyglotModel(SplitModel):
    def pooled(self, states: Matrix, second: int = 0) -> Matrix:
        """Its makers taught it to give the meaning of a text as the mean of its tokens."""
        one, other = states[:second].mean(axis=0), states[second:].mean(axis=0)
        return gelu(self.head("pool", np.concatenate([one, other, abs(one - other)])))


def load_lower(settings: Settings) -> LowerHalf:
    network = polyglot.base_encoder(settings).network
    return once((network, "lower"), lambda: PolyglotLower(network, network.stages[0]))


def load_model(settings: Settings, trained: Path = WEIGHTS) -> SplitModel:
    base = settings.multilingual_base

    def make(files: ModelFiles) -> None:
        from winnowed.nlp.runtime.graph import bert_graph

        config = json.loads((source_folder(base) / "config.json").read_bytes())
        weights = adapted(polyglot.base_weights(base), load_weights(trained, layers=True))
        graph = bert_graph(config, weights, range(polyglot.FROZEN_LAYERS, polyglot.ALL_LAYERS))
        files.write_graph(graph)

    def load() -> SplitModel:
        upper = Runner(cached(base, settings.model_cache, make, version_of(trained)).graph())
        heads = load_weights(trained, layers=False)
        return PolyglotModel(load_lower(settings), upper, heads, settings.threads)

    return once((base, settings.model_cache, settings.threads, trained), load)
