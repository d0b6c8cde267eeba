"""The record of imports, and the changes that undoing or mending one makes to its sessions."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Row, Select, and_, bindparam, exists, func, union

from winnowed.domain.imports import HeldSession, Import, Origin, Timekeeping
from winnowed.domain.messages import Message
from winnowed.domain.time import in_offset, offset_seconds
from winnowed.errors import NotFoundError
from winnowed.store import entries
from winnowed.store.jobs import COLUMNS, StoredJob
from winnowed.store.schema.core import decisions, jobs, messages, sessions, traces
from winnowed.store.schema.episodes import episodes
from winnowed.store.schema.imports import imported_memories, imports
from winnowed.store.schema.memories import memories, memory_sources
from winnowed.store.transaction import Condition, Transaction, equal_to, in_chunks, in_scope

_VACANT = ""
"""The digest of a row that only keeps the place of a message whose import was undone."""
_MEND = messages.update().where(*in_scope(messages), messages.c.key == bindparam("message"))
_COVERS = and_(
    jobs.c.tenant == messages.c.tenant,
    jobs.c.user_id == messages.c.user_id,
    jobs.c.session_id == messages.c.session_id,
    jobs.c.start <= messages.c.position,
    jobs.c.stop > messages.c.position,
)


class StoredImport(NamedTuple):
    id: str
    name: str
    formats: list[str]
    created_at: datetime


def note(tx: Transaction, origin: Origin, now: datetime, held_until: datetime | None) -> None:
    if not tx.update(imports, imports.c.id == origin.id, held_until=held_until):
        ties = {"agent_id": tx.scope.agent_id, "project": tx.scope.project}
        tx.insert(imports, [asdict(origin) | ties | {"created_at": now, "held_until": held_until}])


def hold(tx: Transaction, import_id: str, until: datetime | None) -> None:
    tx.update(imports, imports.c.id == import_id, held_until=until)


def find(
    tx: Transaction, *, id: str | None = None, limit: int | None = None, offset: int = 0
) -> list[StoredImport]:
    """The visible ones, the newest first."""
    query = tx.select(imports, *imports.c[StoredImport._fields])
    query = query.where(*tx.visible(imports), *equal_to(imports, id=id))
    newest_first = query.order_by(imports.c.created_at.desc(), imports.c.id)
    return [StoredImport(*row) for row in tx.rows(newest_first.limit(limit).offset(offset))]


def get(tx: Transaction, import_id: str) -> StoredImport:
    for found in find(tx, id=import_id):
        return found
    raise NotFoundError(f"No import has the id {import_id!r} here. `imports` lists them.")


def jobs_of(tx: Transaction, import_id: str) -> list[StoredJob]:
    return _jobs(tx, jobs.c.import_id == import_id)


def jobs_in(tx: Transaction, session_id: str) -> list[StoredJob]:
    return _jobs(tx, jobs.c.session_id == session_id)


def _jobs(tx: Transaction, condition: Condition) -> list[StoredJob]:
    query = tx.select(jobs, *COLUMNS).where(
        condition, jobs.c.stop > jobs.c.start, *tx.visible(jobs)
    )
    return [StoredJob(*row) for row in tx.rows(query.order_by(jobs.c.session_id, jobs.c.start))]


def ids_by_session(tx: Transaction, session_ids: Iterable[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for chunk in in_chunks(set(session_ids)):
        for job in _jobs(tx, jobs.c.session_id.in_(chunk) & jobs.c.import_id.is_not(None)):
            if job.import_id is not None:
                found.setdefault(job.session_id, set()).add(job.import_id)
    return found


def times_of(job: StoredJob) -> Timekeeping | None:
    if not job.timekeeping:
        return None
    stored = Timekeeping(**job.timekeeping)
    return replace(stored, orders=tuple(stored.orders))


def unread(tx: Transaction, import_ids: Collection[str]) -> int:
    """Messages that wait for the models, without those of jobs that were given up."""
    left = tx.select(jobs, func.sum(jobs.c.stop - jobs.c.cursor)).where(*tx.visible(jobs))
    waiting = left.where(jobs.c.import_id.in_(list(import_ids)), jobs.c.due_at.is_not(None))
    return int(tx.rows(waiting)[0][0] or 0)


def describe(tx: Transaction, row: StoredImport) -> Import:
    work = jobs_of(tx, row.id)
    counted = _said(tx, row.id, messages.c.name, messages.c.owner, func.count())
    named = counted.where(messages.c.role == "user", messages.c.name.is_not(None))
    people = tx.rows(named.group_by(messages.c.name, messages.c.owner))
    speakers: dict[str, int] = {}
    for name, _, count in sorted(people, key=lambda person: (-person[2], person[0])):
        speakers[name] = speakers.get(name, 0) + count
    statuses, times = {job.status for job in work}, list(filter(None, map(times_of, work)))
    is_reading = bool(statuses - {"done", "failed"})
    return Import(
        id=row.id,
        name=row.name,
        formats=tuple(row.formats),
        status="reading" if is_reading else "failed" if "failed" in statuses else "done",
        created_at=row.created_at,
        conversations=len({job.session_id for job in work}),
        messages=sum(job.stop - job.start for job in work),
        unread=sum(job.stop - job.cursor for job in work),
        memories=_count_memories(tx, row.id),
        speakers=speakers,
        me=tuple(sorted(name for name, is_owner, _ in people if is_owner)),
        timezone=next((each.zone or "UTC" for each in times if each.anchor != "offset"), None),
        date_order=next((each.date_order for each in times if each.orders), None),
        error=next((job.error for job in work if job.error), None),
    )


def _said(tx: Transaction, import_id: Any, *columns: Any) -> Select[*tuple[Any, ...]]:
    query = tx.select(jobs, *columns).join(messages, _COVERS)
    return query.where(jobs.c.import_id == import_id, *tx.visible(jobs))


def _count_memories(tx: Transaction, import_id: str) -> int:
    citing = memory_sources.c.message_key.in_(_said(tx, import_id, messages.c.key))
    drawn = tx.select(memory_sources, memory_sources.c.memory_id).where(citing)
    made = memories.c.id.in_(union(drawn, _brought(tx, import_id)))
    return tx.count(memories, made, memories.c.status != "withdrawn")


def _brought(tx: Transaction, import_id: Any) -> Select[*tuple[Any, ...]]:
    table = imported_memories
    return tx.select(table, table.c.memory_id).where(table.c.import_id == import_id)


def memory_ids(tx: Transaction, import_id: str) -> list[str]:
    return [row.memory_id for row in tx.rows(_brought(tx, import_id))]


def add_memory(tx: Transaction, import_id: str, memory_id: str) -> None:
    row = {"import_id": import_id, "memory_id": memory_id}
    if not tx.count(imported_memories, *(imported_memories.c[name] == row[name] for name in row)):
        tx.insert(imported_memories, [row])


def held_sessions(tx: Transaction, session_ids: Iterable[str]) -> list[HeldSession]:
    said: dict[str, list[Row[Any]]] = {}
    orders: dict[str, Any] = {}
    columns = messages.c["session_id", "id", "at", "utc_offset"]
    query = tx.select(messages, columns).where(messages.c.digest != _VACANT, *tx.visible(messages))
    for chunk in in_chunks(set(session_ids)):
        chosen = query.where(messages.c.session_id.in_(chunk)).order_by(messages.c.position)
        for row in tx.rows(chosen):
            said.setdefault(row.session_id, []).append(row)
        for job in _jobs(tx, jobs.c.session_id.in_(chunk)):
            orders.setdefault(job.session_id, (times_of(job) or Timekeeping()).date_order)
    return [
        HeldSession(
            id=id,
            opened_at=in_offset(rows[0].at, rows[0].utc_offset),
            date_order=orders.get(id),
            message_ids=tuple(row.id for row in rows),
        )
        for id, rows in said.items()
    ]


def mend_messages(tx: Transaction, mended: Sequence[Message]) -> None:
    """Store who said these and when."""
    rows = [
        tx.parameters(message=m.key, owner=m.owner, at=m.at, utc_offset=offset_seconds(m.at))
        for m in mended
    ]
    if rows:
        tx.connection.execute(_MEND, rows)
    for session_id in {message.session_id for message in mended}:
        _fit_session(tx, session_id)


def drop_decisions(tx: Transaction, job_ids: Iterable[str]) -> None:
    for chunk in in_chunks(job_ids):
        tx.delete(decisions, decisions.c.job_id.in_(chunk), decisions.c.memory_id.is_(None))


def vacate(tx: Transaction, erased: Collection[Message]) -> None:
    """Leave nothing by which these would be known if they came again."""
    for chunk in in_chunks(message.key for message in erased):
        tx.update(messages, messages.c.key.in_(chunk), digest=_VACANT, id=messages.c.key)
    for session_id in {message.session_id for message in erased}:
        here = messages.c.session_id == session_id
        vacant = tx.select(messages, messages.c.position).where(here, messages.c.digest == _VACANT)
        tx.delete(traces, traces.c.session_id == session_id, traces.c.position.in_(vacant))
        _fit_session(tx, session_id)


def _fit_session(tx: Transaction, session_id: str) -> None:
    """Trim the vacant rows off its end, and take its extent from what is left."""
    here, this = messages.c.session_id == session_id, sessions.c.id == session_id
    extent = (func.min(messages.c.at), func.max(messages.c.at), func.max(messages.c.position))
    query = tx.select(messages, *extent).where(here, messages.c.digest != _VACANT)
    ((first, last, position),) = tx.rows(query)
    count = 0 if position is None else position + 1
    tx.delete(messages, here, messages.c.position >= count)
    if count:
        tx.update(sessions, this, started_at=first, ended_at=last, message_count=count)
    else:
        tx.delete(sessions, this)
        tx.delete(jobs, jobs.c.session_id == session_id)
    # An episode that counts more messages than there are would pass for that of the next ones.
    outgrown = (episodes.c.session_id == session_id, episodes.c.message_count > count)
    entries.remove(
        tx, [row.id for row in tx.rows(tx.select(episodes, episodes.c.id).where(*outgrown))]
    )
    tx.delete(episodes, *outgrown)


def remove(tx: Transaction, import_id: str) -> None:
    tx.delete(jobs, jobs.c.import_id == import_id, *tx.visible(jobs))
    if not tx.count(jobs, jobs.c.import_id == import_id):
        tx.delete(imported_memories, imported_memories.c.import_id == import_id)
        tx.delete(imports, imports.c.id == import_id)


def erase_names(tx: Transaction, ids: Collection[str]) -> None:
    """Of these imports, and of those of which nothing is left."""
    said = _said(tx, imports.c.id, 1).where(messages.c.visibility != "erased").correlate(imports)
    stated = exists().where(
        *tx.mine(imported_memories),
        *tx.mine(memories),
        imported_memories.c.import_id == imports.c.id,
        imported_memories.c.memory_id == memories.c.id,
    )
    gone = imports.c.id.in_(list(ids)) | (~said.exists() & ~stated.correlate(imports))
    tx.update(imports, imports.c.name != "", gone, name="")
