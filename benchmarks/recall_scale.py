"""Recall's latency as one scope grows, beside that of encoding the query alone.

    python -m benchmarks.recall_scale locomo.json [--sizes 1000 10000 100000] [--store URL]

The conversations go through the whole pipeline once. A larger scope repeats their search entries
at earlier dates, with noise on the vectors, so that it needs no more encoding.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import read_histories
from winnowed import Brain
from winnowed.api.embedded import Engine
from winnowed.recall.retrievers.temporal import DAY
from winnowed.store.index.layout import MESSAGE, TRAITS, kind_of, pack_vector
from winnowed.store.schema.entries import entries
from winnowed.workspace import Workspace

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


def seed(brain: Brain, originals: Sequence[Entry], messages: int) -> None:
    workspace = workspace_of(brain)
    if not workspace.index().row_of:
        for batch in copies(originals, messages):
            with workspace.write() as tx:
                tx.insert(entries, (entry | {"revision": tx.revision} for entry in batch))


def milliseconds(call: Callable[..., object], *args: Any, **kwargs: Any) -> float:
    started = time.perf_counter()
    call(*args, **kwargs)
    return (time.perf_counter() - started) * 1000


def measure(brain: Brain, questions: Sequence[str], now: datetime) -> list[float]:
    workspace = workspace_of(brain)
    workspace.resources.indexes.drop(brain.scope)
    encode = workspace.encoder.encode_query
    cold = milliseconds(brain.recall, questions[0], now=now)
    pairs = [
        (milliseconds(brain.recall, text, now=now), milliseconds(encode, text))
        for text in questions[1:]
    ]
    recalls, encodings = np.array(pairs).T
    return [cold, *np.percentile(recalls, (50, 99)), np.median(encodings)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--store", help="a folder or a Postgres URL to keep the scopes in")
    options = parser.parse_args()

    histories = list(read_histories(options.file))
    questions = [question.text for history in histories for question in history.questions]
    now = max(session.at for history in histories for session in history.sessions)
    with tempfile.TemporaryDirectory() as scratch, Brain(options.store or scratch) as brain:
        for history in histories:
            for session in history.sessions:
                name = f"{history.id} {session.id}"
                brain.extract(session.messages, session_id=name, at=session.at)
        with workspace_of(brain).read() as tx:
            query = tx.select(entries).where(entries.c.vector.is_not(None)).order_by(entries.c.id)
            originals = sorted((row._asdict() for row in tx.rows(query)), key=_age)
        brain.recall(questions[-1], now=now)
        print("| Messages | First recall, ms | p50, ms | p99, ms | Encoding alone, p50, ms |")
        print("| --- " * 5 + "|")
        for size in options.sizes:
            scope = brain.scoped(user_id=f"{size} messages")
            seed(scope, originals, size)
            cells = " | ".join(f"{value:.1f}" for value in measure(scope, questions, now))
            print(f"| {size:,} | {cells} |", flush=True)


def _age(entry: Entry) -> str:
    """After its prefix, an id sorts by when it was made."""
    return str(entry["id"]).partition("_")[2]


if __name__ == "__main__":
    main()
