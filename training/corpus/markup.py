"""Reads the format that data/lives/README.md describes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from training.corpus.records import Life, Link, Mark, Place, Question, Session, Stretch, Turn
from winnowed.domain.attributes import ATTRIBUTES

LIVES = Path(__file__).parents[1] / "data" / "lives"
FLAGS = {"event", "past", "plan", "task", "rule", "lesson", "pref", "other", "not", "maybe"}
RELATIONS = {"same", "refines", "changes", "ends", "done", "corrects"}
LABELS = {"forget", "wrong", "private", "private-next", "quote", "act", "speaker", "stamp"}
INTENTS = {"now", "past", "timeline", "total", "list", "advice", "agenda", "task"}
MARKS = {"P", "A", "L", "O", "T", "past", "future"}

_STRETCH = re.compile(r"\[\[(?!\[)(?:(speaker)\| ?(.*?)\]\]|([^|\[]+)\| ?(.*?)\]\](?!\]))", re.S)
_MARK = re.compile(r"\{\{(.*?)\}\}", re.S)
_FIELD = re.compile(r'([\w-]+)(?::([\d,]+)(?:"([^"]*)")?)?')
_QUESTION = re.compile(r"\? (\w+) ?\| ?(.*?) *=([\d, ]*)")


class MarkupError(ValueError):
    pass


def _refuse(where: str, error: MarkupError) -> None:
    raise MarkupError(f"{where}: {error}")


def read_lives(path: Path, report: Callable[[str, MarkupError], None] = _refuse) -> list[Life]:
    lives: list[Life] = []
    said: dict[int, str] = {}
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if line.startswith("==="):
                lives.append(Life(f"{path.stem}.{len(lives) + 1}", line.split()[1]))
                said = {}
            elif line.startswith("@ "):
                lives[-1].sessions.append(Session(line[2:].strip()))
            elif line.startswith("? "):
                lives[-1].questions.append(_question(line, said))
            elif line.strip():
                speaker, colon, marked = line.partition(": ")
                if not colon or not lives or not lives[-1].sessions:
                    raise MarkupError("expected `speaker: words`, inside a session")
                turns = lives[-1].sessions[-1].turns
                turns.append(read_turn(speaker, marked.replace("\\n", "\n"), turns, said))
        except MarkupError as error:
            report(f"{path}:{number}", error)
    return lives


def read_turn(speaker: str, marked: str, before: Sequence[Turn], said: dict[int, str]) -> Turn:
    """Strip a turn's marks. `said` holds the life's statements so far, and gains this turn's."""
    text, position = "", 0
    found: list[tuple[Stretch, list[tuple[Mark, str]]]] = []
    for match in _STRETCH.finditer(marked):
        text += marked[position : match.start()]
        position = match.end()
        words, marks = _strip_marks(match[2] or match[4], len(text))
        stretch = _stretch(match[1] or match[3], len(text), words, said)
        found.append((stretch, marks))
        text += words
    text += marked[position:]
    if re.search(r"\[\[[\w :,-]+\||\{\{[^}]*(\||>)[^}]*\}\}|\{\{\+", text):
        raise MarkupError("a mark is nested, unclosed, or outside a statement")
    texts = [turn.text for turn in before] + [text]
    stretches = tuple(
        replace(stretch, marks=tuple(_aimed(mark, words, texts) for mark, words in marks))
        for stretch, marks in found
    )
    return Turn(speaker, text, stretches)


def _strip_marks(marked: str, offset: int) -> tuple[str, list[tuple[Mark, str]]]:
    text, position = "", 0
    marks = []
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        position = match.end()
        words, _, kind = match[1].rpartition("|")
        target = ""
        if match[1].startswith("+"):
            words, kind, target = "", "context", match[1][1:]
        elif kind not in MARKS:
            words, _, target = match[1].partition(">")
            kind = "pronoun" if words else "subject"
            if not target:
                raise MarkupError(f"cannot read the mark {match[0]}")
        marks.append((Mark(kind, offset + len(text), offset + len(text) + len(words)), target))
        text += words
    return text + marked[position:], marks


def _stretch(header: str, start: int, words: str, said: dict[int, str]) -> Stretch:
    fields = _FIELD.findall(header)
    links = tuple(
        Link(name, int(target), part or None)
        for name, targets, part in fields
        for target in filter(None, targets.split(","))
    )
    for link in links:
        if link.target not in said or (link.part or "") not in said[link.target]:
            raise MarkupError(f"{header}: no earlier statement {link.target} with those words")
    names = [name for name, _, _ in fields]
    if names and names[0] in LABELS:
        return Stretch(names[0], start, start + len(words), flags=frozenset(names[1:]), links=links)
    if len(names) < 2 or not names[0].isdigit() or int(names[0]) in said:
        raise MarkupError(f"{header}: expected a new id and an attribute")
    if unknown := ({names[1]} - set(ATTRIBUTES)) | (set(names[2:]) - FLAGS - RELATIONS):
        raise MarkupError(f"{header}: unknown {sorted(unknown)}")
    said[int(names[0])] = words
    flags = frozenset(names[2:]) & FLAGS
    return Stretch("keep", start, start + len(words), int(names[0]), names[1], flags, links)


def _aimed(mark: Mark, words: str, texts: Sequence[str]) -> Mark:
    if not words:
        return mark
    pattern = re.compile(rf"(?<![a-z0-9]){re.escape(words)}(?![a-z0-9](?<!s))", re.I)
    last = len(texts) - 1
    for turn in range(last, -1, -1):
        earlier = list(pattern.finditer(texts[turn][: mark.start if turn == last else None]))
        if earlier:
            return replace(mark, target=Place(turn, *earlier[-1].span()))
    if later := pattern.search(texts[last], mark.end):
        return replace(mark, target=Place(last, *later.span()))
    raise MarkupError(f"{words!r} was not said in this session")


def _question(line: str, said: dict[int, str]) -> Question:
    match = _QUESTION.fullmatch(line.strip())
    if not match or match[1] not in INTENTS:
        raise MarkupError("expected `? INTENT| question = IDS`")
    answers = tuple(map(int, match[3].replace(",", " ").split()))
    if not set(answers) <= said.keys():
        raise MarkupError(f"no statement {sorted(set(answers) - said.keys())}")
    return Question(match[1], match[2], answers)
