"""The stores and questions that ranking, abstention and the context block are fitted on."""

import argparse
import json
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.context import is_held_out
from benchmarks.datasets import History, Question, read_histories
from benchmarks.recall import fill
from training.corpus.histories import chat_histories, life_histories
from training.corpus.memora import TRAINED_ON
from training.corpus.memora_questions import memora_histories
from training.questions import small_histories
from winnowed import Brain
from winnowed.api.embedded import Engine
from winnowed.recall.fusion import WEIGHTS_FILE, weights
from winnowed.recall.pipeline import ReadQuery, read_query
from winnowed.recall.plan import plan_query
from winnowed.recall.ranking import Ranking, Stopwatch, rank, start_search
from winnowed.recall.request import Request
from winnowed.store.schema.core import messages
from winnowed.workspace import Workspace

_PADDING_SESSIONS = {"small": (2, 4, 8, 16), "lives": (0, 0, 0, 10, 40)}


class Ranked(NamedTuple):
    question: Question
    ranking: Ranking
    ids: list[str | None]
    """The caller's id of each candidate's message."""
    reading: ReadQuery


def arguments(description: str | None, parts: Sequence[str] = ()) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of LongMemEval")
    parser.add_argument("--memora", type=Path, required=True)
    parser.add_argument("--store", required=True, help="filled on the first run, and then reused")
    if parts:
        parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    return parser.parse_args()


def histories(brain: Brain, options: argparse.Namespace) -> list[History]:
    public = enumerate(read_histories(options.data / "longmemeval-s-dev.jsonl.xz"))
    known = [history for number, history in public if not is_held_out(number)]
    known += (*memora_histories(options.memora, TRAINED_ON), *chat_histories())
    return filled(brain, [*known, *life_histories(), *small_histories()])


def filled(brain: Brain, wanted: Iterable[History]) -> list[History]:
    wanted = list(wanted)
    for history in wanted:
        fill(brain.scoped(user_id=history.id), history)
    return wanted


def padded(known: Sequence[History]) -> Iterator[History]:
    """Small stores and lives again, among LongMemEval's chores, which answer nothing."""
    chores = [
        replace(session, messages=said)
        for history in known
        for session in history.sessions
        if session.origin.startswith(("sharegpt", "ultrachat"))
        if (said := [turn for turn in session.messages if turn["role"] == "user"])
    ]
    for history in known:
        chance = random.Random(history.id)
        if count := chance.choice(_PADDING_SESSIONS.get(history.dataset, [0])):
            picked = enumerate(chance.sample(chores, count))
            filler = [replace(each, id=f"chore {number}") for number, each in picked]
            yield History(
                f"buried-{history.id}", "padded", [*filler, *history.sessions], history.questions
            )


def workspace_of(brain: Brain, history: History) -> Workspace:
    assert isinstance(brain.backend, Engine)
    return brain.backend.workspace(brain.scoped(user_id=history.id).scope)


def message_ids(ranking: Ranking) -> list[str | None]:
    tx, index = ranking.search.tx, ranking.search.index
    keys = [index.ids[row] for row in ranking.pool.rows[ranking.pool.turn]]
    found = tx.rows(tx.select(messages, *messages.c["key", "id"]).where(messages.c.key.in_(keys)))
    return list(map(dict(map(tuple, found)).get, keys))


def rankings(brain: Brain, history: History, *, by_use: bool = False) -> Iterator[Ranked]:
    workspace = workspace_of(brain, history)
    with workspace.read() as tx:
        index = workspace.index(tx)
        for question in history.questions:
            limit, watch = 1_000 if by_use else 10, Stopwatch()
            request = Request(query=question.text, limit=limit, now=question.now, by_use=by_use)
            plan = plan_query(question.text, question.now)
            read = read_query(workspace, tx, plan, workspace.encoder.read_query, watch)
            search = start_search(workspace, tx, index, request, read.plan, read.encoding)
            if ranking := rank(search, watch):
                yield Ranked(question, ranking, message_ids(ranking), read)


def save(model: str, fitted: Mapping[str, float]) -> None:
    models = json.loads(WEIGHTS_FILE.read_bytes())
    models[model] = {name: round(float(weight), 3) for name, weight in fitted.items()}
    WEIGHTS_FILE.write_text(json.dumps(models, indent=2) + "\n", encoding="utf-8")
    weights.cache_clear()
