"""The folders that mirror a user as notes, and what has changed since one was written."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement

from winnowed.domain.memory import Memory
from winnowed.store.schema.core import messages, scopes, sessions
from winnowed.store.schema.entries import entries
from winnowed.store.schema.episodes import artifacts, document_chunks, documents, episodes
from winnowed.store.schema.memories import memories
from winnowed.store.schema.upkeep import imported_notes, note_folders
from winnowed.store.transaction import Condition, Transaction, in_chunks

_RECORDS = {
    "session": sessions.c.id,
    "episode": episodes.c.id,
    "artifact": artifacts.c.root_id,
    "document": documents.c.id,
}
# The column that holds a search entry's id, and the one that names its record.
_PARTS = {
    "session": (messages.c.key, messages.c.session_id),
    "episode": (episodes.c.id, episodes.c.id),
    "artifact": (artifacts.c.id, artifacts.c.root_id),
    "document": (document_chunks.c.id, document_chunks.c.document_id),
}


@dataclass(frozen=True, slots=True)
class Registration:
    path: str
    token: str
    erasures: int


def folders(tx: Transaction) -> list[Registration]:
    rows = tx.rows(tx.select(note_folders).order_by(note_folders.c.path))
    return [Registration(row.path, row.token, row.erasures) for row in rows]


def register(tx: Transaction, path: str) -> Registration:
    """A user's folders share a token, so that a folder that is moved is still known."""
    known = folders(tx)
    if found := [folder for folder in known if folder.path == path]:
        return found[0]
    token, erasures = (known[0].token, known[0].erasures) if known else (secrets.token_hex(16), 0)
    tx.insert(note_folders, [{"path": path, "token": token, "erasures": erasures}])
    return Registration(path, token, erasures)


def unregister(tx: Transaction, path: str) -> None:
    tx.delete(note_folders, note_folders.c.path == path)


def count_erasure(tx: Transaction) -> None:
    tx.update(note_folders, erasures=note_folders.c.erasures + 1)


def revision(tx: Transaction) -> int:
    return int(next((row[0] for row in tx.rows(tx.select(scopes, scopes.c.revision))), 0))


def entries_since(tx: Transaction, known: int) -> set[str]:
    """The ids of the search entries that were written or removed after a revision."""
    return _distinct(tx, entries.c.id, entries.c.revision > known)


def had_entry(tx: Transaction, record_id: str) -> bool:
    """Whether the record is or was this user's. An erased entry keeps its id."""
    return tx.count(entries, entries.c.id == record_id) > 0


def predecessors(tx: Transaction, current: Iterable[Memory]) -> dict[str, str]:
    """For each of the memories that replaced another, that other's id."""
    column = memories.c
    query = tx.select(memories, column.superseded_by, column.id).order_by(column.id)
    return {
        row.superseded_by: row.id
        for chunk in in_chunks({memory.lineage for memory in current})
        for row in tx.rows(query.where(column.lineage.in_(chunk)))
    }


def all_noted(tx: Transaction) -> dict[str, set[str]]:
    """By kind, the ids of all the records that a generated note may show."""
    return {kind: _distinct(tx, record) for kind, record in _RECORDS.items()}


def noted_under(tx: Transaction, kind: str, entry_ids: Iterable[str]) -> dict[str, str]:
    """For each of the search entries that is part of a record of this kind, that record's id."""
    return _lookup(tx, *_PARTS[kind], entry_ids)


def memory_texts(tx: Transaction) -> dict[str, str]:
    """By id, whatever their ties and status."""
    return {row.id: row.text for row in tx.rows(tx.select(memories, *memories.c["id", "text"]))}


def memory_ties(tx: Transaction, column: str) -> set[str]:
    """The agents or the projects that any of the user's memories are tied to."""
    return _distinct(tx, memories.c[column], memories.c[column].is_not(None))


def _lookup(
    tx: Transaction, key: ColumnElement[str], value: ColumnElement[str], keys: Iterable[str]
) -> dict[str, str]:
    query = tx.select(key.table, key.label("key"), value)
    return {
        row[0]: row[1] for part in in_chunks(keys) for row in tx.rows(query.where(key.in_(part)))
    }


def _distinct(tx: Transaction, column: ColumnElement[str], *conditions: Condition) -> set[str]:
    return {row[0] for row in tx.rows(tx.select(column.table, column).where(*conditions))}


def imported(tx: Transaction) -> set[str]:
    return _distinct(tx, imported_notes.c.digest)


def mark_imported(tx: Transaction, digest: str) -> None:
    tx.delete(imported_notes, imported_notes.c.digest == digest)
    tx.insert(imported_notes, [{"digest": digest}])
