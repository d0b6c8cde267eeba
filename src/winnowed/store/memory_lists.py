"""Lists and counts of the visible memories, for a person who is looking through them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from sqlalchemy import BigInteger, Text, and_, cast, func, literal_column, type_coerce

from winnowed.domain.memory import Memory, MemoryType, Status
from winnowed.domain.time import EPOCH, MICROSECOND
from winnowed.domain.where import Test
from winnowed.store import metadata
from winnowed.store.memories import find
from winnowed.store.schema.core import messages
from winnowed.store.schema.entities import mentions
from winnowed.store.schema.memories import ONCE_HELD, held_at, memories, memory_sources
from winnowed.store.transaction import Condition, Transaction, equal_to, in_chunks
from winnowed.store.word_filters import Sought, holding

_HINTS, _HINT_CHARS = 8, 64


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """Which memories to list, and in what order. None asks for nothing."""

    status: Status | None = None
    as_of: datetime | None = None
    """Those that held then, in place of `status`."""
    type: MemoryType | None = None
    category: str | None = None
    pinned: bool | None = None
    flagged: bool | None = None
    session_id: str | None = None
    after: str | None = None
    """The id of the last on the page before."""
    newest_first: bool = False


def selected(tx: Transaction, wanted: Selection, limit: int | None) -> list[Memory]:
    return find(tx, *_conditions(tx, wanted), limit=limit, newest_first=wanted.newest_first)


def _conditions(tx: Transaction, wanted: Selection) -> list[Condition]:
    column = memories.c
    met = equal_to(memories, type=wanted.type, category=wanted.category, pinned=wanted.pinned)
    met += [held_at(wanted.as_of)] if wanted.as_of else equal_to(memories, status=wanted.status)
    if wanted.flagged is not None:
        met.append(column.flag.is_not(None) if wanted.flagged else column.flag.is_(None))
    if wanted.after is not None:
        met.append(column.id < wanted.after if wanted.newest_first else column.id > wanted.after)
    if wanted.session_id is not None:
        met.append(_said_in(tx, wanted.session_id))
    return met


def _said_in(tx: Transaction, session_id: str) -> Condition:
    """First said there, or repeated."""
    cited = tx.select(memory_sources, memory_sources.c.memory_id)
    repeated = memories.c.id.in_(cited.where(memory_sources.c.session_id == session_id))
    return (memories.c.session_id == session_id) | repeated


def ids_matching(
    tx: Transaction,
    wanted: Selection,
    sought: Sought,
    tags: Sequence[str],
    limit: int | None,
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
    query = query.where(*tx.visible(memories), *_conditions(tx, wanted), *likely)
    query = query.order_by(memories.c.id.desc() if wanted.newest_first else memories.c.id)
    with tx.connection.execute(query) as rows:
        matching = (
            row.id
            for row in rows
            if set(tags) <= set(row.tags)
            and sought.are_in(" ".join([row.text, *row.tags]) if search_tags else row.text)
        )
        return list(islice(matching, limit))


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


def naming(tx: Transaction, entity_id: str, *, past: bool, limit: int) -> list[Memory]:
    """The newest active ones that name an entity or, with `past`, the newest that once held."""
    named = tx.select(mentions, mentions.c.memory_id).where(mentions.c.entity_id == entity_id)
    standing = ONCE_HELD if past else memories.c.status == "active"
    return find(tx, memories.c.id.in_(named), standing, limit=limit, newest_first=True)


def count_by_quarter_hour(tx: Transaction) -> list[tuple[datetime, timedelta, int]]:
    """When memories were first said, at which offset, and how many. Any day is whole quarters."""
    quarter = timedelta(minutes=15)
    # Postgres groups by an expression only if it holds no parameter.
    micros = literal_column(str(quarter // MICROSECOND), BigInteger)
    groups = (type_coerce(memories.c.said_at, BigInteger) // micros, memories.c.utc_offset)
    query = tx.select(memories, *groups, func.count()).where(*tx.visible(memories))
    rows = tx.rows(query.group_by(*groups))
    return [(EPOCH + n * quarter, timedelta(seconds=offset), count) for n, offset, count in rows]


def count_by_status(tx: Transaction) -> dict[str, int]:
    return tx.tally(memories, "status")


def count_active_by_type(tx: Transaction) -> dict[str, int]:
    return tx.tally(memories, "type", memories.c.status == "active")
