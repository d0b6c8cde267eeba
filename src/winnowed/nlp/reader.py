"""The reader: layers on the encoder's trunk that also attend to the turns before a message."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from winnowed.nlp.decoding import Decoder, Window
from winnowed.nlp.doc import Doc
from winnowed.nlp.runtime.encoder import Language
from winnowed.nlp.runtime.files import ModelFiles, cached
from winnowed.nlp.runtime.loading import once
from winnowed.nlp.runtime.matrices import Matrix
from winnowed.nlp.runtime.runner import Runner, Threads
from winnowed.nlp.scene import TURNS_SEEN, Scene, Turn, scenes
from winnowed.nlp.weights import FOLDER, load_weights, version_of

WEIGHTS = FOLDER / "reader.safetensors"
MULTILINGUAL_WEIGHTS = FOLDER / "reader-multilingual.safetensors"

Talk = Sequence[Turn]
"""The last turn is read, and the others come before it."""


@dataclass(frozen=True, slots=True)
class Layers:
    runner: Runner
    heads: dict[str, Matrix]


class Reader:
    """A turn that the multilingual model has encoded is read by the layers trained on that."""

    def __init__(self, cache: Path, threads: int | None) -> None:
        self._cache, self._threads = cache, Threads(threads)

    def layers(self, language: Language = "english") -> Layers:
        trained = MULTILINGUAL_WEIGHTS if language == "foreign" else WEIGHTS
        return once((self._cache, trained), lambda: _load(self._cache, trained))

    def read(self, talks: Sequence[Talk], threshold: float) -> list[Doc]:
        """What has at least about the chance `threshold` of being worth keeping is a statement."""
        decoders = zip(talks, self._decoders(talks), strict=True)
        return [each.doc(threshold) if each else Doc(talk[-1].text) for talk, each in decoders]

    def read_whole(self, turns: Sequence[Turn]) -> list[Doc]:
        """Each text by itself, as one statement."""
        decoders = zip(turns, self._decoders([[turn] for turn in turns]), strict=True)
        return [each.whole() if each else Doc(turn.text) for turn, each in decoders]

    def _decoders(self, talks: Sequence[Talk]) -> Iterator[Decoder | None]:
        shown = [scenes(talk[-1], talk[-1 - TURNS_SEEN : -1]) for talk in talks]
        layers = [self.layers(talk[-1].language) for talk in talks]
        given = [(own, scene) for own, each in zip(layers, shown, strict=True) for scene in each]
        windows = self._threads.map(_window, given)
        for talk, each, own in zip(talks, shown, layers, strict=True):
            texts = [turn.text for turn in reversed(talk)]
            read = [next(windows) for _ in each]
            yield Decoder(own.heads, talk[-1], read, texts) if read else None


def _window(shown: tuple[Layers, Scene], threads: int) -> Window:
    layers, scene = shown
    heads = layers.heads
    given = scene.vectors + heads["shapes"][scene.shapes] + heads["places"][scene.places]
    earlier = np.concatenate([heads["sink"], given[: scene.own]])
    inputs = {"hidden": given[None, scene.own :], "earlier": earlier[None]}
    return Window(scene, given, layers.runner.run(inputs, threads)[0])


def _load(cache: Path, trained: Path) -> Layers:
    def make(files: ModelFiles) -> None:
        from winnowed.nlp.graphs import reader_graph

        graph = reader_graph(load_weights(trained, layers=True))
        files.write_graph(graph)

    runner = Runner(cached("reader", cache, make, version_of(trained)).graph())
    return Layers(runner, load_weights(trained, layers=False))


def load_reader(*, cache: Path, threads: int | None) -> Reader:
    return once(("reader", cache, threads), lambda: Reader(cache, threads))
