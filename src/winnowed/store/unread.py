"""Memories that the reader has not seen: those of an older store, and reworded ones."""

from collections.abc import Iterable

from sqlalchemy import Connection, func, select

from winnowed.domain.scope import Scope
from winnowed.store.index.layout import MEMORY, kind_of
from winnowed.store.schema.entries import entries
from winnowed.store.schema.memories import memories
from winnowed.store.transaction import Transaction, in_chunks

_UNREAD = memories.c.is_read.is_(None)


def any_in_store(connection: Connection) -> bool:
    return connection.execute(select(memories.c.id).where(_UNREAD).limit(1)).first() is not None


def counts(connection: Connection) -> dict[Scope, int]:
    owner = memories.c["tenant", "user_id"]
    query = select(*owner, func.count()).where(_UNREAD).group_by(*owner)
    return {Scope(row.tenant, row.user_id): row[-1] for row in connection.execute(query)}


def ids(tx: Transaction, limit: int | None = None) -> list[str]:
    """The active ones first, and of those the lasting ones and then the newest."""
    order = (memories.c.status != "active", memories.c.type == "event", memories.c.id.desc())
    query = tx.select(memories, memories.c.id).where(_UNREAD).order_by(*order).limit(limit)
    return [row.id for row in tx.rows(query)]


def without_topics(tx: Transaction) -> list[str]:
    query = tx.select(entries, entries.c.id, entries.c.traits)
    rows = tx.rows(query.where(entries.c.topic.is_(None), entries.c.traits.is_not(None)))
    return [row.id for row in rows if kind_of(row.traits) == MEMORY]


def mark(tx: Transaction, memory_ids: Iterable[str], *, is_read: bool) -> None:
    for chunk in in_chunks(memory_ids):
        tx.update(memories, memories.c.id.in_(chunk), is_read=is_read or None)
