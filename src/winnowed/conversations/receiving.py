"""The first atomic step of `extract`: redacted messages and their job commit together."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from datetime import datetime
from typing import Any

from winnowed.conversations.deriving import work_job
from winnowed.conversations.jobs import reports
from winnowed.conversations.jobs.retries import lease_end, record_failure
from winnowed.conversations.message_forms import Said, listed
from winnowed.domain.ids import digest, new_id
from winnowed.domain.messages import Message, Session
from winnowed.domain.reports import Job
from winnowed.domain.scope import Scope, check_name
from winnowed.domain.time import local_now, utc_now
from winnowed.forget.finishing import finish
from winnowed.forget.hindsight import mask_earlier
from winnowed.forget.withholding import withheld_fates
from winnowed.store import decisions, jobs, traces
from winnowed.store import messages as stored
from winnowed.store.jobs import StoredJob
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace
from winnowed.write.cleaning import Cleaner, CleanTurn
from winnowed.write.intake import IncomingTurn
from winnowed.write.new_turns import NewTurns, find_new_turns, forgotten_again


def extract(
    workspace: Workspace,
    messages: Said,
    *,
    session_id: str | None = None,
    at: datetime | None = None,
    metadata: Mapping[str, Any] | None = None,
    wait: bool = True,
) -> Job:
    """Store a conversation, and keep what is worth remembering from it.

    A message is `{role, content}`, with optional `name`, `id` and `at`; a string is one from the
    user. With `wait=True` everything is searchable on return, and the job reports each candidate's
    fate. With `wait=False` the job is durable and runs in the background. Messages that the session
    already holds are skipped.
    """
    job, unfinished = receive(workspace, listed(messages), session_id, at, metadata, wait=wait)
    if not wait:
        workspace.resources.wake_worker()
        return job
    # Resending after a failure is a retry; a new turn does not wait on a job that was given up.
    for earlier in unfinished:
        if earlier.status != "failed" or not job.stored:
            work_now(workspace.scoped(jobs.scope_of(earlier)), earlier.id)
    if not job.stored:
        return job
    work_now(workspace, job.id)
    return reports.job(workspace, job.id)


def receive(
    workspace: Workspace,
    messages: Sequence[Mapping[str, Any]],
    session_id: str | None,
    at: datetime | None,
    metadata: Mapping[str, Any] | None,
    *,
    wait: bool = False,
    enlist: Callable[[Transaction, Job, Sequence[Message]], None] | None = None,
) -> tuple[Job, Sequence[StoredJob]]:
    """Store what is new. Returns its job, and the session's earlier ones that are unfinished.

    `enlist` is how an import records its messages in the same transaction.
    """
    cleaner, named = Cleaner(workspace, messages, metadata), session_id is not None
    if session_id is None:
        session_id = _name_session(cleaner.clean_all(), at)
    check_name("session_id", session_id)
    first = find_new_turns(workspace.read, cleaner, session_id, at, named=named)
    now = utc_now()

    def lined_up(tx: Transaction) -> NewTurns:
        return find_new_turns(lambda: nullcontext(tx), cleaner, session_id, at, named=named)

    def store(tx: Transaction) -> tuple[Job, Sequence[StoredJob], dict[str, str] | None]:
        session = stored.find_session(tx, session_id)
        # If another call got in first, what the models made of the turns is not worked out again.
        length = session.message_count if session else 0
        arrival = first if length == first.length else lined_up(tx)
        new = as_messages(arrival.new, tx.scope, session_id, arrival.length, at)
        positions = range(arrival.length, arrival.length + len(new))
        kept: Sequence[Message] = ()
        if new:
            forgotten = forgotten_again(tx, arrival, new, cleaner, at, named=named)
            kept = _store(tx, session, arrival, new, forgotten)
        secrets = {secret for clean in arrival.new for secret in clean.secrets}
        remasked = mask_earlier(tx, session_id, arrival.length, secrets, cleaner.key)
        masked = {kind for clean in arrival.new for kind in clean.masked}
        unfinished = jobs.unfinished(tx, session_id) if positions.start else []
        # With nothing to store or wait for, the session's last job stands in, and nothing changes.
        needs_job = positions or not (wait or enlist)
        standing_in = None if needs_job else jobs.latest_id(tx, session_id)
        job = Job(
            id=standing_in or new_id("job"),
            session_id=session_id,
            status="done" if not positions else "running" if wait else "queued",
            stored=len(positions),
            skipped=max(0, len(messages) - len(positions)),
            masked=tuple(sorted(masked if remasked is None else {*masked, "secret"})),
            created_at=now,
        )
        if standing_in:
            tx.roll_back()
        else:
            due = lease_end(workspace.settings) if wait else now
            jobs.add(tx, job, positions, due if positions else None)
            decisions.record(tx, withheld_fates(new), job.id)
            if enlist and kept:
                enlist(tx, job, kept)
        return job, unfinished, remasked

    job, unfinished, remasked = workspace.commit(store, lined_up)
    if remasked is not None:
        finish(workspace, remasked)
    return job, unfinished


def _name_session(cleaned: Sequence[CleanTurn], at: datetime | None) -> str:
    parts = (f"{each.digest} {each.turn.id} {each.turn.at or at}" for each in cleaned)
    return f"chat-{digest(*parts)}"


def _store(
    tx: Transaction,
    session: Session | None,
    arrival: NewTurns,
    new: Sequence[Message],
    forgotten: set[str],
) -> list[Message]:
    # A forgotten message keeps its place, so that a later resend still lines up with the session.
    kept = [stored.erased(message) if message.key in forgotten else message for message in new]
    stored.append(tx, session, kept, [clean.digest for clean in arrival.new])
    left = enumerate((clean.trace for clean in arrival.new), arrival.length)
    traces.add(tx, new[0].session_id, {at: trace.stored() for at, trace in left if trace})
    return kept


def as_messages(
    cleaned: Sequence[CleanTurn], scope: Scope, session_id: str, start: int, at: datetime | None
) -> list[Message]:
    messages, moment = [], at or next((c.turn.at for c in cleaned if c.turn.at), local_now())
    for position, clean in enumerate(cleaned, start):
        # A turn with no time of its own follows the one before it.
        moment = clean.turn.at or moment
        message = _message(clean.turn, scope, session_id, position, moment)
        messages.append(stored.erased(message) if clean.is_withheld else message)
    return messages


def _message(
    turn: IncomingTurn, scope: Scope, session_id: str, position: int, at: datetime
) -> Message:
    key = new_id("msg")
    return Message(
        key=key,
        id=turn.id or key,
        session_id=session_id,
        position=position,
        role=turn.role,
        text=turn.text,
        at=at,
        name=turn.name,
        owner=turn.owner,
        agent_id=scope.agent_id,
        project=scope.project,
        metadata=turn.metadata,
    )


def work_now(workspace: Workspace, job_id: str) -> None:
    try:
        work_job(workspace, job_id)
    except Exception as error:
        record_failure(workspace.database, workspace.scope, job_id, error)
        workspace.resources.wake_worker()
        error.add_note(f"The messages are stored, and job {job_id} will be tried again.")
        raise
