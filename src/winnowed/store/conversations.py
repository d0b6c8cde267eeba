"""Conversations, for a person who is looking for one."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import exists, func

from winnowed.domain.messages import Session
from winnowed.store import messages as stored
from winnowed.store.schema.core import jobs, messages, sessions
from winnowed.store.schema.episodes import episodes
from winnowed.store.schema.memories import memories
from winnowed.store.transaction import Condition, Transaction
from winnowed.store.word_filters import holding

_OPENING_CHARS = 400


@dataclass(frozen=True, slots=True)
class Counts:
    messages: int
    memories: int
    unsummarised: int
    job_statuses: frozenset[str]


def _not_forgotten(tx: Transaction) -> Condition:
    """The condition that a session still has a message."""
    in_session = messages.c.session_id == sessions.c.id
    return exists().where(*tx.mine(messages), in_session, messages.c.visibility == "visible")


def find(
    tx: Transaction,
    *,
    ids: Collection[str] | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Session]:
    """The visible sessions, without their titles, the most recently active first."""
    query = tx.select(sessions).where(*tx.visible(sessions), _not_forgotten(tx))
    if ids is not None:
        query = query.where(sessions.c.id.in_(ids))
    if since or until:
        # A long conversation is not one of every day between its first and its last.
        within = [messages.c.at >= since] if since else []
        within += [messages.c.at <= until] if until else []
        in_session = messages.c.session_id == sessions.c.id
        query = query.where(exists().where(*tx.mine(messages), in_session, *_shown(tx), *within))
    query = query.order_by(sessions.c.ended_at.desc(), sessions.c.id).limit(limit).offset(offset)
    return [stored.session_from(row) for row in tx.rows(query)]


def count(tx: Transaction) -> int:
    """Of the sessions that `find` gives."""
    return tx.count(sessions, *tx.visible(sessions), _not_forgotten(tx))


def texts_holding(
    tx: Transaction, session_ids: Collection[str], words: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """In order, the session and text of each message that may have one of the folded words."""
    query = tx.select(messages, messages.c.session_id, messages.c.text)
    query = query.where(messages.c.session_id.in_(session_ids), *_shown(tx))
    query = query.where(holding([messages.c.text], words))
    with tx.connection.execute(query.order_by(messages.c.session_id, messages.c.position)) as rows:
        yield from ((session_id, text) for session_id, text in rows)


def episode_titles(tx: Transaction, session_ids: Collection[str]) -> Mapping[str, str]:
    query = tx.select(episodes, episodes.c.session_id, episodes.c.title)
    query = query.where(*tx.visible(episodes), episodes.c.session_id.in_(session_ids))
    return {row.session_id: row.title for row in tx.rows(query)}


def opening(tx: Transaction, session_id: str) -> list[str]:
    """How a session's first messages begin: those of people, if there are any."""
    query = tx.select(messages, func.substr(messages.c.text, 1, _OPENING_CHARS), messages.c.role)
    query = query.where(messages.c.session_id == session_id, *_shown(tx))
    rows = tx.rows(query.order_by(messages.c.position).limit(8))
    return [text for text, role in rows if role == "user"] or [text for text, _ in rows]


def counts(tx: Transaction, session_ids: Collection[str]) -> dict[str, Counts]:
    said = tx.select(messages, messages.c.session_id, func.count()).where(*_shown(tx))
    said = said.where(messages.c.session_id.in_(session_ids)).group_by(messages.c.session_id)
    covered = exists().where(
        *tx.mine(episodes),
        *tx.visible(episodes),
        episodes.c.session_id == messages.c.session_id,
        episodes.c.message_count > messages.c.position,
    )
    kept = tx.select(memories, memories.c.session_id, func.count()).where(*tx.visible(memories))
    kept = kept.where(memories.c.session_id.in_(session_ids)).group_by(memories.c.session_id)
    work = tx.select(jobs, jobs.c.session_id, jobs.c.status).where(*tx.visible(jobs))
    statuses = tx.rows(work.where(jobs.c.session_id.in_(session_ids)).distinct())
    all_said, all_kept, later = (
        Counter({row.session_id: row[1] for row in tx.rows(query)})
        for query in (said, kept, said.where(~covered))
    )
    return {
        id: Counts(
            all_said[id],
            all_kept[id],
            later[id],
            frozenset(row.status for row in statuses if row.session_id == id),
        )
        for id in session_ids
    }


def tie_names(tx: Transaction, column: str) -> list[str]:
    """The agents or the projects that the user's conversations and memories are tied to."""
    names = {
        row[0]
        for table in (sessions, memories)
        for row in tx.rows(tx.select(table, table.c[column]).where(*tx.visible(table)).distinct())
    }
    return sorted(names - {None})


def holds_any(tx: Transaction) -> bool:
    """Whether the user has a conversation or a memory."""
    return any(tx.rows(tx.select(table, table.c.id).limit(1)) for table in (sessions, memories))


def _shown(tx: Transaction) -> list[Condition]:
    return [messages.c.visibility == "visible", *tx.visible(messages)]
