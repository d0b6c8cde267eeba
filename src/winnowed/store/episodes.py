"""Episodes."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Row, exists

from winnowed.domain.episodes import Account
from winnowed.errors import NotFoundError
from winnowed.store import entries
from winnowed.store.schema.core import sessions
from winnowed.store.schema.episodes import episodes
from winnowed.store.transaction import Transaction, equal_to, in_chunks

State = Literal["current", "stale", "erased"]


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredEpisode:
    id: str
    session_id: str
    agent_id: str | None
    project: str | None
    state: State = "current"
    account: Account
    message_keys: list[str]
    message_count: int
    """The session's length when it was reflected."""
    started_at: datetime
    ended_at: datetime
    utc_offset: int
    reflected_at: datetime


_PLAIN_FIELDS = tuple(name for name in StoredEpisode.__slots__ if name != "account")


def save(tx: Transaction, episode: StoredEpisode) -> None:
    plain = {name: getattr(episode, name) for name in _PLAIN_FIELDS}
    tx.delete(episodes, episodes.c.id == episode.id)
    tx.insert(episodes, [plain | asdict(episode.account)])


def get(tx: Transaction, episode_id: str) -> StoredEpisode:
    for episode in find(tx, ids=[episode_id]):
        return episode
    raise NotFoundError(f"No episode has the id {episode_id!r} here. `episodes` lists them.")


def find(
    tx: Transaction,
    *,
    ids: Collection[str] | None = None,
    state: State | None = None,
    session_id: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[StoredEpisode]:
    """The visible episodes that have all that is given, the latest first."""
    query = tx.select(episodes).where(*tx.visible(episodes), episodes.c.state != "erased")
    query = query.where(*equal_to(episodes, state=state, session_id=session_id))
    if ids is not None:
        query = query.where(episodes.c.id.in_(ids))
    if since is not None:
        query = query.where(episodes.c.ended_at >= since)
    if until is not None:
        query = query.where(episodes.c.started_at < until)
    query = query.order_by(episodes.c.ended_at.desc(), episodes.c.id)
    return [episode_from(row) for row in tx.rows(query.limit(limit).offset(offset))]


def ids_in_sessions(tx: Transaction, session_ids: Iterable[str]) -> dict[str, list[str]]:
    """The ids of the visible episodes of these sessions, by session."""
    query = tx.select(episodes, episodes.c.session_id, episodes.c.id)
    query = query.where(*tx.visible(episodes), episodes.c.state != "erased")
    found: dict[str, list[str]] = {}
    for chunk in in_chunks(set(session_ids)):
        for row in tx.rows(query.where(episodes.c.session_id.in_(chunk)).order_by(episodes.c.id)):
            found.setdefault(row.session_id, []).append(row.id)
    return found


def unreflected_sessions(tx: Transaction, quiet_since: datetime) -> list[str]:
    """Sessions that ended by then and hold messages that no episode covers, the oldest first."""
    covered = exists().where(
        *tx.mine(episodes),
        episodes.c.session_id == sessions.c.id,
        episodes.c.message_count >= sessions.c.message_count,
    )
    query = tx.select(sessions, sessions.c.id).where(*tx.visible(sessions))
    query = query.where(sessions.c.ended_at <= quiet_since, ~covered)
    return [row.id for row in tx.rows(query.order_by(sessions.c.ended_at, sessions.c.id))]


def blank(tx: Transaction, ids: Iterable[str], state: Literal["stale", "erased"]) -> None:
    """Wipe the text of episodes, and take them out of recall."""
    for chunk in in_chunks(ids):
        chosen = (episodes.c.id.in_(chunk), episodes.c.state != "erased")
        tx.update(episodes, *chosen, state=state, **asdict(Account()))
        entries.remove(tx, chunk)


def episode_from(row: Row[Any]) -> StoredEpisode:
    lists = {n: tuple(getattr(row, n)) for n in ("discussed", "decided", "open", "quoted_ids")}
    account = Account(title=row.title, summary=row.summary, **lists)
    return StoredEpisode(account=account, **{name: getattr(row, name) for name in _PLAIN_FIELDS})
