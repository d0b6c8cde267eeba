"""Memora (Genies 2026, Apache 2.0) as histories: its questions on totals, tastes and tasks."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.datasets import History, Question, Session

_ROLES = {"user_agent": "user", "ai_agent": "assistant"}
_ASKED = ("activity_", "goal_", "pref_")


def memora_histories(folder: Path, personas: Sequence[str]) -> Iterator[History]:
    for asked in sorted(folder.glob("*/*/evaluation_questions_*.json")):
        if asked.parent.name in personas:
            yield _history(asked)


def _history(asked: Path) -> History:
    files = (asked.parent / "conversations").glob("*.json")
    records = sorted(
        (json.loads(each.read_bytes()) for each in files), key=lambda r: r["session_id"]
    )
    sessions, telling = [], {}
    for record in records:
        number, turns = record["session_id"], list(enumerate(record["conversation"]))
        messages = [
            {"id": f"{number}.{at}", "role": _ROLES[turn["speaker"]], "content": turn["message"]}
            for at, turn in turns
        ]
        sessions.append(
            Session(str(number), _day(record["date"]) + timedelta(minutes=number), messages)
        )
        telling[number] = [
            f"{number}.{at}"
            for at, turn in turns
            if turn.get("share_memory") and turn["speaker"] == "user_agent"
        ]
    questions = []
    for each in (q for task in json.loads(asked.read_bytes())["questions"].values() for q in task):
        numbers = set(_sessions_in(each["memory_evidence"]))
        turns = frozenset(turn for number in numbers for turn in telling.get(number, ())[:1])
        if turns and each["question_id"].startswith(_ASKED):
            kind, now = (
                each["question_id"].split("_")[:2],
                _day(each["question_date"]).replace(hour=23),
            )
            among = frozenset(map(str, numbers))
            questions.append(Question(each["question"], "", " ".join(kind), now, turns, among))
    return History(f"{asked.parent.parent.name}-{asked.parent.name}", "Memora", sessions, questions)


def _day(date: str) -> datetime:
    return datetime.fromisoformat(date).replace(tzinfo=UTC)


def _sessions_in(evidence: Any) -> Iterator[int]:
    if isinstance(evidence, dict):
        yield from [evidence["session_id"]] if "session_id" in evidence else []
        evidence = list(evidence.values())
    for each in evidence if isinstance(evidence, list) else ():
        yield from _sessions_in(each)
