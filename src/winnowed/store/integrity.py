"""The database's own checks, and the rules that Winnowed's rows must keep among themselves."""

from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Table, Text, and_, cast, exists, func, or_, select

from winnowed.domain.entities import OWNER
from winnowed.domain.scope import Scope
from winnowed.store.consolidation import is_unworked
from winnowed.store.encoders import IS_OWED
from winnowed.store.index.layout import MEMORY, MESSAGE, RESET, kind_of
from winnowed.store.schema import episodes as built
from winnowed.store.schema.core import jobs, messages, scopes, sessions
from winnowed.store.schema.entities import entities, entity_aliases, mentions, relations
from winnowed.store.schema.entries import entries
from winnowed.store.schema.memories import memories, memory_sources, reviews
from winnowed.store.schema.upkeep import examined
from winnowed.store.transaction import Condition, Transaction

Repair = Literal["rebuild", "delete"]
_LIVE = entries.c.traits.is_not(None)
# An HNSW index is not valid until it is built, and recall starts an interrupted build again.
_INVALID_INDEXES = (
    "SELECT c.relname FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid "
    "WHERE NOT i.indisvalid AND pg_table_is_visible(c.oid) AND c.relname !~ '^entries_hnsw_'"
)


@dataclass(frozen=True, slots=True)
class Rule:
    """Rows of the table that meet the condition break it."""

    message: str
    table: Table
    broken: Condition
    repair: Repair | None = None

    def count_broken(self, tx: Transaction) -> int:
        return tx.count(self.table, self.broken)

    def delete_broken(self, tx: Transaction) -> None:
        tx.delete(self.table, self.broken)


def users(connection: Connection) -> list[Scope]:
    query = select(scopes.c.tenant, scopes.c.user_id).order_by(scopes.c.tenant, scopes.c.user_id)
    return [Scope(*row) for row in connection.execute(query)]


def damage(connection: Connection) -> list[str]:
    """What the database itself finds wrong."""
    if connection.dialect.name == "postgresql":
        names = connection.exec_driver_sql(_INVALID_INDEXES).scalars()
        return [f"The index {name} is not valid" for name in names]
    found = connection.exec_driver_sql("PRAGMA integrity_check(20)").scalars()
    return [line for line in found if line != "ok"]


def reindex(connection: Connection) -> None:
    """Rebuild the database's own indexes."""
    if connection.dialect.name != "postgresql":
        connection.exec_driver_sql("REINDEX")
        return
    for name in connection.exec_driver_sql(_INVALID_INDEXES).scalars().all():
        quoted = connection.dialect.identifier_preparer.quote(name)
        connection.exec_driver_sql(f"REINDEX INDEX {quoted}")


def stray_entries(tx: Transaction) -> list[str]:
    return [row.id for row in tx.rows(tx.select(entries, entries.c.id).where(_is_stray()))]


def indexable_messages(tx: Transaction) -> list[str]:
    """The keys of those that hold text, and that a job has been through."""
    query = tx.select(messages, messages.c.key).where(messages.c.visibility != "erased")
    return [row.key for row in tx.rows(query.where(~is_unworked()))]


def entries_of_the_erased(tx: Transaction) -> list[str]:
    """The ids of the entries whose message or memory is gone."""
    said = tx.select(messages, messages.c.key).where(messages.c.visibility != "erased")
    gone = entries.c.id.not_in(said), entries.c.id.not_in(tx.select(memories, memories.c.id))
    query = tx.select(entries, entries.c.id, entries.c.traits).where(_LIVE, *gone)
    return [id for id, traits in tx.rows(query) if kind_of(traits) in (MEMORY, MESSAGE)]


def mark_passages_stale(tx: Transaction) -> None:
    """Have artifacts and chunks embedded again."""
    tx.update(built.artifacts, stale=True)
    tx.update(built.document_chunks, stale=True)


