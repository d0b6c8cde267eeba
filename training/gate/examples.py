"""Labelled messages, from the files in training/data/gate and from two public data sets."""

import csv
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

from benchmarks.datasets import open_text, read_histories
from benchmarks.gate import is_held_out
from training.gate.weak import is_chatter, states_fact
from winnowed.write.extraction.answers import complete, is_short_answer, last_question
from winnowed.write.extraction.reading import read
from winnowed.write.extraction.wording import tidy

DATA = Path(__file__).parent.parent / "data"
TALK = "junk"
"""The label of words that are the speaker's own, and not worth keeping for whatever reason."""
ANY_JUNK = "any"
"""The same, where they may also be pasted, played or machine-made."""
BORROWED = "borrowed"
"""Not in the speaker's own, sincere voice."""
DEPENDENT = "dependent"
"""Worth keeping, but only together with what was said before."""
# They cover more ground than LongMemEval, which has three times as many clauses.
_WRITTEN_WEIGHT = 1.5
_MOST_CLAUSES = 10
_PASTE_CHARS = 600
_LONGEST_WEAK = 2000
_CHOICE = re.compile(r"\{([^{}]*)\}")
_MARK = re.compile(r"\[\[([a-z/]+)\]\] ?")


@dataclass(frozen=True, slots=True)
class Mark:
    start: int
    end: int
    label: str
    """A junk or directive label, or `keep`, or `type/category`."""

    @property
    def keeps(self) -> bool:
        return self.label in ("keep", DEPENDENT) or "/" in self.label


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    marks: tuple[Mark, ...]
    source: str
    group: str
    """Examples of one group are held out together."""
    weight: float = 1.0
    whole: bool = False
    """Judged as one clause, as a completed answer is."""

    @property
    def held_out(self) -> bool:
        return is_held_out(self.group)


