"""Entities, their aliases, the memories that mention them, and their relations."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, NamedTuple, get_args

from sqlalchemy import Select, Table, and_, bindparam, func, not_, or_, select

from winnowed.domain.entities import Entity, EntityKind, Mention, Relation
from winnowed.domain.memory import Ending, Form, Memory, Status
from winnowed.store.schema.entities import entities, entity_aliases, mentions, relations
from winnowed.store.schema.memories import HAS_ENDED, ONCE_HELD, held_at, memories
from winnowed.store.transaction import Condition, Transaction, in_chunks, in_scope

_MOST_RELATIONS = 500
_NOT_ACTIVE = [status for status in get_args(Status) if status != "active"]
_ACTIVE = memories.c.status == "active"
_STATED = ("subject_id", "predicate", "object_id", "memory_id")


@dataclass(frozen=True, slots=True)
class Alias:
    key: str
    entity: Entity
    exact: bool
    """False where the key is only a hint: one word of a longer name, or its spelling key."""


class AliasKey(NamedTuple):
    key: str
    entity_id: str
    name: str | None
    """None where the key is only a hint."""


@dataclass(frozen=True, slots=True)
class Stated:
    """A relation, with what its memory says of whether it holds."""

    relation: Relation
    status: Status
    form: Form
    ending: Ending | None
    superseded_by: str | None
    at: datetime
    valid_to: datetime | None


def _join(table: Table, column: str, other: Table) -> Condition:
    same_user = (table.c.tenant == other.c.tenant, table.c.user_id == other.c.user_id)
    return and_(*same_user, table.c[column] == other.c.id)


_BY_KEYS = (
    select(entity_aliases.c.key, entity_aliases.c.name, *entities.c["id", "name", "kind"])
    .join_from(entity_aliases, entities, _join(entity_aliases, "entity_id", entities))
    .where(*in_scope(entity_aliases), entity_aliases.c.key.in_(bindparam("keys", expanding=True)))
)


def aliases(tx: Transaction, keys: Iterable[str]) -> list[Alias]:
    return [
        Alias(key, Entity(entity_id, name, kind), alias is not None)
        for chunk in in_chunks(keys)
        for key, alias, entity_id, name, kind in tx.rows(_BY_KEYS, keys=chunk)
    ]


def called(tx: Transaction, keys: Iterable[str]) -> list[Entity]:
    """The entities that a query's keys name. A longer name hides the shorter ones inside it."""
    found = aliases(tx, keys)
    exact = {alias.key for alias in found if alias.exact}
    chosen = {
        alias.entity.id: alias.entity
        for alias in found
        if (alias.exact or (alias.key not in exact and alias.entity.kind == "person"))
        and not any(alias.key != key and f" {alias.key} " in f" {key} " for key in exact)
    }
    return list(chosen.values())


def relations_of(
    tx: Transaction, entity_ids: Iterable[str], as_of: datetime | None = None
) -> list[Relation]:
    """The newest relations, in either direction, whose memories hold now or held at `as_of`."""
    query = _with_memory(tx, relations, as_of, *relations.c[_STATED])
    query = query.order_by(relations.c.memory_id.desc()).limit(_MOST_RELATIONS)
    found = (
        Relation(*row)
        for chunk in in_chunks(entity_ids)
        for side in (relations.c.subject_id, relations.c.object_id)
        for row in tx.rows(query.where(side.in_(chunk)))
    )
    return list(dict.fromkeys(found))


def roles_of(tx: Transaction, entity_ids: Iterable[str]) -> list[tuple[str, str, str]]:
    """Subject, predicate and object of what these have been to others, unless retracted."""
    columns = relations.c["subject_id", "predicate", "object_id"]
    query = tx.select(relations, *columns).join(memories, _join(relations, "memory_id", memories))
    query = query.where(memories.c.status != "retracted").distinct()
    return [
        (subject, predicate, entity_id)
        for chunk in in_chunks(entity_ids)
        for subject, predicate, entity_id in tx.rows(query.where(relations.c.object_id.in_(chunk)))
    ]


