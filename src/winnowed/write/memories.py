"""Store, inspect and correct single memories."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

from winnowed.domain.entities import OWNER
from winnowed.domain.findings import Candidate, Directive
from winnowed.domain.lessons import AGENT, is_lesson
from winnowed.domain.memory import Memory, MemoryType, Status
from winnowed.domain.paging import Count
from winnowed.domain.rivalry import later_first
from winnowed.domain.scope import check_name
from winnowed.domain.time import local_now, utc_now
from winnowed.domain.where import compile_where
from winnowed.errors import ConflictError, InputError
from winnowed.store import decisions
from winnowed.store import memories as stored
from winnowed.store.schema import core
from winnowed.store.schema.memories import held_at
from winnowed.store.schema.memories import memories as table
from winnowed.store.transaction import Condition
from winnowed.text.terms import fold
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe, describe_statement
from winnowed.write.intake import mask_statement
from winnowed.write.reconcile import brief, moves, settle, withdrawing
from winnowed.write.reconcile.drafting import as_memory
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.resettling import Resettling, version_of
from winnowed.write.redating import redate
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
        tags=_labels(workspace, tags, content) or described.tags,
        source=source and mask_statement(source, None, workspace.settings, content)[0],
        metadata=clean,
    )
    return replace(admit(workspace, candidate, replaces=replaces), masked=masked)


def _carry_out(workspace: Workspace, request: Directive) -> Memory:
    """A request to forget is obeyed and not stored."""
    if request.action == "private":
        raise InputError("Not stored: the text asks not to be remembered. Leave that request out.")
    briefing = brief(workspace, [request])
    with workspace.write() as tx:
        (fate,) = settle(workspace, tx, briefing, utc_now())
        if fate.target_id is None:
            raise InputError(
                "Not stored: the text asks to forget something, and no memory is "
                "clearly meant. Use `withdraw` with the memory's id."
            )
        decisions.record(tx, [fate])
        return stored.get(tx, fate.target_id)


def admit(
    workspace: Workspace,
    candidate: Candidate,
    rescues: str | None = None,
    replaces: Sequence[str] = (),
) -> Memory:
    """Reconcile one candidate, record its fate, and return the memory that holds it."""
    briefing = brief(workspace, [candidate])
    with workspace.write() as tx:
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
            tx.delete(core.decisions, core.decisions.c.id == rescues)
            fate = replace(fate, id=rescues, reason=RESCUED)
        decisions.record(tx, [fate])
        return stored.get(tx, memory_id)


def _labels(workspace: Workspace, labels: Sequence[str], text: str = "") -> tuple[str, ...]:
    for label in labels:
        check_name("A tag or category", label)
    return tuple(
        dict.fromkeys(mask_statement(each, None, workspace.settings, text)[0] for each in labels)
    )


def get(workspace: Workspace, id: str) -> Memory:
    """One memory, of any status."""
    with workspace.read() as tx:
        return stored.get(tx, id)


def history(workspace: Workspace, id: str) -> list[Memory]:
    """Every version of a memory, oldest first."""
    with workspace.read() as tx:
        versions = stored.find(tx, table.c.lineage == stored.get(tx, id).lineage)
    return sorted(versions, key=lambda v: (v.valid_from, not v.superseded_by, v.last_said_at, v.id))


def memories(
    workspace: Workspace,
    status: Status | None = "active",
    *,
    type: MemoryType | None = None,
    category: str | None = None,
    tags: Sequence[str] | None = None,
    session_id: str | None = None,
    where: Mapping[str, Any] | None = None,
    contains: str | None = None,
    search_tags: bool = False,
    pinned: bool | None = None,
    flagged: bool | None = None,
    as_of: datetime | None = None,
    newest_first: bool = False,
    after: str | None = None,
    limit: Count | None = None,
) -> list[Memory]:
    """Memories in the order they were recorded. `status=None` gives every status.

    Each must have all the `tags`. `session_id` and `where`, a filter on metadata as in `recall`,
    hold for any time that it was said. `as_of` gives those that held then, whatever became of them.
    With `search_tags`, the words of `contains` may be in its tags as well as its text.
    For the next page, pass the id of the last one as `after`. In a list that is not paged, a
    possible change comes just before the memory that it may replace.
    """
    equal = {"type": type, "category": category, "pinned": pinned}
    conditions: list[Condition] = [table.c[k] == v for k, v in equal.items() if v is not None]
    if as_of:
        conditions.append(held_at(as_of))
    elif status:
        conditions.append(table.c.status == status)
    if flagged is not None:
        conditions.append(table.c.flag.is_not(None) if flagged else table.c.flag.is_(None))
    if after is not None:
        conditions.append(table.c.id < after if newest_first else table.c.id > after)
    words = fold(contains or "").split()
    matches = compile_where(where) if where else None
    with workspace.read() as tx:
        if session_id is not None:
            conditions.append(stored.said_in(tx, session_id))
        if words or tags or matches:
            most = None if matches else limit
            ids = stored.ids_matching(
                tx, conditions, words, tags or (), most, newest_first, search_tags
            )
            if matches:
                ids = list(islice(stored.ids_said_under(tx, ids, matches), limit))
            found = stored.by_ids(tx, ids)
        else:
            found = stored.find(tx, *conditions, limit=limit, newest_first=newest_first)
    return later_first(found) if limit is None and after is None else found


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
        "category": category and _labels(workspace, [category])[0],
        "tags": None if tags is None else _labels(workspace, tags, text or ""),
        "metadata": None if metadata is None else clean,
    }
    edits: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    reworded = text is not None and wording != old.text
    candidate = briefing = None
    if reworded:
        candidate = _as_edit(describe_statement(workspace, wording, at or old.said_at), old)
        briefing = brief(workspace, [candidate], without={id})
    dated = (candidate or describe_statement(workspace, wording, at)) if at else None
    with workspace.write() as tx:
        if briefing:
            briefing.catch_up(tx)
        ledger = Ledger(tx, now)
        old = stored.get(tx, id)
        if candidate is None:
            ledger.amend(id, None, flag=None, **edits)
        else:
            _require_current(old, "update")
            id = _add_version(workspace, ledger, old, candidate, edits)
        if dated:
            redate(ledger, id, dated.at, dated.timing)
        if briefing:
            Resettling(workspace, ledger, briefing, {0: id}).settle()
        ledger.write()
        return replace(stored.get(tx, id), masked=masked)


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
