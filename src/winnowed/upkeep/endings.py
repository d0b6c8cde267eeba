"""End a memory by hand, with nothing in its place."""

from datetime import datetime

from winnowed.domain.memory import Ending, Memory
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, InputError
from winnowed.store import memories
from winnowed.workspace import Workspace
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.ledger import Ledger


def end(workspace: Workspace, id: str, *, at: datetime | None = None) -> Memory:
    """Mark a memory as no longer true, from now or from `at`. It stays in history."""
    return _close(workspace, id, "ended", at, "end")


def complete(workspace: Workspace, id: str, *, at: datetime | None = None) -> Memory:
    """Mark a plan or a task as done."""
    return _close(workspace, id, "done", at, "complete")


def cancel(workspace: Workspace, id: str, *, at: datetime | None = None) -> Memory:
    """Mark a plan or a task as cancelled."""
    return _close(workspace, id, "ended", at, "cancel")


def _close(workspace: Workspace, id: str, ending: Ending, at: datetime | None, verb: str) -> Memory:
    with workspace.write() as tx:
        memory, ledger = memories.get(tx, id), Ledger(tx, utc_now())
        if memory.status == "expired" and memory.ending == ending:
            return memory
        _check(memory, verb, at, ledger.now)
        moves.end(
            ledger, id, at or max(ledger.now, memory.last_said_at), ending, ledger.begin("end")
        )
        ledger.write()
        return memories.get(tx, id)


def _check(memory: Memory, verb: str, at: datetime | None, now: datetime) -> None:
    if memory.status != "active":
        later = memory.superseded_by
        remedy = f"Use its later version, {later}." if later else "Undo that first."
        state = memory.progress or memory.status
        raise ConflictError(f"Cannot {verb} {memory.id}: it is {state}. {remedy}")
    if verb != "end" and memory.progress is None:
        raise InputError(
            f"Cannot {verb} {memory.id}: it is not a plan or a task. If it is no longer true, "
            "use `end`."
        )
    if at is not None and at < min(memory.said_at, memory.valid_from):
        raise InputError(
            f"Cannot {verb} {memory.id} on {at.date()}, before it began. Give a later `at`, or "
            "use `retract` if it was never true."
        )
    if at is not None and at > max(now, memory.last_said_at):
        raise InputError(f"Cannot {verb} {memory.id} on {at.date()}, which is yet to come.")
