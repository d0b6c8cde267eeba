"""Which encoder made a store's vectors, and the vectors that wait to take their place.

A conversion fills `next_vector` and `next_words` beside the columns that recall reads, and then
moves them all over at once. Writing an entry's vector, or erasing it, clears those that wait.
An entry that the move overtakes is owed a vector: it has none, and an empty `next_vector`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, case, func, select

from winnowed.domain.scope import Scope
from winnowed.store import entries as entry_rows
from winnowed.store.database import stored_encoder
from winnowed.store.entries import Embedded
from winnowed.store.index.layout import kind_of
from winnowed.store.index.packing import Packed
from winnowed.store.schema.core import scopes, store_info
from winnowed.store.schema.entries import entries
from winnowed.store.transaction import Transaction, in_scope
from winnowed.store.upsert import insert_into

_UNCONVERTED = (
    entries.c.vector.is_not(None),
    entries.c.traits.is_not(None),
    entries.c.next_vector.is_(None),
)
IS_OWED = entries.c.vector.is_(None) & entries.c.next_vector.is_not(None)
_OWING = {
    "vector": None,
    "words": None,
    # A restore writes vectors ahead of their entries, and sees to those that are missing.
    "next_vector": case((entries.c.traits.is_not(None), b"")),
    "next_words": case((entries.c.words.is_not(None), b"")),
}
_STAGE = entries.update().where(
    *in_scope(entries), entries.c.id == bindparam("entry"), entries.c.revision == bindparam("read")
)


@dataclass(frozen=True, slots=True)
class Encoders:
    present: str | None
    is_chosen: bool
    """Somebody asked for it by name, so a new default leaves it alone."""
    next: str | None
    """The one that made the vectors which wait."""


def recorded(connection: Connection) -> Encoders:
    info = {row.name: row.value for row in connection.execute(select(store_info))}
    present = info.get("encoder")
    is_chosen = present is not None and info.get("chosen_encoder") == present
    return Encoders(present, is_chosen, info.get("next_encoder"))


def seen_by(tx: Transaction) -> Encoders:
    return recorded(tx.connection)


def in_use(tx: Transaction) -> str | None:
    return stored_encoder(tx.connection)


def record(connection: Connection, encoder: str, *, is_chosen: bool) -> None:
    _set(connection, "encoder", encoder)
    _set(connection, "chosen_encoder", encoder if is_chosen else None)


def aim_at(connection: Connection, encoder: str) -> None:
    """Begin to convert, dropping the vectors of an earlier conversion to another."""
    hold_writers(connection)
    if recorded(connection).next != encoder:
        waiting = entries.update().where(entries.c.next_vector.is_not(None), ~IS_OWED)
        connection.execute(waiting.values(next_vector=None, next_words=None))
        _set(connection, "next_encoder", encoder)


def hold_writers(connection: Connection) -> None:
    """Take every user's lock, those of users yet to come too. On SQLite a write has it already."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("LOCK TABLE scopes IN EXCLUSIVE MODE")


def unconverted_counts(connection: Connection) -> dict[Scope, int]:
    owner = entries.c["tenant", "user_id"]
    query = select(*owner, func.count()).where(*_UNCONVERTED).group_by(*owner)
    return {Scope(row.tenant, row.user_id): row[-1] for row in connection.execute(query)}


def unconverted(tx: Transaction, after: str, limit: int) -> list[Embedded]:
    return entry_rows.embedded(tx, *_UNCONVERTED, entries.c.id > after, limit=limit)


def drop_just_written(tx: Transaction) -> bool:
    """Take away the vectors that this transaction wrote, and say whether there were any."""
    written = entries.c.vector.is_not(None), entries.c.revision == tx.revision
    return tx.update(entries, *written, **_OWING) > 0


def owed(tx: Transaction) -> list[Embedded]:
    columns = (*entries.c["id", "revision", "text", "traits"], entries.c.next_words.is_not(None))
    return [
        Embedded(id, revision, text, kind_of(traits), by_word)
        for id, revision, text, traits, by_word in tx.rows(
            tx.select(entries, *columns).where(IS_OWED)
        )
    ]


def stage(tx: Transaction, read: Sequence[Embedded], meanings: Mapping[str, Packed]) -> None:
    """An entry that has changed since it was read is left for later."""
    changes = [
        tx.parameters(
            entry=row.id,
            read=row.revision,
            next_vector=meanings[row.id]["vector"],
            next_words=meanings[row.id]["words"],
        )
        for row in read
    ]
    tx.connection.execute(_STAGE, changes)


def switch(connection: Connection, encoder: str, *, is_chosen: bool) -> None:
    """Put the waiting vectors in use. The caller holds the writers. The unconverted are owed."""
    connection.execute(entries.update().where(*_UNCONVERTED).values(_OWING))
    moved = {"vector": entries.c.next_vector, "words": entries.c.next_words}
    embedded = entries.update().where(entries.c.vector.is_not(None))
    connection.execute(embedded.values(next_vector=None, next_words=None, **moved))
    connection.execute(scopes.update().values(revision=scopes.c.revision + 1))
    for user in connection.execute(select(scopes)).all():
        scope = Scope(user.tenant, user.user_id)
        entry_rows.reset_indexes(Transaction(connection, scope, user.revision))
    record(connection, encoder, is_chosen=is_chosen)
    _set(connection, "next_encoder", None)


def _set(connection: Connection, name: str, value: str | None) -> None:
    if value is None:
        connection.execute(store_info.delete().where(store_info.c.name == name))
    else:
        insert = insert_into(connection, store_info).values(name=name, value=value)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["name"], set_={"value": value})
        )
