"""Messages whose clauses are labelled, as short sessions: our own, and two public sets'."""

import csv
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.datasets import open_text, read_histories
from benchmarks.gate import is_held_out
from training.corpus.records import Mark, Place, Stretch, Turn

DATA = Path(__file__).parents[1] / "data"
OTHER_LANGUAGES = ("languages", "multilingual")
"""Kinds of file."""
_CHOICE = re.compile(r"\{([^{}]*)\}")
_MARK = re.compile(r"\[\[([a-z/-]+)\]\] ?")
Talk = list[Turn]
"""The last turn is labelled, and the others come before it."""


def written() -> Iterator[tuple[str, Talk]]:
    """Each with the kind of its file. The lines of a `chat` file follow one another."""
    for path in sorted((DATA / "gate").glob("*.txt")):
        kind, before = path.stem.split("-")[0], []
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
            if "[[" in line:
                talk = _parse(line, "AB"[number % 2] if kind == "chat" else "u")
                before = [*before[-2:], *talk] if kind == "chat" else talk
                if not is_held_out(line) or kind != "chat":
                    yield kind, before


def other_languages() -> list[str]:
    return [talk[-1].text for kind, talk in written() if kind in OTHER_LANGUAGES]


def unknown_languages() -> list[str]:
    """Lines in languages that the multilingual model was not trained for."""
    return (DATA / "unknown-languages.txt").read_text(encoding="utf-8").splitlines()


def templated() -> Iterator[tuple[str, Talk]]:
    """Lines of the form `count text`, where `{a|b}` is a choice and `{@slot}` a named one."""
    folder = DATA / "gate-templates"
    listed = (folder / "slots.txt").read_text(encoding="utf-8").splitlines()
    slots = dict(line.split(": ", 1) for line in listed)
    for path in sorted(set(folder.glob("*.txt")) - {folder / "slots.txt"}):
        for line in path.read_text(encoding="utf-8").splitlines():
            count, template = line.split(" ", 1)
            chance = random.Random(template)
            for filled in sorted({_fill(template, slots, chance) for _ in range(int(count))}):
                yield path.stem, _parse(filled, "u")


def _fill(template: str, slots: dict[str, str], chance: random.Random) -> str:
    def choose(match: re.Match[str]) -> str:
        options = slots[match[1][1:]] if match[1].startswith("@") else match[1]
        return chance.choice(options.split("|"))

    while _CHOICE.search(template):
        template = _CHOICE.sub(choose, template)
    return template.replace("  ", " ")


def _parse(line: str, speaker: str) -> Talk:
    prompt, _, reply = line.replace("\\n", "\n").rpartition(" >> ")
    if "[[" in prompt:
        prompt, reply = "", f"{prompt} >> {reply}"
    text, *pieces = _MARK.split(reply)
    stretches = []
    for label, words in zip(pieces[::2], pieces[1::2], strict=True):
        stretches.append(_stretch(len(text), len(text) + len(words.rstrip()), label))
        text += words
    if any(each.label == "private" for each in stretches):
        stretches = [replace(s, label="private") if s.label == "keep" else s for s in stretches]
    return [*([Turn("a", prompt)] if prompt else []), Turn(speaker, text, tuple(stretches))]


def _stretch(start: int, end: int, label: str) -> Stretch:
    """A statement is marked `type/category`. Its `attribute` is then that category."""
    kind, _, category = label.partition("/")
    if category or kind in ("keep", "dependent"):
        return Stretch("keep", start, end, attribute=category or None, flags=frozenset([kind]))
    return Stretch(label, start, end)


def _listed(name: str) -> dict[str, tuple[Stretch, ...]]:
    """Our labels for public text: `turn<TAB>start-end:label ...`, a turn a line.

    After a label, `@start-end>back:start-end` gives a pronoun, or an empty gap, and its antecedent.
    """
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return {turn: tuple(map(_pointing, listed.split())) for turn, listed in rows}


def _pointing(item: str) -> Stretch:
    labelled, _, pointer = item.partition("@")
    span, _, label = labelled.partition(":")
    start, end = map(int, span.split("-"))
    stretch = _stretch(start, end, label)
    if not pointer:
        return stretch
    start, end, back, *words = map(int, re.findall(r"\d+", pointer))
    kind = "pronoun" if end > start else "context"
    return replace(stretch, marks=(Mark(kind, start, end, Place(-1 - back, *words)),))


def longmemeval(path: Path) -> Iterator[Talk]:
    labelled, seen = _listed("gate-longmemeval.tsv"), set()
    for history in read_histories(path):
        for session in history.sessions:
            if session.origin not in seen and not is_held_out(session.origin):
                seen.add(session.origin)
                before: Talk = []
                for place, message in enumerate(session.messages):
                    if message["role"] == "user":
                        stretches = labelled.get(f"{session.origin}:{place}", ())
                        before = [*before[-1:], Turn("u", message["content"], stretches)]
                        if stretches:
                            yield before


def persona_chat(path: Path) -> Iterator[Talk]:
    """The turns that we labelled, and each distinct line of a persona as a statement to keep."""
    labelled, lines = _listed("gate-persona-chat.tsv"), set()
    with open_text(path) as file:
        for number, row in enumerate(csv.DictReader(file)):
            before: Talk = []
            for place, line in enumerate(row["Best Generated Conversation"].splitlines()):
                speaker, _, text = line.partition(": ")
                before = [*before[-2:], Turn(speaker, text, labelled.get(f"{number}:{place}", ()))]
                if before[-1].stretches:
                    yield before
            lines.update(row["user 1 personas"].splitlines(), row["user 2 personas"].splitlines())
    for line in sorted(filter(None, lines)):
        yield [Turn("u", line, (Stretch("keep", 0, len(line)),))]
