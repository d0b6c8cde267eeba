"""Episodes as callers see them, with their links."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Row

from winnowed.artifacts.reading import standing_memories, visible_versions
from winnowed.domain.episodes import Episode, account_text
from winnowed.domain.paging import PageSize, Position
from winnowed.domain.time import in_offset
from winnowed.episodes.extractive import summarise
from winnowed.episodes.writing import covered_messages, material_of
from winnowed.store import artifacts, episodes
from winnowed.store.schema.episodes import episodes as table
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace


def list_episodes(
    workspace: Workspace,
    *,
    session_id: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    limit: PageSize = 100,
    offset: Position = 0,
) -> list[Episode]:
    """The accounts of reflected sessions, the latest first."""
    conditions = [] if session_id is None else [table.c.session_id == session_id]
    if since is not None:
        conditions.append(table.c.ended_at >= since)
    if until is not None:
        conditions.append(table.c.started_at < until)
    with workspace.read() as tx:
        rows = episodes.find(tx, *conditions, limit=limit, offset=offset)
        return [_present(tx, row) for row in rows]


def get_episode(tx: Transaction, episode_id: str) -> Episode:
    return _present(tx, episodes.get(tx, episode_id))


def _present(tx: Transaction, row: Row[Any]) -> Episode:
    covered = covered_messages(tx, row.message_keys)
    is_stale = row.state == "stale"
    account = summarise(material_of(tx, covered)) if is_stale else episodes.account_from(row)
    keys = [message.key for message in covered if message.visibility != "withdrawn"]
    versions = visible_versions(tx, artifacts.mentions_in(tx, keys))
    return Episode(
        **asdict(account),
        id=row.id,
        session_id=row.session_id,
        text=account_text(account),
        started_at=in_offset(row.started_at, row.utc_offset),
        ended_at=in_offset(row.ended_at, row.utc_offset),
        reflected_at=row.reflected_at,
        message_ids=tuple(message.id for message in covered if message.visibility == "visible"),
        memory_ids=tuple(memory.id for memory in standing_memories(tx, keys)),
        artifact_ids=tuple(version.id for version in versions),
        agent_id=row.agent_id,
        project=row.project,
    )
