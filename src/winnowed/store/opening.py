"""Open a database by its address, and bring its schema up to date."""

import logging
import time
from contextlib import closing
from pathlib import Path

from winnowed.errors import ConfigError, needs_extra
from winnowed.store.database import Database
from winnowed.store.migrations import upgrade
from winnowed.store.sqlite import SqliteDatabase

POSTGRES_SCHEMES = ("postgres", "postgresql", "postgresql+psycopg")
POLL_SECONDS = 0.5
log = logging.getLogger(__name__)


def open_database(target: str, timeout: float) -> Database:
    database = _database_at(target, timeout)
    try:
        upgrade(database)
    except BaseException:
        database.close()
        raise
    return database


def wait_for_database(target: str, timeout: float) -> None:
    """Return once the database's server answers, however long that takes."""
    with closing(_database_at(target, timeout)) as database:
        if database.is_away():
            log.warning("Waiting for %s, which does not answer.", database.name)
        while database.is_away():
            time.sleep(POLL_SECONDS)


def _database_at(target: str, timeout: float) -> Database:
    scheme, is_url, _ = target.partition("://")
    if not is_url:
        return SqliteDatabase(Path(target).expanduser().absolute(), timeout)
    if scheme not in POSTGRES_SCHEMES:
        raise ConfigError(f"{scheme}:// cannot be opened here. Give a folder or a Postgres URL.")
    with needs_extra("postgres", "A Postgres store"):
        from winnowed.store.postgres import PostgresDatabase
    return PostgresDatabase(target, timeout)
