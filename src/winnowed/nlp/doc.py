"""All that the reader found in one message. Later stages take this, and parse no text again.

Offsets count characters of the message.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from winnowed.domain.attributes import CATEGORY_OF
from winnowed.domain.entities import EntityKind
from winnowed.domain.findings import TOPIC_WIDTH, Reach, Vector
from winnowed.domain.memory import Form
from winnowed.nlp.labels import Direction, Gap, Label, Trait


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    end: int
    kind: EntityKind


@dataclass(frozen=True, slots=True)
class Time:
    start: int
    end: int
    direction: Direction


@dataclass(frozen=True, slots=True)
class Antecedent:
    turns_back: int
    start: int
    end: int
    chance: float = 1.0


@dataclass(frozen=True, slots=True)
class Reference:
    """A pronoun, or the place where a subject or topic was left out."""

    gap: Gap
    start: int
    end: int
    antecedents: tuple[Antecedent, ...]
    """What it may stand for, the likeliest first."""


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    start: int
    end: int
    chance: float = 1.0
    """That it is worth keeping."""
    attribute: str = "other"
    form: Form = "state"
    traits: Mapping[Trait, float] = field(default_factory=dict)
    topic: Vector = field(default_factory=lambda: np.zeros(TOPIC_WIDTH, np.float32))
    """Near those of the statements that it bears on. All zero in a language not trained for."""
    names: tuple[Name, ...] = ()
    times: tuple[Time, ...] = ()
    references: tuple[Reference, ...] = ()
    speaker: str | None = None
    """The name in a label before it, as in "[Pavel]: I live in Brno"."""
    otherwise: Label = Label.VAGUE
    """What it most likely is, if it is not worth keeping."""

    @property
    def category(self) -> str:
        return "instruction" if self.form == "rule" else CATEGORY_OF[self.attribute]

    def has(self, trait: Trait) -> bool:
        return self.traits.get(trait, 0.0) > 0.5


@dataclass(frozen=True, slots=True, eq=False)
class ForgetRequest:
    """The speaker takes something back, or wants it forgotten or not recorded."""

    start: int
    end: int
    chance: float
    label: Label
    reach: Reach
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class Remark:
    """Words that are not worth keeping, and why."""

    start: int
    end: int
    chance: float
    """That they are worth keeping after all."""
    label: Label


@dataclass(frozen=True, slots=True)
class Doc:
    text: str
    statements: tuple[Statement, ...] = ()
    requests: tuple[ForgetRequest, ...] = ()
    remarks: tuple[Remark, ...] = ()
    asks_for_action: bool = False
    """Whether the assistant's reply may confirm a lasting change."""
    foreign: bool = False
    """In a language that the models were not trained for."""
    multilingual: bool = False
    """In another language than English, and read by the model for those."""
