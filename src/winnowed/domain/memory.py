"""A memory: one clean, typed, standalone statement."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from winnowed.domain.time import Period

MemoryType = Literal["fact", "preference", "event", "entity", "relation"]
Status = Literal["active", "superseded", "retracted", "withdrawn", "expired", "archived"]
Form = Literal["state", "event", "past", "plan", "task", "rule", "lesson"]
"""It holds, happened, once held, will happen, is to be done, instructs, or was found out."""
Ending = Literal["changed", "ended", "done", "edited"]
Progress = Literal["open", "moved", "done", "cancelled"]
"""The life of a plan or a task. One that was moved has a later version, with the new date."""
Authority = Literal["inferred", "reported", "stated"]
"""Who vouches for it: a model's inference, another speaker, or the owner."""

_PROGRESS: dict[Ending | None, Progress] = {
    "changed": "moved",
    "done": "done",
    "ended": "cancelled",
}


@dataclass(frozen=True, slots=True)
class Rival:
    """The other side of a possible change. Both stay active until their review is decided."""

    id: str
    text: str
    at: datetime
    review_id: str
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """The span of a stored message that a memory came from."""

    message_key: str
    message_id: str
    session_id: str
    start: int
    end: int
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    id: str
    text: str
    type: MemoryType
    status: Status = "active"
    category: str = "other"
    tags: tuple[str, ...] = ()
    confidence: float
    repetitions: int = 0
    """How often it was said again."""
    authority: Authority = "stated"
    pinned: bool = False
    flag: str | None = None
    """Why it deserves a second look, such as resting on a retracted memory."""

    form: Form = "state"
    ending: Ending | None = None
    """How it came to hold no longer."""
    progress: Progress | None = None
    """For a plan or a task. It follows from the other fields."""
    hedged: bool = False
    """Whether the speaker was unsure of it."""
    subject: str | None = None
    """Whom it is about: `owner`, a speaker, a name, or `other`."""
    attribute: str | None = None
    speaker: str | None = None
    """Who said it; None for the owner."""

    occurred: Period | None = None
    said_at: datetime
    """Conversation time of the first statement, in the speaker's offset."""
    last_said_at: datetime
    valid_from: datetime
    valid_to: datetime | None = None
    recorded_at: datetime
    changed_at: datetime
    """Record time of the last change of state."""

    lineage: str
    """Shared by all versions of one memory."""
    superseded_by: str | None = None
    possibly_replaces: tuple[Rival, ...] = field(default=(), compare=False)
    """Earlier memories that this one is a possible change of."""
    possibly_replaced_by: tuple[Rival, ...] = field(default=(), compare=False)

    message_ids: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    source: str | None = None
    """The caller's label for where it came from."""
    session_id: str | None = None
    agent_id: str | None = None
    project: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    masked: tuple[str, ...] = field(default=(), compare=False)
    """The classes of data that `remember` or `update` masked. Only their results carry it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "progress", self._progress())

    def _progress(self) -> Progress | None:
        lay_ahead = self.type == "event" and self.occurred and self.occurred.start > self.said_at
        is_intended = self.form in ("plan", "task") or (lay_ahead and self.form != "past")
        if not is_intended or self.status in ("retracted", "withdrawn"):
            return None
        return "open" if self.status == "active" else _PROGRESS.get(self.ending)
