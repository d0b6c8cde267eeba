"""What `reread` needs of the store: its place, the messages in order, and the old decisions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import and_, func, or_

from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate
from winnowed.store import messages as stored
from winnowed.store.consolidation import is_unworked
from winnowed.store.decisions import fate_from
from winnowed.store.schema.core import decisions, messages, sessions
from winnowed.store.schema.memories import reviews
from winnowed.store.schema.upkeep import rereadings
from winnowed.store.transaction import Condition, Transaction, in_chunks


class Place(NamedTuple):
    """A position in a session. Sessions follow one another in the order that they began."""

    session_id: str
    position: int

    def past_its_session(self) -> "Place":
        return self._replace(position=2**31)


def saved_place(tx: Transaction) -> Place | None:
    rows = tx.rows(tx.select(rereadings, *rereadings.c["session_id", "position"]))
    return Place(*rows[0]) if rows else None


def save_place(tx: Transaction, place: Place | None) -> None:
    tx.delete(rereadings)
    tx.insert(rereadings, [place._asdict()] if place else [])


def next_place(tx: Transaction, place: Place | None) -> Place | None:
    """The first at or after this one that holds a message. Given none, the first of all."""
    session = stored.find_session(tx, place.session_id) if place else None
    if place and session and place.position < session.message_count:
        return place
    query = tx.select(sessions, sessions.c.id).where(*_after(tx, place))
    rows = tx.rows(query.order_by(sessions.c.started_at, sessions.c.id).limit(1))
    return Place(rows[0].id, 0) if rows else None


def count_from(tx: Transaction, place: Place) -> int:
    chosen = or_(sessions.c.id == place.session_id, and_(True, *_after(tx, place)))
    query = tx.select(sessions, func.sum(sessions.c.message_count)).where(chosen)
    return max(int(tx.rows(query)[0][0] or 0) - place.position, 0)


def _after(tx: Transaction, place: Place | None) -> list[Condition]:
    if not (session := place and stored.find_session(tx, place.session_id)):
        return []
    began = sessions.c.started_at
    is_tied = and_(began == session.started_at, sessions.c.id > session.id)
    return [or_(began > session.started_at, is_tied)]


def whole_among(tx: Transaction, said: Sequence[Message]) -> set[str]:
    """The keys of those that are visible, uncut by any erasure, and waiting for no job."""
    query = tx.select(messages, *messages.c["key", "digest", "at"]).where(~is_unworked())
    visible = [each.key for each in said if each.visibility == "visible"]
    rows = [
        r for keys in in_chunks(visible) for r in tx.rows(query.where(messages.c.key.in_(keys)))
    ]
    forgotten = stored.forgotten_among(tx, (row.digest for row in rows))
    return {row.key for row in rows if (row.digest, row.at) not in forgotten}


def decisions_on(tx: Transaction, session_id: str, keys: Sequence[str]) -> list[Fate]:
    query = tx.select(decisions).where(decisions.c.session_id == session_id)
    query = query.where(decisions.c.message_key.in_(keys)).order_by(decisions.c.id)
    return [fate_from(row) for row in tx.rows(query)]


def ids_with_verdicts(tx: Transaction, memory_ids: Iterable[str]) -> set[str]:
    """Those of the memories that were a side of a review which somebody decided."""
    return {
        row[0]
        for chunk in in_chunks(memory_ids)
        for side in (reviews.c.old_id, reviews.c.new_id)
        for row in tx.rows(
            tx.select(reviews, side).where(
                side.in_(chunk),
                reviews.c.status.in_(("accepted", "rejected", "kept_both", "undone")),
            )
        )
    }
