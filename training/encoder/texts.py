"""What the student reads: talk, code, logs and questions. None of it needs a label."""

import csv
import random
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.datasets import open_text, read_histories
from training.corpus import clauses
from training.corpus.lives import lives
from training.corpus.memora import memora
from training.questions import small_histories

_LONGEST_CHARS, _CODE_LINES = 700, 8


def texts(data: Path, memora_folder: Path, characters: int) -> list[tuple[str, bool]]:
    """About so many characters of text, each with whether it is read as a query."""
    chance = random.Random(0)
    own = [turn for life in lives() for session in life.sessions for turn in session.turns]
    spoken = [turn.text for turn in own]
    spoken += [turn.text[s.start : s.end] for turn in own for s in turn.stretches if s.id][::2]
    spoken += [talk[-1].text for _, talk in clauses.written()]
    chats = list(_persona_chat(data / "synthetic-persona-chat.csv.xz", chance))
    public: dict[str, set[str]] = {"user": set(), "assistant": set()}
    for history in read_histories(data / "longmemeval-s-dev.jsonl.xz"):
        for message in (each for session in history.sessions for each in session.messages):
            public[message["role"]].add(message["content"][: 3 * _LONGEST_CHARS])
    tastes = [t.text for life in memora(memora_folder) for s in life.sessions for t in s.turns]
    questions = [asked.text for life in lives() for asked in life.questions]
    questions += [asked.text for history in small_histories() for asked in history.questions]
    questions += [_about_another(text, own, chance) for text in questions]
    asked = _questions([*spoken, *chats, *public["user"], *tastes])
    shares = [
        (spoken, 0.27, False),
        (public["user"], 0.27, False),
        (public["assistant"], 0.13, False),
        (chats, 0.12, False),
        (tastes, 0.03, False),
        (_code(), 0.04, False),
        (questions, 0.03, True),
        (asked, 0.08, True),
        (spoken, 0.03, True),
    ]
    return [
        (text, is_query)
        for pool, share, is_query in shares
        for text in _sample(pool, share * characters, chance)
    ]


def _sample(pool: Iterable[str], characters: float, chance: random.Random) -> Iterator[str]:
    ordered = sorted({text for text in pool if text.strip()})
    for text in chance.sample(ordered, len(ordered)):
        start = chance.randrange(len(text) - _LONGEST_CHARS) if text[2 * _LONGEST_CHARS :] else 0
        piece = text[start : start + 2 * _LONGEST_CHARS - 400]
        yield piece
        if (characters := characters - len(piece)) < 0:
            return


def _persona_chat(path: Path, chance: random.Random) -> Iterator[str]:
    """Its turns are short, so some are joined to the same speaker's next."""
    with open_text(path) as file:
        for row in csv.DictReader(file):
            said = [
                line.partition(": ")[2] for line in row["Best Generated Conversation"].split("\n")
            ]
            for at in range(len(said)):
                yield " ".join(said[at : at + chance.choice((1, 3, 5)) : 2])


def _questions(pool: Iterable[str]) -> Iterator[str]:
    for text in pool:
        for part in text.split("?")[:-1]:
            if 15 < len(last := part.rpartition(". ")[2].strip()) < 160:
                yield f"{last}?"


def _about_another(question: str, own: list, chance: random.Random) -> str:
    """The question with a name for the speaker. The teacher is asked, so grammar matters little."""
    names: list[str] = []
    while not names:
        turn = chance.choice(own)
        names = [
            turn.text[m.start : m.end] for s in turn.stretches for m in s.marks if m.kind == "P"
        ]
    swaps = {"i": names[0], "me": names[0], "my": f"{names[0]}'s", "do": "does", "am": "is"}
    return " ".join(swaps.get(word.lower(), word) for word in question.split())


def _code() -> Iterator[str]:
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        lines = [line.strip() for line in path.read_text(encoding="utf-8").splitlines()]
        for at in range(0, len(lines), _CODE_LINES):
            yield "\n".join(lines[at : at + _CODE_LINES])
