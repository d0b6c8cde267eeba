"""Store one statement that a caller gives."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from winnowed.domain.findings import Candidate, Directive
from winnowed.domain.memory import Memory, MemoryType
from winnowed.domain.scope import check_name
from winnowed.domain.time import local_now, utc_now
from winnowed.errors import ConflictError, InputError
from winnowed.store import decisions
from winnowed.store import memories as stored
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe
from winnowed.write.intake import mask_statement
from winnowed.write.reconcile import brief, settle
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.replacing import check_replaceable, replace_with

RESCUED = "rescued by hand"


def remember(
    workspace: Workspace,
    content: str,
    *,
    tags: Sequence[str] = (),
    type: MemoryType | None = None,
    source: str | None = None,
    at: datetime | None = None,
    metadata: Mapping[str, Any] | None = None,
    replaces: Sequence[str] = (),
) -> Memory:
    """Store one statement. It skips the gate, and is still redacted and reconciled.

    Returns the memory that now holds it, which for a repeat is the one already stored.
    "Forget that I …" withdraws the memory that it names, and returns that. The memories whose
    ids are in `replaces` become its earlier versions.
    """
    now = local_now()
    text, clean, masked = mask_statement(content, metadata, workspace.settings)
    ((described, request),) = describe(workspace, [text], at or now)
    # "The number on my invoice is wrong" is a statement too. The judge sees what it corrects.
    if request and request.action != "retract":
        return _carry_out(workspace, request)
    candidate = replace(
        described,
        type=type or described.type,
        tags=clean_labels(workspace, tags, content) or described.tags,
        source=source and mask_statement(source, None, workspace.settings, content)[0],
        metadata=clean,
    )
    return replace(admit(workspace, candidate, replaces=replaces), masked=masked)


def _carry_out(workspace: Workspace, request: Directive) -> Memory:
    """A request to forget is obeyed and not stored."""
    if request.action == "private":
        raise InputError("Not stored: the text asks not to be remembered. Leave that request out.")
    briefing = brief(workspace, [request])

    def obey(tx: Transaction) -> Memory:
        (fate,) = settle(workspace, tx, briefing, utc_now())
        if fate.target_id is None:
            raise InputError(
                "Not stored: the text asks to forget something, and no memory is "
                "clearly meant. Use `withdraw` with the memory's id."
            )
        decisions.record(tx, [fate])
        return stored.get(tx, fate.target_id)

    return briefing.commit(obey)


def admit(
    workspace: Workspace,
    candidate: Candidate,
    rescues: str | None = None,
    replaces: Sequence[str] = (),
) -> Memory:
    """Reconcile one candidate, record its fate, and return the memory that holds it."""
    briefing = brief(workspace, [candidate])

    def store(tx: Transaction) -> Memory:
        for old_id in replaces:
            check_replaceable(stored.get(tx, old_id))
        (fate,) = settle(workspace, tx, briefing, utc_now())
        memory_id = fate.memory_id
        if memory_id is None:
            raise ConflictError(f"Not stored: {fate.reason}. Undo that, or give a later `at`.")
        if replaces:
            ledger = Ledger(tx, utc_now())
            replace_with(ledger, memory_id, replaces)
            ledger.write()
        if rescues:
            decisions.erase(tx, [rescues], (), {})
            fate = replace(fate, id=rescues, reason=RESCUED)
        decisions.record(tx, [fate])
        return stored.get(tx, memory_id)

    return briefing.commit(store)


def clean_labels(workspace: Workspace, labels: Sequence[str], text: str = "") -> tuple[str, ...]:
    for label in labels:
        check_name("A tag or category", label)
    return tuple(
        dict.fromkeys(mask_statement(each, None, workspace.settings, text)[0] for each in labels)
    )
