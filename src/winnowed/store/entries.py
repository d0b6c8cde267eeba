"""The search entries, which `indexing` keeps in step with messages, memories and passages."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Executable, bindparam, exists, select

from winnowed.domain.findings import TOPIC_WIDTH
from winnowed.domain.scope import Scope
from winnowed.errors import ConflictError
from winnowed.nlp.runtime.encoder import Vector
from winnowed.store import metadata, snapshots
from winnowed.store.index.layout import RESET, STATUSES, TRAITS, kind_of, unpack_vector
from winnowed.store.index.packing import Entry, Packed
from winnowed.store.schema.core import scopes
from winnowed.store.schema.entries import entries
from winnowed.store.transaction import Condition, Transaction, in_chunks, in_scope


class Card(NamedTuple):
    id: str
    text: str
    card: str
    session_id: str | None
    speaker: str | None
    facets: str | None
    metadata_parts: Mapping[str, metadata.Fields]


class Embedded(NamedTuple):
    """An entry that has a vector, with what it takes to embed it again."""

    id: str
    revision: int
    text: str
    kind: int | None
    by_word: bool


_CONTENT = [
    column.name for column in entries.c if not column.primary_key and column.name != "revision"
]
_NONE_WAITING = {"next_vector": None, "next_words": None}
_CHOSEN = (*in_scope(entries), entries.c.id.in_(bindparam("ids", expanding=True)))
_CARDS = select(*entries.c["id", "text", "card", "session_id", "speaker", "facets"]).where(
    *_CHOSEN, entries.c.card.is_not(None)
)
_UPDATE = entries.update().where(*in_scope(entries), entries.c.id == bindparam("entry"))


def meanings_of(tx: Transaction, memory_id: str) -> tuple[Vector, Vector]:
    """A memory's vector, and its topic, which is zero if it has none."""
    query = tx.select(entries, entries.c.vector, entries.c.topic).where(entries.c.id == memory_id)
    ((vector, topic),) = tx.rows(query)
    if vector is None:
        raise ConflictError(f"{memory_id} has no vector yet. Try again, or run `winnowed doctor`.")
    return unpack_vector(vector), unpack_vector(topic or bytes(TOPIC_WIDTH))


def embedded(tx: Transaction, *conditions: Condition, limit: int | None = None) -> list[Embedded]:
    """Given a limit, the first by id. A restore writes vectors ahead of text and kind."""
    columns = (*entries.c["id", "revision", "text", "traits"], entries.c.words.is_not(None))
    query = tx.select(entries, *columns).where(entries.c.vector.is_not(None), *conditions)
    query = query if limit is None else query.order_by(entries.c.id).limit(limit)
    return [
        Embedded(id, revision, text or "", kind_of(traits) if traits else None, by_word)
        for id, revision, text, traits, by_word in tx.rows(query)
    ]


def remove(tx: Transaction, ids: Iterable[str]) -> None:
    """Erase entries. Only their ids stay, for other processes to notice."""
    for chunk in in_chunks(ids):
        tx.update(entries, entries.c.id.in_(chunk), revision=tx.revision, **dict.fromkeys(_CONTENT))


def set_hidden(tx: Transaction, ids: Iterable[str], hidden: bool) -> None:
    """Take messages or passages out of recall, or put them back, without the encoder."""
    query = tx.select(entries, entries.c.id, entries.c.traits).where(entries.c.traits.is_not(None))
    changes = []
    for chunk in in_chunks(ids):
        for entry, packed in tx.rows(query.where(entries.c.id.in_(chunk))):
            traits = np.frombuffer(packed, TRAITS).copy()
            traits["status"] = STATUSES.index("withdrawn" if hidden else "active")
            changes.append({"entry": entry, "traits": traits.tobytes()})
    _update(tx, changes)


def packed_meanings(tx: Transaction, ids: Iterable[str]) -> dict[str, Packed]:
    """Those of the entries that have one."""
    query = select(*entries.c["id", "vector", "words", "topic"]).where(
        *_CHOSEN, entries.c.vector.is_not(None)
    )
    rows = (row for chunk in in_chunks(ids) for row in tx.rows(query, ids=chunk))
    return {row.id: {"vector": row.vector, "words": row.words, "topic": row.topic} for row in rows}


def set_packed(tx: Transaction, meanings: Mapping[str, Packed]) -> None:
    """Give entries their meanings. One that does not exist yet is not found until it is indexed."""
    stamp = {"tenant": tx.scope.tenant, "user_id": tx.scope.user_id, "revision": tx.revision}
    if rows := [
        {**stamp, "id": id, **_NONE_WAITING, **meaning} for id, meaning in meanings.items()
    ]:
        tx.connection.execute(_upsert(tx.connection.dialect.name, tuple(rows[0])), rows)


def clear(tx: Transaction) -> None:
    """Erase all of the user's entries, and tell every index to start again."""
    tx.delete(entries)
    reset_indexes(tx)


def reset_indexes(tx: Transaction) -> None:
    """Tell every index to start again, which makes the traces of removed entries needless."""
    tx.delete(entries, entries.c.traits.is_(None))
    snapshots.drop(tx)
    tx.insert(entries, [{"id": RESET, "revision": tx.revision}])


def cards(tx: Transaction, ids: Iterable[str]) -> dict[str, Card]:
    """What hits show. An entry that has been removed meanwhile is left out."""
    rows = [row for chunk in in_chunks(ids) for row in tx.rows(_CARDS, ids=chunk)]
    packed = {row.facets for row in rows}
    parts = metadata.load(tx, (id for each in packed if each for id in metadata.part_ids(each)))
    return {row.id: Card._make((*row, parts)) for row in rows}


def holders(connection: Connection, tenant: str, after: str, limit: int) -> list[Scope]:
    """A tenant's scopes in which recall could find something, in order of user id."""
    own = entries.c.tenant == tenant, entries.c.user_id == scopes.c.user_id
    holds = exists().where(*own, entries.c.traits.is_not(None))
    query = select(scopes.c.user_id).where(scopes.c.tenant == tenant, scopes.c.user_id > after)
    names = connection.scalars(query.where(holds).order_by(scopes.c.user_id).limit(limit))
    return [Scope(tenant, name) for name in names]


def write(tx: Transaction, written: Sequence[Entry], meanings: Mapping[str, Packed]) -> None:
    """Add or replace entries. One that is given no meaning keeps the vector that it has."""
    stamp = {"tenant": tx.scope.tenant, "user_id": tx.scope.user_id, "revision": tx.revision}
    latest = {entry["id"]: entry | {"facets": entry["facets"].pack(tx)} for entry in written}
    by_columns: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for id, entry in latest.items():
        row = stamp | entry | ({**meanings[id], **_NONE_WAITING} if id in meanings else {})
        by_columns[tuple(row)].append(row)
    for columns, rows in by_columns.items():
        tx.connection.execute(_upsert(tx.connection.dialect.name, columns), rows)


def _update(tx: Transaction, changes: Sequence[Entry]) -> None:
    if changes:
        stamp = tx.parameters(revision=tx.revision)
        tx.connection.execute(_UPDATE, [stamp | change for change in changes])


@cache
def _upsert(dialect: str, columns: tuple[str, ...]) -> Executable:
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(entries)
    key = [column.name for column in entries.primary_key]
    changed = {name: statement.excluded[name] for name in columns if name not in key}
    upsert: Executable = statement.on_conflict_do_update(index_elements=key, set_=changed)
    return upsert
