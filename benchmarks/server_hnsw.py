"""pgvector's HNSW index beside the scan in memory, in one large scope.

    python -m benchmarks.server_hnsw FOLDER locomo.json longmemeval-s.jsonl.xz [--entries N]

FOLDER keeps the vectors, the database and its index for the next run.
"""

import argparse
import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.datasets import read_histories
from benchmarks.recall_scale import workspace_of
from benchmarks.servers import postgres
from winnowed import Brain
from winnowed.domain.passages import Passage
from winnowed.indexing.searchable import index_passages
from winnowed.store import neighbours
from winnowed.store.index.arrays import best
from winnowed.store.index.vectors import Vectors
from winnowed.store.transaction import in_chunks
from winnowed.workspace import Workspace

SENTENCE_CHARS = range(25, 100)
SENTENCES = 22_000
QUESTIONS = 200
AT = datetime(2026, 1, 1, tzinfo=UTC)


def read(paths: Sequence[Path], count: int) -> tuple[list[str], list[str]]:
    """Distinct short sentences, and questions about the conversations that they come from."""
    sentences: dict[str, None] = {}
    questions: list[str] = []
    for history in (history for path in paths for history in read_histories(path)):
        questions += [question.text for question in history.questions]
        said = (message["content"] for each in history.sessions for message in each.messages)
        parts = (part.strip() for text in said for part in re.split(r"(?<=[.?!]) |\n", text))
        sentences |= dict.fromkeys(part for part in parts if len(part) in SENTENCE_CHARS)
        if len(sentences) >= count:
            step = max(1, len(questions) // QUESTIONS)
            return list(sentences)[:count], questions[::step]
    sys.exit(f"These files hold only {len(sentences):,} sentences.")


def seed(workspace: Workspace, sentences: Sequence[str], count: int) -> None:
    """Each sentence, and then random pairs, whose vector is the mean of the two by length."""
    if workspace.index().row_of:
        return
    encoded = map(workspace.encoder.encode, in_chunks(sentences, 1_000))
    vectors = np.array([encoding.pool() for part in encoded for encoding in part])
    vectors *= np.array([len(sentence) for sentence in sentences])[:, None]
    pairs = np.random.default_rng(0).integers(len(sentences), size=(count - len(sentences), 2))
    groups = [[number] for number in range(len(sentences))] + pairs.tolist()
    with workspace.write() as tx:
        for part in in_chunks(enumerate(groups)):
            texts = {str(id): " ".join(sentences[n] for n in group) for id, group in part}
            passages = [Passage(id=id, kind="document", text=texts[id], at=AT) for id in texts]
            meanings = {str(id): vectors[group].sum(axis=0) for id, group in part}
            index_passages(tx, passages, meanings)


def timed(
    search: Callable[[Any], Iterable[str]], queries: Iterable[Any]
) -> tuple[list[set[str]], float]:
    """Each query's ids, and the median milliseconds."""
    found, taken = [], []
    for query in queries:
        started = time.perf_counter()
        found.append(set(search(query)))
        taken.append((time.perf_counter() - started) * 1000)
    return found, float(np.median(taken))


def table(title: str, results: dict[str, tuple[list[set[str]], float]]) -> None:
    """The first result is the one that the others are held to."""
    expected, _ = next(iter(results.values()))
    print(f"\n| {title} | Share of the exact top ten | p50, ms |\n| --- | --- | --- |")
    for name, result in results.items():
        print(row(name, expected, *result))


def row(name: str, expected: list[set], found: list[set], milliseconds: float) -> str:
    share = sum(map(len, map(set.intersection, expected, found))) / sum(map(len, expected))
    return f"| {name} | {share:.1%} | {milliseconds:.1f} |"


def compare_searches(workspace: Workspace, questions: Sequence[str]) -> None:
    index = workspace.index()
    assert index.vectors is not None
    vectors, everything = index.vectors, np.arange(len(index))

    def exact(query: np.ndarray) -> list[str]:
        return [index.ids[row] for row in best(vectors.cosines(everything, query), 10)]

    def shortlist(query: np.ndarray) -> list[str]:
        rows, cosines = vectors.nearest(query, index["alive"])
        return [index.ids[row] for row in rows[best(cosines, 10)]]

    queries = [workspace.encoder.encode_query(question) for question in questions]
    with workspace.read() as tx:

        def graph(query: np.ndarray) -> list[str]:
            found = neighbours.nearest(workspace.database, tx, query, 50) or []
            return [id for id, _ in found[:10]]

        searches = {"Every cosine": exact, "Sign bits, then cosines": shortlist, "HNSW": graph}
        table("Nearest vectors", {name: timed(each, queries) for name, each in searches.items()})


def grow_scan(workspace: Workspace, questions: Sequence[str], sizes: Sequence[int]) -> None:
    """The scan alone, at sizes whose HNSW index would take hours: more pairs of the sentences."""
    index, random = workspace.index(), np.random.default_rng(0)
    assert index.vectors is not None
    rows = [index.row_of[id] for id in map(str, range(SENTENCES)) if id in index.row_of]
    sentences = index.vectors.of(np.array(rows))
    queries = np.array([workspace.encoder.encode_query(text) for text in questions])
    grown = Vectors(0, sentences.shape[1])

    def shortlist(query: np.ndarray) -> list[int]:
        found, cosines = grown.nearest(query, everything)
        return found[best(cosines, 10)].tolist()

    for size in sizes:
        while missing := min(size - len(grown.present), 10_000):
            pairs = sentences[random.integers(len(sentences), size=(missing, 2))].sum(axis=1)
            packed = np.rint(pairs * 127 / np.abs(pairs).max(axis=1, keepdims=True))
            grown.extend(list(map(bytes, packed.astype(np.int8))), [None] * missing)
        everything = np.ones(size, np.bool_)
        exact = [set(best(each, 10)) for each in grown.cosines(np.arange(size), queries.T).T]
        print(row(f"Sign bits, at {size:,}", exact, *timed(shortlist, queries)))


def compare_recalls(brain: Brain, questions: Sequence[str]) -> None:
    def recalls(large_scope: int, exact_rows: int) -> tuple[list[set[str]], float]:
        with (
            patch("winnowed.store.neighbours.LARGE_SCOPE", large_scope),
            patch("winnowed.store.index.vectors.EXACT_ROWS", exact_rows),
        ):
            return timed(
                lambda text: (hit.id for hit in brain.recall(text, abstain=False)), questions
            )

    never = sys.maxsize
    limits = {"Every cosine": (never, never), "Sign bits, then cosines": (never, 0), "HNSW": (0, 0)}
    table("A whole recall", {name: recalls(*each) for name, each in limits.items()})


def compare_writes(workspace: Workspace, questions: Sequence[str]) -> None:
    passages = [Passage(id=text, kind="document", text=text, at=AT) for text in questions]
    vectors = {text: workspace.encoder.encode_query(text) for text in questions}
    print("\n| Writing an entry | ms |\n| --- | --- |")
    other = workspace.scoped(replace(workspace.scope, user_id="other"))
    for name, each in (("With no HNSW index", other), ("With one", workspace)):
        with each.write() as tx:
            started = time.perf_counter()
            index_passages(tx, passages, vectors)
            print(f"| {name} | {(time.perf_counter() - started) * 1000 / len(vectors):.1f} |")
            tx.connection.rollback()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--entries", type=int, default=110_000)
    parser.add_argument("--scans", type=int, nargs="*", default=[1_000_000, 2_000_000])
    options = parser.parse_args()

    sentences, questions = read(options.data, min(SENTENCES, options.entries))
    url = postgres("start", options.folder)
    try:
        with Brain(url, user_id=f"{options.entries} entries") as brain:
            workspace = workspace_of(brain)
            seed(workspace, sentences, options.entries)
            started = time.perf_counter()
            neighbours.build(
                workspace.database, brain.scope, len(workspace.encoder.encode_query("a"))
            )
            print(f"{options.entries:,} entries, {len(questions)} questions.")
            print(f"The index was ready after {time.perf_counter() - started:.0f} s.")
            compare_searches(workspace, questions)
            grow_scan(workspace, questions[::2], sorted(options.scans))
            compare_recalls(brain, questions)
            compare_writes(workspace, questions[:50])
    finally:
        postgres("stop", options.folder)


if __name__ == "__main__":
    main()
