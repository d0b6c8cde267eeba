"""Runs ONNX graphs on the processor's threads."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from winnowed import forks, locks
from winnowed.errors import ModelError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_MOST_THREADS = 8
_MOST_THREADS_FOR_ONE_TEXT = 4


class Threads:
    """Spreads one text over the threads, for latency, or gives each thread its own texts."""

    def __init__(self, count: int | None) -> None:
        self._count = count or min(_usable_cores(), _MOST_THREADS)
        self._all = threading.Lock()
        """Held by the one text that has all the threads. Nobody waits for it."""

    def map(self, work: Callable[[Item, int], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
        """The outcomes in order, each as soon as it is ready. The rest are worked on meanwhile."""
        locks.require_none()
        if len(items) == 1 and self._all.acquire(blocking=False):
            try:
                return iter([work(items[0], min(self._count, _MOST_THREADS_FOR_ONE_TEXT))])
            finally:
                self._all.release()
        if self._count == 1 or len(items) < 2:
            return iter([work(item, 1) for item in items])
        return meanwhile(lambda item: work(item, 1), items, self._count)


def meanwhile(
    work: Callable[[Item], Outcome], items: Sequence[Item], threads: int = 1
) -> Iterator[Outcome]:
    """`map` on other threads. Once Python is exiting, as in `atexit`, the caller does the work."""
    pool = ThreadPoolExecutor(threads)
    try:
        return pool.map(work, items)
    except RuntimeError:
        return map(work, items)
    finally:
        pool.shutdown(wait=False)


class Runner:
    """One graph, opened on first use."""

    def __init__(self, graph: Path) -> None:
        self._graph = graph
        self._sessions: dict[int, InferenceSession] = {}
        self._loading = threading.Lock()
        """Guards additions to `_sessions`. Running a session needs no lock."""
        forks.before_fork(self, Runner._end_threads)

    @forks.step(awaited=True)
    def run(self, inputs: Mapping[str, NDArray[Any]], threads: int) -> NDArray[np.float32]:
        locks.require_none()
        session = self._sessions.get(threads) or self._open(threads)
        output: NDArray[np.float32] = session.run(None, inputs)[0]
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
                        self._graph, options, providers=["CPUExecutionProvider"]
                    )
                except (
                    state.Fail,
                    state.InvalidProtobuf,
                    state.InvalidArgument,
                    state.NoSuchFile,
                ) as error:
                    raise damaged(self._graph.parent, error) from error
            return self._sessions[threads]


def damaged(folder: Path, error: Exception) -> ModelError:
    return ModelError(
        f"The cached model in {folder} is damaged ({error}). "
        "Delete that folder, and it will be made again."
    )


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
