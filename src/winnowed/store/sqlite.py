"""The embedded database: one SQLite file that several processes share."""

import logging
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event

from winnowed import forks
from winnowed.errors import StoreError
from winnowed.store.database import Database
from winnowed.store.sqlite_driver import check_version, sqlite3

FILE_NAME = "winnowed.db"
_PRAGMAS = ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "temp_store = MEMORY")
_CHECKPOINT_WAIT_MS, _RETRY_SECONDS, _TURN_POLL_SECONDS = 50, 0.25, 0.002
_DAMAGED = "the database is damaged, or is not a Winnowed store. Restore it from a backup."
_UNWRITABLE = "the store cannot be written. Check the folder's permissions, or choose another."
_REMEDIES = {
    "SQLITE_FULL": "the disk is full. Free some space and try again; nothing was lost.",
    "SQLITE_IOERR": "the disk refused a read or write. Check its free space and health.",
    "SQLITE_BUSY": "another process has held the store too long. Try again.",
    "SQLITE_READONLY": _UNWRITABLE,
    "SQLITE_CANTOPEN": _UNWRITABLE,
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}
log = logging.getLogger(__name__)


class SqliteDatabase(Database):
    def __init__(self, folder: Path, timeout: float) -> None:
        check_version()
        self.folder = folder
        self.path = folder / FILE_NAME
        self.name = str(self.path)
        # Threads queue here, since SQLite's own busy handler polls and would starve some of them.
        self._writing = threading.RLock()
        self._timeout = timeout
        self._make_lock()
        forks.in_child(self, SqliteDatabase._make_lock)
        self._closed = threading.Event()
        self._trying: threading.Thread | None = None
        """Empties the log once a long read ends. Started under `_writing`; `close` joins it."""
        self.engine = create_engine(
            URL.create("sqlite", database=self.name),
            module=sqlite3,
            connect_args={"timeout": timeout, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "do_execute", self.execute_for_reader)
        self._disconnect_at_forks()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self._create()
            self._file = self._identity()
        except OSError as error:
            raise StoreError(
                f"Cannot use {folder} as a store: {error.strerror}. Choose a writable folder."
            ) from error
        except sqlite3.Error as error:
            raise StoreError(f"{self.name}: {self.explain(error)}") from error

    def _make_lock(self) -> None:
        """A child process cannot use its parent's."""
        self._turns = FileLock(self.path.with_suffix(".lock"), timeout=self._timeout)

    def _create(self) -> None:
        """Put the file in place already in WAL mode: the switch does not wait for other openers."""
        with self._turns:
            if not self.path.exists():
                draft = self.path.with_suffix(".new")
                draft.touch(mode=0o600)
                connection = sqlite3.connect(draft)
                connection.execute("PRAGMA journal_mode = WAL")
                connection.close()
                draft.replace(self.path)

    def begin(self, connection: Connection, tenant: str | None, *, write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    @contextmanager
    def connect(self, tenant: str | None = None, *, write: bool = False) -> Iterator[Connection]:
        with forks.step(), self._turn() if write else nullcontext():
            self._follow_file()
            with super().connect(tenant, write=write) as connection:
                yield connection

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Keep other threads and processes from writing or checkpointing.

        Before 3.51.3, a checkpoint beside another connection's write can corrupt the file. SQLite
        checkpoints within a commit, after it has let other writers in, so its own lock is too
        short. Every version takes turns, since a process with an older one may share the store.
        """
        with self._writing:
            self._follow_file()  # Taking the lock would make the folder anew, if it is gone.
            try:
                turn = self._turns.acquire(poll_interval=_TURN_POLL_SECONDS)
            except Timeout as error:
                raise StoreError(f"{self.name}: {_REMEDIES['SQLITE_BUSY']}") from error
            except OSError as error:
                raise StoreError(f"{self.name}: {error.strerror}: {_UNWRITABLE}") from error
            with turn:
                yield

    def _identity(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_dev, status.st_ino

    def _follow_file(self) -> None:
        """Once a backup has taken the folder's place, open connections lead to the old file."""
        try:
            present = self._identity()
        except OSError as error:
            raise StoreError(
                f"{self.name}: {error.strerror}. Put the store back, or open a new brain."
            ) from error
        if present != self._file:
            self.engine.dispose()
            self._file = present

    def driver_rows(self, cursor: Any, statement: str, parameters: Any) -> Generator[Any]:
        yield from cursor.execute(statement, parameters)

    def explain(self, error: BaseException) -> str:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        return _REMEDIES.get(code, f"{error}. Run `winnowed doctor`.")

    def purge(self, *, wait: bool = False) -> None:
        deadline = time.monotonic() + (self._timeout if wait else 0)
        while not self._empty_log():
            if time.monotonic() >= deadline:
                self._keep_trying()
                if not wait:
                    return
                raise StoreError(
                    f"{self.name}: the text is deleted, but a long read keeps a copy in the "
                    "write-ahead log. It goes when that read ends or, if this process has ended "
                    "first, with `winnowed doctor`."
                )
            time.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        self._closed.set()
        if self._trying is not None:
            self._trying.join()
        super().close()

    def _empty_log(self) -> bool:
        """A checkpoint keeps writers out while it waits for readers, so it barely waits."""
        with forks.step(), self._turn(), self.connect() as connection:
            connection.commit()
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MS}")
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(self._timeout * 1000)}")

    def _keep_trying(self) -> None:
        def run() -> None:
            try:
                while not self._closed.wait(_RETRY_SECONDS) and not self._empty_log():
                    pass
            except StoreError as error:
                log.warning("Erased text may stay in the write-ahead log. %s", error)

        with forks.step(), self._writing:
            if self._trying is None or not self._trying.is_alive():
                trying = threading.Thread(target=run, name="winnowed-checkpoint", daemon=True)
                trying.start()
                self._trying = trying


def _configure(connection: Any, _record: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
