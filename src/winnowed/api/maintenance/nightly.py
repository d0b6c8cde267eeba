"""`maintain`: the nightly work for a whole store."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from winnowed import notes
from winnowed.api.maintenance.consolidating import consolidate
from winnowed.conversations.closing import reflect_idle
from winnowed.conversations.deriving import work_job
from winnowed.conversations.jobs.worker import Worker
from winnowed.domain.time import utc_now
from winnowed.domain.upkeep import Maintenance, UserUpkeep
from winnowed.errors import WinnowedError
from winnowed.store import integrity
from winnowed.upkeep.drift.checks import drift
from winnowed.upkeep.upgrading.steps import upgrade
from winnowed.workspace import Workspace

T = TypeVar("T")


def maintain(workspace: Workspace, *, now: datetime | None = None) -> Maintenance:
    """Finish due jobs and any upgrade. Reflect, consolidate, check drift and sync every user."""
    database = workspace.database
    worker = Worker(
        database, workspace.settings, lambda scope, id: work_job(workspace.scoped(scope), id)
    )
    jobs = worker.work_due()
    errors = []
    try:
        upgrade(workspace)
    except WinnowedError as error:
        errors.append(f"The store's upgrade is put off. {error}")
    workspace = workspace.renewed()
    with database.connect() as connection:
        scopes = integrity.users(connection)
    users = tuple(
        _maintain_user(workspace.scoped(scope), now or utc_now(), errors) for scope in scopes
    )
    return Maintenance(ok=not any(user.errors for user in users), jobs=jobs, users=users)


def _maintain_user(workspace: Workspace, now: datetime, so_far: Sequence[str]) -> UserUpkeep:
    """A step that fails is reported, and the others still run."""
    errors = list(so_far)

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
