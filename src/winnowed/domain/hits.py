"""What recall returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from winnowed.domain.memory import MemoryType, Progress, Rival
from winnowed.domain.messages import Role
from winnowed.domain.profile import Section
from winnowed.domain.time import Period

Kind = Literal["memory", "message", "episode", "artifact", "document"]
Standing = Literal["current", "ended", "superseded", "retracted", "expired", "archived"]
"""Whether it holds at the time asked about. A message takes that of the memory drawn from it."""
Effort = Literal["normal", "high"]
Fusion = Literal["learned", "rrf"]
RetrieverName = Literal["semantic", "keyword", "graph", "temporal", "type"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    id: str
    kind: Kind
    text: str
    score: float
    """Relevance from 0 to 1: an estimate of the chance that this is evidence for the query."""
    at: datetime
    """When it was said or written, in the speaker's offset."""
    standing: Standing = "current"
    session_id: str | None = None
    message_ids: tuple[str, ...] = ()
    quote: str | None = None
    """For a memory, the message that it came from."""
    excerpt: str | None = None
    """In a context block, the part of its text or of its `quote` that bears on the query."""
    reply: str | None = None
    """For the leading messages, what the assistant answered."""
    speaker: str | None = None
    role: Role | None = None
    type: MemoryType | None = None
    category: str | None = None
    confidence: float | None = None
    flag: str | None = None
    progress: Progress | None = None
    possibly_replaces: tuple[Rival, ...] = ()
    """Earlier memories that this is a possible change of."""
    possibly_replaced_by: tuple[Rival, ...] = ()
    section: Section | None = None
    """In a context block, for a line of the profile. So is `attribute`."""
    attribute: str | None = None
    occurred: Period | None = None
    valid_to: datetime | None = None
    citation: str | None = None
    tags: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    agent_id: str | None = None
    project: str | None = None
    space: str | None = None
    """The shared space that it is from; None for the user's own memory."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """What each retriever and each adjustment added to its rank."""


@dataclass(frozen=True, slots=True)
class Nominee:
    """An entry that one retriever put forward, with that retriever's own score."""

    id: str
    kind: Kind
    text: str
    score: float


@dataclass(frozen=True, slots=True, kw_only=True)
class RecallTrace:
    """One recall, with its working."""

    hits: tuple[Hit, ...]
    plan: Mapping[str, str]
    """What the planner read in the query, in words."""
    retrievers: Mapping[str, tuple[Nominee, ...]]
    answerable: float
    """The estimated chance that anything stored bears on the query."""
    withheld: tuple[Hit, ...]
    """The best candidates, when recall abstained."""
    milliseconds: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Context:
    """A block of text for a prompt."""

    text: str
    tokens: int
    """An estimate that errs high for common tokenizers."""
    hits: tuple[Hit, ...]
    """What the text holds. `[n]` in the text is `hits[n - 1]`."""
    omitted: int = 0
    """How many pieces of evidence did not fit the budget."""
