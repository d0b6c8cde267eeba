"""Fill sentence frames with values, and pair the results.

A line `= attribute one|many pool [subjects]` opens a family. `{}` takes a value from the pool,
`{old}` the value it replaces, and `{x}` a subject. A frame is marked `s` if it states the value,
`c` if it changes to it, `a` if it adds it, `e` if it ends it, and `o:attribute` if it only looks
alike. A pool is a line of `pools.txt`, or values separated by slashes.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from training.corpus.scenarios import COEXISTS, RELATION_OF, Pair, Relations, Statement, with_aside

OPENERS = ("Update:", "Big news!", "FYI,", "Oh and", "Quick note:", "For context,", "So yeah,")
DATES = ("in March 2024", "two weeks ago", "on 3 June", "last autumn", "in 2023", "at the weekend")
FILLINGS = 4
PARTNERS = 5
"""How many earlier statements each filled frame is paired with."""


@dataclass(frozen=True)
class Filled:
    statement: Statement
    value: str | None
    replaces: str | None
    subject: str | None


@dataclass
class Family:
    attribute: str
    holds_one: bool
    values: list[str]
    subjects: list[str]
    filled: list[Filled] = field(default_factory=list)


def read_families(folder: Path, first_group: int) -> list[Family]:
    pools = dict(line.split(": ", 1) for line in _lines(folder / "pools.txt"))
    groups = count(first_group)
    families: list[Family] = []
    for path in sorted(set(folder.glob("*.txt")) - {folder / "pools.txt"}):
        for line in _lines(path):
            head, _, text = line.partition(" ")
            # Seeded by the line, so that editing one family leaves the others as they were.
            chance = random.Random(line)
            if head == "=":
                attribute, holds, *named = text.split()
                values, *subjects = (_pool(name, pools) for name in named)
                chance.shuffle(values)
                chosen = chance.sample(subjects[0], len(subjects[0])) if subjects else []
                families.append(Family(attribute, holds == "one", values, chosen))
            else:
                families[-1].filled += _fill(families[-1], head, text, next(groups), chance)
    return families


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _pool(name: str, pools: dict[str, str]) -> list[str]:
    return pools[name].split(", ") if name in pools else name.replace("_", " ").split("/")


def _fill(family: Family, head: str, frame: str, group: int, chance: random.Random) -> list[Filled]:
    # Two values recur in every frame, so that paraphrases meet. The rest keep the head general.
    values = [*family.values[:2], *chance.choices(family.values, k=FILLINGS - 2)]
    subjects: list[str | None] = [None]
    if family.subjects:
        subjects = [family.subjects[0], family.subjects[1], chance.choice(family.subjects[2:])]
    filled = {}
    for subject in subjects:
        for number, value in enumerate(values):
            old = next(each for each in family.values if each != value)
            text = frame.replace("{}", value).replace("{old}", old).replace("{x}", subject or "")
            text = text[0].upper() + text[1:] if frame[0] == "{" else text
            text = _dressed(text, head[0], chance) if number > 1 and text.isascii() else text
            statement = Statement(
                text, head.partition(":")[2] or family.attribute, head[0], group, False
            )
            filled[text] = Filled(
                statement,
                value if "{}" in frame else None,
                old if "{old}" in frame else None,
                subject if "{x}" in frame else None,
            )
    return list(filled.values())


def _dressed(text: str, mark: str, chance: random.Random) -> str:
    """The statement as people say it: with an opener, a date, an aside, or no capitals."""
    if mark in "ce" and text[-1] == "." and chance.random() < 0.6:
        return f"{text[:-1]} {chance.choice(DATES)}."
    if text[-1] == "." and chance.random() < 0.3:
        return with_aside(text, chance)
    if chance.random() < 0.3:
        return text.lower().rstrip(".")
    return f"{chance.choice(OPENERS)} {text}" if chance.random() < 0.5 else text


def family_pairs(family: Family, chance: random.Random) -> Iterator[Pair]:
    standing = [each for each in family.filled if each.statement.mark in "sca" and each.value]
    states = [each for each in standing if each.statement.mark == "s"]
    for new in family.filled:
        alike = [old for old in states if old.statement.scenario == new.statement.scenario]
        others = chance.sample(states, min(PARTNERS, len(states))) + chance.sample(standing, 1)
        for old in (*alike, *others):
            relation = _relation(family, old, new)
            if old != new and relation is not None:
                yield Pair(old.statement, new.statement, relation)
                if new.statement.mark == "o" and chance.random() < 0.3:
                    yield Pair(new.statement, old.statement, COEXISTS)


def _relation(family: Family, old: Filled, new: Filled) -> Relations | None:
    """None where the frames alone do not settle it."""
    mark = new.statement.mark
    if mark == "o" or (new.subject and old.subject != new.subject):
        return COEXISTS
    if mark == "e":
        return RELATION_OF["e"] if new.value in (None, old.value) else COEXISTS
    if old.value == new.value:
        return RELATION_OF["d"] if not (old.replaces or new.replaces) else None
    if new.replaces:
        return RELATION_OF["c"] if new.replaces == old.value else None
    return RELATION_OF["c"] if family.holds_one else COEXISTS
