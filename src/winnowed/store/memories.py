"""Memories and their sources."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from sqlalchemy import (
    BigInteger,
    Row,
    Text,
    and_,
    bindparam,
    cast,
    func,
    literal_column,
    select,
    type_coerce,
)

from winnowed.domain.memory import Memory, Source
from winnowed.domain.time import EPOCH, MICROSECOND, Period, in_offset, offset_seconds
from winnowed.domain.where import Test
from winnowed.errors import NotFoundError
from winnowed.store import metadata, rivals
from winnowed.store.schema.core import messages
from winnowed.store.schema.entities import mentions
from winnowed.store.schema.memories import (
    ONCE_HELD,
    change_steps,
    memories,
    memory_sources,
    reviews,
)
from winnowed.store.transaction import Condition, Transaction, in_chunks, in_scope
from winnowed.store.word_filters import Sought, holding

_HINTS, _HINT_CHARS = 8, 64
_LINKS = ("message_ids", "sources", "possibly_replaces", "possibly_replaced_by")
_DERIVED = ("occurred", "progress", "masked", *_LINKS)
_PLAIN_FIELDS = tuple(name for name in Memory.__slots__ if name not in _DERIVED)
_IDS = bindparam("ids", expanding=True, type_=memories.c.id.type)
_BY_IDS = select(memories).where(*in_scope(memories), memories.c.id.in_(_IDS))
_SOURCES = select(memory_sources).where(
    *in_scope(memory_sources), memory_sources.c.memory_id.in_(_IDS)
)
_REWRITE = memories.update().where(*in_scope(memories), memories.c.id == bindparam("memory"))


def insert(
    tx: Transaction, new: Sequence[Memory], statements: Mapping[str, str] | None = None
) -> None:
    """Add memories with their sources. `statements` holds the speakers' wording, by id."""
    wording = statements or {}
    rows = ({**_row(tx, m), "statement": wording.get(m.id), "is_read": True} for m in new)
    tx.insert(memories, rows)
    add_sources(tx, ((memory.id, source) for memory in new for source in memory.sources))


def save(tx: Transaction, changed: Iterable[Memory]) -> None:
    """Write the fields of stored memories. Their sources are left as they are."""
    if rows := [tx.parameters(memory=memory.id, **_row(tx, memory)) for memory in changed]:
        tx.connection.execute(_REWRITE, rows)


def add_sources(tx: Transaction, cited: Iterable[tuple[str, Source]]) -> None:
    rows = (
        {"memory_id": memory_id, **{name: getattr(source, name) for name in Source.__slots__}}
        for memory_id, source in cited
    )
    tx.insert(memory_sources, rows)


def remove_sources(tx: Transaction, memory_id: str, message_keys: Iterable[str]) -> None:
    for chunk in in_chunks(message_keys):
        cited = memory_sources.c.message_key.in_(chunk)
        tx.delete(memory_sources, memory_sources.c.memory_id == memory_id, cited)


def get(tx: Transaction, memory_id: str) -> Memory:
    for memory in by_ids(tx, [memory_id]):
        if tx.scope.sees(memory.agent_id, memory.project):
            return memory
    raise NotFoundError(f"No memory has the id {memory_id!r} here. List the memories to find it.")


def by_ids(tx: Transaction, ids: Iterable[str]) -> list[Memory]:
    """Those of the memories that exist, in the order asked, whatever their ties and status."""
    wanted = list(dict.fromkeys(ids))
    found = {row.id: memory_from(tx, row) for row in rows_by_ids(tx, wanted)}
    return _in_full(tx, [found[memory_id] for memory_id in wanted if memory_id in found])


def rows_by_ids(tx: Transaction, ids: Iterable[str]) -> list[Row[Any]]:
    return [row for chunk in in_chunks(ids) for row in tx.rows(_BY_IDS, ids=chunk)]


def find(
    tx: Transaction, *conditions: Condition, limit: int | None = None, newest_first: bool = False
) -> list[Memory]:
    """The visible memories that meet the conditions, in the order they were recorded."""
    return _in_full(tx, find_bare(tx, *conditions, limit=limit, newest_first=newest_first))


