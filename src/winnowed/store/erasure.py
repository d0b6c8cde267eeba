"""What planning an erasure reads: the records that are tied to something, or may name it."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from sqlalchemy import Row, Table, Text, cast

from winnowed.domain.artifacts import Version
from winnowed.domain.documents import Chunk
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate
from winnowed.store import artifacts, documents, messages, metadata
from winnowed.store.decisions import fate_from
from winnowed.store.episodes import StoredEpisode, episode_from
from winnowed.store.payloads import StoredPayload, stored_from
from winnowed.store.schema import core
from winnowed.store.schema import episodes as built
from winnowed.store.schema.frameworks import payloads
from winnowed.store.schema.memories import change_steps, memories
from winnowed.store.transaction import Condition, Transaction, in_chunks
from winnowed.store.word_filters import holding

Words = Collection[str]
TextTest = Callable[[str], bool]
"""Tried on the text alone, since a common word is in too many records to load them whole."""
_PAGE = 500


def messages_holding(
    tx: Transaction, words: Words, passes: TextTest = lambda _: True
) -> Iterator[Message]:
    """Whatever their ties, those that may have a folded word in their text or their speaker."""
    table = core.messages
    likely = (table.c.visibility != "erased", holding(table.c["text", "name"], words))
    keys = tx.rows(tx.select(table, table.c.key).where(*likely))
    for chunk in in_chunks((row.key for row in keys), _PAGE):
        texts = tx.rows(tx.select(table, table.c.key, table.c.text).where(table.c.key.in_(chunk)))
        yield from messages.by_keys(tx, [key for key, text in texts if passes(text)])


def labelled_messages(tx: Transaction, words: Words) -> Iterator[tuple[str, str, Any]]:
    """The key, session and metadata of the visible messages whose metadata may have a word."""
    table = core.messages
    stored = cast(table.c.metadata, Text)
    query = tx.select(table, table.c.key, table.c.session_id, stored)
    query = query.where(*tx.visible(table), stored != "{}", _labelled(table, words))
    parsed: dict[str, Any] = {}
    for key, session_id, text in tx.rows(query):
        if text not in parsed:
            parsed[text] = metadata.unpack(tx, json.loads(text))
        yield key, session_id, parsed[text]


def memories_holding(
    tx: Transaction, words: Words, *columns: str, passes: TextTest = lambda _: True
) -> list[str]:
    """The ids of the memories, whatever their ties, that may have a word in these columns."""
    query = tx.select(memories, memories.c.id, memories.c.text).order_by(memories.c.id)
    rows = tx.rows(query.where(holding(memories.c[columns], words)))
    return [id for id, text in rows if passes(text)]


def labelled_memories(tx: Transaction, words: Words) -> list[str]:
    """The ids of the visible memories whose tags or other labels may have a word."""
    likely = holding(memories.c["tags", "source", "category"], words) | _labelled(memories, words)
    return [
        row.id
        for row in tx.rows(tx.select(memories, memories.c.id).where(*tx.visible(memories), likely))
    ]


def _labelled(table: Table, words: Words) -> Condition:
    """Bulky metadata is a list of parts that are stored elsewhere."""
    return holding([table.c.metadata], words) | cast(table.c.metadata, Text).startswith("[")


def predecessors(tx: Transaction, ids: Iterable[str]) -> list[str]:
    """The ids of the memories that these replaced."""
    return [row.id for row in _among(tx, memories, "superseded_by", ids, "id")]


def tellings(tx: Transaction, memory_ids: Iterable[str]) -> dict[str, list[Fate]]:
    """By memory, the decisions that made or repeated it, oldest first, each with its wording."""
    worded = (row for row in _among(tx, core.decisions, "memory_id", memory_ids) if row.text)
    found: dict[str, list[Fate]] = {}
    for row in sorted(worded, key=lambda row: (row.at, row.id)):
        found.setdefault(row.memory_id, []).append(fate_from(row))
    return found


def decisions_holding(tx: Transaction, words: Words) -> Iterator[Fate]:
    table = core.decisions
    return map(fate_from, _paged(tx, table, *tx.visible(table), holding([table.c.text], words)))


def decisions_on(tx: Transaction, message_keys: Iterable[str]) -> list[str]:
    return [row.id for row in _among(tx, core.decisions, "message_key", message_keys, "id")]


def unmention_artifacts(tx: Transaction, message_keys: Iterable[str]) -> None:
    for chunk in in_chunks(message_keys):
        tx.delete(built.artifact_mentions, built.artifact_mentions.c.message_key.in_(chunk))


def hidden_with(tx: Transaction, memory_ids: Iterable[str]) -> set[str]:
    """The keys of the messages that were hidden by a change to one of these memories."""
    changes = {row.change_id for row in _among(tx, change_steps, "record_id", memory_ids)}
    steps = _among(tx, change_steps, "change_id", changes)
    return {step.record_id for step in steps if step.kind == "hidden"}


def versions_by(tx: Transaction, column: str, values: Iterable[str]) -> list[Version]:
    """Artifacts' versions as they are stored, whatever their ties and visibility."""
    return [artifacts.version_from(row) for row in _among(tx, built.artifacts, column, values)]


def versions_holding(tx: Transaction, words: Words) -> list[Version]:
    table = built.artifacts
    likely = holding(table.c["text", "heading", "label", "rationale", "author"], words)
    return [artifacts.version_from(row) for row in _paged(tx, table, *tx.visible(table), likely)]


def episodes_holding(tx: Transaction, words: Words) -> Iterator[StoredEpisode]:
    table = built.episodes
    likely = holding(table.c["title", "summary", "discussed", "decided", "open"], words)
    return map(episode_from, _paged(tx, table, *tx.visible(table), likely))


def chunks_holding(tx: Transaction, words: Words) -> list[Chunk]:
    table, owner = built.document_chunks, built.documents
    seen = table.c.document_id.in_(tx.select(owner, owner.c.id).where(*tx.visible(owner)))
    return documents.chunks(tx, seen, holding(table.c["text", "section"], words))


def visible_payloads(tx: Transaction) -> Iterator[StoredPayload]:
    return map(stored_from, _paged(tx, payloads, *tx.visible(payloads)))


def session_items(tx: Transaction, session_ids: Iterable[str]) -> list[StoredPayload]:
    return [stored_from(row) for row in _among(tx, payloads, "session_id", session_ids)]


def _among(
    tx: Transaction, table: Table, column: str, values: Iterable[str], *wanted: str
) -> list[Row[Any]]:
    query = tx.select(table, *(table.c[name] for name in wanted))
    chunks = in_chunks(sorted(set(values)))
    return [row for chunk in chunks for row in tx.rows(query.where(table.c[column].in_(chunk)))]


def _paged(tx: Transaction, table: Table, *conditions: Condition) -> Iterator[Row[Any]]:
    query, last = tx.select(table).where(*conditions).order_by(table.c.id).limit(_PAGE), ""
    while rows := tx.rows(query.where(table.c.id > last)):
        yield from rows
        last = rows[-1].id
