"""Work the review queue, undo changes, and rescue what the gate refused."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from winnowed.domain.entities import OWNER
from winnowed.domain.findings import Candidate, Span
from winnowed.domain.memory import Memory
from winnowed.domain.messages import UNNAMED_SPEAKER, Message
from winnowed.domain.paging import Count
from winnowed.domain.reviews import Change, ChangeKind, Review, ReviewStatus
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, NotFoundError
from winnowed.store import changes as journal
from winnowed.store import decisions, messages
from winnowed.store import reviews as queue
from winnowed.store.transaction import MAX_PARAMETERS, Transaction
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe_statement
from winnowed.write.intake import mask_statement
from winnowed.write.reconcile import moves, undoing
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.remembering import admit


def reviews(
    workspace: Workspace,
    status: ReviewStatus | None = "open",
    *,
    memory_ids: Annotated[list[str] | None, Field(max_length=MAX_PARAMETERS)] = None,
    limit: Count | None = None,
    offset: Count = 0,
) -> list[Review]:
    """Possible changes, newest first. `status=None` gives closed and decided ones too.

    Those of one verdict come in the order of their decisions, the latest first.
    """
    with workspace.read() as tx:
        return queue.find(tx, status, memory_ids=memory_ids, limit=limit, offset=offset)


def accept(workspace: Workspace, review_id: str) -> Review:
    """The new memory is right: it supersedes the old one."""
    return _decide(workspace, review_id, "accepted")


def reject(workspace: Workspace, review_id: str) -> Review:
    """The old memory is right: the new one is retracted."""
    return _decide(workspace, review_id, "rejected")


def keep_both(workspace: Workspace, review_id: str) -> Review:
    """Both memories are true."""
    return _decide(workspace, review_id, "kept_both")


def _decide(workspace: Workspace, review_id: str, status: ReviewStatus) -> Review:
    with workspace.write() as tx:
        review, ledger = queue.get(tx, review_id), Ledger(tx, utc_now())
        if review.status not in ("open", "closed"):
            raise ConflictError(f"Review {review_id} is already {review.status}. Undo it first.")
        for memory in (review.old, review.new):
            if memory.status != "active":
                raise ConflictError(
                    f"Review {review_id} needs no decision: memory {memory.id} is {memory.status}."
                )
        change = ledger.begin("review")
        if status == "accepted":
            moves.supersede(ledger, review.old.id, review.new.id, change)
        elif status == "rejected":
            moves.retract(ledger, review.new.id, ledger.now, change)
        ledger.write()
        queue.decide(tx, review_id, status, change, ledger.now)
        return queue.get(tx, review_id)


def changes(
    workspace: Workspace,
    *,
    kind: ChangeKind | None = None,
    memory_id: str | None = None,
    limit: Count = 50,
) -> list[Change]:
    """Supersessions, retractions, withdrawals and decisions, newest first. Each can be undone."""
    with workspace.read() as tx:
        return journal.find(tx, kind=kind, memory_id=memory_id, limit=limit)


def undo(workspace: Workspace, id: str) -> Change:
    """Undo a change. Give its id, a decided review's id, or a memory's id for its last change."""
    with workspace.write() as tx:
        change = _change_meant(tx, id)
        undoing.undo(Ledger(tx, utc_now()), change)
        return journal.get(tx, change.id)


def _change_meant(tx: Transaction, id: str) -> Change:
    if id.startswith("rev_"):
        if change_id := queue.get(tx, id).change_id:
            return journal.get(tx, change_id)
        raise ConflictError(f"Review {id} was never decided, so there is nothing to undo.")
    if id.startswith("mem_"):
        for change in journal.find(tx, memory_id=id, standing_only=True, limit=1):
            return change
        raise NotFoundError(f"No change to memory {id!r} is left to undo here.")
    return journal.get(tx, id)


def rescue(workspace: Workspace, fate_id: str) -> Memory:
    """Keep a candidate that was rejected, given the id of its fate.

    Words that were not the owner's are kept as their speaker's, and never as an instruction.
    """
    with workspace.read() as tx:
        fates = decisions.find(tx, id=fate_id)
        said = messages.by_keys(tx, (fate.message_key for fate in fates if fate.message_key))
    if not fates:
        raise NotFoundError(f"No decision has the id {fate_id!r} here. List the rejected ones.")
    fate = fates[0]
    if fate.outcome != "rejected":
        raise ConflictError(f"Candidate {fate_id} was not rejected: it is {fate.outcome}.")
    if not said or said[0].visibility != "visible" or not fate.text.strip():
        raise ConflictError(f"The text of {fate_id} is no longer stored. Use `remember` instead.")
    message = said[0]
    text = mask_statement(fate.text, None, workspace.settings)[0]
    candidate = replace(
        describe_statement(workspace, text, message.at),
        span=Span(message, fate.start, fate.end),
        metadata=message.metadata,
    )
    if not message.owner:
        candidate = _as_reported(candidate, message)
    tied = replace(workspace.scope, agent_id=message.agent_id, project=message.project)
    return admit(workspace.scoped(tied), candidate, rescues=fate_id)


def _as_reported(candidate: Candidate, message: Message) -> Candidate:
    is_person = message.role == "user"
    speaker = message.name or (UNNAMED_SPEAKER if is_person else message.role.capitalize())
    is_rule = candidate.form == "rule" or candidate.category == "instruction"
    said = replace(
        candidate,
        text=f"{speaker}: {candidate.text}",
        speaker=speaker,
        subject=speaker if candidate.subject == OWNER else candidate.subject,
        authority="reported",
    )
    if is_person and not is_rule:
        return said
    # An assistant or a tool has no tastes, home or tasks of its own.
    tags = tuple(tag for tag in said.tags if tag != said.category)
    return replace(said, type="fact", form="state", category="other", attribute=None, tags=tags)