def find_bare(
    tx: Transaction, *conditions: Condition, limit: int | None = None, newest_first: bool = False
) -> list[Memory]:
    order = memories.c.id.desc() if newest_first else memories.c.id
    query = tx.select(memories).where(*tx.visible(memories), *conditions)
    return [memory_from(tx, row) for row in tx.rows(query.order_by(order).limit(limit))]


def naming(tx: Transaction, entity_id: str, *, past: bool, limit: int) -> list[Memory]:
    """The newest active ones that name an entity or, with `past`, the newest that once held."""
    named = tx.select(mentions, mentions.c.memory_id).where(mentions.c.entity_id == entity_id)
    standing = ONCE_HELD if past else memories.c.status == "active"
    return find(tx, memories.c.id.in_(named), standing, limit=limit, newest_first=True)


def ids_matching(
    tx: Transaction,
    conditions: Sequence[Condition],
    sought: Sought,
    tags: Sequence[str],
    limit: int | None,
    newest_first: bool,
    search_tags: bool = False,
) -> list[str]:
    """Of visible memories that have all the tags, and all the words."""
    text, stored_tags = memories.c.text, cast(memories.c.tags, Text)
    # SQL only narrows the search: it cannot fold text that is not ASCII, and sees tags as JSON.
    searched = [text, memories.c.tags] if search_tags else [text]
    likely = [holding(searched, [word]) for word in sought.words[:_HINTS]]
    likely += [
        stored_tags.contains(json.dumps(tag)[:_HINT_CHARS], autoescape=True)
        for tag in tags[:_HINTS]
    ]
    query = tx.select(memories, memories.c.id, text, memories.c.tags)
    query = query.where(*tx.visible(memories), *conditions, *likely)
    query = query.order_by(memories.c.id.desc() if newest_first else memories.c.id)
    with tx.connection.execute(query) as rows:
        matching = (
            row.id
            for row in rows
            if set(tags) <= set(row.tags)
            and sought.are_in(" ".join([row.text, *row.tags]) if search_tags else row.text)
        )
        return list(islice(matching, limit))


def said_in(tx: Transaction, session_id: str) -> Condition:
    """First said there, or repeated."""
    cited = tx.select(memory_sources, memory_sources.c.memory_id)
    repeated = memories.c.id.in_(cited.where(memory_sources.c.session_id == session_id))
    return (memories.c.session_id == session_id) | repeated


def ids_said_under(tx: Transaction, ids: Sequence[str], matches: Test) -> Iterator[str]:
    """In order, those whose metadata matches, or that of a message which said them."""
    own = tx.select(memories, memories.c.id, memories.c.metadata)
    is_source = and_(*tx.mine(messages), messages.c.key == memory_sources.c.message_key)
    said = tx.select(memory_sources, memory_sources.c.memory_id, messages.c.metadata)
    said = said.join(messages, is_source).where(messages.c.visibility == "visible")
    for chunk in in_chunks(ids):
        rows = (
            *tx.rows(own.where(memories.c.id.in_(chunk))),
            *tx.rows(said.where(*tx.visible(messages), memory_sources.c.memory_id.in_(chunk))),
        )
        passing = {id for id, packed in rows if matches(metadata.unpack(tx, packed))}
        yield from filter(passing.__contains__, chunk)


def ids_said_since(tx: Transaction, moment: datetime, limit: int) -> list[str]:
    """Of the visible, active memories that were said next."""
    query = tx.select(memories, memories.c.id).where(*tx.visible(memories))
    query = query.where(memories.c.status == "active", memories.c.said_at >= moment)
    return [row.id for row in tx.rows(query.order_by(memories.c.said_at).limit(limit))]


def ids_citing(tx: Transaction, message_keys: Iterable[str]) -> list[str]:
    """The ids of the memories that came from any of these messages."""
    query = tx.select(memory_sources, memory_sources.c.memory_id)
    found = {
        row.memory_id
        for chunk in in_chunks(message_keys)
        for row in tx.rows(query.where(memory_sources.c.message_key.in_(chunk)))
    }
    return sorted(found)


def ids_in_lineages(tx: Transaction, lineages: Iterable[str]) -> list[str]:
    query = tx.select(memories, memories.c.id)
    return [
        row.id
        for chunk in in_chunks(lineages)
        for row in tx.rows(query.where(memories.c.lineage.in_(chunk)))
    ]


