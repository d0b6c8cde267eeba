"""The store's side of export and restore. Each call moves a page, so it also serves a server."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Table, tuple_

from winnowed.domain.time import utc_now
from winnowed.errors import AccessError, InputError, LimitError
from winnowed.store import entries
from winnowed.store.schema.core import scopes
from winnowed.store.transaction import Transaction
from winnowed.store.upsert import insert_into
from winnowed.transfer.export.files import write_whole
from winnowed.transfer.export.meanings import attach_meanings, usable_meanings
from winnowed.transfer.export.records import (
    Record,
    export_lines,
    exported_tables,
    from_record,
    key_columns,
    own_columns,
    to_record,
)
from winnowed.workspace import Workspace

PAGE_RECORDS = 500
PAGE_CHARS = 2_000_000


@dataclass(frozen=True, slots=True)
class ExportPage:
    records: list[Record]
    """None are left when this is empty."""
    revision: int
    """Pages are of one moment only if this is the same in all of them."""


@dataclass(frozen=True, slots=True)
class Overlap:
    matched: int
    """How many of the given records the user has."""
    held: int
    """How many records the user has in all."""


def export_page(workspace: Workspace, after: Record | None = None) -> ExportPage:
    """The user's records that follow `after`, the last record of the page before."""
    _require_whole_user(workspace)
    with workspace.read() as tx:
        revision = tx.rows(tx.select(scopes, scopes.c.revision))
        return ExportPage(_page(tx, after), revision[0][0] if revision else 0)


def export_snapshot(workspace: Workspace, path: str) -> int:
    """Write all the user's records, as of one moment, to a file. Returns how many there were."""
    _require_whole_user(workspace)
    with workspace.read() as tx:
        lines = export_lines(_all_records(tx), workspace.scope.user_id, utc_now())
        return write_whole(Path(path), lines) - 2


def match_records(workspace: Workspace, records: Sequence[Record], count: bool = False) -> Overlap:
    """Check exported records, and say how many are already here. `count` also fills in `held`."""
    _require_whole_user(workspace)
    with workspace.read() as tx:
        matched = 0
        for table, rows in _by_table(records).items():
            key = key_columns(table)
            wanted = [tuple(row[column.name] for column in key) for row in rows]
            # The first column alone lets SQLite use the key's index.
            leading = key[0].in_({values[0] for values in wanted})
            matched += tx.count(table, leading, tuple_(*key).in_(wanted))
        return Overlap(matched, sum(map(tx.count, exported_tables().values())) if count else 0)


def restore_records(workspace: Workspace, records: Sequence[Record]) -> int:
    """Write exported records as they are, replacing any with the same key."""
    _require_whole_user(workspace)
    tables = _by_table(records)
    meanings = usable_meanings(workspace, records)
    owner = {"tenant": workspace.scope.tenant, "user_id": workspace.scope.user_id}
    with workspace.write() as tx:
        for table, rows in tables.items():
            insert = insert_into(tx.connection, table)
            values = {column.name: insert.excluded[column.name] for column in own_columns(table)}
            upsert = insert.on_conflict_do_update(index_elements=table.primary_key, set_=values)
            tx.connection.execute(upsert, [row | owner for row in rows])
        entries.set_packed(tx, meanings)
    return len(records)


def finish_restore(workspace: Workspace) -> None:
    """Make restored records searchable, with this store's encoder."""
    from winnowed.upkeep.reindexing import reindex

    _require_whole_user(workspace)
    reindex(workspace, keep_memory_vectors=True)
    workspace.resources.wake_worker()


def _require_whole_user(workspace: Workspace) -> None:
    if workspace.scope != workspace.scope.whole_user():
        raise AccessError("An export covers all that a user has. Name no agent or project.")


def _by_table(records: Sequence[Record]) -> dict[Table, list[dict[str, Any]]]:
    if len(records) > PAGE_RECORDS:
        raise LimitError(f"One call takes {PAGE_RECORDS} records. Send them in parts.")
    tables: defaultdict[Table, list[dict[str, Any]]] = defaultdict(list)
    for number, record in enumerate(records, 1):
        try:
            table, row = from_record(record)
        except InputError as error:
            raise InputError(f"Record {number}: {error}") from None
        tables[table].append(row)
    return tables


def _all_records(tx: Transaction) -> Iterator[Record]:
    last = None
    while page := _page(tx, last):
        yield from page
        last = page[-1]


def _page(tx: Transaction, after: Record | None) -> list[Record]:
    tables = list(exported_tables().values())
    current, last = from_record(after) if after else (tables[0], None)
    for table in tables[tables.index(current) :]:
        key = key_columns(table)
        query = tx.select(table, *own_columns(table)).order_by(*key).limit(PAGE_RECORDS)
        if last and table is current:
            query = query.where(tuple_(*key) > tuple(last[column.name] for column in key))
        page, size = [], 0
        for row in tx.rows(query):
            page.append(to_record(table, row._mapping))
            size += sum(len(value) for value in row if isinstance(value, str))
            if size > PAGE_CHARS:
                break
        if table.name == "memories":
            attach_meanings(tx, page)
        if page:
            return page
    return []
