"""Artifacts: work products that appear in conversations, as chains of versions."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

ArtifactKind = Literal["code", "design", "plan", "document"]
Action = Literal["creates", "updates", "refers", "shapes"]
"""What a message does to a version. One that `shapes` it was said in the run-up to it."""
EDITOR = "assistant, by an edit"
"""The author of a version that was made by applying an edit to the one before it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    """One version as it is stored. Its number, title and diff follow from its chain."""

    id: str
    root_id: str
    kind: ArtifactKind
    text: str
    heading: str = ""
    """The name that it gives itself: a heading, a subject line, a file name or a definition."""
    label: str = ""
    """What it was asked for as, in the words of the request."""
    rationale: str = ""
    request_key: str | None = None
    """The message that `label` and `rationale` quote."""
    author: str
    message_key: str
    message_id: str
    session_id: str
    position: int
    at: datetime
    agent_id: str | None = None
    project: str | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    artifact_id: str
    action: Action
    message_key: str
    message_id: str
    session_id: str
    position: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Artifact:
    """One version of a work product."""

    id: str
    root_id: str
    """Shared by all its versions."""
    version: int
    latest: bool
    kind: ArtifactKind
    title: str
    text: str
    rationale: str
    """Why this version was made, in the words of whoever asked for it."""
    diff: str
    """A unified diff against the version before; empty for the first."""
    author: str
    at: datetime
    session_id: str
    message_ids: tuple[str, ...]
    mentions: tuple[Mention, ...] = ()
    memory_ids: tuple[str, ...] = ()
    """The facts and decisions that were stated in the run-up to this version."""
    episode_ids: tuple[str, ...] = ()
    agent_id: str | None = None
    project: str | None = None
