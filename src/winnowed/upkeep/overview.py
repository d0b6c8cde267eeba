"""Small reads for a person who is looking a brain over."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timezone
from typing import Annotated

from pydantic import Field

from winnowed.domain.memory import Source
from winnowed.domain.messages import Message
from winnowed.domain.zones import callers_zone
from winnowed.store import conversations, jobs, memories, memory_lists, messages, reviews
from winnowed.workspace import Workspace


@dataclass(frozen=True, slots=True)
class DayCount:
    day: date
    memories: int


@dataclass(frozen=True, slots=True)
class Evidence:
    source: Source
    messages: tuple[Message, ...]
    """The message that the source is a span of, among its neighbours."""


@dataclass(frozen=True, slots=True)
class JobCounts:
    waiting: int
    """Queued or running."""
    failed: int


@dataclass(frozen=True, slots=True)
class Ties:
    projects: list[str]
    agents: list[str]


def growth(workspace: Workspace) -> list[DayCount]:
    """How many memories, of any status, were first said on each day. Oldest first.

    Days are those of the caller's time zone or, with none, those of each speaker.
    """
    days: Counter[date] = Counter()
    with workspace.read() as tx:
        for start, offset, count in memory_lists.count_by_quarter_hour(tx):
            days[start.astimezone(callers_zone() or timezone(offset)).date()] += count
    return [DayCount(day, count) for day, count in sorted(days.items())]


def evidence(
    workspace: Workspace,
    id: str,
    *,
    around: Annotated[int, Field(ge=0, le=50)] = 2,
    limit: Annotated[int, Field(ge=1, le=100)] = 10,
) -> list[Evidence]:
    """A memory's first sources that are still stored, each with `around` messages either side."""
    with workspace.read() as tx:
        sources = memories.get(tx, id).sources
        cited = messages.by_keys(tx, {source.message_key for source in sources})
        positions = {each.key: each.position for each in cited if _is_shown(workspace, each)}
        found = []
        for source in [each for each in sources if each.message_key in positions][:limit]:
            at = positions[source.message_key]
            near = messages.between(tx, source.session_id, at - around, at + around + 1)
            found.append(Evidence(source, tuple(m for m in near if _is_shown(workspace, m))))
        return found


def count_reviews(workspace: Workspace) -> int:
    """How many disagreements wait for a decision."""
    with workspace.read() as tx:
        return reviews.count_waiting(tx)


def count_jobs(workspace: Workspace) -> JobCounts:
    """How many jobs have yet to end, and how many were given up."""
    with workspace.read() as tx:
        return JobCounts(jobs.count(tx, jobs.OPEN), jobs.count(tx, ["failed"]))


def ties(workspace: Workspace) -> Ties:
    """The projects and agents that this scope's conversations and memories are tied to."""
    with workspace.read() as tx:
        return Ties(conversations.tie_names(tx, "project"), conversations.tie_names(tx, "agent_id"))


def _is_shown(workspace: Workspace, said: Message) -> bool:
    return said.visibility == "visible" and workspace.scope.sees(said.agent_id, said.project)
