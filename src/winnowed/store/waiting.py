"""The users who stored text in another language before the model for it was there."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from winnowed.domain.scope import Scope
from winnowed.store.entries import Embedded, embedded
from winnowed.store.schema.core import messages
from winnowed.store.schema.entries import entries
from winnowed.store.schema.upkeep import waiting
from winnowed.store.transaction import Transaction, in_chunks


class Revisions(NamedTuple):
    first: int
    last: int


def mark(tx: Transaction) -> None:
    if revisions(tx):
        tx.update(waiting, last=tx.revision)
    else:
        tx.insert(waiting, [{"first": tx.revision, "last": tx.revision}])


def revisions(tx: Transaction) -> Revisions | None:
    rows = tx.rows(tx.select(waiting, *waiting.c["first", "last"]))
    return Revisions(*rows[0]) if rows else None


def clear(tx: Transaction, read: Revisions) -> None:
    """Unless more has come to wait meanwhile."""
    tx.delete(waiting, waiting.c.last == read.last)


def users(connection: Connection) -> list[Scope]:
    return [Scope(*row) for row in connection.execute(select(*waiting.c["tenant", "user_id"]))]


def entries_since(tx: Transaction, first: int, after: str, limit: int) -> list[Embedded]:
    """Those with a vector, in order of id."""
    since = entries.c.traits.is_not(None), entries.c.revision >= first
    return embedded(tx, *since, entries.c.id > after, limit=limit)


def unchanged(tx: Transaction, read: Sequence[Embedded]) -> set[str]:
    query = tx.select(entries, *entries.c["id", "revision"])
    now = {tuple(row) for row in tx.rows(query.where(entries.c.id.in_([each.id for each in read])))}
    return {each.id for each in read if (each.id, each.revision) in now}


def first_places(tx: Transaction, keys: Sequence[str]) -> dict[str, int]:
    """By session, the earliest first: the position of the first of these messages."""
    found: list[Row[Any]] = []
    for chunk in in_chunks(keys):
        query = tx.select(messages, *messages.c["at", "session_id", "position"])
        found += tx.rows(query.where(messages.c.key.in_(chunk)))
    places: dict[str, int] = {}
    for row in sorted(found, key=lambda each: each.at):
        places[row.session_id] = min(row.position, places.get(row.session_id, row.position))
    return places
