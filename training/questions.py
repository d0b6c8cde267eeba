"""Reads `data/questions*.txt`: small stores, with questions that they do and do not answer."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.datasets import History, Question, Session
from winnowed.domain.ids import digest

_FILES = {"small": "questions.txt", "untuned": "questions-untuned.txt"}
_START = datetime(2026, 2, 2, 9, tzinfo=UTC)


def small_histories(dataset: str = "small") -> Iterator[History]:
    text = (Path(__file__).parent / "data" / _FILES[dataset]).read_text(encoding="utf-8")
    for number, block in enumerate(text.strip().split("\n\n")[1:]):
        said, *asked = block.splitlines()
        # Half are one conversation, and half are a statement a day.
        yield _history(dataset, said.split(" | "), asked, together=number % 2 == 0)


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
