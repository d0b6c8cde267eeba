"""Look at jobs, wait for them, and try failed ones again."""

import time
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Row

from winnowed.domain.paging import PageSize
from winnowed.domain.reports import Fate, Job, JobStatus, TokenUse
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, NotFoundError
from winnowed.store import decisions, jobs, memories
from winnowed.store.schema import core
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace

POLL_SECONDS = 0.02


def job(workspace: Workspace, id: str, *, wait: Annotated[float, Field(ge=0, le=600)] = 0) -> Job:
    """A job with its report so far, after waiting up to `wait` seconds for it to end."""
    deadline = time.monotonic() + wait
    while True:
        with workspace.read() as tx:
            row = _visible_job(tx, id)
            if row.status not in jobs.OPEN or time.monotonic() >= deadline:
                return report(tx, row, decisions.of_job(tx, id))
        time.sleep(POLL_SECONDS)


def list_jobs(
    workspace: Workspace,
    *,
    status: JobStatus | None = None,
    limit: PageSize = 100,
) -> list[Job]:
    """The newest jobs, without their fates."""
    table = core.jobs
    with workspace.read() as tx:
        query = tx.select(table).where(*tx.visible(table)).order_by(table.c.id.desc()).limit(limit)
        rows = tx.rows(query.where(table.c.status == status) if status else query)
        return [report(tx, row) for row in rows]


def retry(workspace: Workspace, id: str) -> Job:
    """Queue a job that failed for good, with a fresh set of attempts."""
    with workspace.write() as tx:
        if (status := _visible_job(tx, id).status) != "failed":
            raise ConflictError(f"Job {id} is {status}. Only a failed job can be retried.")
        jobs.change(tx, id, status="queued", attempts=0, due_at=utc_now())
        queued = report(tx, _visible_job(tx, id))
    workspace.resources.wake_worker()
    return queued


def retry_failed(workspace: Workspace, *, session_id: str | None = None) -> int:
    """`retry` every failed job, or those of one session. Returns how many there were."""
    table = core.jobs
    chosen = [] if session_id is None else [table.c.session_id == session_id]
    with workspace.write() as tx:
        failed = (*tx.visible(table), table.c.status == "failed", *chosen)
        count = tx.update(table, *failed, status="queued", attempts=0, due_at=utc_now())
    workspace.resources.wake_worker()
    return count


def report(tx: Transaction, row: Row[Any], fates: Sequence[Fate] = ()) -> Job:
    touched = list(dict.fromkeys(fate.memory_id for fate in fates if fate.memory_id))
    return Job(
        id=row.id,
        session_id=row.session_id,
        status=row.status,
        stored=row.stop - row.start,
        skipped=row.skipped,
        masked=tuple(row.masked),
        fates=tuple(fates),
        memories=tuple(m for m in memories.by_ids(tx, touched) if m.status != "withdrawn"),
        tokens=TokenUse(row.input_tokens, row.output_tokens),
        attempts=row.attempts,
        error=row.error,
        created_at=row.created_at,
    )


def _visible_job(tx: Transaction, job_id: str) -> Row[Any]:
    row = jobs.get(tx, job_id)
    if row is None or not tx.scope.sees(row.agent_id, row.project):
        raise NotFoundError(f"There is no job {job_id!r}. `winnowed jobs` lists them.")
    return row
