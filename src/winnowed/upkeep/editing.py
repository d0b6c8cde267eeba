"""Correct, pin, flag, retract or withdraw one memory by hand."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from winnowed.domain.entities import OWNER
from winnowed.domain.findings import Candidate
from winnowed.domain.lessons import AGENT, is_lesson
from winnowed.domain.memory import Memory, MemoryType
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError
from winnowed.recall.listing import get
from winnowed.store import memories as stored
from winnowed.store.transaction import Transaction
from winnowed.upkeep.redating import redate
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe_statement
from winnowed.write.intake import mask_statement
from winnowed.write.reconcile import brief, moves, withdrawing
from winnowed.write.reconcile.drafting import as_memory
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.resettling import Resettling, version_of
from winnowed.write.remembering import clean_labels


def update(
    workspace: Workspace,
    id: str,
    text: str | None = None,
    *,
    type: MemoryType | None = None,
    category: str | None = None,
    tags: Sequence[str] | None = None,
    metadata: Mapping[str, Any] | None = None,
    at: datetime | None = None,
) -> Memory:
    """Correct a memory. New text makes a new version with a new id, and the old stays in history.

    That version is dated, tagged and reconciled like any statement made when the old one was.
    The type, category, tags and metadata are replaced in place. Any update clears the flag.
    `at` mends when it was said, which may change which version of the fact is current.
    """
    now, old = utc_now(), get(workspace, id)
    wording, clean, masked = mask_statement(
        old.text if text is None else text, metadata, workspace.settings
    )
    given = {
        "type": type,
        "category": category and clean_labels(workspace, [category])[0],
        "tags": None if tags is None else clean_labels(workspace, tags, text or ""),
        "metadata": None if metadata is None else clean,
    }
    edits: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    reworded = text is not None and wording != old.text
    candidate = None
    if reworded:
        candidate = _as_edit(describe_statement(workspace, wording, at or old.said_at), old)
    briefing = brief(workspace, [candidate] if candidate else [], without={id})
    dated = (candidate or describe_statement(workspace, wording, at)) if at else None

    def edit(tx: Transaction) -> Memory:
        ledger, present, latest = Ledger(tx, now), stored.get(tx, id), id
        if candidate is None:
            ledger.amend(id, None, flag=None, **edits)
        else:
            _require_current(present, "update")
            latest = _add_version(workspace, ledger, present, candidate, edits)
        if dated:
            redate(ledger, latest, dated.at, dated.timing)
        if candidate:
            Resettling(workspace, ledger, briefing, {0: latest}).settle()
        ledger.write()
        return replace(stored.get(tx, latest), masked=masked)

    return briefing.commit(edit)


def _as_edit(candidate: Candidate, old: Memory) -> Candidate:
    """The new words, as if the memory's own speaker had said them."""
    if is_lesson(old):
        text = f"{AGENT}: {candidate.text.removeprefix(f'{AGENT}: ')}"
        kept = ("type", "category", "attribute", "form", "subject", "speaker", "tags")
        return replace(candidate, text=text, **{name: getattr(old, name) for name in kept})
    subject = old.speaker or OWNER if candidate.subject == OWNER else candidate.subject
    return replace(candidate, speaker=old.speaker, subject=subject)


def _add_version(
    workspace: Workspace,
    ledger: Ledger,
    old: Memory,
    candidate: Candidate,
    edits: Mapping[str, Any],
) -> str:
    fresh = as_memory(candidate, workspace.scope, workspace.settings, ledger.now)
    revived = replace(old, status="active", authority="stated", flag=None, ending=None)
    version, change = replace(version_of(revived, fresh), **edits), ledger.begin("update")
    ledger.add_stated(version, candidate, change)
    moves.reword(ledger, old.id, version.id, change)
    return version.id


def pin(workspace: Workspace, id: str, pinned: bool = True) -> Memory:
    """Protect a memory: nothing replaces or archives it without review."""
    with workspace.write() as tx:
        memory, ledger = stored.get(tx, id), Ledger(tx, utc_now())
        if pinned:
            _require_current(memory, "pin")
        ledger.amend(id, None, pinned=pinned, status="active" if pinned else memory.status)
        ledger.write()
        return stored.get(tx, id)


def flag(workspace: Workspace, id: str, reason: str | None) -> Memory:
    """Mark a memory as doubtful, which recall shows beside it. `None` clears the mark."""
    masked = reason and mask_statement(reason, None, workspace.settings)[0]
    with workspace.write() as tx:
        stored.get(tx, id)
        ledger = Ledger(tx, utc_now())
        ledger.amend(id, None, flag=masked or None)
        ledger.write()
        return stored.get(tx, id)


def retract(workspace: Workspace, id: str) -> Memory:
    """Mark a memory as never having been true. What it replaced holds again."""
    with workspace.write() as tx:
        memory, ledger = stored.get(tx, id), Ledger(tx, utc_now())
        if memory.status not in ("retracted", "withdrawn"):
            change = ledger.begin("retract")
            moves.retract(ledger, id, ledger.now, change)
            withdrawing.flag_dependants(ledger, id, change)
            ledger.write()
        return stored.get(tx, id)


def withdraw(workspace: Workspace, id: str) -> Memory:
    """Take a memory and its source text out of recall. This can be undone for seven days."""
    with workspace.write() as tx:
        memory, ledger = stored.get(tx, id), Ledger(tx, utc_now())
        if memory.status != "withdrawn":
            withdrawing.withdraw(ledger, [id], max(ledger.now, memory.last_said_at))
            ledger.write()
        return ledger.get(id)


def _require_current(memory: Memory, verb: str) -> None:
    was_ended = memory.status == "expired" and memory.ending in ("ended", "done")
    if was_ended or memory.status in ("superseded", "retracted", "withdrawn"):
        remedy = (
            f"Use its later version, {memory.superseded_by}."
            if memory.superseded_by
            else "Undo that first."
        )
        raise ConflictError(f"Cannot {verb} {memory.id}: it is {memory.status}. {remedy}")
