"""The classes that the reader and the judge tell apart, in the order of their outputs."""

from enum import StrEnum
from typing import Literal, get_args

from winnowed.domain.attributes import ATTRIBUTES
from winnowed.domain.entities import EntityKind
from winnowed.domain.findings import TOPIC_WIDTH, Reach
from winnowed.domain.memory import Form


class Label(StrEnum):
    """What a stretch of a message is. The values are the marks used in the training files."""

    KEEP = "keep"
    PLEASANTRY = "hi"
    QUESTION = "ask"
    REQUEST = "do"
    UNASSERTED = "if"
    PASSING = "now"
    MACHINE = "bot"
    GENERAL = "world"
    VAGUE = "vague"
    QUOTED = "quote"
    ACTION = "act"
    WRONG = "wrong"
    FORGET = "forget"
    PRIVATE = "private"
    PRIVATE_NEXT = "private-next"
    SPEAKER = "speaker"
    STAMP = "stamp"


Direction = Literal["past", "future"]
Gap = Literal["pronoun", "subject", "context"]
"""What a statement leaves to other words."""
Trait = Literal["pref", "other", "not", "maybe", "changes", "dependent", "foreign"]

LABELS = tuple(Label)
NAME_KINDS: tuple[EntityKind, ...] = get_args(EntityKind)
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
GAPS: tuple[Gap, ...] = get_args(Gap)
FORMS: tuple[Form, ...] = get_args(Form)
REACHES: tuple[Reach, ...] = get_args(Reach)
TRAITS: tuple[Trait, ...] = get_args(Trait)


def _columns(**widths: int) -> dict[str, slice]:
    ends = [sum(list(widths.values())[: at + 1]) for at in range(len(widths))]
    return {name: slice(end - widths[name], end) for name, end in zip(widths, ends, strict=True)}


# In `name`, `time` and `gap`, the first column stands for none.
TOKEN_COLUMNS = _columns(
    label=len(LABELS),
    opens=1,
    name=1 + len(NAME_KINDS),
    opens_name=1,
    time=1 + len(DIRECTIONS),
    gap=1 + len(GAPS),
    closes=1,
)
STRETCH_COLUMNS = _columns(
    attribute=len(ATTRIBUTES),
    form=len(FORMS),
    reach=len(REACHES),
    traits=len(TRAITS),
    topic=TOPIC_WIDTH,
)

Bearing = Literal["coexists", "same", "refines", "changes", "ends", "done", "corrects", "names"]
"""How a later statement bears on an earlier one. A request to forget `names` its target."""
BEARINGS: tuple[Bearing, ...] = get_args(Bearing)
