"""A converted BERT and its tokenizer, ready to run."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from winnowed.nlp.runtime.files import ModelFiles
from winnowed.nlp.runtime.runner import Runner, Threads, damaged

# Token ids, and how many of them belong to the first text of a pair.
Input = tuple[Sequence[int], int]


class Vocabulary:
    def __init__(self, files: ModelFiles) -> None:
        try:
            self.config: dict[str, Any] = json.loads(files.config.read_bytes())
            tokenizer = Tokenizer.from_file(str(files.tokenizer))
        except (OSError, ValueError) as error:
            raise damaged(files.folder, error) from error
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        self.first, self.separator = self.tokenizer.encode("").ids

    def ids(self, text: str) -> list[int]:
        """Tokens without the frame. A literal "[SEP]" in the text stays text."""
        return self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids


class Network(Vocabulary):
    """A model that the reader builds on runs in two stages: its trunk, and the rest."""

    def __init__(self, files: ModelFiles, threads: int | None) -> None:
        super().__init__(files)
        self._threads = Threads(threads)
        self.stages = [Runner(files.graph(stage)) for stage in range(self.config["stages"])]

    def run(
        self, inputs: Sequence[Input], stages: int | None = None
    ) -> Iterator[list[NDArray[np.float32]]]:
        """For each input, in order, the output of each stage."""
        return self._threads.map(partial(_through, self.stages[:stages]), inputs)


def _through(stages: Sequence[Runner], one: Input, threads: int) -> list[NDArray[np.float32]]:
    ids = np.array([one[0]], np.int64)
    types = np.zeros_like(ids)
    types[0, one[1] :] = 1
    outputs = [stages[0].run({"ids": ids, "types": types}, threads)]
    for stage in stages[1:]:
        outputs.append(stage.run({"hidden": outputs[-1]}, threads))
    return [output[0] for output in outputs]
