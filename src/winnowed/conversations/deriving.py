"""The second atomic step of `extract`: all that is derived from a batch commits together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from winnowed.artifacts import ArtifactRevisions, plan_revisions, record_revisions
from winnowed.conversations.jobs.retries import lease_end
from winnowed.domain.findings import Candidate, Directive, Finding, Rejection, Span
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate, TokenUse
from winnowed.domain.time import utc_now
from winnowed.forget.finishing import finish
from winnowed.forget.withholding import withheld_fates, withhold
from winnowed.indexing.searchable import message_entries, write_entries
from winnowed.nlp.runtime.encoder import Encoding
from winnowed.store import decisions, entries, jobs, messages, snapshots
from winnowed.store.index.packing import Entry
from winnowed.store.jobs import StoredJob
from winnowed.store.transaction import Transaction
from winnowed.upkeep.refreshing import refresh_derived
from winnowed.workspace import Workspace
from winnowed.write.abridging import abridged, left_unread, texts_to_embed
from winnowed.write.extraction import CONTEXT_MESSAGES, extract_findings
from winnowed.write.intake import conversation_policy
from winnowed.write.lessons import with_lessons
from winnowed.write.privacy.key import trace_key
from winnowed.write.reconcile import Briefing, brief, settle

# Token vectors take about 400 bytes a character, so a long call is worked in several batches.
BATCH_CHARS = 150_000
BATCH_MESSAGES = 500
_TAKING_BACK = ("withdraws", "retracts", "corrects")


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysis:
    """What the models made of a batch."""

    on_record: Sequence[Message]
    private: set[str]
    """Keys of the messages that ask not to be remembered, and that intake let through."""
    searchable: Sequence[Entry]
    discarded: set[str]
    """Keys of the messages whose text is not to be kept."""
    encodings: Mapping[str, Encoding]
    briefing: Briefing
    revisions: ArtifactRevisions
    tokens: TokenUse


def work_job(workspace: Workspace, job_id: str) -> None:
    """Work a job to its end. Any number of workers may try at once; each batch commits once."""
    while True:
        with workspace.read() as tx:
            job = jobs.get(tx, job_id)
            if job is None or job.status == "done":
                return
            stop = min(job.stop, job.cursor + BATCH_MESSAGES)
            window = messages.between(tx, job.session_id, job.cursor - CONTEXT_MESSAGES, stop)
        batch = _within_size([said for said in window if said.position >= job.cursor])
        stop = batch[-1].position + 1
        earlier = [said for said in window if said.position < job.cursor]
        analysis = analyse(workspace, _visible(batch), _visible(earlier))
        if analysis.private:
            _withhold(workspace, analysis.private, job_id)
            continue
        fates = analysis.briefing.commit(partial(_commit, workspace, job, stop, analysis))
        if fates is None:
            continue
        if analysis.discarded:
            workspace.purge()
        if any(fate.outcome in _TAKING_BACK for fate in fates):
            refresh_derived(workspace)
        if stop == job.stop:
            return


def _withhold(workspace: Workspace, keys: set[str], job_id: str) -> None:
    key = trace_key(workspace.settings, workspace.scope)
    with workspace.write() as tx:
        erased, unembedded = withhold(tx, keys, key, conversation_policy(workspace.settings))
        decisions.record(tx, withheld_fates(erased), job_id)
    finish(workspace, unembedded)


def analyse(workspace: Workspace, batch: Sequence[Message], earlier: Sequence[Message]) -> Analysis:
    """Run the models. Each message is encoded once, for the reader and for recall alike."""
    encodings = workspace.encoder.start_encoding(texts_to_embed(batch))
    kept = batch if workspace.settings.keep_messages else []
    searchable = message_entries(kept)
    revisions = plan_revisions(workspace, kept, earlier)
    found = extract_findings(workspace, abridged(batch), encodings, abridged(earlier))
    findings, private = _without_private([*found, *left_unread(batch)])
    if any(map(_is_unread, findings)) and workspace.languages.fetch():
        return analyse(workspace, batch, earlier)
    on_record = [message for message in batch if message.key not in private]
    findings, tokens = with_lessons(workspace, findings, on_record, earlier), TokenUse()
    # A batch that holds something private is worked again without it.
    if workspace.settings.llm and not private:
        from winnowed.write.llm import rewrite_findings

        findings, tokens = rewrite_findings(workspace, findings, [*earlier, *on_record])
    retained = [message for message in kept if message.key not in private]
    discarded = {message.key for message in batch} - {message.key for message in retained}
    return Analysis(
        on_record=on_record,
        private=private,
        searchable=[entry for entry in searchable if entry["id"] not in discarded],
        discarded=discarded,
        encodings=dict(encodings),
        briefing=brief(workspace, findings),
        revisions=plan_revisions(workspace, retained, earlier) if private else revisions,
        tokens=tokens,
    )


def _is_unread(found: Finding) -> bool:
    """Whether it may be in a language that no model has read. Small talk is no reason to fetch."""
    return isinstance(found, Directive) or (isinstance(found, Candidate) and not found.topic.any())


def _commit(
    workspace: Workspace, job: StoredJob, stop: int, analysis: Analysis, tx: Transaction
) -> list[Fate] | None:
    """None if another worker has committed the batch."""
    if not _advance(workspace, tx, job, stop, analysis.tokens):
        return None
    fates = write_batch(workspace, tx, analysis)
    decisions.record(tx, fates, job.id)
    return fates


def write_batch(workspace: Workspace, tx: Transaction, analysis: Analysis) -> list[Fate]:
    """Write a batch's entries, artifacts and memories, and return each finding's fate."""
    write_entries(tx, analysis.searchable, analysis.encodings)
    record_revisions(tx, analysis.revisions)
    fates = settle(workspace, tx, analysis.briefing, utc_now(), messages=analysis.on_record)
    messages.set_visibility(tx, analysis.discarded, "erased")
    entries.remove(tx, analysis.discarded)  # An import's messages are indexed before they are read.
    if analysis.discarded:
        snapshots.spoil(tx)
    return [
        replace(fate, text="")
        if fate.message_key in analysis.discarded and not fate.memory_id
        else fate
        for fate in fates
    ]


def _advance(
    workspace: Workspace, tx: Transaction, job: StoredJob, stop: int, tokens: TokenUse
) -> bool:
    done = stop == job.stop
    return jobs.advance(
        tx,
        job,
        cursor=stop,
        status="done" if done else "running",
        due_at=None if done else lease_end(workspace.settings),
        error=None,
        input_tokens=job.input_tokens + tokens.input,
        output_tokens=job.output_tokens + tokens.output,
    )


def _within_size(waiting: Sequence[Message]) -> Sequence[Message]:
    size = 0
    for count, message in enumerate(waiting):
        size += len(message.text)
        if count and size > BATCH_CHARS:
            return waiting[:count]
    return waiting


def _visible(window: Sequence[Message]) -> list[Message]:
    return [message for message in window if message.visibility == "visible"]


def _without_private(findings: Sequence[Finding]) -> tuple[list[Finding], set[str]]:
    """Leave out all that was found in a message that is off the record, and name those messages."""
    private = {
        found.span.message.key: Rejection(
            Span(found.span.message, 0, 0), "screen", "off the record"
        )
        for found in findings
        if isinstance(found, Directive) and found.action == "private" and found.span
    }
    rest = [found for found in findings if not found.span or found.span.message.key not in private]
    return [*rest, *private.values()], set(private)
