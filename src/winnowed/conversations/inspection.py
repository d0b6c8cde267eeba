"""Read what was said, what was decided about it, and how much there is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Table, func

from winnowed.conversations.deriving import analyse, commit
from winnowed.conversations.receiving import as_messages
from winnowed.domain.messages import Message, Session
from winnowed.domain.paging import PageSize, Position
from winnowed.domain.reports import Fate, Outcome, Stage
from winnowed.errors import NotFoundError
from winnowed.forget.withholding import withheld_fates
from winnowed.store import conversations, decisions, messages
from winnowed.store.database import stored_encoder
from winnowed.store.schema import core
from winnowed.store.schema.memories import memories
from winnowed.store.transaction import Transaction
from winnowed.text.sought import sought_words
from winnowed.workspace import Workspace
from winnowed.write.cleaning import Cleaner


@dataclass(frozen=True, slots=True)
class FunnelRow:
    stage: Stage
    outcome: Outcome
    reason: str | None
    """Given for rejections."""
    count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats:
    user_id: str
    encoder: str
    sessions: int
    messages: int
    memories: dict[str, int]
    """By status."""
    types: dict[str, int]
    """Active memories, by type."""
    jobs: dict[str, int]
    """By status."""


def stats(workspace: Workspace) -> Stats:
    """Counts of what this scope holds."""
    with workspace.read() as tx:
        return Stats(
            user_id=workspace.scope.user_id,
            encoder=stored_encoder(tx.connection) or workspace.encoder_name,
            sessions=tx.count(
                core.sessions, *tx.visible(core.sessions), conversations.not_forgotten(tx)
            ),
            messages=_tally(tx, core.messages, "visibility").get("visible", 0),
            memories=_tally(tx, memories, "status"),
            types=_tally(tx, memories, "type", memories.c.status == "active"),
            jobs=_tally(tx, core.jobs, "status"),
        )


def sessions(
    workspace: Workspace, *, id: str | None = None, limit: PageSize = 100, offset: Position = 0
) -> list[Session]:
    """Conversations, the most recently active first. Given an `id`, that one alone."""
    with workspace.read() as tx:
        found = conversations.find(tx, ids=None if id is None else [id], limit=limit, offset=offset)
        return messages.titled(tx, found)


def transcript(
    workspace: Workspace, session_id: str, *, start: Position = 0, limit: PageSize = 1000
) -> list[Message]:
    """A session's redacted messages, from position `start`, without those that were forgotten."""
    with workspace.read() as tx:
        if messages.find_session(tx, session_id) is None:
            raise NotFoundError(f"There is no session {session_id!r}. `sessions` lists them.")
        found = messages.between(tx, session_id, start, start + limit)
    sees = workspace.scope.sees
    return [m for m in found if m.visibility == "visible" and sees(m.agent_id, m.project)]


def list_decisions(
    workspace: Workspace,
    *,
    outcome: Outcome | None = None,
    stage: Stage | None = None,
    reason: str | None = None,
    session_id: str | None = None,
    memory_id: str | None = None,
    contains: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    before: str | None = None,
    limit: PageSize = 100,
) -> list[Fate]:
    """Candidates' fates, newest first. For the next page, pass the last id as `before`.

    Each has all the words of `contains`, and was said in the period.
    """
    column = core.decisions.c
    asked = {
        column.outcome: outcome,
        column.stage: stage,
        column.reason: reason,
        column.session_id: session_id,
        column.memory_id: memory_id,
    }
    conditions = [field == value for field, value in asked.items() if value is not None]
    if before is not None:
        conditions.append(column.id < before)
    if since is not None:
        conditions.append(column.at >= since)
    if until is not None:
        conditions.append(column.at <= until)
    with workspace.read() as tx:
        return decisions.find(tx, *conditions, sought=sought_words(contains), limit=limit)


def funnel(workspace: Workspace) -> list[FunnelRow]:
    """How many candidates ended at each stage, and why the rejected ones did."""
    table = core.decisions
    groups = (table.c.stage, table.c.outcome, table.c.reason)
    counts: dict[tuple[Stage, Outcome, str | None], int] = {}
    with workspace.read() as tx:
        query = tx.select(table, *groups, func.count()).where(*tx.visible(table)).group_by(*groups)
        for stage, outcome, reason, count in tx.rows(query):
            key = (stage, outcome, reason if outcome == "rejected" else None)
            counts[key] = counts.get(key, 0) + count
    return sorted((FunnelRow(*key, n) for key, n in counts.items()), key=lambda row: -row.count)


def preview(
    workspace: Workspace, messages: Sequence[Mapping[str, Any]], *, at: datetime | None = None
) -> list[Fate]:
    """What `extract` would decide about these messages. Nothing is stored."""
    cleaned = Cleaner(workspace, messages, None).clean_all()
    said = as_messages(cleaned, workspace.scope, "preview", 0, at)
    analysis = analyse(workspace, [each for each in said if each.visibility == "visible"], [])
    with workspace.write() as tx:
        fates = commit(workspace, tx, analysis) + withheld_fates(said)
        tx.connection.rollback()
    fates.sort(key=lambda fate: (fate.message_key or "", fate.start))
    return [replace(fate, memory_id=None) for fate in fates]


def _tally(tx: Transaction, table: Table, column: str, *conditions: Any) -> dict[str, int]:
    query = tx.select(table, table.c[column], func.count()).where(*tx.visible(table), *conditions)
    return {row[0]: row[1] for row in sorted(tx.rows(query.group_by(table.c[column])))}
