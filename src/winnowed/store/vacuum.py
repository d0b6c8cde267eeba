"""Clear what an erasure leaves in Postgres's files, which autovacuum may keep for months."""

import logging
import threading
import time

from sqlalchemy import Connection, text
from sqlalchemy.exc import SQLAlchemyError

from winnowed.store.database import Database
from winnowed.store.schema import user_tables

QUICK_SECONDS = 2.0
"""A caller waits this long at most, and not at all where the last pass took longer."""
REST_FACTOR = 9
"""After a pass comes a rest this many times as long. Only a caller of a quick one cuts it short."""
REWRITTEN_BYTES = 32 << 20
"""A vacuum leaves deleted bytes in free space. A rewrite does not, but locks the table."""
PATIENCE_SECONDS = 10
LOCK_TRIES = 25
POLL_SECONDS = 0.02
log = logging.getLogger(__name__)

# An HNSW index takes minutes to build again, whatever its size.
_IN_USE = text(
    """
    SELECT t, pg_total_relation_size(t) <= :most AND NOT EXISTS (
        SELECT FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = c.relam
        WHERE indrelid = CAST(t AS regclass) AND amname = 'hnsw'
    )
    FROM unnest(CAST(:tables AS text[])) AS t
    WHERE pg_relation_size(t) > 0 OR pg_indexes_size(t) > 8192 * (
        SELECT count(*) FROM pg_index WHERE indrelid = CAST(t AS regclass)
    )
    """
)
_FILES = text("SELECT t, pg_relation_filenode(t) FROM unnest(CAST(:tables AS text[])) AS t")
_NOW = text("SELECT now(), CAST(pg_snapshot_xmax(pg_current_snapshot()) AS text)")
# A rewrite keeps what its own snapshot could see, and that counts every database's writers.
_HAS_OLDER_TRANSACTIONS = text(
    """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) < CAST(:next AS xid8) OR EXISTS (
        SELECT FROM pg_stat_activity WHERE datname = current_database()
        AND backend_type = 'client backend' AND backend_xmin IS NOT NULL AND xact_start < :moment
    )
    """
)


class Vacuum:
    """One pass at a time, on a thread. Requests made during a pass share the next."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        """Guards `_next` and `_thread`. The thread ends when no request is left."""
        self._next: threading.Event | None = None
        self._thread: threading.Thread | None = None
        self._hurry = threading.Event()
        self._slow = self._closing = False

    def request(self, *, wait: bool) -> None:
        with self._lock:
            done = self._next = self._next or threading.Event()
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="winnowed-vacuum")
                self._thread.daemon = True
                self._thread.start()
        if wait and not self._slow:
            self._hurry.set()
            done.wait(QUICK_SECONDS)

    def close(self) -> None:
        """Finish what was asked for, since a command's process ends next."""
        self._closing, thread = True, self._thread
        self._hurry.set()
        if thread is not None:
            thread.join(2 * PATIENCE_SECONDS)

    def _run(self) -> None:
        while done := self._take_request():
            taken, is_whole = self._pass()
            self._slow = taken > QUICK_SECONDS
            done.set()
            if not is_whole and not self._closing:
                self.request(wait=False)
            elif not is_whole:
                log.warning("A long transaction keeps erased rows on disk. Run `winnowed doctor`.")
            if not self._closing:
                self._hurry.wait(REST_FACTOR * taken if is_whole else PATIENCE_SECONDS)

    def _take_request(self) -> threading.Event | None:
        with self._lock:
            self._hurry.clear()
            done, self._next = self._next, None
            self._thread = self._thread if done else None
        return done

    def _pass(self) -> tuple[float, bool]:
        """Returns the seconds of work, and False if another transaction was in the way."""
        try:
            with self._database.engine.connect() as connection:
                is_clear = _outlast_readers(connection)
                started = time.monotonic()
                asked = {"tables": [each.name for each in user_tables()], "most": REWRITTEN_BYTES}
                used = connection.execute(_IN_USE, asked).all()
                busy = _rewrite(connection, [name for name, small in used if small and is_clear])
                if rest := [name for name, small in used if not (small and is_clear)] + busy:
                    tables = ", ".join(rest)
                    connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED, INDEX_CLEANUP ON) {tables}")
                return time.monotonic() - started, is_clear and not busy
        except SQLAlchemyError as error:
            cause = self._database.explain(getattr(error, "orig", error))
            log.warning("Erased rows stay on disk until the next vacuum: %s", cause)
            return 0, True


def _rewrite(connection: Connection, tables: list[str]) -> list[str]:
    """Returns the tables that stayed in use. Queueing for a lock would stall everyone behind it."""
    before = {row[0]: row[1] for row in connection.execute(_FILES, {"tables": tables})}
    for attempt in range(LOCK_TRIES):
        if not tables:
            break
        time.sleep(POLL_SECONDS if attempt else 0)
        connection.exec_driver_sql(f"VACUUM (FULL, SKIP_LOCKED) {', '.join(tables)}")
        now = connection.execute(_FILES, {"tables": tables})
        tables = [name for name, file in now if file == before[name]]
    return tables


def _outlast_readers(connection: Connection) -> bool:
    """Vacuum must keep a row that any open snapshot could still see."""
    moment, next_id = connection.execute(_NOW).one()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while connection.scalar(_HAS_OLDER_TRANSACTIONS, {"moment": moment, "next": next_id}):
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True