def erase(tx: Transaction, ids: Iterable[str]) -> None:
    """Delete memories and the rows that hang on them, apart from search entries and the graph."""
    for chunk in in_chunks(ids):
        tx.delete(reviews, reviews.c.old_id.in_(chunk))
        tx.delete(reviews, reviews.c.new_id.in_(chunk))
        tx.delete(change_steps, change_steps.c.record_id.in_(chunk))
        tx.delete(memory_sources, memory_sources.c.memory_id.in_(chunk))
        tx.delete(memories, memories.c.id.in_(chunk))


def sources_of(tx: Transaction, ids: Iterable[str]) -> dict[str, list[Source]]:
    cited: dict[str, list[Source]] = defaultdict(list)
    for chunk in in_chunks(ids):
        for row in tx.rows(_SOURCES, ids=chunk):
            source = Source(
                row.message_key, row.message_id, row.session_id, row.start, row.end, row.at
            )
            cited[row.memory_id].append(source)
    return cited


def with_sources(tx: Transaction, bare: Sequence[Memory]) -> list[Memory]:
    cited = sources_of(tx, (memory.id for memory in bare))
    return [citing(memory, cited[memory.id]) if memory.id in cited else memory for memory in bare]


def _in_full(tx: Transaction, bare: Sequence[Memory]) -> list[Memory]:
    linked = rivals.of(tx, [memory.id for memory in bare if memory.status == "active"])
    marked = [replace(m, **linked[m.id].as_fields()) if m.id in linked else m for m in bare]
    return with_sources(tx, marked)


def citing(memory: Memory, sources: Iterable[Source]) -> Memory:
    ordered, message_ids = in_order(sources)
    return replace(memory, sources=ordered, message_ids=message_ids)


def in_order(sources: Iterable[Source]) -> tuple[tuple[Source, ...], tuple[str, ...]]:
    """The sources, oldest first and each once, and the ids of their messages."""
    distinct = {(source.message_key, source.start): source for source in sources}
    ordered = sorted(distinct.values(), key=lambda each: (each.at, each.message_key, each.start))
    return tuple(ordered), tuple(dict.fromkeys(source.message_id for source in ordered))


def memory_from(tx: Transaction, row: Row[Any]) -> Memory:
    """A memory without its sources."""
    columns = dict(zip(row._fields, row, strict=True))
    fields = {name: columns[name] for name in _PLAIN_FIELDS}

    def local(name: str) -> datetime:
        return in_offset(columns[name], columns["utc_offset"])

    for name in ("said_at", "last_said_at", "valid_from", "valid_to"):
        fields[name] = columns[name] and local(name)
    if columns["occurred_start"]:
        fields["occurred"] = Period(local("occurred_start"), local("occurred_end"))
    fields["metadata"] = metadata.unpack(tx, columns["metadata"])
    fields["tags"] = tuple(columns["tags"])
    fields["hedged"] = bool(columns["hedged"])
    return Memory(**fields)


def _row(tx: Transaction, memory: Memory) -> dict[str, Any]:
    occurred = memory.occurred
    return {
        **{name: getattr(memory, name) for name in _PLAIN_FIELDS},
        "occurred_start": occurred and occurred.start,
        "occurred_end": occurred and occurred.end,
        "utc_offset": offset_seconds(occurred.start if occurred else memory.said_at),
        "metadata": metadata.pack(tx, memory.metadata),
    }


def count_by_quarter_hour(tx: Transaction) -> list[tuple[datetime, timedelta, int]]:
    """When memories were first said, at which offset, and how many. Any day is whole quarters."""
    quarter = timedelta(minutes=15)
    # Postgres groups by an expression only if it holds no parameter.
    micros = literal_column(str(quarter // MICROSECOND), BigInteger)
    groups = (type_coerce(memories.c.said_at, BigInteger) // micros, memories.c.utc_offset)
    query = tx.select(memories, *groups, func.count()).where(*tx.visible(memories))
    rows = tx.rows(query.group_by(*groups))
    return [(EPOCH + n * quarter, timedelta(seconds=offset), count) for n, offset, count in rows]
