"""Forgetting inside the metadata and tags of records that stay, such as a chat's title."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Table, Text, cast

from winnowed.lifecycle.forget.payloads import Test
from winnowed.store import entries, memories, messages
from winnowed.store.metadata import pack, unpack
from winnowed.store.schema import core
from winnowed.store.schema.memories import memories as memory_table
from winnowed.store.transaction import Transaction


def erase_labels(tx: Transaction, holds: Test, *, in_tags: bool) -> None:
    """A tag can hold a name but not a sentence, and reading every memory's tags is slow."""
    labelled = tx.select(core.messages).where(_has_metadata(core.messages))
    for said in (messages.message_from(tx, row) for row in tx.rows(labelled)):
        if (kept := _without(said.metadata, holds)) != said.metadata:
            packed = pack(tx, kept)
            tx.update(core.messages, core.messages.c.key == said.key, metadata=packed)
            entries.index_messages(tx, [replace(said, metadata=kept)], {})
            entries.set_hidden(tx, [said.key], said.visibility != "visible")

    columns = memory_table.c["id", "metadata", "tags", "source"]
    query = tx.select(memory_table, columns)
    if not in_tags:
        query = query.where(_has_metadata(memory_table) | memory_table.c.source.is_not(None))
    named = [
        id
        for id, packed, *labels in tx.rows(query)
        if holds(json.dumps([unpack(tx, packed), *labels], ensure_ascii=False))
    ]
    cleared = [
        replace(
            memory,
            metadata=_without(memory.metadata, holds),
            tags=tuple(tag for tag in memory.tags if not holds(tag)),
            source=None if holds(memory.source or "") else memory.source,
        )
        for memory in memories.by_ids(tx, named)
    ]
    memories.save(tx, cleared)
    entries.index_memories(tx, cleared, {})


def _has_metadata(table: Table) -> ColumnElement[bool]:
    return cast(table.c.metadata, Text) != "{}"


def _without(metadata: Mapping[str, Any], holds: Test) -> dict[str, Any]:
    return {
        key: value
        for key, value in metadata.items()
        if not holds(json.dumps([key, value], ensure_ascii=False))
    }
