"""Which files hold snapshots of users' search indexes. A file with no row here is rubbish.

A row is written under the write lock, at the moment that its snapshot shows. So any database that
has the row continues that history, however many writes later, and a restored one lacks it.
"""

import os
import secrets
import time
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sqlalchemy import bindparam, func, select

from winnowed.errors import StoreError
from winnowed.store.database import Database
from winnowed.store.schema.entries import entries, snapshots
from winnowed.store.transaction import Transaction, in_scope

FOLDER = "index"
SUFFIX = ".snapshot"
_PATIENCE_SECONDS, _RETRY_SECONDS = 60, 0.1

_WRITTEN = select(*snapshots.c["id", "revision", "state"]).where(
    *in_scope(snapshots), snapshots.c.state != "draft"
)
WRITTEN_ID = _WRITTEN.with_only_columns(snapshots.c.id).scalar_subquery()
_SINCE = select(entries.c.revision).where(
    *in_scope(entries), entries.c.revision > bindparam("after")
)
_COUNT_SINCE = select(func.count()).select_from(_SINCE.limit(bindparam("most")).subquery())


class Snapshot(NamedTuple):
    id: str
    revision: int
    state: str


def path_of(store: Path, id: str) -> Path:
    return store / FOLDER / f"{id}{SUFFIX}"


def written(tx: Transaction) -> Snapshot | None:
    """A user has one at most. One that is spoilt is still true of its revision."""
    return next(map(Snapshot._make, tx.rows(_WRITTEN)), None)


def entries_since(tx: Transaction, revision: int, most: int) -> int:
    return int(tx.rows(_COUNT_SINCE, after=revision, most=most)[0][0])


def begin(tx: Transaction, store: Path, revision: int) -> tuple[str, BinaryIO]:
    """The file is made under the write lock, so that the next erasure finds it."""
    id = secrets.token_hex(16)
    tx.insert(snapshots, [{"id": id, "revision": revision, "state": "draft"}])
    return id, open(path_of(store, id), "xb", opener=_for_owner)


def complete(tx: Transaction, id: str) -> bool:
    """Put a draft in the place of the user's snapshot, unless something was erased meanwhile."""
    if not tx.update(snapshots, snapshots.c.id == id, state="ready"):
        return False
    tx.delete(snapshots, snapshots.c.id != id)
    return True


def spoil(tx: Transaction) -> None:
    """For a write that erases. `sweep` then deletes the files."""
    tx.delete(snapshots, snapshots.c.state == "draft")
    tx.update(snapshots, state="spoilt")


def drop(tx: Transaction) -> None:
    tx.delete(snapshots)


def any_files(database: Database) -> bool:
    return bool(_files(database))


def sweep(database: Database, *states: str) -> None:
    """Delete every user's snapshots in these states, and the files that have no row."""
    if not any_files(database):
        return
    with database.connect(write=True) as connection:
        connection.execute(snapshots.delete().where(snapshots.c.state.in_(states)))
        known = set(connection.scalars(select(snapshots.c.id)))
        rubbish = [path for path in _files(database) if path.stem not in known]
    for path in rubbish:
        _delete(path)


def _files(database: Database) -> list[Path]:
    return list((database.folder / FOLDER).glob(f"*{SUFFIX}")) if database.folder else []


def _delete(path: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return path.unlink(missing_ok=True)
        except OSError as error:
            # Windows refuses while another process is reading or writing it.
            if not hasattr(error, "winerror") or time.monotonic() > deadline:
                raise StoreError(
                    f"Cannot delete {path}, which may hold traces of erased text: "
                    f"{error.strerror}. Delete it, or run `winnowed doctor`."
                ) from error
        time.sleep(_RETRY_SECONDS)


def _for_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
