"""The record of each candidate's fate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

from sqlalchemy import Row, Select, bindparam, exists, func, or_, select

from winnowed.domain.reports import Fate, Outcome, Stage
from winnowed.store.schema.core import decisions, messages
from winnowed.store.schema.memories import memories
from winnowed.store.transaction import Transaction, equal_to, in_chunks, in_scope
from winnowed.store.word_filters import Sought, holding

# Judged when it is read, so that undoing a withdrawal brings the words back.
_IS_WITHDRAWN = or_(
    exists().where(
        *in_scope(memories),
        memories.c.id == decisions.c.memory_id,
        memories.c.status == "withdrawn",
    ),
    decisions.c.memory_id.is_(None)
    & exists().where(
        *in_scope(messages),
        messages.c.key == decisions.c.message_key,
        messages.c.visibility == "withdrawn",
    ),
).label("is_withdrawn")
_OF_JOB = select(decisions, _IS_WITHDRAWN).where(
    *in_scope(decisions), decisions.c.job_id == bindparam("job")
)


def record(tx: Transaction, fates: Iterable[Fate], job_id: str | None = None) -> None:
    shared = {"job_id": job_id, "agent_id": tx.scope.agent_id, "project": tx.scope.project}
    rows = ({name: getattr(fate, name) for name in Fate.__slots__} | shared for fate in fates)
    tx.insert(decisions, rows)


def of_job(tx: Transaction, job_id: str) -> list[Fate]:
    """A job's decisions, in the order of the conversation."""
    fates = [_shown(row) for row in tx.rows(_OF_JOB, job=job_id)]
    return sorted(fates, key=lambda fate: (fate.message_key or "", fate.start, fate.id))


def find(
    tx: Transaction,
    *,
    id: str | None = None,
    outcome: Outcome | None = None,
    stage: Stage | None = None,
    reason: str | None = None,
    session_id: str | None = None,
    memory_id: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    before: str | None = None,
    sought: Sought | None = None,
    limit: int | None = None,
) -> list[Fate]:
    """The visible decisions that have all that is given, newest first. `before` is an id."""
    ids = {"id": id, "session_id": session_id, "memory_id": memory_id}
    query = _newest_first(tx).where(
        *equal_to(decisions, outcome=outcome, stage=stage, reason=reason, **ids)
    )
    if before is not None:
        query = query.where(decisions.c.id < before)
    if since is not None:
        query = query.where(decisions.c.at >= since)
    if until is not None:
        query = query.where(decisions.c.at <= until)
    if not sought or not sought.words:
        return [_shown(row) for row in tx.rows(query.limit(limit))]
    query = query.where(holding([decisions.c.text], [max(sought.words, key=len)]))
    with tx.connection.execute(query, tx.parameters()) as rows:
        fates = (fate for fate in map(_shown, rows) if sought.are_in(fate.text))
        return list(islice(fates, limit))


def kept_from_talk(tx: Transaction, limit: int) -> list[Fate]:
    """The newest visible decisions that led from a message to a memory."""
    both = decisions.c.message_key.is_not(None), decisions.c.memory_id.is_not(None)
    return [_shown(row) for row in tx.rows(_newest_first(tx).where(*both).limit(limit))]


def _newest_first(tx: Transaction) -> Select[*tuple[Any, ...]]:
    query = tx.select(decisions, decisions, _IS_WITHDRAWN).where(*tx.visible(decisions))
    return query.order_by(decisions.c.id.desc())


def counts(tx: Transaction) -> dict[tuple[Stage, Outcome, str], int]:
    """Of the visible decisions, by stage, outcome and reason."""
    groups = decisions.c["stage", "outcome", "reason"]
    query = tx.select(decisions, *groups, func.count()).where(*tx.visible(decisions))
    return {
        (row.stage, row.outcome, row.reason): row[-1] for row in tx.rows(query.group_by(*groups))
    }


def erase(
    tx: Transaction,
    ids: Iterable[str],
    memory_ids: Iterable[str],
    cuts: Mapping[str, Sequence[tuple[int, int]]],
) -> None:
    """Delete these decisions, and those that gave these memories or quote these spans."""
    column = decisions.c
    for chunk in in_chunks(memory_ids):
        tx.delete(decisions, column.memory_id.in_(chunk))
        tx.delete(decisions, column.target_id.in_(chunk), column.memory_id.is_(None))
        tx.update(decisions, column.target_id.in_(chunk), target_id=None)
    query = tx.select(decisions, column.id, column.message_key, column.start, column.end)
    overlapping = [
        row.id
        for chunk in in_chunks(cuts)
        for row in tx.rows(query.where(column.message_key.in_(chunk)))
        if any(start < row.end and row.start < end for start, end in cuts[row.message_key])
    ]
    for chunk in in_chunks({*ids, *overlapping}):
        tx.delete(decisions, column.id.in_(chunk))


def fate_from(row: Row[Any]) -> Fate:
    """With its words, even if they were withdrawn."""
    return Fate(**{name: getattr(row, name) for name in Fate.__slots__})


def _shown(row: Row[Any]) -> Fate:
    return replace(fate_from(row), text="") if row.is_withdrawn else fate_from(row)
