"""Writes the snapshots of large indexes, on a thread, and deletes them after an erasure."""

import atexit
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from winnowed import forks
from winnowed.blas import single_threaded_blas
from winnowed.domain.scope import Scope
from winnowed.errors import StoreError
from winnowed.store import snapshots
from winnowed.store.database import Database
from winnowed.store.index import snapshot_file
from winnowed.store.index.cache import IndexCache
from winnowed.store.index.scope import ScopeIndex
from winnowed.store.transaction import Transaction

REST_FACTOR = 9
"""After a piece of work comes a rest this many times as long. Closing cuts it short."""
LOOK_SECONDS, RETRY_SECONDS = 2.0, 600.0
_TURN_SECONDS = 60
_FIRST_SEARCH_SECONDS = 1
"""For so long the search that mapped a file has the disk to itself."""
log = logging.getLogger(__name__)


class Keeper:
    def __init__(self, database: Database, indexes: IndexCache, least_entries: int) -> None:
        """A snapshot is due when it would spare a new process `least_entries`; with 0, never."""
        self._database, self._indexes, self._least = database, indexes, least_entries
        self._store = database.folder if least_entries else None
        self._next_look = self._next_try = 0.0
        self._start_afresh()
        forks.in_child(self, Keeper._start_afresh)

    def _start_afresh(self) -> None:
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._waiting: dict[Scope, None] = {}
        self._last_used: Scope | None = None

    def note_search(self, scope: Scope, index: ScopeIndex) -> None:
        if self._store is None or len(index) < self._least:
            return
        self._last_used = scope.whole_user()
        if time.monotonic() >= index.next_look:
            index.next_look = time.monotonic() + LOOK_SECONDS
            self.request(scope)

    def note_write(self, tx: Transaction) -> bool:
        """Whether to `request` once it has committed. A write is only now and then looked into."""
        if self._store is None:
            return False
        self._last_used = tx.scope.whole_user()
        if time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + LOOK_SECONDS
        return self._is_due(tx, self._store)

    def request(self, scope: Scope) -> None:
        with self._lock:
            self._waiting[scope.whole_user()] = None
            if self._thread is None and not self._closing.is_set():
                self._thread = threading.Thread(target=self._run, name="winnowed-index")
                self._thread.daemon = True
                self._thread.start()
                atexit.register(self.close)

    def purge(self, scope: Scope) -> None:
        """After an erasure: delete the user's snapshot, and make another behind."""
        if not snapshots.any_files(self._database):
            return
        try:
            with self._locked(scope) as tx:
                snapshots.spoil(tx)
                # The next is made from this one, which stays mapped.
                if had_one := bool(snapshots.written(tx) or self._indexes.held(scope)):
                    self._indexes.current(tx)
        finally:
            snapshots.sweep(self._database, "spoilt")
        if had_one:
            self.request(scope)

    def check(self, scope: Scope, *, repair: bool) -> str | None:
        """Read all of the user's snapshot, and say what is wrong with it."""
        with self._database.read(scope) as tx:
            found = snapshots.written(tx)
        if found is None or self._database.folder is None:
            return None
        try:
            snapshot_file.check(snapshots.path_of(self._database.folder, found.id), found.id)
            fault = "it may hold what has been deleted" if found.state == "spoilt" else None
        except FileNotFoundError:
            return None
        except (snapshot_file.UnusableError, OSError) as error:
            fault = str(error)
        if fault and repair:
            with self._locked(scope) as tx:
                snapshots.drop(tx)
            self._indexes.drop(scope)
            snapshots.sweep(self._database)
            self.request(scope)
        return fault

    def close(self) -> None:
        """Write what is due, since a command's process ends next."""
        with self._lock:
            self._closing.set()
            thread = self._thread
        if thread is not None:
            thread.join()
        if self._last_used:
            self._waiting[self._last_used], self._last_used = None, None
        self._run()

    def _run(self) -> None:
        while scope := self._take_request():
            started = time.monotonic()
            if started >= self._next_try:
                self._tend(scope)
            rest = REST_FACTOR * (time.monotonic() - started)
            self._touch_pages(scope)
            self._closing.wait(rest)

    def _take_request(self) -> Scope | None:
        with self._lock:
            if not self._waiting:
                self._thread = None
                atexit.unregister(self.close)
                return None
            del self._waiting[scope := next(iter(self._waiting))]
            return scope

    def _tend(self, scope: Scope) -> None:
        try:
            with forks.step():
                if self._store and self._needs_saving(scope, self._store):
                    self._save_in_turn(scope, self._store)
        except (StoreError, OSError) as error:
            self._next_try = time.monotonic() + RETRY_SECONDS
            log.warning("No snapshot of an index was written, so it will load slowly: %s", error)

    def _touch_pages(self, scope: Scope) -> None:
        source = index.source if (index := self._indexes.held(scope)) else None
        if source and source.untouched:
            self._closing.wait(_FIRST_SEARCH_SECONDS)
        while source and source.untouched and not self._closing.is_set():
            source.touch_pages()

    def _needs_saving(self, scope: Scope, store: Path) -> bool:
        with self._database.read(scope) as tx:
            return self._is_due(tx, store)

    def _is_due(self, tx: Transaction, store: Path) -> bool:
        if found := snapshots.written(tx):
            is_usable = found.state == "ready" and found.id not in self._indexes.unusable
            if not (is_usable and snapshots.path_of(store, found.id).exists()):
                return True
        revision = found.revision if found else 0
        return snapshots.entries_since(tx, revision, self._least) >= self._least

    def _save_in_turn(self, scope: Scope, store: Path) -> None:
        """One process writes at a time, so any other draft is that of one which was killed."""
        (store / snapshots.FOLDER).mkdir(mode=0o700, exist_ok=True)
        with FileLock(store / snapshots.FOLDER / "writer.lock", _TURN_SECONDS, mode=0o600):
            if self._needs_saving(scope, store):
                try:
                    self._save(scope, store)
                finally:
                    snapshots.sweep(self._database, "draft", "spoilt")
        self._current(scope)  # Starts from the new file, and lets go of the old one and of memory.

    def _save(self, scope: Scope, store: Path) -> None:
        # Whatever takes long is done before the write lock is taken.
        with (index := self._current(scope)).lock:
            index.frozen()
        snapshots.sweep(self._database, "draft", "spoilt")
        with ExitStack() as stack:
            with self._locked(scope) as tx, (index := self._indexes.current(tx)).lock:
                if 2 * len(index.row_of) < self._least or not index.revision:
                    snapshots.drop(tx)
                    return
                frozen = index.frozen()
                id, file = snapshots.begin(tx, store, index.revision)
                stack.enter_context(file)
            with single_threaded_blas():
                snapshot_file.write(file, snapshots.path_of(store, id), id, frozen.save())
        with self._locked(scope) as tx:
            if not snapshots.complete(tx, id):
                self.request(scope)

    def _current(self, scope: Scope) -> ScopeIndex:
        with self._database.read(scope) as tx:
            return self._indexes.current(tx)

    @contextmanager
    def _locked(self, scope: Scope) -> Iterator[Transaction]:
        """Holds SQLite's write lock, and leaves the user's revision as it is."""
        with self._database.connect(scope.tenant, write=True) as connection:
            yield Transaction(connection, scope, began=time.monotonic())
