"""Check the whole store, and rebuild what can be rebuilt from its records."""

from collections.abc import Sequence

from winnowed.domain.upkeep import Checkup, Fault
from winnowed.errors import ModelError, WinnowedError
from winnowed.notes import erase_notes
from winnowed.store import integrity, jobs, snapshots
from winnowed.store.database import Database
from winnowed.store.integrity import Rule
from winnowed.upkeep.reindexing import reindex
from winnowed.workspace import Workspace

_RESTORE = "Restore a backup, or export what can be read and import it into a new store."
_REPAIR = "Run `winnowed doctor` without --check."


def doctor(workspace: Workspace, *, repair: bool = True, rebuild: bool = False) -> Checkup:
    """Check the database and every user's records.

    With `repair`, what is derived from the records is made again where it is wrong, unfinished
    erasures are finished, missing models are fetched, and the write-ahead log is cleared.
    `rebuild` remakes every index.
    """
    database = workspace.database
    faults = _check_database(database, repair, rebuild)
    if not all(fault.repaired for fault in faults):
        # Writing to a damaged file could only make it worse.
        return Checkup(ok=False, users=0, faults=tuple(faults), rebuilt=0, failed_jobs=0)
    with database.connect() as connection:
        users = [workspace.scoped(scope) for scope in integrity.users(connection)]
    faults += _fetch_models(workspace) if repair else []
    rules, rebuilt, failed_jobs = integrity.rules(), 0, 0
    for user in users:
        faults += _check_snapshot(user, repair)
        broken = _broken(user, rules)
        if repair:
            _delete_orphans(user, [rule for rule, _ in broken if rule.repair == "delete"])
            faults += _finish_erasures(user)
        if rebuild or (repair and any(rule.repair == "rebuild" for rule, _ in broken)):
            reindex(user)
            rebuilt += 1
        left = _broken(user, [rule for rule, _ in broken])
        for rule, count in broken:
            repaired = all(rule is not other for other, _ in left)
            remedy = None if repaired else _REPAIR if rule.repair and not repair else _RESTORE
            faults.append(_fault(user, rule.message, count, remedy))
        with user.read() as tx:
            failed_jobs += jobs.count(tx, ["failed"])
    if repair:
        snapshots.sweep(database)
        database.purge(wait=True)
    return Checkup(
        ok=all(fault.repaired for fault in faults),
        users=len(users),
        faults=tuple(faults),
        rebuilt=rebuilt,
        failed_jobs=failed_jobs,
    )


def _check_database(database: Database, repair: bool, rebuild: bool) -> list[Fault]:
    with database.connect() as connection:
        found = left = integrity.damage(connection)
    only_indexes = all("index" in line for line in found)
    if only_indexes and (rebuild or (found and repair)):
        with database.connect(write=True) as connection:
            integrity.reindex(connection)
            left = integrity.damage(connection)
    remedy = None if not left else _REPAIR if only_indexes and not repair else _RESTORE
    return [Fault(message=line, repaired=not left, remedy=remedy) for line in left or found]


def _fetch_models(workspace: Workspace) -> list[Fault]:
    try:
        workspace.load_models()
    except ModelError as error:
        return [Fault(message="A model is not ready", remedy=str(error))]
    return []


def _check_snapshot(workspace: Workspace, repair: bool) -> list[Fault]:
    if cause := workspace.resources.keeper.check(workspace.scope, repair=repair):
        message = f"The snapshot of the search index must be made again: {cause}"
        return [_fault(workspace, message, 1, None if repair else _REPAIR)]
    return []


def _broken(workspace: Workspace, rules: Sequence[Rule]) -> list[tuple[Rule, int]]:
    with workspace.read() as tx:
        return [(rule, count) for rule in rules if (count := rule.count_broken(tx))]


def _delete_orphans(workspace: Workspace, rules: Sequence[Rule]) -> None:
    if rules:
        with workspace.write() as tx:
            for rule in rules:
                rule.delete_broken(tx)


def _finish_erasures(workspace: Workspace) -> list[Fault]:
    try:
        erase_notes(workspace)
    except WinnowedError as error:
        return [_fault(workspace, "A folder of notes may still hold erased text", 1, str(error))]
    return []


def _fault(workspace: Workspace, message: str, count: int, remedy: str | None) -> Fault:
    return Fault(
        message=message,
        count=count,
        tenant=workspace.scope.tenant,
        user_id=workspace.scope.user_id,
        repaired=remedy is None,
        remedy=remedy,
    )
