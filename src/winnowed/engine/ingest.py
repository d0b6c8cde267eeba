"""The first atomic step of `extract`: redacted messages and their job commit together."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from winnowed.domain.ids import digest, new_id
from winnowed.domain.messages import Message
from winnowed.domain.reports import Job
from winnowed.domain.scope import Scope, check_name
from winnowed.domain.time import local_now, utc_now
from winnowed.engine.pipeline import work_job
from winnowed.jobs import reports
from winnowed.jobs.retries import lease_end, record_failure
from winnowed.store import jobs
from winnowed.store import messages as stored
from winnowed.store.schema import core
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace
from winnowed.write.identity import DISTINCTIVE_CHARS, new_turns
from winnowed.write.intake import Turn, take_in


def extract(
    workspace: Workspace,
    messages: Sequence[Mapping[str, Any]],
    *,
    session_id: str | None = None,
    at: datetime | None = None,
    metadata: Mapping[str, Any] | None = None,
    wait: bool = True,
) -> Job:
    """Store a conversation, and keep what is worth remembering from it.

    A message is `{role, content}`, with optional `name`, `id` and `at`. With `wait=True`
    everything is searchable on return, and the job reports each candidate's fate. With
    `wait=False` the job is durable and runs in the background. Messages that the session already
    holds are skipped.
    """
    asked = partial(_last_question, workspace, session_id)
    intake = take_in(messages, metadata, workspace.scope, workspace.settings, asked)
    if session_id is None:
        session_id = _name_session(intake.turns, at)
    check_name("session_id", session_id)
    now = utc_now()
    with workspace.write() as tx:
        positions = _store_new(tx, intake.turns, session_id, at)
        unfinished = jobs.unfinished(tx, session_id) if positions.start else []
        # With nothing to store or wait for, the session's last job stands in, and nothing changes.
        standing_in = None if positions or not wait else jobs.latest_id(tx, session_id)
        job = Job(
            id=standing_in or new_id("job"),
            session_id=session_id,
            status="done" if not positions else "running" if wait else "queued",
            stored=len(positions),
            skipped=max(0, len(messages) - len(positions)),
            masked=intake.masked,
            created_at=now,
        )
        if standing_in:
            tx.connection.rollback()
        else:
            due = lease_end(workspace.settings) if wait else now
            _add_job(tx, job, positions, due if positions else None)
    if not wait:
        workspace.resources.wake_worker()
        return job
    # Resending after a failure is a retry; a new turn does not wait on a job that was given up.
    for earlier in unfinished:
        if earlier.status != "failed" or not positions:
            work_now(workspace.scoped(jobs.scope_of(earlier)), earlier.id)
    if not positions:
        return job
    work_now(workspace, job.id)
    return reports.job(workspace, job.id)


def _last_question(workspace: Workspace, session_id: str | None) -> str:
    if session_id is None:
        return ""
    with workspace.read() as tx:
        # Two back, so that an answer is masked the same way when it is sent again.
        return next((m.text for m in stored.latest(tx, session_id, 2) if m.role == "assistant"), "")


def _name_session(turns: Sequence[Turn], at: datetime | None) -> str:
    parts = (f"{turn.digest} {turn.id} {turn.at or at}" for turn in turns)
    return f"chat-{digest(*parts)}"


def _store_new(
    tx: Transaction, turns: Sequence[Turn], session_id: str, at: datetime | None
) -> range:
    """Append the turns that are new, and return their positions."""
    session = stored.find_session(tx, session_id)
    length = session.message_count if session else 0
    held = stored.with_digests(tx, session_id, {turn.digest for turn in turns}) if session else []
    turns = new_turns(turns, held, length, at)
    if not turns:
        return range(length, length)
    messages = as_messages(turns, tx.scope, session_id, length, at)
    marks = [
        # A short turn in a session that goes on, such as "yes", may really be new.
        stored.untimed_mark(session_id, turn.digest)
        if not (turn.at or at) and (session is None or len(turn.text) >= DISTINCTIVE_CHARS)
        else (turn.digest, message.at)
        for turn, message in zip(turns, messages, strict=True)
    ]
    forgotten = stored.forgotten_among(tx, (identity for identity, _ in marks))
    # A forgotten message keeps its place, so that a later resend still lines up with the session.
    messages = [
        stored.erased(message) if mark in forgotten else message
        for message, mark in zip(messages, marks, strict=True)
    ]
    stored.append(tx, session, messages, [turn.digest for turn in turns])
    return range(length, length + len(messages))


def as_messages(
    turns: Sequence[Turn], scope: Scope, session_id: str, start: int, at: datetime | None
) -> list[Message]:
    messages, moment = [], at or next((turn.at for turn in turns if turn.at), local_now())
    for position, turn in enumerate(turns, start):
        # A turn with no time of its own follows the one before it.
        moment = turn.at or moment
        messages.append(_message(turn, scope, session_id, position, moment))
    return messages


def _message(turn: Turn, scope: Scope, session_id: str, position: int, at: datetime) -> Message:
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


def _add_job(tx: Transaction, job: Job, positions: range, due: datetime | None) -> None:
    shared = ("id", "session_id", "status", "attempts", "skipped", "masked", "created_at")
    row = {name: getattr(job, name) for name in shared} | {
        "agent_id": tx.scope.agent_id,
        "project": tx.scope.project,
        "start": positions.start,
        "cursor": positions.start,
        "stop": positions.stop,
        "generation": 0,
        "due_at": due,
        "input_tokens": 0,
        "output_tokens": 0,
    }
    tx.insert(core.jobs, [row])


def work_now(workspace: Workspace, job_id: str) -> None:
    try:
        work_job(workspace, job_id)
    except Exception as error:
        record_failure(workspace.database, workspace.scope, job_id, error)
        workspace.resources.wake_worker()
        error.add_note(f"The messages are stored, and job {job_id} will be tried again.")
        raise
