"""The job table. A job is written in the same transaction as its messages."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, exists, func, select

from winnowed.domain.reports import Job, JobStatus
from winnowed.domain.scope import Scope
from winnowed.store.schema.core import jobs
from winnowed.store.schema.imports import imports
from winnowed.store.transaction import Transaction, equal_to, in_scope

OPEN = ("queued", "running")


class StoredJob(NamedTuple):
    """It covers the positions from `start` up to `stop`, and has worked those before `cursor`."""

    tenant: str
    user_id: str
    agent_id: str | None
    project: str | None
    id: str
    session_id: str
    start: int
    cursor: int
    stop: int
    generation: int
    status: JobStatus
    attempts: int
    error: str | None
    skipped: int
    masked: list[str]
    input_tokens: int
    output_tokens: int
    created_at: datetime
    import_id: str | None
    timekeeping: dict[str, Any] | None


COLUMNS = tuple(jobs.c[name] for name in StoredJob._fields)
_BACKLOG = select(func.count(), func.min(jobs.c.created_at)).where(jobs.c.due_at.is_not(None))
_THIS = (*in_scope(jobs), jobs.c.id == bindparam("job"))
_GET = select(*COLUMNS).where(*_THIS)
_CHANGE = jobs.update().where(*_THIS)
_ADVANCE = _CHANGE.where(
    jobs.c.cursor == bindparam("read_cursor"), jobs.c.generation == bindparam("read_generation")
)
_UNFINISHED = (
    select(*COLUMNS)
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
    select(*COLUMNS)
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


def add(tx: Transaction, job: Job, positions: range, due: datetime | None) -> None:
    shared = ("id", "session_id", "status", "attempts", "skipped", "masked", "created_at")
    row = {name: getattr(job, name) for name in shared} | {
        "agent_id": tx.scope.agent_id,
        "project": tx.scope.project,
        "start": positions.start,
        "cursor": positions.start,
        "stop": positions.stop,
        "generation": 0,
        "due_at": due,
        "input_tokens": 0,
        "output_tokens": 0,
    }
    tx.insert(jobs, [row])


def get(tx: Transaction, job_id: str) -> StoredJob | None:
    return next(map(StoredJob._make, tx.rows(_GET, job=job_id)), None)


def unfinished(tx: Transaction, session_id: str) -> list[StoredJob]:
    return [StoredJob(*row) for row in tx.rows(_UNFINISHED, session=session_id)]


def newest(tx: Transaction, status: JobStatus | None, limit: int) -> list[StoredJob]:
    """Of the visible ones."""
    query = tx.select(jobs, *COLUMNS).where(*tx.visible(jobs), *equal_to(jobs, status=status))
    return [StoredJob(*row) for row in tx.rows(query.order_by(jobs.c.id.desc()).limit(limit))]


def count(tx: Transaction, statuses: Collection[str]) -> int:
    """Of the visible ones."""
    return tx.count(jobs, *tx.visible(jobs), jobs.c.status.in_(statuses))


def count_by_status(tx: Transaction) -> dict[str, int]:
    return tx.tally(jobs, "status")


def any_open_outside(tx: Transaction, session_id: str) -> bool:
    return tx.count(jobs, jobs.c.due_at.is_not(None), jobs.c.session_id != session_id) > 0


def latest_id(tx: Transaction, session_id: str) -> str | None:
    """Of the session's jobs that this scope sees."""
    query = tx.select(jobs, func.max(jobs.c.id)).where(jobs.c.session_id == session_id)
    latest: str | None = tx.rows(query.where(*tx.visible(jobs)))[0][0]
    return latest


def change(tx: Transaction, job_id: str, **values: Any) -> None:
    tx.connection.execute(_CHANGE, tx.parameters(job=job_id, **values))


def advance(tx: Transaction, job: StoredJob, **values: Any) -> bool:
    """Move the cursor, unless another worker has. This is what makes a batch happen only once."""
    read = {"read_cursor": job.cursor, "read_generation": job.generation}
    parameters = tx.parameters(job=job.id, **read, **values)
    return tx.connection.execute(_ADVANCE, parameters).rowcount == 1


def restart_open(tx: Transaction) -> None:
    """Make workers read their batches again before they commit."""
    tx.update(jobs, jobs.c.status != "done", generation=jobs.c.generation + 1)


def requeue_failed(tx: Transaction, session_id: str | None, now: datetime) -> int:
    """The visible ones, of one session or of all. Returns how many there were."""
    failed = *tx.visible(jobs), *equal_to(jobs, status="failed", session_id=session_id)
    return tx.update(jobs, *failed, status="queued", attempts=0, due_at=now)


def backlog(connection: Connection) -> tuple[int, datetime | None]:
    """How many jobs are open in the whole store, and when the oldest was made."""
    waiting, oldest = connection.execute(_BACKLOG).one()
    return waiting, oldest


def earliest_due(connection: Connection) -> datetime | None:
    due: datetime | None = connection.execute(select(func.min(jobs.c.due_at))).scalar()
    return due


def claim(connection: Connection, now: datetime, until: datetime) -> StoredJob | None:
    """Lease the next due job of any user whose session has no earlier job open."""
    found = (connection.execute(query, {"now": now}).first() for query in _IN_TURN)
    return _leased(connection, next(filter(None, found), None), until)


def claim_imported(
    tx: Transaction, import_ids: Collection[str], now: datetime, until: datetime
) -> StoredJob | None:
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


def _leased(connection: Connection, row: Row[Any] | None, until: datetime) -> StoredJob | None:
    if row is None:
        return None
    job = StoredJob._make(row)
    # Still running means that its last worker died, which counts as a failed attempt.
    attempts = job.attempts + (job.status == "running")
    lease = {"status": "running", "due_at": until, "attempts": attempts}
    change(Transaction(connection, Scope(job.tenant, job.user_id)), job.id, **lease)
    return job


def scope_of(job: StoredJob) -> Scope:
    return Scope(job.tenant, job.user_id, job.agent_id, job.project)
