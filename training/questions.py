"""Reads `data/questions*.txt`: small stores, with questions that they do and do not answer."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.datasets import History, Question, Session
from winnowed.domain.ids import digest

_DATA = Path(__file__).parent / "data"
_EXCHANGES = (2, 4, 6, 9)
_FILES = {"small": "questions.txt", "untuned": "questions-untuned.txt"}
_START = datetime(2026, 2, 2, 9, tzinfo=UTC)


def small_histories(dataset: str = "small") -> Iterator[History]:
    text = (_DATA / _FILES[dataset]).read_text(encoding="utf-8")
    for number, block in enumerate(text.strip().split("\n\n")[1:]):
        said, *asked = block.splitlines()
        # Half are one conversation, and half are a statement a day.
        yield _history(dataset, said.split(" | "), asked, together=number % 2 == 0)


def chatty_histories() -> Iterator[History]:
    """The small stores again, among small talk with an assistant."""
    lines = (_DATA / "small-talk.txt").read_text(encoding="utf-8").splitlines()[1:]
    for history in small_histories():
        chance = random.Random(history.id)
        talk, questions = [], list(history.questions)
        for number, line in enumerate(chance.sample(lines, chance.choice(_EXCHANGES))):
            said, reply, *asked = line.split(" | ")
            turns = [
                {"id": f"{role} {number}", "role": role, "content": text}
                for role, text in (("user", said), ("assistant", reply))
            ]
            talk += turns
            evidence = frozenset(turn["id"] for turn in turns)
            questions += [
                replace(questions[0], text=text, turns=evidence, answerable=True) for text in asked
            ]
        sessions = [Session("talk", _START - timedelta(days=1), talk), *history.sessions]
        yield History(f"chatty-{history.id}", "chatty", sessions, questions)


def _history(dataset: str, statements: list[str], asked: list[str], *, together: bool) -> History:
    turns = [
        {"id": str(n), "role": "user", "content": text} for n, text in enumerate(statements, 1)
    ]
    groups = [turns] if together else [[turn] for turn in turns]
    sessions = [
        Session(f"s{n}", _START + timedelta(days=n), group) for n, group in enumerate(groups)
    ]
    now = sessions[-1].at + timedelta(days=1)
    questions = []
    for line in asked:
        label, texts = line.split(" ", 1)
        evidence = frozenset(label.split(",")) - {"-"}
        questions += [
            Question(text, "", dataset, now, evidence, frozenset(), answerable=bool(evidence))
            for text in texts.split(" | ")
        ]
    return History(f"{dataset}-{digest(*statements)}", dataset, sessions, questions)
