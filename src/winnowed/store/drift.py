"""What drift checks read, and the measurements that they leave."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Row, and_

from winnowed.domain.drift import Measurement
from winnowed.domain.ids import new_id
from winnowed.store.schema.entities import entities, mentions
from winnowed.store.schema.memories import memories
from winnowed.store.schema.upkeep import drift_measurements as measurements
from winnowed.store.transaction import Condition, Transaction, in_chunks

MOST_POINTS = 2_000
_BELIEVED = memories.c.status.not_in(("retracted", "withdrawn"))


class Learned(NamedTuple):
    id: str
    session_id: str | None
    said_at: datetime


def learned_between(tx: Transaction, start: datetime, end: datetime) -> list[Learned]:
    """The memories that were first stated then, oldest first."""
    column = memories.c
    query = tx.select(memories, column.id, column.session_id, column.said_at)
    query = query.where(*_learned(tx, start, end)).order_by(column.said_at, column.id)
    return [Learned(*row) for row in tx.rows(query)]


def mentions_between(tx: Transaction, start: datetime, end: datetime) -> list[tuple[str, str]]:
    """The entities that those memories name, as pairs of memory and entity id."""
    learned = tx.select(memories, memories.c.id).where(*_learned(tx, start, end))
    query = tx.select(mentions, mentions.c.memory_id, mentions.c.entity_id)
    return [(row[0], row[1]) for row in tx.rows(query.where(mentions.c.memory_id.in_(learned)))]


def replace(
    tx: Transaction, window_days: int, ends: Sequence[datetime], new: Iterable[Measurement]
) -> None:
    """Store the measurements of these windows, whose subjects are entity ids."""
    tx.delete(measurements, *_of_scope(tx, window_days), measurements.c.at.in_(ends))
    shared = {
        "window_days": window_days,
        "agent_id": tx.scope.agent_id,
        "project": tx.scope.project,
    }
    rows = [{**asdict(each), **shared, "id": new_id("drift")} for each in new]
    for row in rows:
        row["entity_id"] = row.pop("subject")
    tx.insert(measurements, rows)


def history(tx: Transaction, window_days: int) -> list[Measurement]:
    """Oldest first, with entities by name."""
    named = and_(*tx.mine(entities), entities.c.id == measurements.c.entity_id)
    query = (
        tx.select(measurements, measurements, entities.c.name.label("subject"))
        .outerjoin(entities, named)
        .where(*_of_scope(tx, window_days))
        .order_by(measurements.c.at.desc(), measurements.c.id.desc())
    )
    return [_measurement_from(row) for row in reversed(tx.rows(query.limit(MOST_POINTS)))]


def erase_words(tx: Transaction) -> None:
    """Drop the words that measurements quote. The next check finds those that are still stored."""
    tx.update(measurements, measurements.c.kind != "schema", rising=[], falling=[])


def count_existing(tx: Transaction, memory_ids: Iterable[str]) -> int:
    return sum(
        tx.count(memories, memories.c.id.in_(chunk), _BELIEVED) for chunk in in_chunks(memory_ids)
    )


def _learned(tx: Transaction, start: datetime, end: datetime) -> list[Condition]:
    return [*tx.visible(memories), _BELIEVED, memories.c.said_at > start, memories.c.said_at <= end]


def _of_scope(tx: Transaction, window_days: int) -> list[Condition]:
    """Exactly this scope's: a wider scope's measurements quote memories that it cannot see."""
    column = measurements.c
    return [
        column.window_days == window_days,
        column.agent_id == tx.scope.agent_id,
        column.project == tx.scope.project,
    ]


def _measurement_from(row: Row[Any]) -> Measurement:
    fields = {name: getattr(row, name) for name in Measurement.__slots__}
    fields |= {name: tuple(fields[name]) for name in ("rising", "falling")}
    return Measurement(**fields)