def written() -> Iterator[Example]:
    for path in sorted((DATA / "gate").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if "[[" in line:
                for example in _parse(line, path.stem.split("-")[0]):
                    yield replace(example, weight=_WRITTEN_WEIGHT)


def templated() -> Iterator[Example]:
    """Lines of the form `count text`, where `{a|b}` is a choice and `{@slot}` a named one."""
    folder = DATA / "gate-templates"
    listed = (folder / "slots.txt").read_text(encoding="utf-8").splitlines()
    slots = dict(line.split(": ", 1) for line in listed)
    for path in sorted(set(folder.glob("*.txt")) - {folder / "slots.txt"}):
        for line in path.read_text(encoding="utf-8").splitlines():
            count, template = line.split(" ", 1)
            chance = random.Random(template)
            for filled in sorted({_fill(template, slots, chance) for _ in range(int(count))}):
                for example in _parse(filled, "templates"):
                    yield replace(example, group=template, weight=0.7)


def _fill(template: str, slots: dict[str, str], chance: random.Random) -> str:
    def choose(match: re.Match[str]) -> str:
        options = slots[match[1][1:]] if match[1].startswith("@") else match[1]
        return chance.choice(options.split("|"))

    while _CHOICE.search(template):
        template = _CHOICE.sub(choose, template)
    return template.replace("  ", " ")


def _parse(line: str, source: str) -> Iterator[Example]:
    prompt, _, reply = line.replace("\\n", "\n").rpartition(" >> ")
    if "[[" in prompt:
        prompt, reply = "", f"{prompt} >> {reply}"
    text, *pieces = _MARK.split(reply)
    marks = []
    for label, words in zip(pieces[::2], pieces[1::2], strict=True):
        marks.append(Mark(len(text), len(text) + len(words.rstrip()), label))
        text += words
    first = marks[0]
    answer = text[first.start : first.end].rstrip(",")
    question = last_question(prompt)
    if question and answer.isascii() and is_short_answer(answer):
        if statement := complete(prompt, question, answer):
            statement = tidy(statement)
            label = Mark(0, len(statement), first.label)
            yield Example(statement, (label,), "answers", line, whole=True)
        if first.keeps:
            marks = marks[1:]
    # Only the turn before shows that these are said in a role.
    if marks and not (prompt and first.label == "quote"):
        yield Example(text, tuple(marks), source, line)


def recombined(examples: list[Example], count: int) -> Iterator[Example]:
    """Join unrelated messages, some made sloppy, so that a clause is judged by its own words."""
    voices = ("quote", "bot", "if", "private")
    plain = [
        example
        for example in examples
        if not (example.whole or example.held_out or "\n" in example.text)
        and example.text.isascii()
        and example.source != "multilingual"
        and not any(mark.label in voices for mark in example.marks)
    ]
    chance = random.Random(0)
    for _ in range(count):
        text, marks = "", []
        sloppy = chance.random() < 0.3
        for part in chance.sample(plain, chance.choice((1, 2) if sloppy else (2, 2, 3))):
            marks += [
                replace(m, start=m.start + len(text), end=m.end + len(text)) for m in part.marks
            ]
            text += part.text + (" " if part.text[-1] in ".?!" else ". ")
        text = text.lower().rstrip(" .?!") if sloppy else text.rstrip()
        yield Example(text, tuple(marks), "recombined", "recombined", weight=0.4)


def _listed_marks(name: str) -> dict[str, list[Mark]]:
    """Our labels for public text: `turn<TAB>start-end:label ...`, a turn a line."""
    marks: dict[str, list[Mark]] = {}
    for line in (DATA / name).read_text(encoding="utf-8").splitlines():
        turn, listed = line.split("\t")
        found = re.findall(r"(\d+)-(\d+):(\S+)", listed)
        marks[turn] = [Mark(int(start), int(end), label) for start, end, label in found]
    return marks


def longmemeval_turns(path: Path) -> Iterator[tuple[str, str, str]]:
    """The session, name and text of each distinct user turn."""
    seen = set()
    for history in read_histories(path):
        for session in history.sessions:
            if session.origin not in seen:
                seen.add(session.origin)
                for place, message in enumerate(session.messages):
                    if message["role"] == "user":
                        yield session.origin, f"{session.origin}:{place}", message["content"]


def _weakly_marked(text: str, rest: str | None, *, small_talk: bool = False) -> tuple[Mark, ...]:
    """Mark the plainest clauses by rule, and give the others the label `rest`, if there is one."""
    marks = []
    for clause in read(text).clauses[:_MOST_CLAUSES]:
        if clause.host is not None:
            continue
        if states_fact(clause.text, small_talk=small_talk or rest is TALK):
            # In a task, what looks like a fact may be one or may be pasted.
            label = "keep" if rest is None else rest if len(text) > _PASTE_CHARS else None
        else:
            label = rest or (TALK if is_chatter(clause.text) else None)
        if label:
            marks.append(Mark(clause.start, clause.end, label))
    return tuple(marks)


def longmemeval(path: Path) -> Iterator[Example]:
    """The turns that we labelled, and a share of the other chores with weak labels."""
    labelled = _listed_marks("gate-longmemeval.tsv")
    for session, turn, text in longmemeval_turns(path):
        rest = {"sharegpt": ANY_JUNK, "ultrachat": TALK}.get(session.split("_")[0])
        if turn in labelled:
            marks = [
                replace(m, label=rest) if rest and m.label == TALK else m for m in labelled[turn]
            ]
            yield Example(text, tuple(marks), "chores" if rest else "longmemeval", session)
        elif rest and len(text) < _LONGEST_WEAK and crc32(turn.encode()) % 5 == 0:
            yield Example(text, _weakly_marked(text, rest), "weak-chores", session, 0.25)


def persona_turns(path: Path) -> Iterator[tuple[str, str, str]]:
    with open_text(path) as file:
        for number, row in enumerate(csv.DictReader(file)):
            for place, line in enumerate(row["Best Generated Conversation"].splitlines()):
                if line.startswith("User"):
                    yield f"persona{number}", f"{number}:{place}", line.partition(": ")[2]
            for side in ("1", "2"):
                for place, line in enumerate(row[f"user {side} personas"].splitlines()):
                    yield line, f"{number}:persona{side}.{place}", line


def persona_chat(path: Path) -> Iterator[Example]:
    """The turns that we labelled, and each distinct line of a persona as a statement to keep."""
    labelled = _listed_marks("gate-persona-chat.tsv")
    seen = set()
    for group, turn, text in persona_turns(path):
        if turn in labelled:
            yield Example(text, tuple(labelled[turn]), "persona", group)
        elif text not in seen:
            seen.add(text)
            if "persona" in turn:
                yield Example(text, (Mark(0, len(text), "keep"),), "profile", group, weight=0.4)
            elif crc32(text.encode()) % 4 == 0 and "[" not in text:
                marks = _weakly_marked(text, None, small_talk=True)
                yield Example(text, marks, "weak-persona", group, weight=0.3)