def statements_of(tx: Transaction, entity_ids: Collection[str]) -> list[Stated]:
    """The relations, present or past, whose subject is among the entities, the latest first."""
    said = memories.c["status", "form", "ending", "superseded_by", "last_said_at", "valid_to"]
    query = tx.select(relations, *relations.c[_STATED], *said)
    query = query.join(memories, _join(relations, "memory_id", memories))
    query = query.where(_ACTIVE | HAS_ENDED, *tx.visible(memories))
    # By subject only: an object such as a city can have a great many relations.
    found = (
        Stated(Relation(*row[: len(_STATED)]), *row[len(_STATED) :])
        for chunk in in_chunks(entity_ids)
        for row in tx.rows(query.where(relations.c.subject_id.in_(chunk)))
    )
    return sorted(found, key=lambda each: (each.at, each.relation.memory_id), reverse=True)


def relations_from(tx: Transaction, memory_ids: Iterable[str]) -> list[Relation]:
    query = tx.select(relations, *relations.c[_STATED])
    return [
        Relation(*row)
        for chunk in in_chunks(memory_ids)
        for row in tx.rows(query.where(relations.c.memory_id.in_(chunk)))
    ]


def replaced_by(tx: Transaction, later: Sequence[Memory]) -> list[tuple[str, Relation]]:
    """The relations to which these memories gave a new value, each after that memory's id."""
    query = tx.select(relations, memories.c.superseded_by, *relations.c[_STATED])
    query = query.join(memories, _join(relations, "memory_id", memories))
    query = query.where(memories.c.ending == "changed")
    return [
        (row[0], Relation(*row[1:]))
        for memory in later
        for row in tx.rows(
            query.where(memories.c.lineage == memory.lineage, memories.c.superseded_by == memory.id)
        )
    ]


def mentioning(
    tx: Transaction, entity_ids: Iterable[str], limit: int | None = None
) -> list[tuple[str, str]]:
    """Pairs of entity and memory id, whatever the status: the newest `limit` for each entity."""
    query = tx.select(mentions, mentions.c.entity_id, mentions.c.memory_id)
    query = query.order_by(mentions.c.memory_id.desc()).limit(limit)
    return [
        (row.entity_id, row.memory_id)
        for entity_id in entity_ids
        for row in tx.rows(query.where(mentions.c.entity_id == entity_id))
    ]


def mentions_in(tx: Transaction, memory_ids: Iterable[str]) -> list[Mention]:
    return _mentions(tx, "memory_id", memory_ids)


def mentions_of(tx: Transaction, entity_ids: Iterable[str]) -> list[Mention]:
    return _mentions(tx, "entity_id", entity_ids)


def _mentions(tx: Transaction, column: str, values: Iterable[str]) -> list[Mention]:
    query = tx.select(mentions, *(mentions.c[name] for name in Mention.__slots__))
    return [
        Mention(*row)
        for chunk in in_chunks(sorted(set(values)))
        for row in tx.rows(query.where(mentions.c[column].in_(chunk)))
    ]


def by_ids(tx: Transaction, ids: Iterable[str]) -> list[Entity]:
    """Without their aliases, whatever memories name them."""
    query = tx.select(entities, *entities.c["id", "name", "kind"])
    return [
        Entity(*row)
        for chunk in in_chunks(ids)
        for row in tx.rows(query.where(entities.c.id.in_(chunk)))
    ]


def of_memory(tx: Transaction, memory_id: str) -> list[Entity]:
    """Those that it names, by name."""
    named = tx.select(mentions, mentions.c.entity_id).where(mentions.c.memory_id == memory_id)
    query = tx.select(entities, *entities.c["id", "name", "kind"]).where(entities.c.id.in_(named))
    return [Entity(*row) for row in tx.rows(query.order_by(entities.c.name))]


def listing(
    tx: Transaction,
    *,
    ids: Collection[str] | None = None,
    kind: EntityKind | None = None,
    key_part: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    past: bool = False,
) -> list[Entity]:
    """The entities that visible active memories name, the most mentioned first.

    `key_part` is part of an exact alias's key. With `past`, the memories that once held count too.
    """
    conditions = [entities.c.kind == kind] if kind else []
    if ids is not None:
        conditions.append(entities.c.id.in_(ids))
    if key_part is not None:
        alias = entity_aliases.c
        alike = alias.key.contains(key_part, autoescape=True), alias.name.is_not(None)
        conditions.append(
            entities.c.id.in_(tx.select(entity_aliases, alias.entity_id).where(*alike))
        )
    # Most memories count, so listing those that do not is far quicker than joining the rest.
    gone = memories.c.status.in_(_NOT_ACTIVE)
    left_out = or_(
        gone & ONCE_HELD.is_not(True) if past else gone, *map(not_, tx.visible(memories))
    )
    hidden = tx.select(memories, memories.c.id).where(left_out).distinct().subquery()
    chosen = tx.select(entities, entities.c.id).where(*conditions)
    count = func.count().label("mentions")
    counted = (
        tx.select(mentions, mentions.c.entity_id, count)
        .outerjoin(hidden, hidden.c.id == mentions.c.memory_id)
        .where(hidden.c.id.is_(None), *([mentions.c.entity_id.in_(chosen)] if conditions else []))
        .group_by(mentions.c.entity_id)
        .order_by(count.desc(), mentions.c.entity_id)
        .limit(limit)
        .offset(offset)
        .subquery()
    )
    query = (
        tx.select(entities, *entities.c["id", "name", "kind"], counted.c.mentions)
        .join(counted, counted.c.entity_id == entities.c.id)
        .order_by(counted.c.mentions.desc(), entities.c.id)
    )
    rows = tx.rows(query)
    names = names_of(tx, (row.id for row in rows))
    return [
        Entity(row.id, row.name, row.kind, tuple(sorted(names[row.id] - {row.name})), row.mentions)
        for row in rows
    ]


