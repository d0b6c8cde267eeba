"""Our lives as histories with questions, which ranking and abstention are fitted on."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from zlib import crc32

from benchmarks.datasets import History, Question, Session
from training.corpus.lives import lives
from training.corpus.records import Life, Turn

_ROLES = {"u": "user", "a": "assistant", "s": "system", "call": "tool", "result": "tool"}
_LONG_CHAT = 200


def is_for_ranking(life: Life) -> bool:
    """The questions' head does not see these, or ranking would trust it too much."""
    return _is_long(life) or (life.kind != "coding" and crc32(life.name.encode()) % 10 == 0)


def _is_long(life: Life) -> bool:
    return life.kind == "group" and sum(len(each.turns) for each in life.sessions) > _LONG_CHAT


def life_histories() -> Iterator[History]:
    for life in (*filter(is_for_ranking, lives()), *lives(held=True)):
        if life.questions and life.kind not in ("language", "coding"):
            yield history_of(life)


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
    return History(life.name, "chats" if _is_long(life) else "lives", sessions, questions)


def _message(id: str, turn: Turn) -> dict[str, str]:
    named = {} if turn.speaker in _ROLES else {"name": turn.speaker}
    return {"id": id, "role": _ROLES.get(turn.speaker, "user"), "content": turn.text, **named}
