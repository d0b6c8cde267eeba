"""The traces of a session's turns, which hold keyed hashes of what was kept out of them."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import bindparam, select

from winnowed.store.schema.core import traces
from winnowed.store.transaction import Transaction, in_scope

_OF_SESSION = (
    select(traces.c.position, traces.c.trace)
    .where(*in_scope(traces), traces.c.session_id == bindparam("session"))
    .order_by(traces.c.position)
)


def of_session(tx: Transaction, session_id: str) -> dict[int, dict[str, Any]]:
    """By position, in order."""
    return {row.position: row.trace for row in tx.rows(_OF_SESSION, session=session_id)}


def remove(tx: Transaction, session_id: str, positions: Iterable[int]) -> None:
    tx.delete(traces, traces.c.session_id == session_id, traces.c.position.in_(list(positions)))


def add(tx: Transaction, session_id: str, new: Mapping[int, Mapping[str, Any]]) -> None:
    rows = ({"session_id": session_id, "position": at, "trace": new[at]} for at in new)
    tx.insert(traces, rows)
