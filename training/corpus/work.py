"""Reads `data/work/`: agents' exchanges, and loose sentences, with what each sentence tells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from zlib import crc32

from training.corpus.clauses import DATA
from winnowed.nlp.teller import TELLINGS, Part, Telling
from winnowed.text.prose import Sentence, sentences_of

WORK = DATA / "work"
_MARK = re.compile(rf"\[({'|'.join(TELLINGS)})\] (\^?)")
_OPENING = re.compile(r"^(===|[URMA]:|[?!]) ", re.MULTILINE)
_PARTS: dict[str, Part] = {"U:": "user", "R:": "user", "M:": "remark", "A:": "reply"}
_HELD_OUT = 8


@dataclass(frozen=True, slots=True)
class Labelled:
    sentence: Sentence
    kind: Telling
    leans: bool = False


@dataclass(frozen=True, slots=True)
class Turn:
    part: Part
    sentences: list[Labelled]

    @property
    def text(self) -> str:
        return " ".join(each.sentence.text for each in self.sentences)


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    topical: str
    """The words that say what it is about."""


@dataclass(slots=True)
class Exchange:
    is_routine: bool
    turns: list[Turn] = field(default_factory=list)
    later: list[Prompt] = field(default_factory=list)
    """Prompts that its lesson would help with."""

    @property
    def lessons(self) -> list[str]:
        """What each turn teaches."""
        marked = (
            [each.sentence.text for each in turn.sentences if each.kind not in ("none", "open")]
            for turn in self.turns
        )
        return [" ".join(each) for each in marked if each]


@dataclass(slots=True)
class Project:
    name: str
    exchanges: list[Exchange] = field(default_factory=list)
    unrelated: list[Prompt] = field(default_factory=list)

    @property
    def is_held_out(self) -> bool:
        return crc32(self.name.encode()) % _HELD_OUT == 0


def turn_of(part: Part, marked: str) -> Turn:
    """Split as in use."""
    marks = {len(_MARK.sub("", marked[: m.start()])): m for m in _MARK.finditer(marked)}
    sentences = []
    for each in sentences_of(_MARK.sub("", marked)):
        mark = next((m for at, m in marks.items() if each.start <= at < each.end), None)
        sentences.append(Labelled(each, mark[1], bool(mark[2])) if mark else Labelled(each, "none"))
    return Turn(part, sentences)


def prompt_of(marked: str) -> Prompt:
    return Prompt(marked.replace("*", ""), " ".join(re.findall(r"\*(.+?)\*", marked)))


@cache
def projects() -> list[Project]:
    found: list[Project] = []
    for path in sorted(WORK.glob("projects-*.txt")):
        _, *pieces = _OPENING.split(path.read_text(encoding="utf-8"))
        for opening, text in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
            if opening == "===":
                found.append(Project(text))
            elif opening == "!":
                found[-1].unrelated.append(prompt_of(text))
            elif opening == "?":
                found[-1].exchanges[-1].later.append(prompt_of(text))
            else:
                if opening in ("U:", "R:"):
                    found[-1].exchanges.append(Exchange(opening == "R:"))
                found[-1].exchanges[-1].turns.append(turn_of(_PARTS[opening], text))
    return found


def accounts() -> Iterator[Turn]:
    for path in sorted(WORK.glob("accounts-*.txt")):
        yield from (turn_of("reply", each) for each in path.read_text("utf-8").split("===\n"))


def loose(pattern: str) -> Iterator[tuple[str, str]]:
    """Each line of some files, with the kind that heads it."""
    for path in sorted(WORK.glob(pattern)):
        kind = ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("## "):
                kind = line[3:]
            elif line:
                yield kind, line
