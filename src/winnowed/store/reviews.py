"""The review queue."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import and_, exists

from winnowed.domain.reviews import Review, ReviewStatus
from winnowed.errors import NotFoundError
from winnowed.store import memories
from winnowed.store.schema.memories import memories as memory_table
from winnowed.store.schema.memories import reviews
from winnowed.store.transaction import Condition, Transaction, equal_to, in_chunks


def insert(tx: Transaction, new: Iterable[Review]) -> None:
    rows = (
        {
            **{name: getattr(review, name) for name in ("id", "reason", "score", "status")},
            "created_at": review.created_at,
            "old_id": review.old.id,
            "new_id": review.new.id,
            # Only a scope that sees both memories sees the review.
            "agent_id": review.new.agent_id or review.old.agent_id,
            "project": review.new.project or review.old.project,
        }
        for review in new
    )
    tx.insert(reviews, rows)


def waiting(tx: Transaction) -> list[Condition]:
    """A review waits while it is open and both of its memories are still active."""
    active = (*tx.mine(memory_table), memory_table.c.status == "active")
    sides = (reviews.c.old_id, reviews.c.new_id)
    both = (exists().where(*active, memory_table.c.id == side) for side in sides)
    return [reviews.c.status == "open", *both]


def _with_status(tx: Transaction, status: ReviewStatus) -> list[Condition]:
    if status == "closed":
        return [reviews.c.status == "open", ~and_(*waiting(tx))]
    return waiting(tx) if status == "open" else [reviews.c.status == status]


def count_waiting(tx: Transaction) -> int:
    return tx.count(reviews, *tx.visible(reviews), *waiting(tx))


def find(
    tx: Transaction,
    status: ReviewStatus | None = None,
    *,
    id: str | None = None,
    memory_ids: Sequence[str] | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Review]:
    """The visible ones, newest first. Those of one verdict go by when they were decided."""
    query = tx.select(reviews).where(*tx.visible(reviews), *equal_to(reviews, id=id))
    if status:
        query = query.where(*_with_status(tx, status))
    if memory_ids is not None:
        query = query.where(reviews.c.old_id.in_(memory_ids) | reviews.c.new_id.in_(memory_ids))
    if status in ("accepted", "rejected", "kept_both"):
        query = query.order_by(reviews.c.decided_at.desc())
    rows = tx.rows(query.order_by(reviews.c.id.desc()).limit(limit).offset(offset))
    sides = memories.by_ids(tx, (side for row in rows for side in (row.old_id, row.new_id)))
    by_id = {memory.id: memory for memory in sides}
    plain = [name for name in Review.__slots__ if name not in ("old", "new")]
    found = (
        Review(old=by_id[row.old_id], new=by_id[row.new_id], **{n: getattr(row, n) for n in plain})
        for row in rows
    )
    return [replace(each, status="closed") if _has_lapsed(each) else each for each in found]


def _has_lapsed(review: Review) -> bool:
    """It is never stored as closed, so undoing what closed it opens it again."""
    return review.status == "open" and not review.old.status == review.new.status == "active"


def get(tx: Transaction, review_id: str) -> Review:
    for review in find(tx, id=review_id):
        return review
    raise NotFoundError(f"No review has the id {review_id!r} here. List the reviews to find it.")


def decide(
    tx: Transaction, review_id: str, status: ReviewStatus, change_id: str, now: datetime
) -> None:
    tx.update(
        reviews, reviews.c.id == review_id, status=status, change_id=change_id, decided_at=now
    )


def reopen(tx: Transaction, change_id: str) -> None:
    decided = reviews.c.change_id == change_id
    tx.update(reviews, decided, status="open", change_id=None, decided_at=None)


def remove(tx: Transaction, ids: Sequence[str]) -> None:
    for chunk in in_chunks(ids):
        tx.delete(reviews, reviews.c.id.in_(chunk))
