"""Searchable text that is neither a message nor a memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    id: str
    kind: Literal["episode", "artifact", "document"]
    text: str
    at: datetime
    citation: str | None = None
    """Where a reader finds it, such as a file name and heading."""
    session_id: str | None = None
    message_ids: tuple[str, ...] = ()
    agent_id: str | None = None
    project: str | None = None
    hidden: bool = False
    """Indexed, but never recalled."""
    tags: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
