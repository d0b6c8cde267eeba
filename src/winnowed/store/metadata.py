"""Bulky metadata is stored once, however many messages, memories and entries carry it.

A row holds small metadata as it is. For the rest it holds a list of parts: each is a few small
fields, or the id of a row of `metadata_parts`. Whoever erases metadata then calls `sweep`.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from sqlalchemy import Text, cast

from winnowed.domain.ids import digest
from winnowed.store.schema.core import messages, metadata_parts
from winnowed.store.schema.entries import entries
from winnowed.store.schema.memories import memories
from winnowed.store.transaction import Transaction, in_chunks
from winnowed.store.upsert import insert_into

Fields = dict[str, Any]
Packed = Fields | list[Fields | str]

_INLINE_CHARS = 400
# A message's own fields follow the call's, so only the last part differs between messages.
_PART_CHARS = 2_000
PART_PREFIX = "part_"
_PART_ID = re.compile(rf"{PART_PREFIX}[0-9a-f]{{24}}")


def pack(tx: Transaction, metadata: Mapping[str, Any]) -> Packed:
    """What a row holds in place of this metadata. Parts that are new are stored."""
    fields = dict(metadata)
    if not fields or len(whole := json.dumps(fields, ensure_ascii=False)) <= _INLINE_CHARS:
        return fields
    packed, parts = _split(whole)
    if new := {id: text for id, text in parts.items() if id not in tx.metadata_parts}:
        owner = {"tenant": tx.scope.tenant, "user_id": tx.scope.user_id}
        statement = insert_into(tx.connection, metadata_parts).on_conflict_do_nothing()
        tx.connection.execute(statement, [{**owner, "id": i, "fields": new[i]} for i in new])
        tx.metadata_parts.update((id, json.loads(text)) for id, text in new.items())
    return packed


def unpack(tx: Transaction, packed: Packed) -> Fields:
    if isinstance(packed, dict):
        return packed
    return joined(packed, load(tx, (part for part in packed if isinstance(part, str))))


def joined(packed: Packed, parts: Mapping[str, Fields]) -> Fields:
    """A part that is missing was erased after the row was read."""
    if isinstance(packed, dict):
        return packed
    fields: Fields = {}
    for part in packed:
        fields |= parts.get(part, {}) if isinstance(part, str) else part
    return fields


def part_ids(text: str) -> list[str]:
    """The parts that a row's JSON refers to."""
    return _PART_ID.findall(text)


def load(tx: Transaction, ids: Iterable[str]) -> dict[str, Fields]:
    wanted, known = set(ids), tx.metadata_parts
    for chunk in in_chunks(id for id in wanted if id not in known):
        rows = tx.rows(tx.select(metadata_parts).where(metadata_parts.c.id.in_(chunk)))
        known.update((row.id, json.loads(row.fields)) for row in rows)
    return {id: known[id] for id in wanted if id in known}


def sweep(tx: Transaction) -> None:
    """Delete the parts that no row refers to any more."""
    unused = {id for (id,) in tx.rows(tx.select(metadata_parts, metadata_parts.c.id))}
    for column in (messages.c.metadata, memories.c.metadata, entries.c.facets) if unused else ():
        text = cast(column, Text)
        query = tx.select(column.table, text).where(text.contains(PART_PREFIX)).distinct()
        unused.difference_update(id for (held,) in tx.rows(query) for id in part_ids(held))
    for chunk in in_chunks(unused):
        tx.delete(metadata_parts, metadata_parts.c.id.in_(chunk))
    tx.metadata_parts.clear()


@lru_cache(maxsize=1)
def _split(whole: str) -> tuple[Packed, dict[str, str]]:
    packed: list[Fields | str] = []
    parts = {}
    for fields in _groups(json.loads(whole)):
        text = json.dumps(fields, ensure_ascii=False)
        if len(text) <= _INLINE_CHARS:
            packed.append(fields)
        else:
            id = PART_PREFIX + digest(text)
            packed.append(id)
            parts[id] = text
    return packed, parts


def _groups(metadata: Fields) -> Iterator[Fields]:
    """Consecutive fields. One that is bulky by itself stands alone, whatever is beside it."""
    group: Fields = {}
    size = 0
    for key, value in metadata.items():
        length = len(key) + len(str(value))
        if group and (length > _INLINE_CHARS or size > _PART_CHARS):
            yield group
            group, size = {}, 0
        group[key] = value
        size += _PART_CHARS if length > _INLINE_CHARS else 0
        size += length
    yield group
