"""A converted BERT and its tokenizer, ready to run."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from winnowed import forks
from winnowed.errors import ModelError
from winnowed.models.files import ModelFiles

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# Token ids, and how many of them belong to the first text of a pair.
Input = tuple[Sequence[int], int]

_MOST_THREADS = 8
_MOST_THREADS_FOR_ONE_TEXT = 4


class Network:
    """Spreads one text over the threads, for latency, or gives each thread its own texts."""

    def __init__(self, files: ModelFiles, threads: int | None) -> None:
        self._files = files
        self._threads = threads or min(_usable_cores(), _MOST_THREADS)
        self._sessions: dict[int, InferenceSession] = {}
        self._loading = threading.Lock()
        self._all_threads = threading.Lock()
        forks.before_fork(self, Network._end_threads)
        try:
            self.config: dict[str, Any] = json.loads(files.config.read_bytes())
            tokenizer = Tokenizer.from_file(str(files.tokenizer))
        except (OSError, ValueError) as error:
            raise self._damaged(error) from error
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        self.first, self.separator = self.tokenizer.encode("").ids

    def ids(self, text: str) -> list[int]:
        """Tokens without the frame. A literal "[SEP]" in the text stays text."""
        return self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids

    def run(self, inputs: Sequence[Input]) -> Iterator[NDArray[np.float32]]:
        """The outputs in order, each as soon as it is ready. The rest are worked on meanwhile."""
        if len(inputs) == 1 and self._all_threads.acquire(blocking=False):
            try:
                return iter([self._run(inputs[0], min(self._threads, _MOST_THREADS_FOR_ONE_TEXT))])
            finally:
                self._all_threads.release()
        if self._threads == 1 or len(inputs) < 2:
            return iter([self._run(one, 1) for one in inputs])
        pool = ThreadPoolExecutor(self._threads)
        outputs = pool.map(self._run, inputs, repeat(1))
        pool.shutdown(wait=False)
        return outputs

    @forks.step(awaited=True)
    def _run(self, one: Input, threads: int) -> NDArray[np.float32]:
        ids = np.array([one[0]], np.int64)
        types = np.zeros_like(ids)
        types[0, one[1] :] = 1
        session = self._sessions.get(threads) or self._open(threads)
        output: NDArray[np.float32] = session.run(None, {"ids": ids, "types": types})[0][0]
        return output

    def _end_threads(self) -> None:
        """A child would wait for ever on a session's threads. One that has none can be shared."""
        self._sessions = {threads: each for threads, each in self._sessions.items() if threads == 1}

    def _open(self, threads: int) -> "InferenceSession":
        import onnxruntime
        from onnxruntime.capi import onnxruntime_pybind11_state as state

        with self._loading:
            if threads not in self._sessions:
                onnxruntime.disable_telemetry_events()
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                # The graph is written fused, so optimising it would only delay the first answer.
                options.graph_optimization_level = (
                    onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
                )
                options.enable_mem_pattern = False
                options.add_session_config_entry("session.force_spinning_stop", "1")
                try:
                    self._sessions[threads] = onnxruntime.InferenceSession(
                        self._files.graph, options, providers=["CPUExecutionProvider"]
                    )
                except (
                    state.Fail,
                    state.InvalidProtobuf,
                    state.InvalidArgument,
                    state.NoSuchFile,
                ) as error:
                    raise self._damaged(error) from error
            return self._sessions[threads]

    def _damaged(self, error: Exception) -> ModelError:
        return ModelError(
            f"The cached model in {self._files.folder} is damaged ({error}). "
            "Delete that folder, and it will be made again."
        )


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
