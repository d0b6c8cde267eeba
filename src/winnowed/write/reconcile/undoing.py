"""Play a journalled change backwards."""

from collections.abc import Iterator, Sequence

from winnowed.domain.ids import new_id
from winnowed.domain.reviews import WITHDRAWAL_GRACE, Change, Review
from winnowed.errors import ConflictError
from winnowed.store import changes, derived, entries, messages, reviews
from winnowed.store.changes import Step
from winnowed.write.reconcile.ledger import Ledger, decoded


def undo(ledger: Ledger, change: Change) -> None:
    """Restore what the change set, and write the ledger. A field that moved on since is left."""
    if change.undone_at:
        raise ConflictError(f"Change {change.id} has already been undone.")
    if change.kind == "withdraw" and ledger.now - change.at > WITHDRAWAL_GRACE:
        raise ConflictError(
            f"Withdrawal {change.id} is more than {WITHDRAWAL_GRACE.days} days old, and is final. "
            "Remember the statement again if you want it back."
        )
    tx = ledger.tx
    steps = changes.steps_of(tx, change.id)
    ledger.load(change.memory_ids, sources=True)
    for step in reversed(steps):
        if step.record_id in ledger:
            _revert(ledger, step, change)
    ledger.write()
    if change.kind in ("supersede", "correct"):
        reviews.insert(tx, _undone_pairs(ledger, steps))
    changes.mark_undone(tx, change.id, ledger.now)
    reviews.reopen(tx, change.id)
    reviews.remove(tx, [step.record_id for step in steps if step.kind == "queued"])
    if hidden := [step.record_id for step in steps if step.kind == "hidden"]:
        shown = set(hidden) - changes.still_hidden(tx, hidden)
        messages.set_visibility(tx, shown, "visible")
        entries.set_hidden(tx, shown, False)
        derived.invalidate(tx, shown)


def _undone_pairs(ledger: Ledger, steps: Sequence[Step]) -> Iterator[Review]:
    for step in steps:
        ids = (step.record_id, step.after.get("superseded_by") or "")
        if "status" in step.after and all(each in ledger for each in ids):
            old, new = map(ledger.peek, ids)
            yield Review(
                id=new_id("rev"),
                old=old,
                new=new,
                reason="replaced, and then restored",
                score=0.0,
                status="undone",
                created_at=ledger.now,
                decided_at=ledger.now,
            )


def _revert(ledger: Ledger, step: Step, change: Change) -> None:
    memory = ledger.get(step.record_id)
    expected = "active" if step.kind == "added" else step.after.get("status", memory.status)
    if memory.status != expected:
        raise ConflictError(
            f"Cannot undo {change.id}: memory {memory.id} has since become {memory.status}. "
            "Undo the later change first."
        )
    if step.kind == "added":
        ledger.amend(memory.id, None, status="retracted", valid_to=memory.valid_from)
    elif step.kind == "cited":
        ledger.uncite(memory.id, step.after["messages"])
    elif step.kind == "lent":
        if step.after["from"] in ledger:
            ledger.return_labels(memory.id, step.after)
    else:
        before, after = decoded(step.before), decoded(step.after)
        untouched = [name for name in after if getattr(memory, name) == after[name]]
        ledger.amend(memory.id, None, **{name: before[name] for name in untouched})
