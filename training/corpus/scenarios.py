"""Read the model-labelled statement pairs, and derive more pairs from them.

A file holds scenarios. A line `>attribute statement` opens one, and each line after it is a later
statement, marked `d` duplicate, `r` refines, `c` changes, `e` ends, `x` corrects or `o` coexists.
It has the scenario's attribute, unless it is marked like `o:hobby`. Lines marked `a` are more talk
on the same topic: each coexists with the first statement and with all the others.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import permutations
from pathlib import Path

DATA = Path(__file__).parents[1] / "data" / "pairs"
Relations = tuple[str, ...]
"""The relations that a pair may have. Most labels allow just one."""
COEXISTS: Relations = ("coexists",)
NO_CHANGE: Relations = ("same", "refines", "coexists")
RELATION_OF: dict[str, Relations] = {
    "d": ("same",),
    "r": ("refines",),
    "c": ("changes",),
    "e": ("ends", "done"),
    "x": ("corrects",),
    **dict.fromkeys("oa", COEXISTS),
}


@dataclass(frozen=True)
class Statement:
    text: str
    attribute: str
    mark: str
    scenario: int
    written: bool = True
    """False for a filled frame, an added aside, and real chat."""


@dataclass
class Scenario:
    first: Statement
    later: list[Statement] = field(default_factory=list)

    def marked(self, marks: str) -> list[Statement]:
        return [statement for statement in self.later if statement.mark in marks]


@dataclass(frozen=True)
class Pair:
    old: Statement
    new: Statement
    relations: Relations


def read_scenarios(folder: Path) -> list[Scenario]:
    scenarios: list[Scenario] = []
    for path in sorted(folder.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            head, _, text = line.partition(" ")
            if head[0] == ">":
                scenarios.append(Scenario(Statement(text, head[1:], head[0], len(scenarios))))
                continue
            first = scenarios[-1].first
            attribute = head.partition(":")[2] or first.attribute
            scenarios[-1].later.append(Statement(text, attribute, head[0], first.scenario))
    return scenarios


def with_aside(text: str, chance: random.Random) -> str:
    return f"{text.rstrip('.!')}, {chance.choice(_asides())}."


@cache
def _asides() -> list[str]:
    return (DATA / "asides.list").read_text(encoding="utf-8").splitlines()


def rambling(scenario: Scenario) -> Scenario:
    """The scenario as a talkative person would put it. Paraphrases would no longer be such."""

    def longer(statement: Statement) -> Statement:
        chance = random.Random(statement.text)
        is_short = len(statement.text) < 80 and statement.text.isascii()
        text = with_aside(statement.text, chance) if is_short else statement.text
        return replace(statement, text=text, written=False)

    return Scenario(longer(scenario.first), [longer(each) for each in scenario.marked("ceo")])


def rambling_pairs(scenario: Scenario, long: Scenario) -> Iterator[Pair]:
    yield from written_pairs(long)
    yield from written_pairs(Scenario(long.first, scenario.marked("ceo")))
    yield from written_pairs(Scenario(scenario.first, long.later))
    for same in (scenario.first, *scenario.marked("d")):
        yield Pair(long.first, same, NO_CHANGE)


def written_pairs(scenario: Scenario) -> Iterator[Pair]:
    for later in scenario.later:
        yield Pair(scenario.first, later, RELATION_OF[later.mark])


def derived_pairs(scenario: Scenario, chance: random.Random) -> Iterator[Pair]:
    """A paraphrase stands in for the first statement, and coexistence runs both ways."""
    first, paraphrases = scenario.first, scenario.marked("d")
    for paraphrase in paraphrases:
        yield Pair(paraphrase, first, RELATION_OF["d"])
        for later in scenario.later:
            if later is not paraphrase and later.mark != "r" and chance.random() < 0.6:
                yield Pair(paraphrase, later, RELATION_OF[later.mark])
    for refined in scenario.marked("r"):
        yield Pair(refined, first, RELATION_OF["d"])
        for later in scenario.marked("ce"):
            yield Pair(refined, later, RELATION_OF[later.mark])
    for other in scenario.marked("o"):
        yield Pair(other, first, COEXISTS)
    for one, other in permutations((first, *scenario.marked("a")), 2):
        yield Pair(one, other, COEXISTS)
    for one, other in permutations(scenario.marked("o"), 2):
        if one.attribute != other.attribute and chance.random() < 0.3:
            yield Pair(one, other, COEXISTS)