def names_of(tx: Transaction, entity_ids: Iterable[str]) -> dict[str, set[str]]:
    names: dict[str, set[str]] = defaultdict(set)
    query = tx.select(entity_aliases).where(entity_aliases.c.name.is_not(None))
    for chunk in in_chunks(entity_ids):
        for row in tx.rows(query.where(entity_aliases.c.entity_id.in_(chunk))):
            names[row.entity_id].add(row.name)
    return names


def insert(tx: Transaction, new: Iterable[Entity], now: datetime) -> None:
    rows = (
        {"id": each.id, "name": each.name, "kind": each.kind, "created_at": now} for each in new
    )
    tx.insert(entities, rows)


def describe(tx: Transaction, entity_id: str, name: str, kind: EntityKind) -> None:
    tx.update(entities, entities.c.id == entity_id, name=name, kind=kind)


def add_aliases(tx: Transaction, new: Iterable[AliasKey]) -> None:
    tx.insert(entity_aliases, (each._asdict() for each in new))


def link(tx: Transaction, named: Iterable[Mention], related: Iterable[Relation]) -> None:
    tx.insert(mentions, map(asdict, named))
    tx.insert(relations, ({name: getattr(each, name) for name in _STATED} for each in related))


def unlink(tx: Transaction, memory_ids: Iterable[str]) -> None:
    """Take memories out of the graph. The names that they gave are the caller's to rebuild."""
    for chunk in in_chunks(memory_ids):
        tx.delete(mentions, mentions.c.memory_id.in_(chunk))
        tx.delete(relations, relations.c.memory_id.in_(chunk))


def unmention(tx: Transaction, memory_id: str, entity_ids: Sequence[str]) -> None:
    """Take from a memory the entities that it no longer names. The caller rebuilds their names."""
    related = relations.c.subject_id.in_(entity_ids) | relations.c.object_id.in_(entity_ids)
    tx.delete(relations, relations.c.memory_id == memory_id, related)
    tx.delete(mentions, mentions.c.memory_id == memory_id, mentions.c.entity_id.in_(entity_ids))


def names_mentioned(tx: Transaction, entity_ids: Sequence[str]) -> dict[str, list[str]]:
    """By entity, the names that its mentions use."""
    query = tx.select(mentions, mentions.c.entity_id, mentions.c.name).distinct()
    used: dict[str, list[str]] = {}
    for row in tx.rows(query.where(mentions.c.entity_id.in_(entity_ids)).order_by(mentions.c.name)):
        used.setdefault(row.entity_id, []).append(row.name)
    return used


def replace_aliases(tx: Transaction, entity_ids: Sequence[str], new: Sequence[AliasKey]) -> None:
    """An entity that is left with none is deleted."""
    kept = {each.entity_id for each in new}
    tx.delete(entity_aliases, entity_aliases.c.entity_id.in_(entity_ids))
    add_aliases(tx, new)
    tx.delete(entities, entities.c.id.in_([each for each in entity_ids if each not in kept]))


def _with_memory(
    tx: Transaction, table: Table, as_of: datetime | None, *columns: Any
) -> Select[Any]:
    """Rows of the table whose memory is visible, and holds now or held at `as_of`."""
    holds = held_at(as_of) if as_of else _ACTIVE & (memories.c.form != "past")
    joined = tx.select(table, *columns).join(memories, _join(table, "memory_id", memories))
    return joined.where(holds, *tx.visible(memories))
