"""Keeps the indexes of recent users in memory, and up to date with every process's writes."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import bindparam, select

from winnowed.domain.scope import Scope
from winnowed.store import snapshots
from winnowed.store.database import MARK_CHARS
from winnowed.store.index import snapshot_file
from winnowed.store.index.layout import RESET
from winnowed.store.index.scope import LOADED, ScopeIndex
from winnowed.store.schema.core import scopes, store_info
from winnowed.store.schema.entries import entries
from winnowed.store.transaction import Transaction, in_chunks, in_scope

_ENCODER = select(store_info.c.value).where(store_info.c.name == "encoder").scalar_subquery()
_STATE = select(scopes.c.revision, scopes.c.trail, _ENCODER, snapshots.WRITTEN_ID).where(
    *in_scope(scopes)
)
_RESET = select(entries.c.revision).where(*in_scope(entries), entries.c.id == RESET)
_COMMITTED = select(*entries.c[LOADED]).where(
    *in_scope(entries), entries.c.revision <= bindparam("last")
)
_CHANGED = _COMMITTED.where(entries.c.revision >= bindparam("first"))
_WRITTEN = select(entries.c.id).where(*in_scope(entries), entries.c.revision == bindparam("last"))
# Few enough to stay in the processor's cache while they are taken apart.
_LOAD_ROWS = 1_000
# An empty index costs about as much memory as this many entries.
_OVERHEAD = 16
log = logging.getLogger(__name__)


class IndexCache:
    def __init__(self, most_entries: int, store: Path | None = None) -> None:
        """`store` is the folder whose snapshots it may start from."""
        self._most_entries, self._store = most_entries, store
        self.unusable: set[str] = set()
        """Ids of the snapshots that it found damaged."""
        self._indexes: OrderedDict[tuple[str, str], ScopeIndex] = OrderedDict()
        self._sizes: dict[tuple[str, str], int] = {}
        self._total = 0
        self._lock = threading.Lock()
        """Guards which indexes are kept, and their sizes. It is never held with an index's own."""

    def current(self, tx: Transaction) -> ScopeIndex:
        """The user's index, with all that was committed before `tx`, and none of its own writes."""
        user = (tx.scope.tenant, tx.scope.user_id)
        with self._lock:
            index = self._indexes.get(user) or self._indexes.setdefault(user, ScopeIndex())
            self._indexes.move_to_end(user)
        state = [(tx.revision - 1, tx.trail, None, None)] if tx.revision else tx.rows(_STATE)
        committed, trail, encoder, snapshot = state[0] if state else (0, "", None, None)
        trail = trail or ""
        with index.lock:
            if encoder and (committed >= index.revision or tx.began > index.caught_up_at):
                index.encoder = encoder
            if index.source and index.snapshot and index.source.was_written_over():
                self.unusable.add(index.snapshot)
                _start_again(index)
            elif index.revision and not _continues(index, tx, committed, trail):
                _start_again(index)
            is_offered = snapshot not in (None, index.snapshot) or (
                tx.revision and not index.revision
            )
            is_new = committed >= index.revision and is_offered and self._load_snapshot(index, tx)
            if (
                is_new
                or committed > index.revision
                or (committed == index.revision and index.unsure)
            ):
                _catch_up(index, tx, committed)
                index.mark, index.caught_up_at = trail[:MARK_CHARS], time.monotonic()
        self._account(user, len(index) + _OVERHEAD)
        return index

    def held(self, scope: Scope) -> ScopeIndex | None:
        """The user's index if it is in memory, however far behind."""
        return self._indexes.get((scope.tenant, scope.user_id))

    def drop(self, scope: Scope) -> None:
        """Let go of a user's index. The next search loads it again."""
        user = (scope.tenant, scope.user_id)
        with self._lock:
            self._indexes.pop(user, None)
            self._total -= self._sizes.pop(user, 0)

    def _load_snapshot(self, index: ScopeIndex, tx: Transaction) -> bool:
        """Take the index back to the user's snapshot, if there is one that can be used."""
        if self._store is None or (found := snapshots.written(tx)) is None:
            return False
        index.snapshot = found.id
        if found.id in self.unusable:
            return False
        path = snapshots.path_of(self._store, found.id)
        try:
            loaded = snapshot_file.load(path, found.id)
        except FileNotFoundError:
            return False  # An erasure has just deleted it, or the database was copied alone.
        except (snapshot_file.UnusableError, OSError) as error:
            log.warning("The index is loaded from the database, and not %s: %s", path, error)
            self.unusable.add(found.id)
            return False
        index.revision = 0
        index.clear(*loaded)
        index.revision = found.revision
        return True

    def _account(self, user: tuple[str, str], size: int) -> None:
        """Evict the least recently used. The last index stays, however large it is."""
        with self._lock:
            if user in self._indexes:
                self._total += size - self._sizes.get(user, 0)
                self._sizes[user] = size
            while self._total > self._most_entries and len(self._indexes) > 1:
                evicted, _ = self._indexes.popitem(last=False)
                self._total -= self._sizes.pop(evicted, 0)


def _start_again(index: ScopeIndex) -> None:
    index.revision, index.snapshot = 0, None
    index.clear()


def _continues(index: ScopeIndex, tx: Transaction, committed: int, trail: str) -> bool:
    """Whether the store still has the history that the index was made from.

    After a restore its revision is lower, or has been raised again by other writes. An index that
    is further behind than the trail is long cannot tell, and is loaded again.
    """
    if committed < index.revision:
        # Or else another thread moved the index past this transaction's snapshot.
        return tx.began <= index.caught_up_at
    start = (committed - index.revision) * MARK_CHARS
    return trail[start : start + MARK_CHARS] == index.mark


def _catch_up(index: ScopeIndex, tx: Transaction, committed: int) -> None:
    was_reset = any(index.revision < at <= committed for (at,) in tx.rows(_RESET))
    mostly_dead = len(index) > 2 * len(index.row_of) + 1_000
    # Until this ends the revision is 0, so an index that a failure left half changed is rebuilt.
    known, index.revision = 0 if was_reset or mostly_dead else index.revision, 0
    if not known:
        index.clear()

    def take(rows: Iterator[tuple[Any, ...]]) -> None:
        while part := list(islice(rows, _LOAD_ROWS)):
            index.apply(part)
            if index.unsure:
                index.unsure.difference_update(row[0] for row in part)

    tx.stream(_CHANGED, take, first=known + 1, last=committed)
    for chunk in in_chunks(index.unsure):
        index.apply(tx.rows(_COMMITTED.where(entries.c.id.in_(chunk)), last=committed))
    index.load_metadata(tx)
    # What this transaction has rewritten hides its committed version, and may yet be rolled back.
    index.unsure = {id for (id,) in tx.rows(_WRITTEN, last=tx.revision)} if tx.revision else set()
    index.revision = 0 if RESET in index.unsure else committed
