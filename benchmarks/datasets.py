"""Readers for the public recall benchmarks, in their original formats.

LoCoMo (Maharana et al. 2024, CC BY-NC 4.0): https://github.com/snap-research/locomo
LongMemEval (Wu et al. 2025, MIT): https://github.com/xiaowu0162/LongMemEval
"""

import json
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, Any

import ijson

LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    at: datetime
    messages: list[dict[str, str]]
    origin: str = ""
    """The data set's own id. It leaks labels, so it is for scoring only."""


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    answer: str
    category: str
    now: datetime
    turns: frozenset[str]
    sessions: frozenset[str]
    answerable: bool = True


@dataclass(frozen=True, slots=True)
class History:
    """What one user said, and the questions asked about it."""

    id: str
    dataset: str
    sessions: list[Session]
    questions: list[Question]


def read_histories(path: Path, *, every: int = 1, first: int = 0) -> Iterator[History]:
    """Read either data set, from JSON or JSON Lines, plain or `.xz`. `every` takes a sample."""
    for number, record in enumerate(_records(path)):
        if number % every == first:
            yield _locomo(record) if "conversation" in record else _longmemeval(record)


def open_text(path: Path) -> IO[str]:
    """A data file as it was published, or compressed with xz."""
    return (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8")


def _records(path: Path) -> Iterator[dict[str, Any]]:
    file: IO[bytes]
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        yield from map(json.loads, file) if ".jsonl" in path.suffixes else ijson.items(file, "item")


def _locomo(record: dict[str, Any]) -> History:
    talk = record["conversation"]
    sessions = [
        Session(
            key,
            datetime.strptime(talk[f"{key}_date_time"], "%I:%M %p on %d %B, %Y").replace(
                tzinfo=UTC
            ),
            [_locomo_turn(turn) for turn in talk[key]],
        )
        for key in talk
        if re.fullmatch(r"session_\d+", key)
    ]
    session_of = {turn["id"]: session.id for session in sessions for turn in session.messages}
    now = max(session.at for session in sessions) + timedelta(days=1)
    questions = []
    for asked in record["qa"]:
        cited = re.findall(r"D\d+:\d+", " ".join(asked["evidence"]))
        turns = frozenset(turn for turn in cited if turn in session_of)
        if turns and (category := LOCOMO_CATEGORIES.get(asked["category"])):
            cited_sessions = frozenset(session_of[turn] for turn in turns)
            answer = str(asked["answer"])
            questions.append(
                Question(asked["question"], answer, category, now, turns, cited_sessions)
            )
    return History(record["sample_id"], "LoCoMo", sessions, questions)


def _locomo_turn(turn: dict[str, str]) -> dict[str, str]:
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {
        "id": turn["dia_id"],
        "role": "user",
        "name": turn["speaker"],
        "content": turn["text"] + photo,
    }


def _longmemeval(record: dict[str, Any]) -> History:
    sessions, turns, cited_sessions = [], set(), set()
    haystack = zip(
        record["haystack_session_ids"],
        record["haystack_dates"],
        record["haystack_sessions"],
        strict=True,
    )
    for number, (origin, date, said) in enumerate(haystack):
        name = f"s{number}"
        messages = [
            {"id": f"{name}:{place}", "role": turn["role"], "content": turn["content"]}
            for place, turn in enumerate(said)
        ]
        turns |= {f"{name}:{place}" for place, turn in enumerate(said) if turn.get("has_answer")}
        if origin in record["answer_session_ids"]:
            cited_sessions.add(name)
        if messages:
            sessions.append(Session(name, _longmemeval_date(date), messages, origin))
    question = Question(
        record["question"],
        str(record["answer"]),
        record["question_type"],
        _longmemeval_date(record["question_date"]),
        frozenset(turns),
        frozenset(cited_sessions),
        answerable=not record["question_id"].endswith("_abs"),
    )
    return History(record["question_id"], "LongMemEval", sessions, [question])


def _longmemeval_date(text: str) -> datetime:
    return datetime.strptime(text, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)
