"""Nearest vectors of a large scope on Postgres, from an HNSW index of that scope alone.

One index over every user would slow all writes, and a filter by user would discard nearly all
that it found. The index is over an expression, so the vectors are stored once.
"""

import logging
import threading
import time
from typing import Any

import numpy as np
from sqlalchemy import Float, literal_column, select, text
from sqlalchemy.exc import SQLAlchemyError

from winnowed.domain.ids import digest
from winnowed.domain.scope import Scope
from winnowed.nlp.runtime.encoder import Vector
from winnowed.store.database import Database
from winnowed.store.schema.entries import entries
from winnowed.store.transaction import Condition, Transaction

LARGE_SCOPE = 2_000_000
"""Entries. Below this, the scan in memory is the quicker, and misses fewer of the nearest."""
LINKS = 24
BUILD_CANDIDATES = 128
SEARCH_CANDIDATES = 600
MOST_VISITED = 100_000
"""A filter that leaves few rows makes the search go on, up to this many."""
RETRY_SECONDS = 60
BUILD_LOCK_ID = int.from_bytes(b"winnhnsw")
log = logging.getLogger(__name__)

_UNPACK = """
    CREATE OR REPLACE FUNCTION winnowed_halfvec(bytes bytea) RETURNS halfvec
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 1000
    RETURN ARRAY(
        SELECT (get_byte(bytes, i) # 128) - 128 FROM generate_series(0, length(bytes) - 1) AS i
    )::halfvec
"""
_IS_VALID = text("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(:name)")
# Without statistics the planner might sort the whole scope instead of using the index.
_TUNE = (
    f"SET LOCAL hnsw.ef_search = {SEARCH_CANDIDATES}; "
    f"SET LOCAL hnsw.max_scan_tuples = {MOST_VISITED}; SET LOCAL hnsw.scan_mem_multiplier = 16; "
    "SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL enable_sort = off"
)
_RAW: dict[str, Any] = {"execution_options": {"no_parameters": True}}
_last_tried: dict[tuple[str, str], float] = {}
"""Unguarded: it only spares effort. Nobody waits for a build's thread."""


def nearest(
    database: Database, tx: Transaction, vector: Vector, limit: int, *conditions: Condition
) -> list[tuple[str, float]] | None:
    """Entry ids and cosines, best first.

    None on SQLite, and until the scope's index is ready. The first call starts to build it.
    """
    connection, dimensions = tx.connection, len(vector)
    if connection.dialect.name != "postgresql":
        return None
    if not connection.execute(_IS_VALID, {"name": _name(tx.scope, dimensions)}).scalar():
        _build_soon(database, tx.scope, dimensions)
        return None
    written = "[" + ",".join(f"{part:.5g}" for part in np.asarray(vector).tolist()) + "]"
    # The planner can match a partial index only to constants, so nothing here is a parameter.
    distance = literal_column(f"{_expression(dimensions)} <=> '{written}'", Float).label("distance")
    covered = text(_covered(tx.scope, dimensions))
    query = select(entries.c.id, distance).where(covered, *conditions)
    connection.exec_driver_sql(_TUNE, **_RAW)
    rows = connection.execute(query.order_by(distance).limit(limit)).all()
    connection.exec_driver_sql("SET LOCAL enable_sort = DEFAULT", **_RAW)
    return sorted(((id, 1 - apart) for id, apart in rows), key=lambda hit: (-hit[1], hit[0]))


def build(database: Database, scope: Scope, dimensions: int) -> None:
    """Build the scope's index without blocking writes, unless some process is building one."""
    name = _name(scope, dimensions)
    # The build cannot run in a transaction, and a session's lock would outlive it behind a pooler.
    with database.engine.connect() as holding, database.engine.connect() as connection:
        holding.exec_driver_sql("BEGIN ISOLATION LEVEL READ COMMITTED", **_RAW)
        lock = f"SELECT pg_try_advisory_xact_lock({BUILD_LOCK_ID})"
        if not holding.exec_driver_sql(lock, **_RAW).scalar():
            return
        if connection.execute(_IS_VALID, {"name": name}).scalar():
            return
        for statement in (
            _UNPACK,
            # A build that was interrupted leaves an index that is not valid.
            f"DROP INDEX CONCURRENTLY IF EXISTS {name}",
            f"CREATE INDEX CONCURRENTLY {name} ON entries "
            f"USING hnsw ({_expression(dimensions)} halfvec_cosine_ops) "
            f"WITH (m = {LINKS}, ef_construction = {BUILD_CANDIDATES}) "
            f"WHERE {_covered(scope, dimensions)}",
        ):
            connection.exec_driver_sql(statement, **_RAW)


def _build_soon(database: Database, scope: Scope, dimensions: int) -> None:
    def work() -> None:
        try:
            build(database, scope, dimensions)
        except SQLAlchemyError as error:
            cause = database.explain(getattr(error, "orig", error))
            log.warning("Recall scans a large scope, since its index was not built: %s", cause)

    index, now = (database.name, _name(scope, dimensions)), time.monotonic()
    if now >= _last_tried.get(index, -RETRY_SECONDS) + RETRY_SECONDS:
        _last_tried[index] = now
        threading.Thread(target=work, name="winnowed-hnsw", daemon=True).start()


def _name(scope: Scope, dimensions: int) -> str:
    return f"entries_hnsw_{dimensions}_{digest(scope.tenant, scope.user_id)}"


def _expression(dimensions: int) -> str:
    return f"(winnowed_halfvec(vector)::halfvec({dimensions}))"


def _covered(scope: Scope, dimensions: int) -> str:
    # The length keeps another encoder's vectors out while a store is being embedded again.
    return (
        f"tenant = {_constant(scope.tenant)} AND user_id = {_constant(scope.user_id)} "
        f"AND length(vector) = {dimensions}"
    )


def _constant(name: str) -> str:
    """A string literal made only of escapes, so that no name can be read as SQL."""
    return "U&'" + "".join(f"\\+{ord(char):06X}" for char in name) + "'"
