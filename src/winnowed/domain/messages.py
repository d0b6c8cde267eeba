"""Conversations as stored: redacted, and otherwise as said."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

UNNAMED_SPEAKER = "Another speaker"

Role = Literal["user", "assistant", "tool", "system"]
Visibility = Literal["visible", "withdrawn", "erased"]


@dataclass(frozen=True, slots=True)
class Message:
    key: str
    """Winnowed's id, unique in the store."""
    id: str
    """The caller's id, or the key where the caller gave none."""
    session_id: str
    position: int
    role: Role
    text: str
    at: datetime
    name: str | None = None
    owner: bool = False
    """Whether the person whose memory this is said it. Only the owner instructs."""
    agent_id: str | None = None
    project: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    visibility: Visibility = "visible"


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    started_at: datetime
    ended_at: datetime
    message_count: int
    agent_id: str | None = None
    project: str | None = None
    title: str | None = None
    """The latest `title` in its messages' metadata, which imports fill in."""
