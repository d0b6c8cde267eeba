"""What SQLite and Postgres have in common: scoped transactions and clear errors."""

import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from winnowed import forks, locks
from winnowed.domain.scope import Scope
from winnowed.errors import StoreError
from winnowed.store.schema.core import store_info
from winnowed.store.transaction import READER_OPTION, Transaction

MARK_CHARS = 4
"""Each write puts a random mark of this length at the head of the user's trail."""
_TRAIL_CHARS = 256 * MARK_CHARS
_NEXT_REVISION = text(
    "INSERT INTO scopes (tenant, user_id, revision, trail) VALUES (:tenant, :user_id, 1, :mark) "
    "ON CONFLICT (tenant, user_id) DO UPDATE SET revision = scopes.revision + 1, "
    f"trail = substr(excluded.trail || coalesce(scopes.trail, ''), 1, {_TRAIL_CHARS}) "
    "RETURNING revision, trail"
)
_ENCODER = select(store_info.c.value).where(store_info.c.name == "encoder")


class Database(ABC):
    engine: Engine
    name: str
    """Where it is, with no password: fit for a message."""
    folder: Path | None = None

    @abstractmethod
    def begin(self, connection: Connection, tenant: str | None, *, write: bool) -> None:
        """Start a transaction for one tenant or, given None, for the whole store."""

    @abstractmethod
    def explain(self, error: BaseException) -> str:
        """A driver's error as a cause and a remedy."""

    @abstractmethod
    def purge(self, *, wait: bool = False) -> None:
        """Clear deleted text out of logs and free space. What is not waited for goes on behind."""

    def is_away(self) -> bool:
        """Whether its server is down, or is starting or stopping."""
        return False

    @abstractmethod
    def driver_rows(self, cursor: Any, statement: str, parameters: Any) -> Generator[Any]:
        """Run a query on the driver's cursor, without holding its whole result."""

    def execute_for_reader(self, cursor: Any, sql: str, parameters: Any, context: Any) -> bool:
        """The engine's `do_execute` listener, for `Transaction.stream`."""
        if reader := context.execution_options.get(READER_OPTION):
            with closing(self.driver_rows(cursor, sql, parameters)) as rows:
                reader(rows)
        return reader is not None

    @contextmanager
    def connect(self, tenant: str | None = None, *, write: bool = False) -> Iterator[Connection]:
        """A transaction that is not bound to a user. It commits unless the block raises."""
        try:
            with forks.step(), self.engine.connect() as connection:
                self.begin(connection, tenant, write=write)
                with locks.holding("a write transaction") if write else nullcontext():
                    yield connection
                connection.commit()
        except DBAPIError as error:
            raise StoreError(f"{self.name}: {self.explain(error.orig or error)}") from error
        except PoolTimeoutError as error:
            raise StoreError(f"{self.name}: every connection is busy. Try again.") from error

    @contextmanager
    def read(self, scope: Scope) -> Iterator[Transaction]:
        began = time.monotonic()
        with self.connect(scope.tenant) as connection:
            yield Transaction(connection, scope, began=began)

    @contextmanager
    def write(self, scope: Scope) -> Iterator[Transaction]:
        """A transaction that holds the user's write lock."""
        with self.connect(scope.tenant, write=True) as connection:
            owner = {"tenant": scope.tenant, "user_id": scope.user_id}
            mark = secrets.token_urlsafe(MARK_CHARS)[:MARK_CHARS]
            revision, trail = connection.execute(_NEXT_REVISION, owner | {"mark": mark}).one()
            yield Transaction(connection, scope, revision, trail[MARK_CHARS:], time.monotonic())

    def ping(self) -> None:
        """Raise a `StoreError` unless the store can be read."""
        with self.connect() as connection:
            stored_encoder(connection)

    def close(self) -> None:
        self.engine.dispose()

    def _disconnect_at_forks(self) -> None:
        """A shared socket mixes up replies, and SQLite's file locks do not pass to a child."""
        forks.before_fork(self, lambda database: database.engine.dispose())


def stored_encoder(connection: Connection) -> str | None:
    return connection.execute(_ENCODER).scalar()
