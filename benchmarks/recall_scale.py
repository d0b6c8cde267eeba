"""Recall's latency as one scope grows, and how near its results stay to an exact search's.

    python -m benchmarks.recall_scale locomo.json [--sizes 1000 10000 100000] [--store FOLDER]

The conversations go through the whole pipeline once. A larger scope repeats their search entries
at earlier dates, with noise on the vectors, so that it needs no more encoding. Each size is timed
in a new process. A store that is given keeps its scopes for the next run.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.datasets import History, read_histories
from winnowed import Brain
from winnowed.api.embedded import Engine
from winnowed.recall.retrievers.temporal import DAY
from winnowed.store.index.layout import MESSAGE, TRAITS, kind_of, pack_vector
from winnowed.store.schema.entries import entries
from winnowed.workspace import Workspace

COLUMNS = (
    "Messages",
    "First recall, ms",
    "p50, ms",
    "p99, ms",
    "Exact top ten, by id",
    "by text",
)
NOISE = 0.015
DAYS_BETWEEN_COPIES = 11
Entry = dict[str, Any]


def workspace_of(brain: Brain) -> Workspace:
    assert isinstance(brain.backend, Engine)
    return brain.backend.workspace(brain.scope)


def copies(originals: Sequence[Entry], messages: int) -> Iterator[list[Entry]]:
    random = np.random.default_rng(0)
    for number in count():
        batch = []
        for entry in originals:
            messages -= kind_of(entry["traits"]) == MESSAGE
            if messages < 0:
                yield batch
                return
            batch.append(_copy(entry, number, random))
        yield batch


def _copy(entry: Entry, number: int, random: np.random.Generator) -> Entry:
    traits = np.frombuffer(entry["traits"], TRAITS).copy()
    for name in ("at", "start", "end", "valid_from"):
        traits[name] -= number * DAYS_BETWEEN_COPIES * DAY
    vector = np.frombuffer(entry["vector"], np.int8).astype(np.float32)
    vector += random.standard_normal(len(vector), np.float32) * NOISE * np.linalg.norm(vector)
    links = (entry["links"] or "").split("\n")
    return entry | {
        "id": f"{entry['id']}-{number}",
        "session_id": f"{entry['session_id']}-{number}",
        "links": "\n".join(link and f"{link}-{number}" for link in links) or None,
        "traits": traits.tobytes(),
        "vector": pack_vector(vector),
    }


def is_empty(brain: Brain) -> bool:
    with workspace_of(brain).read() as tx:
        return not tx.rows(tx.select(entries, entries.c.id).limit(1))


def read_originals(brain: Brain, histories: Sequence[History]) -> list[Entry]:
    for history in histories if is_empty(brain) else ():
        for session in history.sessions:
            brain.extract(session.messages, session_id=f"{history.id} {session.id}", at=session.at)
    with workspace_of(brain).read() as tx:
        query = tx.select(entries).where(entries.c.vector.is_not(None)).order_by(entries.c.id)
        return sorted((row._asdict() for row in tx.rows(query)), key=_age)


def seed(brain: Brain, originals: Sequence[Entry], messages: int) -> None:
    """Closing the brain then waits for the snapshot, as it does after an import."""
    workspace = workspace_of(brain)
    for batch in copies(originals, messages) if is_empty(brain) else ():
        with workspace.write() as tx:
            tx.insert(entries, (entry | {"revision": tx.revision} for entry in batch))
    workspace.index()


def measure(
    store: str, size: int, questions: Sequence[str], now: datetime, compared: int, cpu: bool
) -> str:
    clock: Callable[[], float] = time.thread_time if cpu else time.perf_counter
    with Brain(store) as brain:
        brain.recall("Loading the models takes the same time at any size. Is it raining?", now=now)
        recall = partial(brain.scoped(user_id=f"{size} messages").recall, now=now)
        taken = []
        for text in questions:
            started = clock()
            recall(text)
            taken.append((clock() - started) * 1000)
        asked = questions[:: max(len(questions) // compared, 1)][:compared] if compared else []
        found = [recall(text, abstain=False) for text in asked]
        with (
            patch("winnowed.store.index.vectors.EXACT_ROWS", 1 << 30),
            patch("winnowed.store.index.topics.EXACT_ROWS", 1 << 30),
        ):
            exact = [recall(text, abstain=False) for text in asked]
    times = (f"{each:.1f}" for each in (taken[0], *np.percentile(taken[1:], (50, 99))))
    shares = (_overlap(exact, found, field) for field in ("id", "text"))
    return " | ".join([f"{size:,}", *times, *shares])


def _overlap(exact: Sequence[Sequence[Any]], found: Sequence[Sequence[Any]], field: str) -> str:
    kept = [
        getattr(hit, field) in {getattr(each, field) for each in hits}
        for expected, hits in zip(exact, found, strict=True)
        for hit in expected
    ]
    return f"{np.mean(kept):.1%}" if kept else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--store", help="a folder or a Postgres URL to keep the scopes in")
    parser.add_argument("--every", type=int, default=1, help="ask one question in so many")
    parser.add_argument("--exact", type=int, default=50, help="questions to search exactly too")
    parser.add_argument("--cpu", action="store_true", help="the calling thread's processor time")
    options = parser.parse_args()

    histories = list(read_histories(options.file))
    questions = [question.text for history in histories for question in history.questions]
    now = max(session.at for history in histories for session in history.sessions)
    with tempfile.TemporaryDirectory() as scratch:
        store = options.store or scratch
        with Brain(store) as brain:
            originals = read_originals(brain, histories)
            for size in options.sizes:
                seed(brain.scoped(user_id=f"{size} messages"), originals, size)
        del brain
        print(f"| {' | '.join(COLUMNS)} |\n" + "| --- " * len(COLUMNS) + "|")
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            for size in options.sizes:
                given = questions[:: options.every], now, options.exact, options.cpu
                print(f"| {fresh.submit(measure, store, size, *given).result()} |", flush=True)


def _age(entry: Entry) -> str:
    """After its prefix, an id sorts by when it was made."""
    return str(entry["id"]).partition("_")[2]


if __name__ == "__main__":
    main()
