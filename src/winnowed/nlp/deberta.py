"""The model that judges, checks and tells: one frozen lower half, and an upper one for each."""

import json
import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from winnowed.config import DEFAULT_JUDGE_BASE, Settings
from winnowed.errors import ModelError
from winnowed.nlp.runtime.files import ModelFiles, cached, digest_of, read_weights
from winnowed.nlp.runtime.hub import source_folder
from winnowed.nlp.runtime.loading import once
from winnowed.nlp.runtime.matrices import Matrix, gelu
from winnowed.nlp.runtime.network import Vocabulary
from winnowed.nlp.runtime.runner import Runner, Threads, damaged
from winnowed.nlp.weights import load_weights, version_of

LONGEST = 128
"""Tokens in one input."""
FROZEN_LAYERS, ALL_LAYERS = 6, 12
_BASE_DIGEST = "082af75d746acf66"
_LONGEST_WORD = 40
_BASE_HEADS = {"pool": "pooler.dense", "classes": "classifier"}
_HEADS_FILE = "heads.npz"


class LowerHalf:
    """The tokenizer and the frozen layers."""

    def __init__(self, vocabulary: Vocabulary, runner: Runner) -> None:
        self.first, self.separator = vocabulary.first, vocabulary.separator
        self._runner = runner
        self.pieces = lru_cache(maxsize=1 << 14)(vocabulary.ids)

    def words(self, text: str) -> list[list[int]]:
        """The ids of as many words as could fit in an input."""
        words = text.encode(errors="replace").decode().split(maxsplit=LONGEST)[:LONGEST]
        return [self.pieces(word[:_LONGEST_WORD]) for word in words]

    def abridged_ids(self, text: str, per_word: int) -> list[int]:
        return [piece for word in self.words(text) for piece in word[:per_word]]

    def states(self, ids: Sequence[int], threads: int) -> Matrix:
        states: Matrix = self._runner.run(self.given(ids), threads)[0]
        return states

    def given(self, ids: Sequence[int]) -> dict[str, np.ndarray]:
        return {"ids": np.array([ids], np.int64), **self.beside(len(ids))}

    def beside(self, size: int) -> dict[str, np.ndarray]:
        """What each half needs beside the tokens: here, their relative positions."""
        places = np.arange(size)
        return {
            "offsets": places[:, None] - places + size - 1,
            "first": np.array([LONGEST - size]),
            "last": np.array([LONGEST + size - 1]),
        }


class SplitModel:
    def __init__(
        self, lower: LowerHalf, upper: Runner, heads: dict[str, Matrix], threads: int | None
    ) -> None:
        self.lower, self._upper, self._heads = lower, upper, heads
        self._threads = Threads(threads)

    def states(self, inputs: Sequence[Sequence[int]]) -> list[Matrix]:
        return list(self._threads.map(self._states, inputs))

    def head(self, name: str, given: Matrix) -> Matrix:
        logits: Matrix = given @ self._heads[f"{name}.weight"].T + self._heads[f"{name}.bias"]
        return logits

    def pooled(self, states: Matrix, second: int = 0) -> Matrix:
        """`second` is where the second text of a pair begins."""
        return gelu(self.head("pool", states[0]))

    def _states(self, ids: Sequence[int], threads: int) -> Matrix:
        inputs = {"hidden": self.lower.states(ids, threads)[None], **self.lower.beside(len(ids))}
        states: Matrix = self._upper.run(inputs, threads)[0]
        return states


def base_weights(base: str) -> dict[str, Matrix]:
    stored = read_weights(base, source_folder(base))
    weights = {name.removeprefix("deberta."): values for name, values in stored.items()}
    if digest_of(weights.get("encoder.rel_embeddings.weight")) != _BASE_DIGEST:
        raise ModelError(f"The judge was trained on {DEFAULT_JUDGE_BASE}, and {base} is not that.")
    return weights


def lower_files(settings: Settings) -> ModelFiles:
    base = settings.judge_base

    def make(files: ModelFiles) -> None:
        _write_graph(files, base_weights(base), range(FROZEN_LAYERS))
        files.config.write_text(json.dumps({}), encoding="utf-8")
        shutil.copyfile(source_folder(base) / "tokenizer.json", files.tokenizer)

    return cached(base, settings.model_cache, make, "lower")


def upper_files(settings: Settings, trained: Path | None) -> ModelFiles:
    """With no `trained` weights, the layers and heads are as their makers trained them."""

    def make(files: ModelFiles) -> None:
        weights = base_weights(settings.judge_base)
        heads = {
            f"{own}.{part}": weights[f"{theirs}.{part}"]
            for own, theirs in _BASE_HEADS.items()
            for part in ("weight", "bias")
        }
        if trained:
            weights = adapted(weights, load_weights(trained, layers=True))
            heads = load_weights(trained, layers=False)
        _write_graph(files, weights, range(FROZEN_LAYERS, ALL_LAYERS))
        np.savez(files.folder / _HEADS_FILE, allow_pickle=False, **heads)

    variant = f"upper {version_of(trained) if trained else ''}"
    return cached(settings.judge_base, settings.model_cache, make, variant)


def adapted(base: dict[str, Matrix], trained: dict[str, Matrix]) -> dict[str, Matrix]:
    """A matrix is trained whole, or as a change of low rank (Hu et al. 2021)."""
    changed = (name.removesuffix(".up") for name in trained if name.endswith(".up"))
    changes = {
        name: base[name] + trained[f"{name}.up"] @ trained[f"{name}.down"] for name in changed
    }
    return base | trained | changes


def _write_graph(files: ModelFiles, weights: dict[str, Matrix], layers: range) -> None:
    from winnowed.nlp.graphs import deberta_graph

    files.write_graph(deberta_graph(weights, layers, LONGEST))


def load_lower(settings: Settings) -> LowerHalf:
    def load() -> LowerHalf:
        files = lower_files(settings)
        return LowerHalf(Vocabulary(files), Runner(files.graph()))

    return once((settings.judge_base, settings.model_cache, "lower"), load)


def load_model(settings: Settings, trained: Path | None) -> SplitModel:
    def load() -> SplitModel:
        files = upper_files(settings, trained)
        try:
            with np.load(files.folder / _HEADS_FILE) as stored:
                heads = dict(stored)
        except (OSError, ValueError) as error:
            raise damaged(files.folder, error) from error
        return SplitModel(load_lower(settings), Runner(files.graph()), heads, settings.threads)

    return once((settings.judge_base, settings.model_cache, settings.threads, trained), load)
