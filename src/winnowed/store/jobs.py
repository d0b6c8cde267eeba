"""The job table. A job is written in the same transaction as its messages."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, func, select

from winnowed.domain.scope import Scope
from winnowed.store.schema.core import jobs
from winnowed.store.schema.imports import imports
from winnowed.store.transaction import Transaction, in_scope

OPEN = ("queued", "running")

_THIS = (*in_scope(jobs), jobs.c.id == bindparam("job"))
_GET = select(jobs).where(*_THIS)
_CHANGE = jobs.update().where(*_THIS)
_ADVANCE = _CHANGE.where(
    jobs.c.cursor == bindparam("read_cursor"), jobs.c.generation == bindparam("read_generation")
)
_UNFINISHED = (
    select(jobs)
    .where(*in_scope(jobs), jobs.c.session_id == bindparam("session"))
    .where(jobs.c.status.in_((*OPEN, "failed")))
    .order_by(jobs.c.start)
)

_earlier = jobs.alias("earlier")
_WAITS_ITS_TURN = exists().where(
    _earlier.c.tenant == jobs.c.tenant,
    _earlier.c.user_id == jobs.c.user_id,
    _earlier.c.session_id == jobs.c.session_id,
    _earlier.c.status.in_(OPEN),
    _earlier.c.start < jobs.c.start,
)
_NEXT_DUE = (
    select(jobs)
    .where(jobs.c.due_at <= bindparam("now"), ~_WAITS_ITS_TURN)
    .order_by(jobs.c.due_at)
    .limit(1)
    .with_for_update(skip_locked=True)
)
_IS_HELD = exists().where(
    imports.c.tenant == jobs.c.tenant,
    imports.c.user_id == jobs.c.user_id,
    imports.c.id == jobs.c.import_id,
    imports.c.held_until > bindparam("now"),
)
# A conversation that is going on does not wait for the years of history in an import.
_IN_TURN = (_NEXT_DUE.where(jobs.c.import_id.is_(None)), _NEXT_DUE.where(~_IS_HELD))


def get(tx: Transaction, job_id: str) -> Row[Any] | None:
    return next(iter(tx.rows(_GET, job=job_id)), None)


def unfinished(tx: Transaction, session_id: str) -> list[Row[Any]]:
    return list(tx.rows(_UNFINISHED, session=session_id))


def any_open_outside(tx: Transaction, session_id: str) -> bool:
    return tx.count(jobs, jobs.c.due_at.is_not(None), jobs.c.session_id != session_id) > 0


def latest_id(tx: Transaction, session_id: str) -> str | None:
    """Of the session's jobs that this scope sees."""
    query = tx.select(jobs, func.max(jobs.c.id)).where(jobs.c.session_id == session_id)
    latest: str | None = tx.rows(query.where(*tx.visible(jobs)))[0][0]
    return latest


def change(tx: Transaction, job_id: str, **values: Any) -> None:
    tx.connection.execute(_CHANGE, tx.parameters(job=job_id, **values))


def advance(tx: Transaction, job: Row[Any], **values: Any) -> bool:
    """Move the cursor, unless another worker has. This is what makes a batch happen only once."""
    read = {"read_cursor": job.cursor, "read_generation": job.generation}
    parameters = tx.parameters(job=job.id, **read, **values)
    return tx.connection.execute(_ADVANCE, parameters).rowcount == 1


def restart_open(tx: Transaction) -> None:
    """Make workers read their batches again before they commit."""
    tx.update(jobs, jobs.c.status != "done", generation=jobs.c.generation + 1)


def earliest_due(connection: Connection) -> datetime | None:
    due: datetime | None = connection.execute(select(func.min(jobs.c.due_at))).scalar()
    return due


def claim(connection: Connection, now: datetime, until: datetime) -> Row[Any] | None:
    """Lease the next due job of any user whose session has no earlier job open."""
    found = (connection.execute(query, {"now": now}).first() for query in _IN_TURN)
    return _leased(connection, next(filter(None, found), None), until)


def claim_imported(
    tx: Transaction, import_ids: Collection[str], now: datetime, until: datetime
) -> Row[Any] | None:
    """The same among the jobs of these imports, and those that they wait for."""
    own = _NEXT_DUE.where(*tx.mine(jobs), *tx.visible(jobs))
    waiting = jobs.alias("waiting")
    blocked = select(waiting.c.session_id).where(
        waiting.c.tenant == tx.scope.tenant,
        waiting.c.user_id == tx.scope.user_id,
        waiting.c.import_id.in_(list(import_ids)),
        waiting.c.due_at.is_not(None),
    )
    choices = (jobs.c.import_id.in_(list(import_ids)), jobs.c.session_id.in_(blocked))
    found = (tx.connection.execute(own.where(each), {"now": now}).first() for each in choices)
    return _leased(tx.connection, next(filter(None, found), None), until)


def _leased(connection: Connection, job: Row[Any] | None, until: datetime) -> Row[Any] | None:
    if job is not None:
        # Still running means that its last worker died, which counts as a failed attempt.
        attempts = job.attempts + (job.status == "running")
        lease = {"status": "running", "due_at": until, "attempts": attempts}
        change(Transaction(connection, Scope(job.tenant, job.user_id)), job.id, **lease)
    return job


def scope_of(job: Row[Any]) -> Scope:
    return Scope(job.tenant, job.user_id, job.agent_id, job.project)
