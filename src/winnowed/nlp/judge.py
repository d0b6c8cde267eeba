"""The judge: a cross-encoder that says how a later statement bears on an earlier one."""

import json
import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from winnowed.config import DEFAULT_JUDGE_BASE
from winnowed.errors import ModelError
from winnowed.models.files import ModelFiles, cached, digest_of, read_weights
from winnowed.models.hub import source_folder
from winnowed.models.matrices import Matrix, gelu, sigmoid, softmax
from winnowed.models.network import Vocabulary
from winnowed.models.runner import Runner, Threads
from winnowed.nlp.labels import BEARINGS, Bearing
from winnowed.nlp.weights import FOLDER, load_weights, version_of

LONGEST = 128
"""Tokens in a pair."""
FROZEN_LAYERS, ALL_LAYERS = 6, 12
_BASE_DIGEST = "082af75d746acf66"
_LONGEST_WORD = 40


@dataclass(frozen=True, slots=True)
class Judgement:
    chances: dict[Bearing, float]
    partial: float
    """The chance that, if something ends, some of the earlier statement still holds."""
    ended: tuple[float, ...]
    """For each word of the earlier statement that was read, the chance that it ends."""

    def of(self, *bearings: Bearing) -> float:
        return sum(self.chances[each] for each in bearings)


class Layers:
    """The judge's tokenizer and its graph."""

    def __init__(self, files: ModelFiles) -> None:
        self._vocabulary = Vocabulary(files)
        self._runner = Runner(files.graph())
        self._pieces = lru_cache(maxsize=1 << 14)(self._vocabulary.ids)

    def tokenise(self, old: str, new: str) -> tuple[list[int], list[int]]:
        """A pair's ids, and where each word of the old statement begins among them.

        The new statement is first, as the premise of the inference that the base model knows.
        """
        ids, starts = [self._vocabulary.first], list[int]()
        for text, room in ((new, LONGEST // 2), (old, LONGEST)):
            starts = []
            for word in text.encode(errors="replace").decode().split(maxsplit=LONGEST)[:LONGEST]:
                pieces = self._pieces(word[:_LONGEST_WORD])
                if len(ids) + len(pieces) >= room:
                    break
                starts.append(len(ids))
                ids += pieces
            ids.append(self._vocabulary.separator)
        return ids, starts

    def whole_pair(self, premise: str, claim: str) -> list[int] | None:
        """None if not all of both fits."""
        ids = [self._vocabulary.first]
        for text in (premise, claim):
            for word in text.encode(errors="replace").decode().split(maxsplit=LONGEST):
                if len(word) > 4 * _LONGEST_WORD:
                    return None
                ids += self._pieces(word)
            ids.append(self._vocabulary.separator)
        return ids if len(ids) <= LONGEST else None

    def states(self, ids: Sequence[int], threads: int) -> Matrix:
        size, places = len(ids), np.arange(len(ids))
        inputs = {
            "ids": np.array([ids], np.int64),
            "offsets": places[:, None] - places + size - 1,
            "first": np.array([LONGEST - size]),
            "last": np.array([LONGEST + size - 1]),
        }
        states: Matrix = self._runner.run(inputs, threads)[0]
        return states


class Judge:
    def __init__(self, layers: Layers, heads: dict[str, Matrix], threads: int | None) -> None:
        self._layers, self._heads, self._threads = layers, heads, Threads(threads)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """For each earlier and later statement. Of a long one, about forty words are read."""
        return list(
            self._threads.map(self._judge, [self._layers.tokenise(*each) for each in pairs])
        )

    def _judge(self, pair: tuple[list[int], list[int]], threads: int) -> Judgement:
        states, heads = self._layers.states(pair[0], threads), self._heads
        pooled = gelu(heads["pool.weight"] @ states[0] + heads["pool.bias"])
        logits = heads["bearing.weight"] @ pooled + heads["bearing.bias"]
        ended = sigmoid(states[pair[1]] @ heads["ended.weight"][0] + heads["ended.bias"])
        chances = dict(zip(BEARINGS, softmax(logits[:-1]).tolist(), strict=True))
        return Judgement(chances, float(sigmoid(logits[-1:])[0]), tuple(ended.tolist()))


def base_weights(base: str) -> dict[str, Matrix]:
    stored = read_weights(base, source_folder(base))
    weights = {name.removeprefix("deberta."): values for name, values in stored.items()}
    if digest_of(weights.get("encoder.rel_embeddings.weight")) != _BASE_DIGEST:
        raise ModelError(f"The judge was trained on {DEFAULT_JUDGE_BASE}, and {base} is not that.")
    return weights


def judge_files(base: str, cache: Path, trained: Path | None) -> ModelFiles:
    """With no `trained` layers, the graph stops after the frozen ones."""

    def make(files: ModelFiles) -> None:
        from winnowed.nlp.graphs import judge_graph

        weights = base_weights(base) | (load_weights(trained, layers=True) if trained else {})
        graph = judge_graph(weights, ALL_LAYERS if trained else FROZEN_LAYERS, LONGEST)
        files.graph().write_bytes(graph.SerializeToString())
        files.config.write_text(json.dumps({}), encoding="utf-8")
        shutil.copyfile(source_folder(base) / "tokenizer.json", files.tokenizer)

    return cached(base, cache, make, version_of(trained) if trained else "frozen")


_loaded: dict[tuple[str, Path, int | None, Path], Judge] = {}
_loading = threading.Lock()


def load_judge(
    base: str, *, cache: Path, threads: int | None, trained: Path = FOLDER / "judge.safetensors"
) -> Judge:
    key = (base, cache, threads, trained)
    with _loading:
        if key not in _loaded:
            layers = Layers(judge_files(base, cache, trained))
            _loaded[key] = Judge(layers, load_weights(trained, layers=False), threads)
        return _loaded[key]
