"""Look at jobs, wait for them, and try failed ones again."""

import time
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from winnowed.domain.paging import PageSize
from winnowed.domain.reports import Fate, Job, JobStatus, TokenUse
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, NotFoundError
from winnowed.store import decisions, jobs, memories
from winnowed.store.jobs import StoredJob
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace

POLL_SECONDS = 0.02


def job(workspace: Workspace, id: str, *, wait: Annotated[float, Field(ge=0, le=600)] = 0) -> Job:
    """A job with its report so far, after waiting up to `wait` seconds for it to end."""
    deadline = time.monotonic() + wait
    while True:
        with workspace.read() as tx:
            stored = _visible_job(tx, id)
            if stored.status not in jobs.OPEN or time.monotonic() >= deadline:
                return report(tx, stored, decisions.of_job(tx, id))
        time.sleep(POLL_SECONDS)


def list_jobs(
    workspace: Workspace,
    *,
    status: JobStatus | None = None,
    limit: PageSize = 100,
) -> list[Job]:
    """The newest jobs, without their fates."""
    with workspace.read() as tx:
        return [report(tx, each) for each in jobs.newest(tx, status, limit)]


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
    with workspace.write() as tx:
        count = jobs.requeue_failed(tx, session_id, utc_now())
    workspace.resources.wake_worker()
    return count


def report(tx: Transaction, stored: StoredJob, fates: Sequence[Fate] = ()) -> Job:
    touched = list(dict.fromkeys(fate.memory_id for fate in fates if fate.memory_id))
    return Job(
        id=stored.id,
        session_id=stored.session_id,
        status=stored.status,
        stored=stored.stop - stored.start,
        skipped=stored.skipped,
        masked=tuple(stored.masked),
        fates=tuple(fates),
        memories=tuple(m for m in memories.by_ids(tx, touched) if m.status != "withdrawn"),
        tokens=TokenUse(stored.input_tokens, stored.output_tokens),
        attempts=stored.attempts,
        error=stored.error,
        created_at=stored.created_at,
    )


def _visible_job(tx: Transaction, job_id: str) -> StoredJob:
    stored = jobs.get(tx, job_id)
    if stored is None or not tx.scope.sees(stored.agent_id, stored.project):
        raise NotFoundError(f"There is no job {job_id!r}. `winnowed jobs` lists them.")
    return stored
