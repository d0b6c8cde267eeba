"""What an extractor finds in messages, before any of it meets the stored memories."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from winnowed.domain.entities import EntityKind
from winnowed.domain.memory import Authority, Form, MemoryType, Source
from winnowed.domain.messages import Message
from winnowed.domain.reports import Stage
from winnowed.domain.scoring import STATED_DIRECTLY
from winnowed.domain.time import Timing

Vector = NDArray[np.float32]
TOPIC_WIDTH = 96
Reach = Literal["named", "last", "chat", "all"]
"""What a request to forget covers: what it names, the last turn, the conversation, or all."""


@dataclass(frozen=True, slots=True)
class Span:
    message: Message
    start: int
    end: int

    @classmethod
    def whole(cls, message: Message) -> "Span":
        return cls(message, 0, len(message.text))

    @property
    def text(self) -> str:
        return self.message.text[self.start : self.end]

    def overlaps(self, other: "Span | None") -> bool:
        """For spans of one message."""
        return other is not None and self.start < other.end and other.start < self.end

    def as_source(self) -> Source:
        said = self.message
        return Source(said.key, said.id, said.session_id, self.start, self.end, said.at)


@dataclass(frozen=True, slots=True)
class Resolves:
    """That a candidate replaces a stored memory, by an LLM's word or by an agent's later work."""

    memory_id: str
    how: Literal["changes", "ends", "done", "corrects", "uncertain"]
    rest: str | None = None
    """What still holds of that memory, where only a part of it ends."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    text: str
    """The memory as it will read."""
    statement: str
    """The same for the judge: in its speaker's voice, with no quoted context."""
    type: MemoryType
    category: str
    vector: Vector
    at: datetime
    topic: Vector
    """All zero where no model may judge it, as in a language that they were not trained for."""
    form: Form = "state"
    subject: str | None = None
    attribute: str | None = None
    names: Mapping[str, EntityKind] = field(default_factory=dict)
    borrowed: tuple[str, ...] = ()
    """Words taken in for a pronoun, which are a name if an entity is called that."""
    denies: bool = False
    changes: float = 0.0
    """The chance, by its own words, that it changes or ends something said before."""
    timing: Timing = field(default_factory=Timing)
    span: Span | None = None
    """None for an explicit `remember`."""
    context: tuple[Span, ...] = ()
    """Other spans that it draws on, such as the question that a short answer completes."""
    tags: tuple[str, ...] = ()
    speaker: str | None = None
    """None for the owner."""
    authority: Authority = "stated"
    strength: float = STATED_DIRECTLY
    quality: float = 1.0
    """The chance that it is worth keeping."""
    resolves: tuple[Resolves, ...] = ()
    weighed: frozenset[str] = frozenset()
    """Ids of the memories that an LLM saw beside it. Those not in `resolves` stand."""
    source: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Directive:
    """A speaker says that something was wrong, is to be forgotten, or is off the record."""

    action: Literal["retract", "withdraw", "private"]
    text: str
    vector: Vector
    at: datetime
    reach: Reach = "named"
    span: Span | None = None
    """None where it was given to `remember`."""
    speaker: str | None = None
    """None for the owner."""
    score: float = 1.0


@dataclass(frozen=True, slots=True)
class Rejection:
    span: Span
    stage: Stage
    reason: str
    score: float | None = None


Finding = Candidate | Directive | Rejection
