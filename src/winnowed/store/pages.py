"""Pages, and the live queries that fill them."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import Select, Text, and_, cast, func, or_

from winnowed.domain.entities import OWNER
from winnowed.domain.memory import Memory
from winnowed.domain.pages import Subject
from winnowed.store import memories as stored
from winnowed.store.schema.entities import mentions
from winnowed.store.schema.memories import HAS_ENDED, changes, memories
from winnowed.store.schema.upkeep import pages
from winnowed.store.transaction import Condition, Transaction, in_chunks

PROFILE = Subject("profile")
_NO_TOPIC = "other"
_TAGS = cast(memories.c.tags, Text)
_ACTIVE = memories.c.status == "active"
# What the user has said of themselves, on purpose or in more than one session.
_IN_PROFILE = and_(
    memories.c.speaker.is_(None),
    memories.c.type != "event",
    or_(memories.c.subject.is_(None), memories.c.subject == OWNER),
    or_(memories.c.session_id.is_(None), memories.c.pinned),
)


def undone_changes(tx: Transaction) -> Select[str]:
    return tx.select(changes, changes.c.id).where(changes.c.undone_at.is_not(None))


def subjects(tx: Transaction, page_ids: Collection[str] | None = None) -> list[Subject]:
    """The subjects that have a page, or one of these pages."""
    query = tx.select(pages).where(pages.c.change_id.not_in(undone_changes(tx)))
    query = query if page_ids is None else query.where(pages.c.id.in_(page_ids))
    return sorted(Subject(row.kind, row.subject) for row in tx.rows(query))


def add(tx: Transaction, new: Collection[Subject], change_id: str) -> None:
    _delete(tx, new)
    rows = ({"id": each.page_id, "kind": each.kind, "subject": each.name} for each in new)
    tx.insert(pages, ({**row, "change_id": change_id} for row in rows))


def sizes(tx: Transaction) -> Counter[Subject]:
    """How many visible, active memories there are on each subject, with or without a page."""
    shown = (_ACTIVE, *tx.visible(memories))
    counted = Counter({PROFILE: tx.count(memories, *shown, _IN_PROFILE)})
    for topic, count in _topic_counts(tx, *shown):
        counted[topic] += count
    named = (
        tx.select(mentions, mentions.c.entity_id, func.count())
        .where(mentions.c.memory_id.in_(tx.select(memories, memories.c.id).where(*shown)))
        .where(mentions.c.entity_id != OWNER)
        .group_by(mentions.c.entity_id)
    )
    counted.update({Subject("entity", entity): count for entity, count in tx.rows(named)})
    return counted


def members(tx: Transaction, subject: Subject, limit: int) -> tuple[list[Memory], int]:
    """The best confirmed of the visible, active memories on a subject, and how many there are."""
    column = memories.c
    query = tx.select(memories, column.id, column.category, _TAGS)
    query = query.where(_ACTIVE, *tx.visible(memories), _may_be_on(tx, subject)).order_by(
        column.pinned.desc(), column.repetitions.desc(), column.last_said_at.desc(), column.id
    )
    ids = [
        memory_id
        for memory_id, category, tags in tx.rows(query)
        if subject.kind != "topic" or subject.name == category or subject.name in json.loads(tags)
    ]
    return stored.by_ids(tx, ids[:limit]), len(ids)


def past_members(tx: Transaction, subject: Subject, limit: int) -> list[Memory]:
    """The visible memories on an entity that once held, the latest first."""
    return stored.find(tx, HAS_ENDED, _may_be_on(tx, subject), limit=limit, newest_first=True)


def topics_of(category: str, tags: Iterable[str]) -> set[Subject]:
    return {Subject("topic", name) for name in (category, *tags) if name != _NO_TOPIC}


def erase_topics(tx: Transaction, erased_ids: Iterable[str]) -> None:
    """Delete the pages of the topics that only these memories name, as a tag is the user's text."""
    remaining: Counter[Subject] = Counter()
    held = [Subject(row.kind, row.subject) for row in tx.rows(tx.select(pages))]
    if topics := [subject for subject in held if subject.kind == "topic"]:
        for topic, count in _topic_counts(tx):
            remaining[topic] += count
        for chunk in in_chunks(set(erased_ids)):
            for topic, count in _topic_counts(tx, memories.c.id.in_(chunk)):
                remaining[topic] -= count
        _delete(tx, [topic for topic in topics if remaining[topic] <= 0])


def _topic_counts(tx: Transaction, *conditions: Condition) -> Iterator[tuple[Subject, int]]:
    query = tx.select(memories, memories.c.category, _TAGS, func.count()).where(*conditions)
    for category, tags, count in tx.rows(query.group_by(memories.c.category, _TAGS)):
        for topic in topics_of(category, json.loads(tags)):
            yield topic, count


def _may_be_on(tx: Transaction, subject: Subject) -> Condition:
    if subject.kind == "entity":
        naming = tx.select(mentions, mentions.c.memory_id)
        return memories.c.id.in_(naming.where(mentions.c.entity_id == subject.name))
    if subject.kind == "topic":
        tagged = _TAGS.contains(json.dumps(subject.name), autoescape=True)
        return or_(memories.c.category == subject.name, tagged)
    return _IN_PROFILE


def _delete(tx: Transaction, gone: Iterable[Subject]) -> None:
    for chunk in in_chunks(subject.page_id for subject in gone):
        tx.delete(pages, pages.c.id.in_(chunk))
