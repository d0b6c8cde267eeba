"""The shared database: PostgreSQL with pgvector, behind a pool and row-level security."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors, pq, sql
from psycopg.conninfo import make_conninfo
from sqlalchemy import Connection, create_engine, event
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg
from sqlalchemy.exc import DBAPIError

from winnowed import forks
from winnowed.errors import LimitError
from winnowed.store import policies
from winnowed.store.database import Database
from winnowed.store.postgres_url import read_url
from winnowed.store.vacuum import Vacuum

POOL_SIZE = 10
POOL_OVERFLOW = 20
MAX_CONNECT_SECONDS = 10
STREAMED_ROWS = 200

# A read sees one snapshot, as on SQLite. A write holds the user's lock, and must see the write
# that it waited for.
_BEGIN = {False: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", True: "BEGIN"}
_REMEDIES: dict[type[psycopg.Error], str] = {
    errors.DiskFull: "the disk is full. Free some space and try again; nothing was lost.",
    errors.LockNotAvailable: "another process has held this user's lock too long. Try again.",
    errors.DeadlockDetected: "two transactions waited for each other. Try again.",
    errors.ReadOnlySqlTransaction: "the server is a read-only replica. Write to the primary.",
}


class PostgresDatabase(Database):
    def __init__(self, url: str, timeout: float) -> None:
        address = read_url(url)
        self.name = address.name
        self._lock_timeout = f"SET LOCAL lock_timeout = {max(1, round(timeout * 1000))}"
        self._takes_role: bool | None = None
        self._vacuum = Vacuum(self)
        defaults = {
            "application_name": "winnowed",
            "client_encoding": "UTF8",
            "connect_timeout": str(round(max(2, min(timeout, MAX_CONNECT_SECONDS)))),
        }
        self.engine = create_engine(
            address.url.set(query={**defaults, **address.url.query}),
            # `begin` opens each transaction itself, with its settings, in one round trip.
            connect_args={"autocommit": True, **address.driver_options},
            pool_size=POOL_SIZE,
            max_overflow=POOL_OVERFLOW,
            pool_timeout=timeout,
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
        )
        self.engine.dialect.statement_compiler = _Compiler
        event.listen(self.engine, "do_execute", self.execute_for_reader)
        if not address.driver_options:
            event.listen(self.engine, "connect", _prepare_only_on_a_server, insert=True)
        self._disconnect_at_forks()
        forks.in_child(self, PostgresDatabase._forget_threads)

    def _forget_threads(self) -> None:
        """A fork does not wait for a vacuum or an index build, whose connections stay theirs."""
        self.engine.dispose(close=False)
        self._vacuum = Vacuum(self)

    @contextmanager
    def connect(self, tenant: str | None = None, *, write: bool = False) -> Iterator[Connection]:
        with super().connect(tenant, write=write) as connection:
            try:
                yield connection
            except DBAPIError as error:
                if isinstance(error.orig, errors.ProgramLimitExceeded):
                    raise LimitError(
                        "Postgres indexes about 2,700 bytes of a record's names together, such as "
                        "its user, session, agent and project. Use shorter ones."
                    ) from error
                raise

    def begin(self, connection: Connection, tenant: str | None, *, write: bool) -> None:
        try:
            self._begin(connection, tenant, write)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
            # The server restarted while this connection lay in the pool. Nothing has run yet.
            connection.rollback()
            self._begin(connection, tenant, write)

    def _begin(self, connection: Connection, tenant: str | None, write: bool) -> None:
        if self._takes_role is None:
            self._takes_role = policies.bypasses_policies(connection)
        # All of it is LOCAL, so it is safe behind a pooler in transaction mode.
        steps = [_BEGIN[write], self._lock_timeout, "SET LOCAL jit = off"]
        if tenant is None:
            steps.append(f"SET LOCAL {policies.EVERY_TENANT_SETTING} = 'on'")
        else:
            name = sql.quote(tenant, connection.connection.driver_connection)
            steps.append(f"SET LOCAL {policies.TENANT_SETTING} = {name}")
            if self._takes_role:
                steps.append(f"SET LOCAL ROLE {policies.TENANT_ROLE}")
        connection.exec_driver_sql("; ".join(steps), execution_options={"no_parameters": True})

    def driver_rows(self, cursor: Any, statement: str, parameters: Any) -> Generator[Any]:
        # As text, every byte of a blob would be sent as two. Before libpq 17, rows come singly.
        size = STREAMED_ROWS if psycopg.capabilities.has_stream_chunked() else 1
        rows: Generator[Any] = cursor.stream(statement, parameters, binary=True, size=size)
        return rows

    def explain(self, error: BaseException) -> str:
        for kind, remedy in _REMEDIES.items():
            if isinstance(error, kind):
                return remedy
        # Only the first line: the detail that follows can quote a row.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        if 'extension "vector"' in cause:
            return f"{cause}. Install pgvector, and run `CREATE EXTENSION vector` as a superuser."
        if isinstance(error, errors.InsufficientPrivilege):
            return f"{cause}. Connect as the role that owns the database."
        if isinstance(error, psycopg.OperationalError):
            return f"{cause}. Check that Postgres is running, and the URL."
        return f"{cause}. Run `winnowed doctor`."

    def purge(self, *, wait: bool = False) -> None:
        """Postgres recycles its log on its own schedule."""
        self._vacuum.request(wait=wait)

    def close(self) -> None:
        self._vacuum.close()
        super().close()

    def is_away(self) -> bool:
        """As `pg_isready` judges: a server that refuses the password is not away."""
        _, settings = self.engine.dialect.create_connect_args(self.engine.url)
        settings.pop("context", None)
        answer = pq.PGconn.ping(make_conninfo(**settings).encode())
        return answer in (pq.Ping.NO_RESPONSE, pq.Ping.REJECT)


def _prepare_only_on_a_server(connection: psycopg.Connection[Any], _record: object) -> None:
    """A pooler may give each transaction another session, without what this one has prepared.

    It is known by the process id that it made up for the client.
    """
    running = connection.execute("SELECT pg_backend_pid()").fetchone()
    if running != (connection.info.backend_pid,):
        connection.prepare_threshold = None


class _Compiler(PGCompiler_psycopg):
    def render_bind_cast(self, type_: Any, dbapi_type: Any, sqltext: str) -> str:
        """A key's cast has a collation, which is a syntax error in BETWEEN unless enclosed."""
        cast = super().render_bind_cast(type_, dbapi_type, sqltext)  # type: ignore[no-untyped-call]
        return f"({cast})" if getattr(dbapi_type, "collation", None) else str(cast)
