"""What consolidation reads, and its record of the memories that it has compared."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import exists, literal, or_

from winnowed.store.memories import StoredMemory, stored_from
from winnowed.store.pages import undone_changes
from winnowed.store.reviews import waiting
from winnowed.store.schema.base import Key
from winnowed.store.schema.core import decisions, jobs, messages
from winnowed.store.schema.memories import change_steps, changes, memories, reviews
from winnowed.store.schema.upkeep import examined
from winnowed.store.transaction import Condition, Transaction, in_chunks


def active(tx: Transaction) -> list[StoredMemory]:
    """The visible, active memories in the order that they were said."""
    query = tx.select(memories).where(*tx.visible(memories), memories.c.status == "active")
    rows = tx.rows(query.order_by(memories.c.said_at, memories.c.id))
    return [stored_from(tx, row) for row in rows]


def examined_ids(tx: Transaction) -> set[str]:
    change = examined.c.change_id
    standing = or_(change.is_(None), change.not_in(undone_changes(tx)))
    return {row[0] for row in tx.rows(tx.select(examined, examined.c.memory_id).where(standing))}


def mark_examined(tx: Transaction, ids: Iterable[str], change_id: str | None) -> None:
    """A memory that has been forgotten meanwhile is skipped."""
    still_stored = tx.select(
        memories, *memories.c["tenant", "user_id", "id"], literal(change_id, Key)
    )
    for chunk in in_chunks(ids):
        unmark_examined(tx, chunk)
        rows = still_stored.where(memories.c.id.in_(chunk))
        tx.connection.execute(examined.insert().from_select(list(examined.c), rows))


def unmark_examined(tx: Transaction, ids: Iterable[str]) -> None:
    for chunk in in_chunks(ids):
        tx.delete(examined, examined.c.memory_id.in_(chunk))


def pairs_left_to_people(tx: Transaction) -> set[frozenset[str]]:
    """Pairs that are or were in review, and those where a person undid a replacement."""
    reviewed = tx.rows(tx.select(reviews, reviews.c.old_id, reviews.c.new_id))
    undone = undone_changes(tx).where(changes.c.kind != "consolidate")
    steps = tx.select(change_steps, change_steps.c.record_id, change_steps.c.after)
    restored = (
        (record_id, after["superseded_by"])
        for record_id, after in tx.rows(steps.where(change_steps.c.change_id.in_(undone)))
        if after.get("superseded_by")
    )
    return {frozenset(pair) for pair in (*reviewed, *restored)}


def ids_in_review(tx: Transaction) -> set[str]:
    query = tx.select(reviews, reviews.c.old_id, reviews.c.new_id).where(*waiting(tx))
    return {side for row in tx.rows(query) for side in row}


def is_unworked() -> Condition:
    """The condition that a message still waits for its job."""
    return exists().where(
        jobs.c.tenant == messages.c.tenant,
        jobs.c.user_id == messages.c.user_id,
        jobs.c.session_id == messages.c.session_id,
        jobs.c.status != "done",
        jobs.c.cursor <= messages.c.position,
        jobs.c.stop > messages.c.position,
    )


def messages_before(tx: Transaction, cutoff: datetime) -> list[str]:
    """The keys of the messages from before then that hold text, and that a job has been through."""
    query = tx.select(messages, messages.c.key).where(*tx.visible(messages), ~is_unworked())
    old = query.where(messages.c.at < cutoff, messages.c.visibility != "erased")
    return [row.key for row in tx.rows(old)]


def blank_rejections(tx: Transaction, message_keys: Iterable[str]) -> None:
    """A rejected candidate is a copy of part of its message."""
    for chunk in in_chunks(message_keys):
        rejected = (decisions.c.message_key.in_(chunk), decisions.c.outcome == "rejected")
        tx.update(decisions, *rejected, text="")
