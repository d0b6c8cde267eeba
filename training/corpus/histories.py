"""Our lives, chats and projects as histories with questions, which ranking is fitted on."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zlib import crc32

from benchmarks.datasets import History, Question, Session
from training.corpus.clauses import DATA
from training.corpus.lives import lives
from training.corpus.records import Life, Turn
from training.corpus.work import projects
from winnowed.domain.ids import digest

_ROLES = {"u": "user", "a": "assistant", "s": "system", "call": "tool", "result": "tool"}
_LONG_CHAT = 200


def is_for_ranking(life: Life) -> bool:
    """The questions' head does not see these, or ranking would trust it too much."""
    return life.kind != "coding" and crc32(life.name.encode()) % 10 == 0


def _is_long(life: Life) -> bool:
    return life.kind == "group" and sum(len(each.turns) for each in life.sessions) > _LONG_CHAT


def life_histories() -> Iterator[History]:
    for life in (*filter(is_for_ranking, lives()), *lives(held=True)):
        if life.questions and life.kind not in ("language", "coding") and not _is_long(life):
            yield history_of(life)


def foreign_histories() -> Iterator[History]:
    for life in (*lives(foreign=True), *lives(held=True, foreign=True)):
        yield replace(history_of(life), dataset="held abroad" if "held" in life.name else "abroad")


def history_of(life: Life) -> History:
    sessions, said_in = [], {}
    for number, session in enumerate(life.sessions):
        messages = [_message(f"{number}.{at}", turn) for at, turn in enumerate(session.turns)]
        sessions.append(Session(str(number), datetime.fromisoformat(session.at), messages))
        for message, turn in zip(messages, session.turns, strict=True):
            said_in |= {each.id: message["id"] for each in turn.stretches}
    now, questions = sessions[-1].at + timedelta(days=1), []
    for asked in life.questions:
        turns = frozenset(said_in[id] for id in asked.answers)
        among = frozenset(turn.partition(".")[0] for turn in turns)
        questions.append(Question(asked.text, "", asked.intent, now, turns, among, bool(turns)))
    return History(life.name, "lives", sessions, questions)


def _message(id: str, turn: Turn) -> dict[str, str]:
    named = {} if turn.speaker in _ROLES else {"name": turn.speaker}
    return {"id": id, "role": _ROLES.get(turn.speaker, "user"), "content": turn.text, **named}


def chat_histories() -> Iterator[History]:
    """Long chats between two people, which no other model has seen."""
    for path in sorted((DATA / "chats").glob("*.txt")):
        text, sessions = path.read_text(encoding="utf-8"), list[Session]()
        for line in text.splitlines():
            if line.startswith("@ "):
                sessions.append(Session(str(len(sessions)), datetime.fromisoformat(line[2:]), []))
            elif turn := re.match(r"(\d+) ([^:]+): (.*)", line):
                said = {"id": turn[1], "role": "user", "name": turn[2], "content": turn[3]}
                sessions[-1].messages.append(said)
        session_of = {turn["id"]: each.id for each in sessions for turn in each.messages}
        now, questions = sessions[-1].at + timedelta(days=1), []
        for asked, numbers in re.findall(r"^\? (.*?) *=([\d ,]*)$", text, re.MULTILINE):
            turns = frozenset(re.findall(r"\d+", numbers))
            among = frozenset(session_of[turn] for turn in turns)
            questions.append(Question(asked, "", "chat", now, turns, among, bool(turns)))
        yield History(f"{path.stem}-{digest(*session_of)[:6]}", "chats", sessions, questions)


def project_histories() -> Iterator[History]:
    """The projects that are held out, with a command before each of the agent's turns."""
    start = datetime(2026, 3, 2, 9, tzinfo=UTC)
    for project in (each for each in projects() if each.is_held_out):
        sessions, questions = [], []
        now = start + timedelta(days=len(project.exchanges))
        for day, exchange in enumerate(project.exchanges):
            messages: list[dict] = []
            for at, turn in enumerate(exchange.turns):
                role = "user" if turn.part == "user" else "assistant"
                messages += [] if role == "user" else _command(f"{day}.{at}")
                messages.append({"id": f"{day}.{at}", "role": role, "content": turn.text})
            sessions.append(Session(str(day), start + timedelta(days=day), messages))
            turns, among = frozenset(each["id"] for each in messages), frozenset([str(day)])
            questions += (Question(p.text, "", "task", now, turns, among) for p in exchange.later)
        nothing = frozenset[str]()
        questions += (
            Question(p.text, "", "task", now, nothing, nothing, False) for p in project.unrelated
        )
        yield History(f"project-{digest(project.name)}", "work", sessions, questions)


def _command(id: str) -> list[dict]:
    call = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "make check"}}
    result = {"type": "tool_result", "tool_use_id": id, "content": "ok"}
    return [
        {"id": f"{id} call", "role": "assistant", "content": [call]},
        {"id": f"{id} result", "role": "user", "content": [result]},
    ]
