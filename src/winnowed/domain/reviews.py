"""Disagreements that wait for a person, and changes that can be undone."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from winnowed.domain.memory import Memory

ReviewStatus = Literal["open", "closed", "accepted", "rejected", "kept_both", "undone"]
"""It is "closed" while either memory is not active. An "undone" pair is a supersession that was
taken back, so that nothing makes it again."""
ChangeKind = Literal[
    "supersede",
    "correct",
    "end",
    "retract",
    "withdraw",
    "update",
    "review",
    "consolidate",
    "reread",
]

WITHDRAWAL_GRACE = timedelta(days=7)
"""How long a withdrawal can be undone. After that, `consolidate` erases what it hid."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    """Two memories that may disagree. Both stay active until it is decided."""

    id: str
    old: Memory
    new: Memory
    reason: str
    score: float
    """How likely the judge found it that the new one replaces the old."""
    status: ReviewStatus = "open"
    change_id: str | None = None
    created_at: datetime
    decided_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    id: str
    kind: ChangeKind
    at: datetime
    memory_ids: tuple[str, ...] = ()
    undone_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Contradiction:
    """Two active memories that cannot both be true now."""

    old: Memory
    new: Memory
    score: float
    reason: str
