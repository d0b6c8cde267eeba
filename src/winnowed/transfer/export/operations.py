"""The store's side of export and restore. Each call moves a page, so it also serves a server."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from winnowed.domain.time import utc_now
from winnowed.errors import AccessError, InputError, LimitError
from winnowed.store import entries, notes, tables
from winnowed.store.transaction import Transaction
from winnowed.transfer.export.files import write_whole
from winnowed.transfer.export.meanings import attach_meanings, usable_meanings
from winnowed.transfer.export.records import Record, export_lines, from_record, to_record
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
        revision = notes.revision(tx)
        return ExportPage(_page(tx, after), revision)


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
        matched = sum(tables.count_held(tx, *each) for each in _by_table(records).items())
        return Overlap(matched, tables.count_exported(tx) if count else 0)


def restore_records(workspace: Workspace, records: Sequence[Record]) -> int:
    """Write exported records as they are, replacing any with the same key."""
    _require_whole_user(workspace)
    by_table = _by_table(records)
    meanings = usable_meanings(workspace, records)
    with workspace.write() as tx:
        for table, rows in by_table.items():
            tables.restore(tx, table, rows)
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


def _by_table(records: Sequence[Record]) -> dict[str, list[dict[str, Any]]]:
    if len(records) > PAGE_RECORDS:
        raise LimitError(f"One call takes {PAGE_RECORDS} records. Send them in parts.")
    by_table: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for number, record in enumerate(records, 1):
        try:
            table, row = from_record(record)
        except InputError as error:
            raise InputError(f"Record {number}: {error}") from None
        by_table[table].append(row)
    return by_table


def _all_records(tx: Transaction) -> Iterator[Record]:
    last = None
    while page := _page(tx, last):
        yield from page
        last = page[-1]


def _page(tx: Transaction, after: Record | None) -> list[Record]:
    names = tables.exported()
    current, last = from_record(after) if after else (names[0], None)
    for table in names[names.index(current) :]:
        page, size = [], 0
        for row in tables.rows_after(tx, table, last if table == current else None, PAGE_RECORDS):
            page.append(to_record(table, row))
            size += sum(len(value) for value in row.values() if isinstance(value, str))
            if size > PAGE_CHARS:
                break
        if table == "memories":
            attach_meanings(tx, page)
        if page:
            return page
    return []
