"""Store an import's batches. They are found by keyword at once, and the models read them later."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from itertools import accumulate
from typing import Any

from winnowed.conversations.jobs.retries import lease_end
from winnowed.conversations.receiving import receive
from winnowed.domain.imports import HeldSession, Origin, Part, Receipt
from winnowed.domain.limits import MAX_NAME_CHARS
from winnowed.domain.messages import Message
from winnowed.domain.reports import Job
from winnowed.domain.scope import check_name
from winnowed.domain.time import checked_past, utc_now
from winnowed.errors import InputError
from winnowed.forget.finishing import finish
from winnowed.indexing.searchable import index_messages
from winnowed.store import imports, jobs
from winnowed.store.transaction import Transaction
from winnowed.text.redaction import redact
from winnowed.transfer.imports.mending import Correction, mend, turn_of
from winnowed.workspace import Workspace
from winnowed.write.intake import conversation_policy
from winnowed.write.remembering import remember

# Only an importer names sessions so. Those of format 1 have no record, and join the next import.
_IMPORTED = ("whatsapp:", "telegram:", "slack:", "import:")
_UNKNOWN_ZONE = ""


def match_sessions(workspace: Workspace, ids: Sequence[str]) -> list[HeldSession]:
    """A step of `import_file`: those of these sessions that are already stored."""
    with workspace.read() as tx:
        return imports.held_sessions(tx, ids)


def import_messages(
    workspace: Workspace,
    origin: Origin,
    parts: Sequence[Part],
    messages: Sequence[Mapping[str, Any]],
) -> list[Receipt]:
    """A step of `import_file`: mend what the parts' sessions hold, and store what is new."""
    sizes = [part.size for part in parts]
    if sum(sizes) != len(messages) or min(sizes, default=1) < 1:
        raise InputError("The parts' sizes must be positive, and add up to the messages.")
    origin = _checked(workspace, origin)
    mended = _mend_sessions(workspace, origin, parts)
    with workspace.read() as tx:
        earlier = imports.ids_by_session(tx, (part.session_id for part in parts))
    receipts = []
    for part, stop in zip(parts, accumulate(sizes), strict=True):
        try:
            job = _store(workspace, origin, part, messages[stop - part.size : stop])
        except InputError as error:
            receipts.append(Receipt(error=str(error)))
        else:
            receipt = Receipt(
                stored=job.stored,
                skipped=job.skipped,
                mended=mended.pop(part.session_id, 0),
                masked=job.masked,
                earlier=tuple(sorted(earlier.get(part.session_id, ()))),
            )
            receipts.append(receipt)
    return receipts


def import_statement(
    workspace: Workspace,
    origin: Origin,
    content: str,
    *,
    agent: str | None = None,
    tags: Sequence[str] = (),
    source: str | None = None,
    at: datetime | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Receipt:
    """A step of `import_file`: remember what another system had extracted."""
    origin, began = _checked(workspace, origin), utc_now()
    # One agent's memories were not another's there, and are not here.
    tied = workspace.scoped(replace(workspace.scope, agent_id=workspace.scope.agent_id or agent))
    memory = remember(tied, content, tags=tags, source=source, at=at, metadata=metadata)
    if memory.recorded_at >= began:
        with workspace.write() as tx:
            imports.note(tx, origin, began, None)
            imports.add_memory(tx, origin.id, memory.id)
    return Receipt(stored=1, masked=memory.masked)


def _checked(workspace: Workspace, origin: Origin) -> Origin:
    for name in (origin.id, *origin.formats):
        check_name("An import's id or format", name)
    name = redact(origin.name[-MAX_NAME_CHARS:], conversation_policy(workspace.settings)).text
    return replace(origin, name=name)


def _store(
    workspace: Workspace, origin: Origin, part: Part, messages: Sequence[Mapping[str, Any]]
) -> Job:
    def enlist(tx: Transaction, job: Job, stored: Sequence[Message]) -> None:
        _note(workspace, tx, origin)
        recorded = {"import_id": origin.id, "timekeeping": asdict(part.times)}
        jobs.change(tx, job.id, due_at=turn_of(stored), **recorded)
        if workspace.settings.keep_messages:
            index_messages(tx, (m for m in stored if m.visibility == "visible"), {})

    scope = replace(workspace.scope, project=workspace.scope.project or part.project)
    at = part.at and checked_past(part.at)
    return receive(
        workspace.scoped(scope), messages, part.session_id, at, part.metadata, enlist=enlist
    )[0]


def _note(workspace: Workspace, tx: Transaction, origin: Origin) -> None:
    tx = replace(tx, scope=workspace.scope)
    imports.note(tx, origin, utc_now(), lease_end(workspace.settings))


def _mend_sessions(workspace: Workspace, origin: Origin, parts: Sequence[Part]) -> dict[str, int]:
    with workspace.read() as tx:
        if not _corrections(tx, parts):
            return {}
    with workspace.write() as tx:
        corrections = _corrections(tx, parts)
        for job in (each.job for each in corrections if each.job.import_id is None):
            _note(workspace, tx, origin)
            jobs.change(tx, job.id, import_id=origin.id)
        counts, unembedded = mend(tx, corrections)
    if unembedded is not None:
        finish(workspace, unembedded)
    return counts


def _corrections(tx: Transaction, parts: Sequence[Part]) -> list[Correction]:
    found = []
    for part in {part.session_id: part for part in parts}.values():
        for job in imports.jobs_in(tx, part.session_id):
            if (was := imports.times_of(job)) is None:
                if not part.session_id.startswith(_IMPORTED):
                    continue
                order = part.former_order or part.times.date_order
                zone = _UNKNOWN_ZONE if part.mends_zone else part.times.zone
                was = replace(part.times, date_order=order, zone=zone)
            now = was
            if part.mends_zone and part.times.anchor == was.anchor:
                now = replace(now, zone=part.times.zone)
            if was.date_order and part.times.date_order not in (None, was.date_order):
                now = replace(now, date_order=part.times.date_order, orders=part.times.orders)
            if part.owners or now != was or job.import_id is None:
                found.append(Correction(job, was, now, part.owners))
    return found
