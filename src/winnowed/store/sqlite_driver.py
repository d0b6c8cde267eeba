"""Which SQLite is used: pysqlite3's on the platforms that have its wheel, or else Python's own."""

from typing import TYPE_CHECKING

from winnowed.errors import StoreError

__all__ = ["check_version", "sqlite3"]

OLDEST = (3, 35, 0)
"""The first with RETURNING."""

if TYPE_CHECKING:
    import sqlite3
else:
    try:
        from pysqlite3 import dbapi2 as sqlite3
    except ModuleNotFoundError:
        import sqlite3


def check_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST:
        raise StoreError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and a store needs "
            f"{OLDEST[0]}.{OLDEST[1]} or later. Use a newer build of Python, or a Postgres store."
        )
