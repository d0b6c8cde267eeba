"""Exact payloads, kept in step with their search entries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

from sqlalchemy import Row, Select, func, or_

from winnowed.domain.ids import digest
from winnowed.domain.passages import Passage
from winnowed.domain.payloads import Payload
from winnowed.domain.scope import Scope
from winnowed.store import entries, snapshots
from winnowed.store.schema.frameworks import payloads
from winnowed.store.transaction import Condition, Transaction, in_chunks

_LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredPayload:
    id: str
    agent_id: str | None
    project: str | None
    shelf: str
    namespace: str
    key: str
    position: int
    version: str
    session_id: str | None
    created_at: datetime
    updated_at: datetime
    ttl_seconds: float | None
    expires_at: datetime | None
    citation: str | None
    passages: Sequence[str]
    """The masked texts from which its search entries are made."""
    value: str
    hidden: bool | None


@dataclass(frozen=True, slots=True)
class Range:
    """The payloads alive `at` a time whose namespace begins as given or, with a key, just that."""

    shelf: str
    namespace: str
    at: datetime
    key: str | None = None
    reverse: bool = False


def shelf_of(scope: Scope, collection: str) -> str:
    return digest(collection, scope.agent_id, scope.project)


def id_of(shelf: str, namespace: str, key: str) -> str:
    return f"pay_{digest(shelf, namespace, key)}"


def entry_ids(id: str, passage_count: int) -> list[str]:
    return [f"{id}.{number}" for number in range(passage_count)]


def listed(tx: Transaction, wanted: Range, limit: int | None, offset: int) -> list[StoredPayload]:
    query = _in_order(tx, wanted).limit(limit).offset(offset)
    return [stored_from(row) for row in tx.rows(query)]


def passage_counts(tx: Transaction, wanted: Range) -> dict[str, int]:
    """By id, in the order of `listed`."""
    query = _in_order(tx, wanted, payloads.c.id, payloads.c.passage_count)
    return {row.id: row.passage_count for row in tx.rows(query)}


def namespaces(tx: Transaction, wanted: Range) -> list[str]:
    query = tx.select(payloads, payloads.c.namespace).where(*_within(wanted)).distinct()
    return sorted(namespace for (namespace,) in tx.rows(query))


def _in_order(tx: Transaction, wanted: Range, *columns: Any) -> Select[*tuple[Any, ...]]:
    order = (c.desc() if wanted.reverse else c.asc() for c in payloads.c["namespace", "position"])
    return tx.select(payloads, *columns).where(*_within(wanted)).order_by(*order)


def _within(wanted: Range) -> list[Condition]:
    column, prefix = payloads.c, wanted.namespace
    # Not BETWEEN, in whose bounds Postgres allows no collation.
    under = column.namespace >= prefix, column.namespace < prefix + _LAST_CHARACTER * 2
    alive = or_(column.expires_at.is_(None), column.expires_at > wanted.at)
    named = [] if wanted.key is None else [column.id == id_of(wanted.shelf, prefix, wanted.key)]
    return [column.shelf == wanted.shelf, *under, alive, *named]


def by_ids(tx: Transaction, ids: Iterable[str]) -> dict[str, StoredPayload]:
    return {
        row.id: stored_from(row)
        for chunk in in_chunks(ids)
        for row in tx.rows(tx.select(payloads).where(payloads.c.id.in_(chunk)))
    }


def next_position(tx: Transaction, shelf: str, namespace: str) -> int:
    here = payloads.c.shelf == shelf, payloads.c.namespace == namespace
    [(last,)] = tx.rows(tx.select(payloads, func.max(payloads.c.position)).where(*here))
    return 0 if last is None else int(last) + 1


def insert(tx: Transaction, new: Iterable[StoredPayload]) -> None:
    """Search entries are the caller's to write, here and in `rewrite`."""
    tx.insert(payloads, map(_row, new))


def rewrite(tx: Transaction, payload: StoredPayload) -> None:
    tx.update(payloads, payloads.c.id == payload.id, **_row(payload))


def set_expiry(tx: Transaction, id: str, expires_at: datetime | None) -> None:
    tx.update(payloads, payloads.c.id == id, expires_at=expires_at)


def erase(tx: Transaction, ids: Iterable[str]) -> None:
    for chunk in in_chunks(ids):
        _erase(tx, payloads.c.id.in_(chunk))


def _erase(tx: Transaction, *conditions: Condition) -> int:
    """Delete payloads with their search entries, and count them."""
    found = tx.rows(tx.select(payloads, payloads.c.id, payloads.c.passage_count).where(*conditions))
    if found:
        indexed = (entry_ids(row.id, row.passage_count) for row in found)
        entries.remove(tx, chain.from_iterable(indexed))
        tx.delete(payloads, *conditions)
    return len(found)


def erase_expired(tx: Transaction, now: datetime) -> int:
    if count := _erase(tx, payloads.c.expires_at <= now):
        snapshots.spoil(tx)
    return count


def all_passages(tx: Transaction) -> list[Passage]:
    """Every search entry that the user's payloads should have."""
    rows = tx.rows(tx.select(payloads).where(payloads.c.passage_count > 0))
    return [passage for row in rows for passage in passages_of(stored_from(row))]


def passages_of(payload: StoredPayload) -> list[Passage]:
    shared = {n: getattr(payload, n) for n in ("citation", "session_id", "agent_id", "project")}
    shared["hidden"] = bool(payload.hidden)
    ids = entry_ids(payload.id, len(payload.passages))
    return [
        Passage(id=id, kind="document", text=text, at=payload.updated_at, **shared)
        for id, text in zip(ids, payload.passages, strict=True)
    ]


def as_payload(stored: StoredPayload, score: float | None = None) -> Payload:
    shown = {name: getattr(stored, name) for name in Payload.__slots__ if name != "score"}
    return Payload(**shown, score=score)


def stored_from(row: Row[Any]) -> StoredPayload:
    return StoredPayload(**{name: getattr(row, name) for name in StoredPayload.__slots__})


def _row(payload: StoredPayload) -> dict[str, Any]:
    fields = {name: getattr(payload, name) for name in StoredPayload.__slots__}
    return fields | {"passage_count": len(payload.passages)}
