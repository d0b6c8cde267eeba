"""All of a user's tables as plain rows, whatever they hold: to export, restore or erase."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import JSON, BigInteger, Column, Integer, Table, tuple_

from winnowed.store.schema import user_tables
from winnowed.store.schema.base import Moment
from winnowed.store.transaction import Transaction
from winnowed.store.upsert import insert_into

PlainRow = Mapping[str, Any]
"""By column, without the tenant and the user."""

_OWNER = ("tenant", "user_id")
# The lock, the search index that is rebuilt from the rest, and paths on one machine.
_NOT_EXPORTED = ("scopes", "entries", "note_folders", "rereadings", "waiting", "snapshots")
# These hold no text, and outlive a user: the digests that keep forgotten messages from coming
# back, the revision that caches follow, and the folders of notes that are erased afterwards.
_OUTLIVING = ("scopes", "forgotten", "withdrawals", "note_folders")


@dataclass(frozen=True, slots=True)
class ColumnShape:
    name: str
    holds: type | None
    """None for any JSON value."""
    bits: int | None
    """Of an integer."""
    is_optional: bool
    default: str | None


def exported() -> list[str]:
    """Jobs come last, so that no worker takes one whose messages are yet to come."""
    return list(_exported())


def shapes_of(name: str) -> list[ColumnShape]:
    return [_shape_of(column) for column in _own_columns(_exported()[name])]


def rows_after(tx: Transaction, name: str, last: PlainRow | None, limit: int) -> list[PlainRow]:
    """In the order of the table's key."""
    table = _exported()[name]
    key = _key_columns(table)
    query = tx.select(table, *_own_columns(table)).order_by(*key).limit(limit)
    if last:
        query = query.where(tuple_(*key) > tuple(last[column.name] for column in key))
    return [row._asdict() for row in tx.rows(query)]


def count_held(tx: Transaction, name: str, rows: Sequence[PlainRow]) -> int:
    """How many of these rows' keys the table has."""
    table = _exported()[name]
    key = _key_columns(table)
    wanted = [tuple(row[column.name] for column in key) for row in rows]
    # The first column alone lets SQLite use the key's index.
    leading = key[0].in_({values[0] for values in wanted})
    return tx.count(table, leading, tuple_(*key).in_(wanted))


def count_exported(tx: Transaction) -> int:
    return sum(map(tx.count, _exported().values()))


def restore(tx: Transaction, name: str, rows: Sequence[PlainRow]) -> None:
    """Write rows as they are, replacing any with the same key."""
    table = _exported()[name]
    insert = insert_into(tx.connection, table)
    values = {column.name: insert.excluded[column.name] for column in _own_columns(table)}
    upsert = insert.on_conflict_do_update(index_elements=table.primary_key, set_=values)
    owner = {"tenant": tx.scope.tenant, "user_id": tx.scope.user_id}
    tx.connection.execute(upsert, [{**row, **owner} for row in rows])


def erase_user(tx: Transaction) -> None:
    for table in user_tables():
        if table.name not in _OUTLIVING:
            tx.delete(table)


@cache
def _exported() -> dict[str, Table]:
    tables = sorted(user_tables(), key=lambda table: (table.name == "jobs", table.name))
    return {table.name: table for table in tables if table.name not in _NOT_EXPORTED}


def _own_columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.columns if column.name not in _OWNER]


def _key_columns(table: Table) -> list[Column[Any]]:
    return [column for column in _own_columns(table) if column.primary_key]


def _shape_of(column: Column[Any]) -> ColumnShape:
    kind = column.type
    holds: type | None = datetime
    if not isinstance(kind, Moment):
        holds = None if isinstance(kind, JSON) else kind.python_type
    bits = 64 if isinstance(kind, BigInteger) else 32 if isinstance(kind, Integer) else None
    default = getattr(column.server_default, "arg", None)
    return ColumnShape(column.name, holds, bits, bool(column.nullable), default)
