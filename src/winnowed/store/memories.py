"""Memories and their sources."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    Row,
    bindparam,
    select,
)

from winnowed.domain.lessons import AGENT
from winnowed.domain.memory import Form, Memory, MemoryType, Source, Status
from winnowed.domain.time import Period, in_offset, offset_seconds
from winnowed.errors import NotFoundError
from winnowed.store import metadata, rivals
from winnowed.store.schema.memories import (
    change_steps,
    memories,
    memory_sources,
    reviews,
)
from winnowed.store.transaction import Condition, Transaction, equal_to, in_chunks, in_scope


class StoredMemory(NamedTuple):
    memory: Memory
    """Without its sources."""
    statement: str | None
    """The speaker's wording, where that differs."""
    is_read: bool


class Gist(NamedTuple):
    """What a memory says and how it is filed, which is far quicker to read than all of it."""

    id: str
    agent_id: str | None
    project: str | None
    text: str
    statement: str | None
    is_read: bool | None
    type: MemoryType
    status: Status
    category: str
    tags: list[str]
    form: Form
    attribute: str | None
    subject: str | None
    speaker: str | None
    said_at: datetime

    @property
    def wording(self) -> str:
        """What the reader and the judge read."""
        return self.statement or self.text


_LINKS = ("message_ids", "sources", "possibly_replaces", "possibly_replaced_by")
_DERIVED = ("occurred", "progress", "masked", *_LINKS)
_PLAIN_FIELDS = tuple(name for name in Memory.__slots__ if name not in _DERIVED)
_IDS = bindparam("ids", expanding=True, type_=memories.c.id.type)
_BY_IDS = select(memories).where(*in_scope(memories), memories.c.id.in_(_IDS))
_GISTS = _BY_IDS.with_only_columns(*memories.c[Gist._fields])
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


def drop_statement(tx: Transaction, memory_id: str) -> None:
    """Lose the speaker's wording, and have the reader see the memory again."""
    tx.update(memories, memories.c.id == memory_id, statement=None, is_read=None)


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
    found = {each.memory.id: each.memory for each in as_stored(tx, wanted)}
    return _in_full(tx, [found[memory_id] for memory_id in wanted if memory_id in found])


def as_stored(tx: Transaction, ids: Iterable[str]) -> list[StoredMemory]:
    rows = (row for chunk in in_chunks(ids) for row in tx.rows(_BY_IDS, ids=chunk))
    return [stored_from(tx, row) for row in rows]


def gists(tx: Transaction, ids: Iterable[str]) -> list[Gist]:
    return [Gist(*row) for chunk in in_chunks(ids) for row in tx.rows(_GISTS, ids=chunk)]


def all_ids(tx: Transaction, status: Status | None = None) -> list[str]:
    """Whatever their ties."""
    query = tx.select(memories, memories.c.id).where(*equal_to(memories, status=status))
    return [row.id for row in tx.rows(query)]


def count_all(tx: Transaction) -> int:
    """Whatever their ties and status."""
    return tx.count(memories)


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
    return [_memory_from(tx, row) for row in tx.rows(query.order_by(order).limit(limit))]


def in_lineage(tx: Transaction, lineage: str) -> list[Memory]:
    return find(tx, memories.c.lineage == lineage)


def active_lessons(tx: Transaction) -> list[Memory]:
    """The newest first."""
    chosen = equal_to(memories, status="active", form="lesson", speaker=AGENT)
    return find(tx, *chosen, newest_first=True)


def withdrawn_before(tx: Transaction, cutoff: datetime) -> list[Memory]:
    return find(tx, memories.c.status == "withdrawn", memories.c.changed_at < cutoff)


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


def stored_from(tx: Transaction, row: Row[Any]) -> StoredMemory:
    return StoredMemory(_memory_from(tx, row), row.statement, bool(row.is_read))


def _memory_from(tx: Transaction, row: Row[Any]) -> Memory:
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
