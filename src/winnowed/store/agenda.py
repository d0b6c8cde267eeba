"""The plans and tasks that are open."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import and_, func, or_

from winnowed.domain.entities import OWNER
from winnowed.domain.memory import Memory
from winnowed.store import memories as stored
from winnowed.store.schema.memories import memories
from winnowed.store.transaction import Condition, Transaction, in_chunks

_column = memories.c
_LAY_AHEAD = and_(
    _column.type == "event", _column.form != "past", _column.occurred_start > _column.said_at
)
_INTENDED = or_(_column.form.in_(("plan", "task")), _LAY_AHEAD)
"""`Memory.progress` in SQL."""
_ENDS = func.coalesce(_column.occurred_end, _column.valid_to)
_OWN = (_column.speaker.is_(None), or_(_column.subject.is_(None), _column.subject == OWNER))


def open_ids(tx: Transaction, now: datetime, *, everyone: bool) -> tuple[list[str], list[str]]:
    """In the agenda's order: of tasks and undated plans, and of the plans that are coming."""
    is_task = _column.form == "task"
    conditions: list[Condition] = [_column.status == "active", _INTENDED, *tx.visible(memories)]
    conditions += [or_(is_task, _ENDS.is_(None), now < _ENDS), *(() if everyone else _OWN)]
    starts = func.coalesce(_column.occurred_start, _column.valid_to)
    query = tx.select(memories, _column.id, and_(~is_task, _ENDS.is_not(None))).where(*conditions)
    order = (starts.nulls_last(), is_task.desc(), _column.last_said_at.desc(), _column.id)
    rows = tx.rows(query.order_by(*order))
    return [id for id, coming in rows if not coming], [id for id, coming in rows if coming]


def moved_versions(tx: Transaction, lineages: Iterable[str]) -> list[Memory]:
    """Without their sources."""
    return [
        version
        for chunk in in_chunks(lineages)
        for version in stored.find_bare(tx, _column.lineage.in_(chunk), _column.ending.is_not(None))
        if version.progress == "moved"
    ]
