"""The reader: layers on the encoder's trunk that also attend to the turns before a message."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from winnowed.models.files import ModelFiles, cached
from winnowed.models.matrices import Matrix
from winnowed.models.runner import Runner, Threads
from winnowed.nlp.decoding import Decoder, Window
from winnowed.nlp.doc import Doc
from winnowed.nlp.scene import TURNS_SEEN, Scene, Turn, scenes
from winnowed.nlp.weights import FOLDER, load_weights, version_of

Talk = Sequence[Turn]
"""The last turn is read, and the others come before it."""


class Reader:
    def __init__(self, runner: Runner, heads: dict[str, Matrix], threads: int | None) -> None:
        self._runner, self._heads, self._threads = runner, heads, Threads(threads)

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
        windows = self._threads.map(self._window, [scene for each in shown for scene in each])
        for talk, each in zip(talks, shown, strict=True):
            texts = [turn.text for turn in reversed(talk)]
            own = [next(windows) for _ in each]
            yield Decoder(self._heads, talk[-1], own, texts) if own else None

    def _window(self, scene: Scene, threads: int) -> Window:
        heads = self._heads
        given = scene.vectors + heads["shapes"][scene.shapes] + heads["places"][scene.places]
        earlier = np.concatenate([heads["sink"], given[: scene.own]])
        inputs = {"hidden": given[None, scene.own :], "earlier": earlier[None]}
        return Window(scene, given, self._runner.run(inputs, threads)[0])


_loaded: dict[tuple[Path, int | None, Path], Reader] = {}
_loading = threading.Lock()


def load_reader(
    *, cache: Path, threads: int | None, trained: Path = FOLDER / "reader.safetensors"
) -> Reader:
    def make(files: ModelFiles) -> None:
        from winnowed.nlp.graphs import reader_graph

        graph = reader_graph(load_weights(trained, layers=True))
        files.graph().write_bytes(graph.SerializeToString())

    key = (cache, threads, trained)
    with _loading:
        if key not in _loaded:
            runner = Runner(cached("reader", cache, make, version_of(trained)).graph())
            _loaded[key] = Reader(runner, load_weights(trained, layers=False), threads)
        return _loaded[key]