def rules() -> list[Rule]:
    return [*_search_rules(), *_record_rules(), *_orphan_rules()]


def _search_rules() -> list[Rule]:
    chunks, episodes = built.document_chunks, built.episodes
    # One that an erasure has left with nothing to tell is not indexed.
    tells = or_(
        *(cast(column, Text) != "[]" for column in episodes.c["discussed", "decided", "open"])
    )
    searchable = {
        "Memories": (memories.c.id, memories.c.status != "withdrawn"),
        "Messages": (messages.c.key, and_(messages.c.visibility == "visible", ~is_unworked())),
        "Episodes": (episodes.c.id, and_(episodes.c.state == "current", tells)),
        "Chunks of documents": (chunks.c.id, ~chunks.c.stale),
    }
    missing = [
        Rule(
            f"{name} are missing from search",
            key.table,
            due & ~_has(key, entries.c.id, _LIVE),
            "rebuild",
        )
        for name, (key, due) in searchable.items()
    ]
    differs = _has(memories.c.id, entries.c.id, _LIVE, entries.c.text != memories.c.text)
    return [
        *missing,
        Rule("Search entries lack their vectors", entries, IS_OWED, "rebuild"),
        Rule("Search entries have no record", entries, _is_stray(), "rebuild"),
        Rule("Search entries differ from their memories", memories, differs, "rebuild"),
    ]


def _is_stray() -> Condition:
    others = (memories, built.episodes, built.artifacts, built.document_chunks)
    has_record = or_(
        _has(entries.c.id, messages.c.key, messages.c.visibility != "erased"),
        *(_has(entries.c.id, table.c.id) for table in others),
    )
    # A framework's payload has several entries, numbered after its own id.
    return and_(_LIVE, entries.c.id != RESET, ~entries.c.id.contains("."), ~has_record)


def _record_rules() -> list[Rule]:
    successor = memories.c.superseded_by
    held = select(func.count()).where(*_same_user(sessions, messages))
    held = held.where(messages.c.session_id == sessions.c.id)
    return [
        Rule(
            "Active memories name a successor",
            memories,
            and_(memories.c.status == "active", successor.is_not(None)),
        ),
        Rule(
            "Erased messages still hold text",
            messages,
            and_(messages.c.visibility == "erased", messages.c.text != ""),
        ),
        Rule("Messages have no session", messages, ~_has(messages.c.session_id, sessions.c.id)),
        Rule(
            "Sessions do not hold the messages that they count",
            sessions,
            held.scalar_subquery() != sessions.c.message_count,
        ),
        Rule(
            "Open jobs will never be taken",
            jobs,
            and_(jobs.c.status.in_(("queued", "running")), jobs.c.due_at.is_(None)),
        ),
    ]


def _orphan_rules() -> list[Rule]:
    """Rows that say nothing without the record that they belong to."""
    belongs = [
        (memory_sources.c.memory_id, memories),
        (mentions.c.memory_id, memories),
        (relations.c.memory_id, memories),
        (reviews.c.old_id, memories),
        (reviews.c.new_id, memories),
        (examined.c.memory_id, memories),
        (mentions.c.entity_id, entities),
        (entity_aliases.c.entity_id, entities),
        (built.document_chunks.c.document_id, built.documents),
        (built.artifact_mentions.c.artifact_id, built.artifacts),
    ]
    return [
        Rule(
            f"Rows of {column.table.name} point to missing {owner.name}",
            column.table,
            and_(column != OWNER, ~_has(column, owner.c.id)),
            "delete",
        )
        for column, owner in belongs
    ]


def _has(column: ColumnElement[Any], other: ColumnElement[Any], *more: Condition) -> Condition:
    same = _same_user(column.table, other.table)
    return exists().where(*same, column == other, *more).correlate(column.table)


def _same_user(one: Table, other: Table) -> tuple[Condition, Condition]:
    return one.c.tenant == other.c.tenant, one.c.user_id == other.c.user_id
