"""Remove the dead rows that an erasure leaves in Postgres, which autovacuum may keep for months."""

import logging
import threading
import time

from sqlalchemy import Connection, text
from sqlalchemy.exc import SQLAlchemyError

from winnowed.store.database import Database
from winnowed.store.schema import user_tables

QUICK_SECONDS = 0.5
"""A caller waits this long at most, and not at all where the last pass took longer."""
REST_FACTOR = 9
"""After a slow pass comes a rest this many times as long."""
PATIENCE_SECONDS = 10
POLL_SECONDS = 0.02
log = logging.getLogger(__name__)

_IN_USE = text("SELECT t FROM unnest(CAST(:tables AS text[])) AS t WHERE pg_relation_size(t) > 0")
_OLDER_TRANSACTIONS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND backend_type = 'client backend' AND backend_xmin IS NOT NULL AND xact_start < :moment"
)


class Vacuum:
    """One pass at a time, on a thread. Requests made during a pass share the next."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._next: threading.Event | None = None
        self._running = self._slow = False

    def request(self) -> None:
        with self._lock:
            done = self._next = self._next or threading.Event()
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="winnowed-vacuum", daemon=True).start()
        done.wait(0 if self._slow else QUICK_SECONDS)

    def _run(self) -> None:
        while done := self._take_request():
            taken = self._pass()
            self._slow = taken > QUICK_SECONDS
            done.set()
            time.sleep(REST_FACTOR * taken * self._slow)

    def _take_request(self) -> threading.Event | None:
        with self._lock:
            done, self._next = self._next, None
            self._running = done is not None
        return done

    def _pass(self) -> float:
        """Returns the seconds of work."""
        try:
            with self._database.engine.connect() as connection:
                _outlast_readers(connection)
                started = time.monotonic()
                names = [table.name for table in user_tables()]
                if used := connection.scalars(_IN_USE, {"tables": names}).all():
                    connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {', '.join(used)}")
                return time.monotonic() - started
        except SQLAlchemyError as error:
            cause = self._database.explain(getattr(error, "orig", error))
            log.warning("Erased rows stay on disk until the next vacuum: %s", cause)
            return 0


def _outlast_readers(connection: Connection) -> None:
    """Vacuum must keep a row that any open snapshot could still see."""
    moment = {"moment": connection.scalar(text("SELECT now()"))}
    deadline = time.monotonic() + PATIENCE_SECONDS
    while connection.scalar(_OLDER_TRANSACTIONS, moment) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
