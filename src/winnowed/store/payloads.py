"""Exact payloads, kept in step with their search entries."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from sqlalchemy import Row, func, or_

from winnowed.domain.ids import digest
from winnowed.domain.passages import Passage
from winnowed.domain.payloads import Payload
from winnowed.domain.scope import Scope
from winnowed.store import entries
from winnowed.store.schema.frameworks import payloads
from winnowed.store.transaction import Condition, Transaction, in_chunks

_LAST_CHARACTER = "\U0010ffff"


def shelf_of(scope: Scope, collection: str) -> str:
    return digest(collection, scope.agent_id, scope.project)


def id_of(shelf: str, namespace: str, key: str) -> str:
    return f"pay_{digest(shelf, namespace, key)}"


def entry_ids(id: str, passage_count: int) -> list[str]:
    return [f"{id}.{number}" for number in range(passage_count)]


def under(shelf: str, prefix: str, now: datetime) -> list[Condition]:
    """The live payloads whose namespace begins with a prefix."""
    # Not BETWEEN, in whose bounds Postgres allows no collation.
    within = payloads.c.namespace >= prefix, payloads.c.namespace < prefix + _LAST_CHARACTER * 2
    alive = or_(payloads.c.expires_at.is_(None), payloads.c.expires_at > now)
    return [payloads.c.shelf == shelf, *within, alive]


def by_ids(tx: Transaction, ids: Iterable[str]) -> dict[str, Row[Any]]:
    return {
        row.id: row
        for chunk in in_chunks(ids)
        for row in tx.rows(tx.select(payloads).where(payloads.c.id.in_(chunk)))
    }


def next_position(tx: Transaction, shelf: str, namespace: str) -> int:
    here = payloads.c.shelf == shelf, payloads.c.namespace == namespace
    [(last,)] = tx.rows(tx.select(payloads, func.max(payloads.c.position)).where(*here))
    return 0 if last is None else int(last) + 1


def erase(tx: Transaction, *conditions: Condition) -> int:
    """Delete payloads with their search entries, and count them."""
    found = tx.rows(tx.select(payloads, payloads.c.id, payloads.c.passage_count).where(*conditions))
    if found:
        indexed = (entry_ids(row.id, row.passage_count) for row in found)
        entries.remove(tx, chain.from_iterable(indexed))
        tx.delete(payloads, *conditions)
    return len(found)


def erase_expired(tx: Transaction, now: datetime) -> int:
    return erase(tx, payloads.c.expires_at <= now)


def all_passages(tx: Transaction) -> list[Passage]:
    """Every search entry that the user's payloads should have."""
    rows = tx.rows(tx.select(payloads).where(payloads.c.passage_count > 0))
    return [passage for row in rows for passage in passages_of(row._asdict())]


def passages_of(row: Mapping[str, Any]) -> list[Passage]:
    texts: Sequence[str] = row["passages"]
    shared = {name: row[name] for name in ("citation", "session_id", "agent_id", "project")}
    shared["hidden"] = bool(row["hidden"])
    return [
        Passage(id=id, kind="document", text=text, at=row["updated_at"], **shared)
        for id, text in zip(entry_ids(row["id"], len(texts)), texts, strict=True)
    ]


def payload_from(row: Row[Any], score: float | None = None) -> Payload:
    stored = {name: getattr(row, name) for name in Payload.__slots__ if name != "score"}
    return Payload(**stored, score=score)
