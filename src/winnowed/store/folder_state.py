"""A folder of notes' record of what was last written there: a small SQLite file of its own."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from winnowed.errors import StoreError
from winnowed.store.sqlite_driver import sqlite3

_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS info (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS notes (
    key TEXT PRIMARY KEY, path TEXT NOT NULL UNIQUE, written TEXT NOT NULL, seen TEXT NOT NULL,
    stamp TEXT NOT NULL, lines BLOB NOT NULL
);
"""


@dataclass(frozen=True, slots=True)
class Tracked:
    key: str
    """The record that the note shows."""
    path: str
    written: str = ""
    """The git blob id of what we last wrote. Only that is ever committed."""
    seen: str = ""
    """The blob id of the last content that the brain accounts for, which may be overwritten."""
    stamp: str = ""
    """Size and time of that content, to skip reading it."""
    lines: bytes = b""
    """Digests of a generated note's lines, to tell which ones a person added."""


class FolderState:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def get(self, name: str) -> str | None:
        row = self._db.execute("SELECT value FROM info WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def put(self, name: str, value: str) -> None:
        if self.get(name) != value:
            self._db.execute("REPLACE INTO info VALUES (?, ?)", (name, value))

    def tracked(self) -> list[Tracked]:
        return [Tracked(*row) for row in self._db.execute("SELECT * FROM notes ORDER BY path")]

    def keys(self, kind: str | None = None, limit: int = -1) -> set[str]:
        """The keys of the notes that show records, of one kind or of all."""
        if kind is None:
            rows = self._db.execute("SELECT key FROM notes WHERE key NOT GLOB 'file:*'")
        else:
            query = "SELECT key FROM notes WHERE key > ? AND key < ? LIMIT ?"
            rows = self._db.execute(query, (f"{kind}:", f"{kind};", limit))
        return {key for (key,) in rows}

    def by_key(self, key: str) -> Tracked | None:
        row = self._db.execute("SELECT * FROM notes WHERE key = ?", (key,)).fetchone()
        return Tracked(*row) if row else None

    def track(self, note: Tracked) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?)", astuple(note))

    def untrack(self, key: str) -> None:
        self._db.execute("DELETE FROM notes WHERE key = ?", (key,))

    def save(self) -> None:
        self._db.commit()


@contextmanager
def open_state(directory: Path) -> Iterator[FolderState]:
    """It is saved on success."""
    try:
        with closing(sqlite3.connect(directory / "state.db")) as connection:
            connection.executescript(_SCHEMA)
            yield FolderState(connection)
            connection.commit()
    except sqlite3.Error as error:
        raise StoreError(
            f"Cannot use {directory}: {error}. If the disk has room, delete that folder and "
            "run `winnowed notes sync`."
        ) from error
