"""Leases, back-off, and giving up."""

from datetime import datetime, timedelta

from winnowed.config import Settings
from winnowed.domain.scope import Scope
from winnowed.domain.time import utc_now
from winnowed.errors import WinnowedError
from winnowed.store import jobs
from winnowed.store.database import Database

MAX_ATTEMPTS = 5
LOCAL_LEASE_SECONDS = 10


def lease_end(settings: Settings) -> datetime:
    """When others may assume that a worker died. Too early only wastes work; nothing doubles."""
    waiting = settings.llm_timeout * (settings.llm_retries + 1) * 2 if settings.llm else 0
    return utc_now() + timedelta(seconds=LOCAL_LEASE_SECONDS + waiting)


def record_failure(database: Database, scope: Scope, job_id: str, error: Exception) -> None:
    """Queue the job again after a pause that doubles each time, or mark it failed."""
    # Another library's message could quote the conversation.
    cause = str(error) if isinstance(error, WinnowedError) else f"Internal {type(error).__name__}."
    with database.write(scope) as tx:
        job = jobs.get(tx, job_id)
        if job is None or job.status == "done":
            return
        again = job.attempts + 1 < MAX_ATTEMPTS
        jobs.change(
            tx,
            job_id,
            attempts=job.attempts + 1,
            status="queued" if again else "failed",
            due_at=utc_now() + timedelta(seconds=2**job.attempts) if again else None,
            error=cause,
        )
