"""Read what was said, what was decided about it, and how much there is."""

from dataclasses import dataclass, replace
from datetime import datetime

from winnowed.conversations.deriving import analyse, write_batch
from winnowed.conversations.message_forms import Said, listed
from winnowed.conversations.receiving import as_messages
from winnowed.domain.messages import Message, Session
from winnowed.domain.paging import PageSize, Position
from winnowed.domain.reports import Fate, Outcome, Stage
from winnowed.errors import NotFoundError
from winnowed.forget.withholding import withheld_fates
from winnowed.store import conversations, decisions, encoders, jobs, memory_lists, messages
from winnowed.store.transaction import Transaction
from winnowed.text.sought import sought_words
from winnowed.workspace import Workspace
from winnowed.write.cleaning import Cleaner


@dataclass(frozen=True, slots=True)
class FunnelRow:
    stage: Stage
    outcome: Outcome
    reason: str | None
    """Given for rejections."""
    count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats:
    user_id: str
    encoder: str
    sessions: int
    messages: int
    memories: dict[str, int]
    """By status."""
    types: dict[str, int]
    """Active memories, by type."""
    jobs: dict[str, int]
    """By status."""


def stats(workspace: Workspace) -> Stats:
    """Counts of what this scope holds."""
    with workspace.read() as tx:
        return Stats(
            user_id=workspace.scope.user_id,
            encoder=encoders.in_use(tx) or workspace.encoder_name,
            sessions=conversations.count(tx),
            messages=messages.count_by_visibility(tx).get("visible", 0),
            memories=memory_lists.count_by_status(tx),
            types=memory_lists.count_active_by_type(tx),
            jobs=jobs.count_by_status(tx),
        )


def sessions(
    workspace: Workspace, *, id: str | None = None, limit: PageSize = 100, offset: Position = 0
) -> list[Session]:
    """Conversations, the most recently active first. Given an `id`, that one alone."""
    with workspace.read() as tx:
        found = conversations.find(tx, ids=None if id is None else [id], limit=limit, offset=offset)
        return messages.titled(tx, found)


def transcript(
    workspace: Workspace, session_id: str, *, start: Position = 0, limit: PageSize = 1000
) -> list[Message]:
    """A session's redacted messages, from position `start`, without those that were forgotten."""
    with workspace.read() as tx:
        if messages.find_session(tx, session_id) is None:
            raise NotFoundError(f"There is no session {session_id!r}. `sessions` lists them.")
        found = messages.between(tx, session_id, start, start + limit)
    sees = workspace.scope.sees
    return [m for m in found if m.visibility == "visible" and sees(m.agent_id, m.project)]


def list_decisions(
    workspace: Workspace,
    *,
    outcome: Outcome | None = None,
    stage: Stage | None = None,
    reason: str | None = None,
    session_id: str | None = None,
    memory_id: str | None = None,
    contains: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    before: str | None = None,
    limit: PageSize = 100,
) -> list[Fate]:
    """Candidates' fates, newest first. For the next page, pass the last id as `before`.

    Each has all the words of `contains`, and was said in the period.
    """
    with workspace.read() as tx:
        return decisions.find(
            tx,
            outcome=outcome,
            stage=stage,
            reason=reason,
            session_id=session_id,
            memory_id=memory_id,
            since=since,
            until=until,
            before=before,
            sought=sought_words(contains),
            limit=limit,
        )


def funnel(workspace: Workspace) -> list[FunnelRow]:
    """How many candidates ended at each stage, and why the rejected ones did."""
    counts: dict[tuple[Stage, Outcome, str | None], int] = {}
    with workspace.read() as tx:
        for (stage, outcome, reason), count in decisions.counts(tx).items():
            key = (stage, outcome, reason if outcome == "rejected" else None)
            counts[key] = counts.get(key, 0) + count
    return sorted((FunnelRow(*key, n) for key, n in counts.items()), key=lambda row: -row.count)


def preview(workspace: Workspace, messages: Said, *, at: datetime | None = None) -> list[Fate]:
    """What `extract` would decide about these messages. Nothing is stored."""
    cleaned = Cleaner(workspace, listed(messages), None).clean_all()
    said = as_messages(cleaned, workspace.scope, "preview", 0, at)
    analysis = analyse(workspace, [each for each in said if each.visibility == "visible"], [])

    def try_out(tx: Transaction) -> list[Fate]:
        fates = write_batch(workspace, tx, analysis)
        tx.roll_back()
        return fates

    fates = analysis.briefing.commit(try_out) + withheld_fates(said)
    fates.sort(key=lambda fate: (fate.message_key or "", fate.start))
    return [replace(fate, memory_id=None) for fate in fates]
