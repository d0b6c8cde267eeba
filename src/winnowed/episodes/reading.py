"""Episodes as callers see them, with their links."""

from dataclasses import asdict
from datetime import datetime

from winnowed.artifacts.reading import standing_memories, visible_versions
from winnowed.domain.episodes import Episode, account_text
from winnowed.domain.paging import PageSize, Position
from winnowed.domain.time import in_offset
from winnowed.episodes.extractive import summarise
from winnowed.episodes.writing import covered_messages, material_of
from winnowed.store import artifacts, episodes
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
    with workspace.read() as tx:
        found = episodes.find(
            tx, session_id=session_id, since=since, until=until, limit=limit, offset=offset
        )
        return [_present(tx, stored) for stored in found]


def get_episode(tx: Transaction, episode_id: str) -> Episode:
    return _present(tx, episodes.get(tx, episode_id))


def _present(tx: Transaction, stored: episodes.StoredEpisode) -> Episode:
    covered = covered_messages(tx, stored.message_keys)
    is_stale = stored.state == "stale"
    account = summarise(material_of(tx, covered)) if is_stale else stored.account
    keys = [message.key for message in covered if message.visibility != "withdrawn"]
    versions = visible_versions(tx, artifacts.mentions_in(tx, keys))
    return Episode(
        **asdict(account),
        id=stored.id,
        session_id=stored.session_id,
        text=account_text(account),
        started_at=in_offset(stored.started_at, stored.utc_offset),
        ended_at=in_offset(stored.ended_at, stored.utc_offset),
        reflected_at=stored.reflected_at,
        message_ids=tuple(message.id for message in covered if message.visibility == "visible"),
        memory_ids=tuple(memory.id for memory in standing_memories(tx, keys)),
        artifact_ids=tuple(version.id for version in versions),
        agent_id=stored.agent_id,
        project=stored.project,
    )
