"""`maintain`: the nightly work for a whole store."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from winnowed.domain.time import utc_now
from winnowed.domain.upkeep import Maintenance, UserUpkeep
from winnowed.engine.consolidating import consolidate
from winnowed.engine.pipeline import work_job
from winnowed.engine.reflection import reflect_idle
from winnowed.errors import WinnowedError
from winnowed.exchange import notes
from winnowed.jobs.worker import Worker
from winnowed.lifecycle.drift.checks import drift
from winnowed.store import integrity
from winnowed.workspace import Workspace

T = TypeVar("T")


def maintain(workspace: Workspace, *, now: datetime | None = None) -> Maintenance:
    """Work the due jobs. Then reflect, consolidate, check drift and sync, for every user."""
    database = workspace.database
    worker = Worker(
        database, workspace.settings, lambda scope, id: work_job(workspace.scoped(scope), id)
    )
    jobs = worker.work_due()
    with database.connect() as connection:
        scopes = integrity.users(connection)
    users = tuple(_maintain_user(workspace.scoped(scope), now or utc_now()) for scope in scopes)
    return Maintenance(ok=not any(user.errors for user in users), jobs=jobs, users=users)


def _maintain_user(workspace: Workspace, now: datetime) -> UserUpkeep:
    """A step that fails is reported, and the others still run."""
    errors: list[str] = []

    def attempt(step: Callable[[], T]) -> T | None:
        try:
            return step()
        except WinnowedError as error:
            errors.append(str(error))
            return None

    def write_notes(reason: str) -> None:
        if synced:
            notes.keep_in_step(workspace, reason)

    attempt(lambda: notes.erase_notes(workspace))
    synced = attempt(lambda: notes.sync_notes(workspace)) if workspace.settings.notes else None
    reflected = attempt(lambda: reflect_idle(workspace, now=now)) or ()
    write_notes("reflect")
    consolidation = attempt(lambda: consolidate(workspace, now=now))
    report = attempt(lambda: drift(workspace, now=now))
    write_notes("consolidate")
    findings = report.findings if report else ()
    return UserUpkeep(
        tenant=workspace.scope.tenant,
        user_id=workspace.scope.user_id,
        episodes=len(reflected),
        consolidation=consolidation,
        drift=tuple(each for each in findings if each.measurement.at >= now),
        notes=synced,
        errors=tuple(dict.fromkeys(errors)),
    )
