# Written by `python -m scripts.reference`. Edit the operations, not this file.
# ruff: noqa: E501

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.types import SecretStr

from winnowed.api.handle import Handle
from winnowed.conversations.finding import Conversation
from winnowed.conversations.inspection import FunnelRow, Stats
from winnowed.domain.agenda import Agenda
from winnowed.domain.answers import Answer, Claim
from winnowed.domain.artifacts import Artifact, Mention
from winnowed.domain.calibration import Calibration, Sample
from winnowed.domain.documents import Chunk, Document, Ingestion
from winnowed.domain.drift import DriftConfig, DriftReport
from winnowed.domain.entities import Entity, Graph
from winnowed.domain.episodes import Episode, Links
from winnowed.domain.erasure import Erasure
from winnowed.domain.hits import Context, Hit, RecallTrace
from winnowed.domain.imports import HeldSession, Import, Origin, Part, Receipt
from winnowed.domain.memory import Memory, Rival, Source
from winnowed.domain.messages import Message, Session
from winnowed.domain.notes import NotesImport, NotesReport
from winnowed.domain.pages import Page, PageSummary
from winnowed.domain.payloads import Payload, PayloadWrite, Project
from winnowed.domain.profile import Profile
from winnowed.domain.reports import Fate, Job
from winnowed.domain.reviews import Change, Contradiction, Review
from winnowed.domain.time import Period
from winnowed.domain.upkeep import Checkup, Consolidation, Maintenance, Rereading
from winnowed.recall.entities.mapping import EntityMap
from winnowed.transfer.export.backup import Backup
from winnowed.transfer.export.operations import ExportPage, Overlap
from winnowed.transfer.report import ImportReport
from winnowed.upkeep.overview import DayCount, Evidence, JobCounts, Ties
from winnowed.upkeep.upgrading.steps import Reembedding, Upgrade

class AnyRecord(Any):  # type: ignore[misc]
    """One of `Memory`, `Artifact`, `Episode`, `Document`, `Chunk`. It has the fields of that one alone."""

    id: str
    text: str
    type: Literal["fact", "preference", "event", "entity", "relation"]
    status: Literal["active", "superseded", "retracted", "withdrawn", "expired", "archived"]
    category: str
    tags: tuple[str, ...]
    confidence: float
    repetitions: int
    authority: Literal["inferred", "reported", "stated"]
    pinned: bool
    flag: str | None
    form: Literal["state", "event", "past", "plan", "task", "rule", "lesson"]
    ending: Literal["changed", "ended", "done", "edited"] | None
    progress: Literal["open", "moved", "done", "cancelled"] | None
    hedged: bool
    subject: str | None
    attribute: str | None
    speaker: str | None
    occurred: Period | None
    said_at: datetime
    last_said_at: datetime
    valid_from: datetime
    valid_to: datetime | None
    recorded_at: datetime
    changed_at: datetime
    lineage: str
    superseded_by: str | None
    possibly_replaces: tuple[Rival, ...]
    possibly_replaced_by: tuple[Rival, ...]
    message_ids: tuple[str, ...]
    sources: tuple[Source, ...]
    source: str | None
    session_id: str | None
    agent_id: str | None
    project: str | None
    metadata: Mapping[str, Any]
    masked: tuple[str, ...]
    root_id: str
    version: int
    latest: bool
    kind: Literal["code", "design", "plan", "document"]
    title: str
    rationale: str
    diff: str
    author: str
    at: datetime
    mentions: tuple[Mention, ...]
    memory_ids: tuple[str, ...]
    episode_ids: tuple[str, ...]
    summary: str
    discussed: tuple[str, ...]
    decided: tuple[str, ...]
    open: tuple[str, ...]
    quoted_ids: tuple[str, ...]
    started_at: datetime
    ended_at: datetime
    reflected_at: datetime
    artifact_ids: tuple[str, ...]
    name: str
    format: Literal["markdown", "text", "html", "json", "pdf"]
    checksum: str
    byte_size: int
    chunk_count: int
    created_at: datetime
    updated_at: datetime
    document_id: str
    position: int
    section: str

class Methods(Handle):
    """The public operations."""

    def __init__(
        self,
        target: str | PathLike[str] | None = None,
        *,
        user_id: str = "default",
        agent_id: str | None = None,
        project: str | None = None,
        api_key: str | None = None,
        tenant: str = "default",
        store: str = ...,
        timeout: float = ...,
        owner_names: Sequence[str] = ...,
        timezone: str | None = ...,
        encoder: str | None = ...,
        encoder_base: str = ...,
        judge_base: str = ...,
        multilingual: Literal["on_demand", "ahead", "never"] = ...,
        multilingual_base: str = ...,
        wait_for_multilingual: bool | None = ...,
        reranker: str = ...,
        model_cache: str | Path = ...,
        threads: int | None = ...,
        profile: Literal["general", "noisy", "research"] = ...,
        gate_threshold: float | None = ...,
        conflicts: Literal["default", "flag_for_review", "auto_supersede"] = ...,
        redaction: Mapping[
            Literal["secret", "password", "card", "bank", "government", "email", "phone"],
            Literal["mask", "keep"],
        ] = ...,
        trace_key: str | SecretStr | None = ...,
        keep_messages: bool = ...,
        message_days: int | None = ...,
        share_personal: bool = ...,
        background: bool = ...,
        fusion: Literal["learned", "rrf"] = ...,
        index_entries: int = ...,
        snapshot_entries: int = ...,
        llm: str | None = ...,
        llm_url: str | None = ...,
        llm_api_key: str | SecretStr | None = ...,
        llm_reads: Literal["all", "unsure"] = ...,
        llm_large: str | None = ...,
        llm_timeout: float = ...,
        llm_max_tokens: int | None = ...,
        llm_retries: int = ...,
        batch_max_chars: int = ...,
        session_context_max_facts: int = ...,
        drift: DriftConfig | Mapping[str, Any] = ...,
        notes: str | Path | None = ...,
        notes_git: bool = ...,
    ) -> None:
        """Open a folder, a Postgres URL or a server's URL.

        With no `target`, it is `$WINNOWED_STORE`, or else the user's data folder. `user_id` says
        whose memory it is, and `agent_id` and `project` narrow that. `api_key` is for a server.
        Other keywords are settings, which override `WINNOWED_*` variables and the TOML file.
        """

    def extract(
        self,
        messages: Sequence[Mapping[str, Any] | BaseModel] | Mapping[str, Any] | str,
        *,
        session_id: str | None = None,
        at: datetime | date | str | None = None,
        metadata: Mapping[str, Any] | None = None,
        wait: bool = True,
    ) -> Job:
        """Store a conversation, and keep what is worth remembering from it.

        A message is `{role, content}`, with optional `name`, `id` and `at`; a string is one from the
        user. With `wait=True` everything is searchable on return, and the job reports each candidate's
        fate. With `wait=False` the job is durable and runs in the background. Messages that the session
        already holds are skipped.
        """

    def forget(
        self,
        id: str | None = None,
        *,
        session_id: str | None = None,
        entity: str | None = None,
        everything: bool = False,
        dry_run: bool = False,
        include: Sequence[str] = (),
        confirm: str | None = None,
    ) -> Erasure:
        """Erase at once and for good, with the source text and all that was derived from it.

        Give one of: the `id` of a memory, message, episode, artifact or document; a `session_id`; an
        `entity`'s name or id; or `everything=True` for the whole user.

        `dry_run` returns the plan and changes nothing. `include` takes ids from its `unsure` list, to
        erase the words there too. `confirm` takes its `digest`, and refuses if the plan has changed.
        """

    def preview(
        self,
        messages: Sequence[Mapping[str, Any] | BaseModel] | Mapping[str, Any] | str,
        *,
        at: datetime | date | str | None = None,
    ) -> list[Fate]:
        """What `extract` would decide about these messages. Nothing is stored."""

    def sessions(
        self, *, id: str | None = None, limit: int = 100, offset: int = 0
    ) -> list[Session]:
        """Conversations, the most recently active first. Given an `id`, that one alone."""

    def transcript(self, session_id: str, *, start: int = 0, limit: int = 1000) -> list[Message]:
        """A session's redacted messages, from position `start`, without those that were forgotten."""

    def decisions(
        self,
        *,
        outcome: Literal[
            "rejected",
            "new",
            "duplicate",
            "refines",
            "supersedes",
            "backfilled",
            "corrects",
            "retracts",
            "withdraws",
            "uncertain",
        ]
        | None = None,
        stage: Literal["screen", "gate", "extract", "ground", "reconcile"] | None = None,
        reason: str | None = None,
        session_id: str | None = None,
        memory_id: str | None = None,
        contains: str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        before: str | None = None,
        limit: int = 100,
    ) -> list[Fate]:
        """Candidates' fates, newest first. For the next page, pass the last id as `before`.

        Each has all the words of `contains`, and was said in the period.
        """

    def stats(self) -> Stats:
        """Counts of what this scope holds."""

    def job(self, id: str, *, wait: float = 0) -> Job:
        """A job with its report so far, after waiting up to `wait` seconds for it to end."""

    def jobs(
        self,
        *,
        status: Literal["queued", "running", "done", "failed"] | None = None,
        limit: int = 100,
    ) -> list[Job]:
        """The newest jobs, without their fates."""

    def retry(self, id: str) -> Job:
        """Queue a job that failed for good, with a fresh set of attempts."""

    def retry_failed(self, *, session_id: str | None = None) -> int:
        """`retry` every failed job, or those of one session. Returns how many there were."""

    def calibrate(
        self, samples: Sequence[Sample | Mapping[str, Any]] | None = None, *, beta: float = 1.0
    ) -> Calibration:
        """Find the gate threshold with the best F-score, and the trade-off around it.

        Without `samples`, past decisions are the labels. `beta` above 1 favours keeping, and below 1
        refusing. Nothing is stored or changed: pass the result on as the `gate_threshold` setting.
        """

    def remember(
        self,
        content: str,
        *,
        tags: Sequence[str] = (),
        type: Literal["fact", "preference", "event", "entity", "relation"] | None = None,
        source: str | None = None,
        at: datetime | date | str | None = None,
        metadata: Mapping[str, Any] | None = None,
        replaces: Sequence[str] = (),
    ) -> Memory:
        """Store one statement. It skips the gate, and is still redacted and reconciled.

        Returns the memory that now holds it, which for a repeat is the one already stored.
        "Forget that I …" withdraws the memory that it names, and returns that. The memories whose
        ids are in `replaces` become its earlier versions.
        """

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        type: Literal["fact", "preference", "event", "entity", "relation"] | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        at: datetime | date | str | None = None,
    ) -> Memory:
        """Correct a memory. New text makes a new version with a new id, and the old stays in history.

        That version is dated, tagged and reconciled like any statement made when the old one was.
        The type, category, tags and metadata are replaced in place. Any update clears the flag.
        `at` mends when it was said, which may change which version of the fact is current.
        """

    def pin(self, id: str, pinned: bool = True) -> Memory:
        """Protect a memory: nothing replaces or archives it without review."""

    def retract(self, id: str) -> Memory:
        """Mark a memory as never having been true. What it replaced holds again."""

    def withdraw(self, id: str) -> Memory:
        """Take a memory and its source text out of recall. This can be undone for seven days."""

    def get(self, id: str) -> AnyRecord:
        """A memory, artifact version, episode, document or chunk."""

    def history(self, id: str) -> list[AnyRecord]:
        """All versions of a memory or an artifact, oldest first. Other records have just one."""

    def memories(
        self,
        status: Literal["active", "superseded", "retracted", "withdrawn", "expired", "archived"]
        | None = "active",
        *,
        type: Literal["fact", "preference", "event", "entity", "relation"] | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
        session_id: str | None = None,
        where: Mapping[str, Any] | None = None,
        contains: str | None = None,
        search_tags: bool = False,
        pinned: bool | None = None,
        flagged: bool | None = None,
        as_of: datetime | date | str | None = None,
        newest_first: bool = False,
        after: str | None = None,
        limit: int | None = None,
    ) -> list[Memory]:
        """Memories in the order they were recorded. `status=None` gives every status.

        Each must have all the `tags`. `session_id` and `where`, a filter on metadata as in `recall`,
        hold for any time that it was said. `as_of` gives those that held then, whatever became of them.
        With `search_tags`, the words of `contains` may be in its tags as well as its text.
        For the next page, pass the id of the last one as `after`. In a list that is not paged, a
        possible change comes just before the memory that it may replace.
        """

    def evidence(self, id: str, *, around: int = 2, limit: int = 10) -> list[Evidence]:
        """A memory's first sources that are still stored, each with `around` messages either side."""

    def related(self, id: str, *, limit: int = 5) -> list[Memory]:
        """Other active memories on a memory's topic, the nearest first. It may have outdated them."""

    def reviews(
        self,
        status: Literal["open", "closed", "accepted", "rejected", "kept_both", "undone"]
        | None = "open",
        *,
        memory_ids: Sequence[str] | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Review]:
        """Possible changes, newest first. `status=None` gives closed and decided ones too.

        Those of one verdict come in the order of their decisions, the latest first.
        """

    def accept(self, review_id: str) -> Review:
        """The new memory is right: it supersedes the old one."""

    def reject(self, review_id: str) -> Review:
        """The old memory is right: the new one is retracted."""

    def keep_both(self, review_id: str) -> Review:
        """Both memories are true."""

    def rescue(self, fate_id: str) -> Memory:
        """Keep a candidate that was rejected, given the id of its fate.

        Words that were not the owner's are kept as their speaker's, and never as an instruction.
        """

    def changes(
        self,
        *,
        kind: Literal[
            "supersede",
            "correct",
            "end",
            "retract",
            "withdraw",
            "update",
            "review",
            "consolidate",
            "reread",
        ]
        | None = None,
        memory_id: str | None = None,
        limit: int = 50,
    ) -> list[Change]:
        """Supersessions, retractions, withdrawals and decisions, newest first. Each can be undone."""

    def undo(self, id: str) -> Change:
        """Undo a change. Give its id, a decided review's id, or a memory's id for its last change."""

    def contradictions(self, *, newest: int = 10000) -> list[Contradiction]:
        """Pairs of active memories that cannot both hold, the surest first.

        Each of the `newest` memories is compared with its likes in the whole store. A pair that a
        review chose to keep is left out.
        """

    def entities(
        self,
        *,
        name: str | None = None,
        kind: Literal["person", "animal", "place", "organisation", "thing"] | None = None,
        past: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Entity]:
        """The entities that active memories name, the most mentioned first. `name` may be a part.

        With `past`, memories that were changed, ended or archived count too.
        """

    def entity_memories(self, entity: str, *, past: bool = False, limit: int = 100) -> list[Memory]:
        """The newest active memories that name an entity, given by id or by name.

        With `past`, those that were changed, ended or archived, in their place.
        """

    def memory_entities(self, id: str) -> list[Entity]:
        """The entities that a memory names, by name."""

    def graph(self, entity: str | None = None, *, hops: int = 2, limit: int = 100) -> Graph:
        """Entities and their relations, present and past: around one entity, or the most mentioned."""

    def merge_entities(self, keep: str, other: str) -> Entity:
        """Make two entities one, given by id or by name. `split_entity` reverses it."""

    def split_entity(
        self,
        entity: str,
        *,
        alias: str | Sequence[str] | None = None,
        memory_ids: Sequence[str] = (),
        kind: Literal["person", "animal", "place", "organisation", "thing"] | None = None,
    ) -> Entity:
        """Give a new entity the mentions that use an `alias`, or those in `memory_ids`. Returns it.

        It is of the same kind, unless `kind` is given.
        """

    def learn(
        self,
        content: str,
        *,
        files: Sequence[str] = (),
        command: str | None = None,
        error: str | None = None,
        replaces: Sequence[str] = (),
    ) -> Memory:
        """Store what an agent found out, marked as its finding. It never becomes an instruction.

        The hooks bring it up before an edit of one of `files`, before `command`, and when a command
        prints `error`. The memories whose ids are in `replaces` become its earlier versions.
        """

    def lessons(self) -> list[Memory]:
        """What agents found out and still holds, the newest first."""

    def flag(self, id: str, reason: str | None) -> Memory:
        """Mark a memory as doubtful, which recall shows beside it. `None` clears the mark."""

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        session_id: str | None = None,
        exclude_session: str | None = None,
        kinds: Sequence[Literal["memory", "message", "episode", "artifact", "document"]]
        | None = None,
        types: Sequence[Literal["fact", "preference", "event", "entity", "relation"]] | None = None,
        tags: Sequence[str] | None = None,
        where: Mapping[str, Any] | None = None,
        agents: Sequence[str] | None = None,
        sessions: Sequence[str] | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        as_of: datetime | date | str | None = None,
        now: datetime | date | str | None = None,
        spaces: Sequence[str] = (),
        effort: Literal["normal", "high"] = "normal",
        abstain: bool = True,
    ) -> list[Hit]:
        """Find what bears on a query, best first. The result is empty when nothing stored does.

        `kinds`, `types`, `tags`, `where` (metadata), `agents`, `sessions`, `since` and `until` filter
        before the cut to `limit`. `session_id` only favours a session, and `exclude_session` leaves out
        all but the memories of one that the agent already has before it. `as_of` asks what was true
        then. `now` anchors "last week" and freshness, and never filters. `spaces` adds shared spaces.
        `effort="high"` reranks with a cross-encoder. `abstain=False` returns the nearest regardless.
        """

    def explain(
        self,
        query: str,
        *,
        limit: int = 10,
        fusion: Literal["learned", "rrf"] | None = None,
        without: Sequence[Literal["semantic", "keyword", "graph", "temporal", "type"]] = (),
        session_id: str | None = None,
        exclude_session: str | None = None,
        kinds: Sequence[Literal["memory", "message", "episode", "artifact", "document"]]
        | None = None,
        types: Sequence[Literal["fact", "preference", "event", "entity", "relation"]] | None = None,
        tags: Sequence[str] | None = None,
        where: Mapping[str, Any] | None = None,
        agents: Sequence[str] | None = None,
        sessions: Sequence[str] | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        as_of: datetime | date | str | None = None,
        now: datetime | date | str | None = None,
        spaces: Sequence[str] = (),
        effort: Literal["normal", "high"] = "normal",
        abstain: bool = True,
    ) -> RecallTrace:
        """Recall, and show the working: the plan, each retriever's candidates, and the timings.

        `fusion` overrides the setting, and `without` leaves retrievers out.
        """

    def context(
        self,
        query: str = "",
        *,
        budget: int = 4096,
        limit: int = 1000,
        profile: bool = True,
        session_id: str | None = None,
        exclude_session: str | None = None,
        kinds: Sequence[Literal["memory", "message", "episode", "artifact", "document"]]
        | None = None,
        types: Sequence[Literal["fact", "preference", "event", "entity", "relation"]] | None = None,
        tags: Sequence[str] | None = None,
        where: Mapping[str, Any] | None = None,
        agents: Sequence[str] | None = None,
        sessions: Sequence[str] | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        as_of: datetime | date | str | None = None,
        now: datetime | date | str | None = None,
        spaces: Sequence[str] = (),
        effort: Literal["normal", "high"] = "normal",
        abstain: bool = True,
    ) -> Context:
        """A block for a prompt: instructions, the profile, then the evidence that the query needs.

        `budget`, in tokens, and `limit`, in pieces of evidence, are ceilings. With no query it holds
        only the first two parts, which suits the start of a session; with `profile=False`, only
        evidence. It is empty when there is nothing to say. The other arguments are those of `recall`.
        """

    def profile(
        self,
        *,
        limit: int = 10,
        now: datetime | date | str | None = None,
        as_of: datetime | date | str | None = None,
    ) -> Profile:
        """Who the user is now, by their own statements: each present value, with its earlier ones.

        An attribute that has several values gives its latest `limit`, apart from instructions and
        allergies. `now` says which dated changes have come about. `as_of` asks who they were then.
        """

    def agenda(
        self, *, now: datetime | date | str | None = None, limit: int = 50, everyone: bool = False
    ) -> Agenda:
        """The user's open tasks and coming plans, at most `limit` of each.

        A task stays open past its date. A plan whose date is before `now` is left out. `everyone`
        adds other people's.
        """

    def end(self, id: str, *, at: datetime | date | str | None = None) -> Memory:
        """Mark a memory as no longer true, from now or from `at`. It stays in history."""

    def complete(self, id: str, *, at: datetime | date | str | None = None) -> Memory:
        """Mark a plan or a task as done."""

    def cancel(self, id: str, *, at: datetime | date | str | None = None) -> Memory:
        """Mark a plan or a task as cancelled."""

    def ask(
        self,
        query: str,
        *,
        limit: int = 10,
        as_of: datetime | date | str | None = None,
        now: datetime | date | str | None = None,
    ) -> Answer:
        """A cited answer, with a verdict on each claim. With no LLM set, the best evidence instead."""

    def verify(self, answer: str, hits: Sequence[Hit | Mapping[str, Any]]) -> list[Claim]:
        """Say of each claim in an answer whether the hits support it, wholly or partly, or not."""

    def reflect(self, session_id: str) -> Episode:
        """Close a session with an account of what was discussed, decided and left open.

        Messages that are still queued are worked first. Reflecting again updates the same episode.
        """

    def reflect_idle(
        self, *, idle_minutes: float = 30, now: datetime | date | str | None = None
    ) -> list[Episode]:
        """Reflect each session that has gone quiet and has grown since it was last reflected.

        One with a failed job is left until that job has been retried.
        """

    def episodes(
        self,
        *,
        session_id: str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> list[Episode]:
        """The accounts of reflected sessions, the latest first."""

    def artifacts(
        self,
        *,
        kind: Literal["code", "design", "plan", "document"] | None = None,
        session_id: str | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> list[Artifact]:
        """The newest version of each work product, the last changed first. See also `history`."""

    def links(self, id: str) -> Links:
        """The memories, episodes and artifact versions that a record is linked to."""

    def ingest(
        self,
        content: str | bytes,
        *,
        name: str | None = None,
        format: Literal["markdown", "text", "html", "json", "pdf"] | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        at: datetime | date | str | None = None,
    ) -> Ingestion:
        """Store markdown, text, HTML, JSON or a PDF, so that recall can find and cite its parts.

        `name` is how citations call it, and ingesting under the same name replaces it. The format
        follows from the name's suffix unless it is given.
        """

    def documents(self, *, limit: int = 100, offset: int = 0) -> list[Document]:
        """Ingested documents, the last changed first."""

    def chunks(self, document_id: str) -> list[Chunk]:
        """A document's redacted chunks, in reading order."""

    def consolidate(
        self, dry_run: bool = False, now: datetime | date | str | None = None
    ) -> Consolidation:
        """Merge duplicates, settle or queue contradictions, expire, archive, promote and make pages.

        All of that is one change, which `undo` takes back. It also erases for good what was withdrawn
        over seven days ago, and messages older than `message_days`: a future `now` does not bring
        that forward. A dry run changes nothing.
        """

    def reread(
        self, *, dry_run: bool = False, limit: int | None = None, after: str | None = None
    ) -> Rereading:
        """Read the user's stored messages again with today's models, and mend their memories.

        What was stored, edited, pinned, retracted or forgotten by hand stays so, and old wordings stay
        in history. It goes on where an unfinished call stopped. With `limit` it stops after that many
        messages. A `dry_run` keeps no place: pass its `next` as `after` to go on.
        """

    def pages(self) -> list[PageSummary]:
        """The profile, topic and entity pages that `consolidate` has made, the fullest first."""

    def page(self, id: str) -> Page:
        """One page, with the memories that are active and visible here at this moment."""

    def drift(
        self, *, now: datetime | date | str | None = None, window_days: int | None = None
    ) -> DriftReport:
        """Test the latest windows for data, concept, schema and vocabulary drift, and store the result.

        Each window is compared with the one before it. Windows end at midnight UTC, so that checking
        twice in a day replaces that day's measurements.
        """

    def drift_report(self, *, window_days: int | None = None) -> DriftReport:
        """The stored findings, and a series for each kind of drift. Nothing is measured."""

    def sync_notes(self) -> NotesReport:
        """Take in the notes that were added, edited or deleted, then bring the folder up to date."""

    def import_notes(self, folder: str | Path) -> NotesImport:
        """Import a jeffs-brain folder, or another brain's notes. The folder is only read."""

    def maintain(self, *, now: datetime | date | str | None = None) -> Maintenance:
        """Finish due jobs and any upgrade. Reflect, consolidate, check drift and sync every user."""

    def upgrade(self, *, seconds: float | None = None) -> Upgrade:
        """Bring a store from an earlier release up to today's models, for every user.

        An open brain does this by itself in the background. With `seconds` it stops after about that
        long, and the next call goes on from there.
        """

    def reembed(self, encoder: str, *, seconds: float | None = None) -> Reembedding:
        """Embed the whole store, for every user, with another encoder, which it then keeps.

        The store stays in use with its old encoder until all is done. If this is cut short, or stops
        after about `seconds`, the next call goes on from there.
        """

    def doctor(self, *, repair: bool = True, rebuild: bool = False) -> Checkup:
        """Check the database and every user's records.

        With `repair`, what is derived from the records is made again where it is wrong, unfinished
        erasures are finished, missing models are fetched, and the write-ahead log is cleared.
        `rebuild` remakes every index.
        """

    def imports(self, *, id: str | None = None, limit: int = 100, offset: int = 0) -> list[Import]:
        """Imports, the newest first. Given an `id`, that one alone."""

    def undo_import(self, id: str, *, dry_run: bool = False, confirm: str | None = None) -> Erasure:
        """Erase the messages that an import stored, and what came from them alone.

        What they had replaced holds again, and the file can be imported anew. `dry_run` and `confirm`
        are those of `forget`.
        """

    def redo_import(
        self,
        id: str,
        *,
        me: str | Sequence[str] | None = None,
        timezone: str | None = None,
        date_order: Literal["day-first", "month-first", "year-first"] | None = None,
        wait: bool = True,
    ) -> Import:
        """Draw an import's memories anew from its stored messages, without the file.

        `me`, `timezone` and `date_order` mend those of the import; `me=[]` is none of the speakers.
        Pins and edits of those memories are lost. With `wait=False` the models read in the background.
        """

    def backup(self, folder: str | Path) -> Backup:
        """Copy every tenant and user, as of one moment, to a new folder that is itself a store."""

    def projects(self, *, name: str | None = None) -> list[Project]:
        """The user's projects: those created by name, and those that hold anything.

        With `name`, only the one that has that id, or else those of that name.
        """

    def create_project(self, id: str, name: str | None = None) -> Project:
        """List a project before it holds anything. Writing to a project needs no such step."""

    def import_file(
        self,
        path: str | PathLike[str],
        *,
        me: str | Sequence[str] = (),
        format: str | None = None,
        date_order: Literal["day-first", "month-first", "year-first"] | None = None,
        timezone: str | None = None,
        name: str | None = None,
        dry_run: bool = False,
        wait: bool = True,
        progress: Callable[[Literal["checking", "importing", "reading"], int, int | None], None]
        | None = None,
        ask: Callable[[str, Sequence[str]], str | None] | None = None,
    ) -> ImportReport:
        """Import the chats, or the export, in a file, folder or zip archive on this machine.

        Doing it again adds only what is new. The `format` is detected unless it is given.

        `me` is the user's name as a speaker. `timezone` is that of times which state none, and is
        the brain's unless given. Giving either, or `date_order`, mends what was imported otherwise.
        With `wait=False` it returns once all is found by keyword, and the models read in the
        background. `name` is what to call an upload, whose path is a temporary one. A file or
        conversation that cannot be read is listed in `failures`; if nothing can be, that is raised.
        """

    def export_file(
        self, path: str | PathLike[str], *, format: Literal["jsonl", "csv"] | None = None
    ) -> int:
        """Write everything as JSON Lines, or the memories as CSV. Returns the number of records."""

    def ingest_file(
        self,
        path: str | PathLike[str],
        *,
        name: str | None = None,
        format: Literal["markdown", "text", "html", "json", "pdf"] | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        at: datetime | date | str | None = None,
    ) -> Ingestion:
        """Read a file on this machine, and `ingest` it under its path unless `name` is given."""

    def ingest_url(
        self,
        url: str,
        *,
        allow: Sequence[str] = (),
        max_bytes: int = 20000000,
        timeout: float = 30,
        name: str | None = None,
        format: Literal["markdown", "text", "html", "json", "pdf"] | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        at: datetime | date | str | None = None,
    ) -> Ingestion:
        """Fetch a public page, and `ingest` it under its URL unless `name` is given.

        `allow` lists private networks that may be reached, such as "10.2.0.0/16". `timeout` is in
        seconds, for the whole fetch with its redirects.
        """

class AsyncMethods(Handle):
    """The public operations, as coroutines."""

    def __init__(
        self,
        target: str | PathLike[str] | None = None,
        *,
        user_id: str = "default",
        agent_id: str | None = None,
        project: str | None = None,
        api_key: str | None = None,
        tenant: str = "default",
        store: str = ...,
        timeout: float = ...,
        owner_names: Sequence[str] = ...,
        timezone: str | None = ...,
        encoder: str | None = ...,
        encoder_base: str = ...,
        judge_base: str = ...,
        multilingual: Literal["on_demand", "ahead", "never"] = ...,
        multilingual_base: str = ...,
        wait_for_multilingual: bool | None = ...,
        reranker: str = ...,
        model_cache: str | Path = ...,
        threads: int | None = ...,
        profile: Literal["general", "noisy", "research"] = ...,
        gate_threshold: float | None = ...,
        conflicts: Literal["default", "flag_for_review", "auto_supersede"] = ...,
        redaction: Mapping[
            Literal["secret", "password", "card", "bank", "government", "email", "phone"],
            Literal["mask", "keep"],
        ] = ...,
        trace_key: str | SecretStr | None = ...,
        keep_messages: bool = ...,
        message_days: int | None = ...,
        share_personal: bool = ...,
        background: bool = ...,
        fusion: Literal["learned", "rrf"] = ...,
        index_entries: int = ...,
        snapshot_entries: int = ...,
        llm: str | None = ...,
        llm_url: str | None = ...,
        llm_api_key: str | SecretStr | None = ...,
        llm_reads: Literal["all", "unsure"] = ...,
        llm_large: str | None = ...,
        llm_timeout: float = ...,
        llm_max_tokens: int | None = ...,
        llm_retries: int = ...,
        batch_max_chars: int = ...,
        session_context_max_facts: int = ...,
        drift: DriftConfig | Mapping[str, Any] = ...,
        notes: str | Path | None = ...,
        notes_git: bool = ...,
    ) -> None:
        """Open a folder, a Postgres URL or a server's URL.

        With no `target`, it is `$WINNOWED_STORE`, or else the user's data folder. `user_id` says
        whose memory it is, and `agent_id` and `project` narrow that. `api_key` is for a server.
        Other keywords are settings, which override `WINNOWED_*` variables and the TOML file.
        """

    async def extract(
        self,
        messages: Sequence[Mapping[str, Any] | BaseModel] | Mapping[str, Any] | str,
        *,
        session_id: str | None = None,
        at: datetime | date | str | None = None,
        metadata: Mapping[str, Any] | None = None,
        wait: bool = True,
    ) -> Job:
        """Store a conversation, and keep what is worth remembering from it.

        A message is `{role, content}`, with optional `name`, `id` and `at`; a string is one from the
        user. With `wait=True` everything is searchable on return, and the job reports each candidate's
        fate. With `wait=False` the job is durable and runs in the background. Messages that the session
        already holds are skipped.
        """

    async def forget(
        self,
        id: str | None = None,
        *,
        session_id: str | None = None,
        entity: str | None = None,
        everything: bool = False,
        dry_run: bool = False,
        include: Sequence[str] = (),
        confirm: str | None = None,
    ) -> Erasure:
        """Erase at once and for good, with the source text and all that was derived from it.

        Give one of: the `id` of a memory, message, episode, artifact or document; a `session_id`; an
        `entity`'s name or id; or `everything=True` for the whole user.

        `dry_run` returns the plan and changes nothing. `include` takes ids from its `unsure` list, to
        erase the words there too. `confirm` takes its `digest`, and refuses if the plan has changed.
        """

    async def preview(
        self,
        messages: Sequence[Mapping[str, Any] | BaseModel] | Mapping[str, Any] | str,
        *,
        at: datetime | date | str | None = None,
    ) -> list[Fate]:
        """What `extract` would decide about these messages. Nothing is stored."""

    async def sessions(
        self, *, id: str | None = None, limit: int = 100, offset: int = 0
    ) -> list[Session]:
        """Conversations, the most recently active first. Given an `id`, that one alone."""

    async def transcript(
        self, session_id: str, *, start: int = 0, limit: int = 1000
    ) -> list[Message]:
        """A session's redacted messages, from position `start`, without those that were forgotten."""

    async def decisions(
        self,
        *,
        outcome: Literal[
            "rejected",
            "new",
            "duplicate",
            "refines",
            "supersedes",
            "backfilled",
            "corrects",
            "retracts",
            "withdraws",
            "uncertain",
        ]
        | None = None,
        stage: Literal["screen", "gate", "extract", "ground", "reconcile"] | None = None,
        reason: str | None = None,
        session_id: str | None = None,
        memory_id: str | None = None,
        contains: str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        before: str | None = None,
        limit: int = 100,
    ) -> list[Fate]:
        """Candidates' fates, newest first. For the next page, pass the last id as `before`.

        Each has all the words of `contains`, and was said in the period.
        """

    async def stats(self) -> Stats:
        """Counts of what this scope holds."""

    async def job(self, id: str, *, wait: float = 0) -> Job:
        """A job with its report so far, after waiting up to `wait` seconds for it to end."""

    async def jobs(
        self,
        *,
        status: Literal["queued", "running", "done", "failed"] | None = None,
        limit: int = 100,
    ) -> list[Job]:
        """The newest jobs, without their fates."""

    async def retry(self, id: str) -> Job:
        """Queue a job that failed for good, with a fresh set of attempts."""

    async def retry_failed(self, *, session_id: str | None = None) -> int:
        """`retry` every failed job, or those of one session. Returns how many there were."""

    async def calibrate(
        self, samples: Sequence[Sample | Mapping[str, Any]] | None = None, *, beta: float = 1.0
    ) -> Calibration:
        """Find the gate threshold with the best F-score, and the trade-off around it.

        Without `samples`, past decisions are the labels. `beta` above 1 favours keeping, and below 1
        refusing. Nothing is stored or changed: pass the result on as the `gate_threshold` setting.
        """

    async def remember(
        self,
        content: str,
        *,
        tags: Sequence[str] = (),
        type: Literal["fact", "preference", "event", "entity", "relation"] | None = None,
        source: str | None = None,
        at: datetime | date | str | None = None,
        metadata: Mapping[str, Any] | None = None,
        replaces: Sequence[str] = (),
    ) -> Memory:
        """Store one statement. It skips the gate, and is still redacted and reconciled.

        Returns the memory that now holds it, which for a repeat is the one already stored.
        "Forget that I …" withdraws the memory that it names, and returns that. The memories whose
        ids are in `replaces` become its earlier versions.
        """

    async def update(
        self,
        id: str,
        text: str | None = None,
        *,
        type: Literal["fact", "preference", "event", "entity", "relation"] | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        at: datetime | date | str | None = None,
    ) -> Memory:
        """Correct a memory. New text makes a new version with a new id, and the old stays in history.

        That version is dated, tagged and reconciled like any statement made when the old one was.
        The type, category, tags and metadata are replaced in place. Any update clears the flag.
        `at` mends when it was said, which may change which version of the fact is current.
        """

    async def pin(self, id: str, pinned: bool = True) -> Memory:
        """Protect a memory: nothing replaces or archives it without review."""

    async def retract(self, id: str) -> Memory:
        """Mark a memory as never having been true. What it replaced holds again."""

    async def withdraw(self, id: str) -> Memory:
        """Take a memory and its source text out of recall. This can be undone for seven days."""

    async def get(self, id: str) -> AnyRecord:
        """A memory, artifact version, episode, document or chunk."""

    async def history(self, id: str) -> list[AnyRecord]:
        """All versions of a memory or an artifact, oldest first. Other records have just one."""

    async def memories(
        self,
        status: Literal["active", "superseded", "retracted", "withdrawn", "expired", "archived"]
        | None = "active",
        *,
        type: Literal["fact", "preference", "event", "entity", "relation"] | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
        session_id: str | None = None,
        where: Mapping[str, Any] | None = None,
        contains: str | None = None,
        search_tags: bool = False,
        pinned: bool | None = None,
        flagged: bool | None = None,
        as_of: datetime | date | str | None = None,
        newest_first: bool = False,
        after: str | None = None,
        limit: int | None = None,
    ) -> list[Memory]:
        """Memories in the order they were recorded. `status=None` gives every status.

        Each must have all the `tags`. `session_id` and `where`, a filter on metadata as in `recall`,
        hold for any time that it was said. `as_of` gives those that held then, whatever became of them.
        With `search_tags`, the words of `contains` may be in its tags as well as its text.
        For the next page, pass the id of the last one as `after`. In a list that is not paged, a
        possible change comes just before the memory that it may replace.
        """

    async def evidence(self, id: str, *, around: int = 2, limit: int = 10) -> list[Evidence]:
        """A memory's first sources that are still stored, each with `around` messages either side."""

    async def related(self, id: str, *, limit: int = 5) -> list[Memory]:
        """Other active memories on a memory's topic, the nearest first. It may have outdated them."""

    async def reviews(
        self,
        status: Literal["open", "closed", "accepted", "rejected", "kept_both", "undone"]
        | None = "open",
        *,
        memory_ids: Sequence[str] | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Review]:
        """Possible changes, newest first. `status=None` gives closed and decided ones too.

        Those of one verdict come in the order of their decisions, the latest first.
        """

    async def accept(self, review_id: str) -> Review:
        """The new memory is right: it supersedes the old one."""

    async def reject(self, review_id: str) -> Review:
        """The old memory is right: the new one is retracted."""

    async def keep_both(self, review_id: str) -> Review:
        """Both memories are true."""

    async def rescue(self, fate_id: str) -> Memory:
        """Keep a candidate that was rejected, given the id of its fate.

        Words that were not the owner's are kept as their speaker's, and never as an instruction.
        """

    async def changes(
        self,
        *,
        kind: Literal[
            "supersede",
            "correct",
            "end",
            "retract",
            "withdraw",
            "update",
            "review",
            "consolidate",
            "reread",
        ]
        | None = None,
        memory_id: str | None = None,
        limit: int = 50,
    ) -> list[Change]:
        """Supersessions, retractions, withdrawals and decisions, newest first. Each can be undone."""

    async def undo(self, id: str) -> Change:
        """Undo a change. Give its id, a decided review's id, or a memory's id for its last change."""

    async def contradictions(self, *, newest: int = 10000) -> list[Contradiction]:
        """Pairs of active memories that cannot both hold, the surest first.

        Each of the `newest` memories is compared with its likes in the whole store. A pair that a
        review chose to keep is left out.
        """

    async def entities(
        self,
        *,
        name: str | None = None,
        kind: Literal["person", "animal", "place", "organisation", "thing"] | None = None,
        past: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Entity]:
        """The entities that active memories name, the most mentioned first. `name` may be a part.

        With `past`, memories that were changed, ended or archived count too.
        """

    async def entity_memories(
        self, entity: str, *, past: bool = False, limit: int = 100
    ) -> list[Memory]:
        """The newest active memories that name an entity, given by id or by name.

        With `past`, those that were changed, ended or archived, in their place.
        """

    async def memory_entities(self, id: str) -> list[Entity]:
        """The entities that a memory names, by name."""

    async def graph(self, entity: str | None = None, *, hops: int = 2, limit: int = 100) -> Graph:
        """Entities and their relations, present and past: around one entity, or the most mentioned."""

    async def merge_entities(self, keep: str, other: str) -> Entity:
        """Make two entities one, given by id or by name. `split_entity` reverses it."""

    async def split_entity(
        self,
        entity: str,
        *,
        alias: str | Sequence[str] | None = None,
        memory_ids: Sequence[str] = (),
        kind: Literal["person", "animal", "place", "organisation", "thing"] | None = None,
    ) -> Entity:
        """Give a new entity the mentions that use an `alias`, or those in `memory_ids`. Returns it.

        It is of the same kind, unless `kind` is given.
        """

    async def learn(
        self,
        content: str,
        *,
        files: Sequence[str] = (),
        command: str | None = None,
        error: str | None = None,
        replaces: Sequence[str] = (),
    ) -> Memory:
        """Store what an agent found out, marked as its finding. It never becomes an instruction.

        The hooks bring it up before an edit of one of `files`, before `command`, and when a command
        prints `error`. The memories whose ids are in `replaces` become its earlier versions.
        """

    async def lessons(self) -> list[Memory]:
        """What agents found out and still holds, the newest first."""

    async def flag(self, id: str, reason: str | None) -> Memory:
        """Mark a memory as doubtful, which recall shows beside it. `None` clears the mark."""

    async def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        session_id: str | None = None,
        exclude_session: str | None = None,
        kinds: Sequence[Literal["memory", "message", "episode", "artifact", "document"]]
        | None = None,
        types: Sequence[Literal["fact", "preference", "event", "entity", "relation"]] | None = None,
        tags: Sequence[str] | None = None,
        where: Mapping[str, Any] | None = None,
        agents: Sequence[str] | None = None,
        sessions: Sequence[str] | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        as_of: datetime | date | str | None = None,
        now: datetime | date | str | None = None,
        spaces: Sequence[str] = (),
        effort: Literal["normal", "high"] = "normal",
        abstain: bool = True,
    ) -> list[Hit]:
        """Find what bears on a query, best first. The result is empty when nothing stored does.

        `kinds`, `types`, `tags`, `where` (metadata), `agents`, `sessions`, `since` and `until` filter
        before the cut to `limit`. `session_id` only favours a session, and `exclude_session` leaves out
        all but the memories of one that the agent already has before it. `as_of` asks what was true
        then. `now` anchors "last week" and freshness, and never filters. `spaces` adds shared spaces.
        `effort="high"` reranks with a cross-encoder. `abstain=False` returns the nearest regardless.
        """

    async def explain(
        self,
        query: str,
        *,
        limit: int = 10,
        fusion: Literal["learned", "rrf"] | None = None,
        without: Sequence[Literal["semantic", "keyword", "graph", "temporal", "type"]] = (),
        session_id: str | None = None,
        exclude_session: str | None = None,
        kinds: Sequence[Literal["memory", "message", "episode", "artifact", "document"]]
        | None = None,
        types: Sequence[Literal["fact", "preference", "event", "entity", "relation"]] | None = None,
        tags: Sequence[str] | None = None,
        where: Mapping[str, Any] | None = None,
        agents: Sequence[str] | None = None,
        sessions: Sequence[str] | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        as_of: datetime | date | str | None = None,
        now: datetime | date | str | None = None,
        spaces: Sequence[str] = (),
        effort: Literal["normal", "high"] = "normal",
        abstain: bool = True,
    ) -> RecallTrace:
        """Recall, and show the working: the plan, each retriever's candidates, and the timings.

        `fusion` overrides the setting, and `without` leaves retrievers out.
        """

    async def context(
        self,
        query: str = "",
        *,
        budget: int = 4096,
        limit: int = 1000,
        profile: bool = True,
        session_id: str | None = None,
        exclude_session: str | None = None,
        kinds: Sequence[Literal["memory", "message", "episode", "artifact", "document"]]
        | None = None,
        types: Sequence[Literal["fact", "preference", "event", "entity", "relation"]] | None = None,
        tags: Sequence[str] | None = None,
        where: Mapping[str, Any] | None = None,
        agents: Sequence[str] | None = None,
        sessions: Sequence[str] | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        as_of: datetime | date | str | None = None,
        now: datetime | date | str | None = None,
        spaces: Sequence[str] = (),
        effort: Literal["normal", "high"] = "normal",
        abstain: bool = True,
    ) -> Context:
        """A block for a prompt: instructions, the profile, then the evidence that the query needs.

        `budget`, in tokens, and `limit`, in pieces of evidence, are ceilings. With no query it holds
        only the first two parts, which suits the start of a session; with `profile=False`, only
        evidence. It is empty when there is nothing to say. The other arguments are those of `recall`.
        """

    async def profile(
        self,
        *,
        limit: int = 10,
        now: datetime | date | str | None = None,
        as_of: datetime | date | str | None = None,
    ) -> Profile:
        """Who the user is now, by their own statements: each present value, with its earlier ones.

        An attribute that has several values gives its latest `limit`, apart from instructions and
        allergies. `now` says which dated changes have come about. `as_of` asks who they were then.
        """

    async def agenda(
        self, *, now: datetime | date | str | None = None, limit: int = 50, everyone: bool = False
    ) -> Agenda:
        """The user's open tasks and coming plans, at most `limit` of each.

        A task stays open past its date. A plan whose date is before `now` is left out. `everyone`
        adds other people's.
        """

    async def end(self, id: str, *, at: datetime | date | str | None = None) -> Memory:
        """Mark a memory as no longer true, from now or from `at`. It stays in history."""

    async def complete(self, id: str, *, at: datetime | date | str | None = None) -> Memory:
        """Mark a plan or a task as done."""

    async def cancel(self, id: str, *, at: datetime | date | str | None = None) -> Memory:
        """Mark a plan or a task as cancelled."""

    async def ask(
        self,
        query: str,
        *,
        limit: int = 10,
        as_of: datetime | date | str | None = None,
        now: datetime | date | str | None = None,
    ) -> Answer:
        """A cited answer, with a verdict on each claim. With no LLM set, the best evidence instead."""

    async def verify(self, answer: str, hits: Sequence[Hit | Mapping[str, Any]]) -> list[Claim]:
        """Say of each claim in an answer whether the hits support it, wholly or partly, or not."""

    async def reflect(self, session_id: str) -> Episode:
        """Close a session with an account of what was discussed, decided and left open.

        Messages that are still queued are worked first. Reflecting again updates the same episode.
        """

    async def reflect_idle(
        self, *, idle_minutes: float = 30, now: datetime | date | str | None = None
    ) -> list[Episode]:
        """Reflect each session that has gone quiet and has grown since it was last reflected.

        One with a failed job is left until that job has been retried.
        """

    async def episodes(
        self,
        *,
        session_id: str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> list[Episode]:
        """The accounts of reflected sessions, the latest first."""

    async def artifacts(
        self,
        *,
        kind: Literal["code", "design", "plan", "document"] | None = None,
        session_id: str | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> list[Artifact]:
        """The newest version of each work product, the last changed first. See also `history`."""

    async def links(self, id: str) -> Links:
        """The memories, episodes and artifact versions that a record is linked to."""

    async def ingest(
        self,
        content: str | bytes,
        *,
        name: str | None = None,
        format: Literal["markdown", "text", "html", "json", "pdf"] | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        at: datetime | date | str | None = None,
    ) -> Ingestion:
        """Store markdown, text, HTML, JSON or a PDF, so that recall can find and cite its parts.

        `name` is how citations call it, and ingesting under the same name replaces it. The format
        follows from the name's suffix unless it is given.
        """

    async def documents(self, *, limit: int = 100, offset: int = 0) -> list[Document]:
        """Ingested documents, the last changed first."""

    async def chunks(self, document_id: str) -> list[Chunk]:
        """A document's redacted chunks, in reading order."""

    async def consolidate(
        self, dry_run: bool = False, now: datetime | date | str | None = None
    ) -> Consolidation:
        """Merge duplicates, settle or queue contradictions, expire, archive, promote and make pages.

        All of that is one change, which `undo` takes back. It also erases for good what was withdrawn
        over seven days ago, and messages older than `message_days`: a future `now` does not bring
        that forward. A dry run changes nothing.
        """

    async def reread(
        self, *, dry_run: bool = False, limit: int | None = None, after: str | None = None
    ) -> Rereading:
        """Read the user's stored messages again with today's models, and mend their memories.

        What was stored, edited, pinned, retracted or forgotten by hand stays so, and old wordings stay
        in history. It goes on where an unfinished call stopped. With `limit` it stops after that many
        messages. A `dry_run` keeps no place: pass its `next` as `after` to go on.
        """

    async def pages(self) -> list[PageSummary]:
        """The profile, topic and entity pages that `consolidate` has made, the fullest first."""

    async def page(self, id: str) -> Page:
        """One page, with the memories that are active and visible here at this moment."""

    async def drift(
        self, *, now: datetime | date | str | None = None, window_days: int | None = None
    ) -> DriftReport:
        """Test the latest windows for data, concept, schema and vocabulary drift, and store the result.

        Each window is compared with the one before it. Windows end at midnight UTC, so that checking
        twice in a day replaces that day's measurements.
        """

    async def drift_report(self, *, window_days: int | None = None) -> DriftReport:
        """The stored findings, and a series for each kind of drift. Nothing is measured."""

    async def sync_notes(self) -> NotesReport:
        """Take in the notes that were added, edited or deleted, then bring the folder up to date."""

    async def import_notes(self, folder: str | Path) -> NotesImport:
        """Import a jeffs-brain folder, or another brain's notes. The folder is only read."""

    async def maintain(self, *, now: datetime | date | str | None = None) -> Maintenance:
        """Finish due jobs and any upgrade. Reflect, consolidate, check drift and sync every user."""

    async def upgrade(self, *, seconds: float | None = None) -> Upgrade:
        """Bring a store from an earlier release up to today's models, for every user.

        An open brain does this by itself in the background. With `seconds` it stops after about that
        long, and the next call goes on from there.
        """

    async def reembed(self, encoder: str, *, seconds: float | None = None) -> Reembedding:
        """Embed the whole store, for every user, with another encoder, which it then keeps.

        The store stays in use with its old encoder until all is done. If this is cut short, or stops
        after about `seconds`, the next call goes on from there.
        """

    async def doctor(self, *, repair: bool = True, rebuild: bool = False) -> Checkup:
        """Check the database and every user's records.

        With `repair`, what is derived from the records is made again where it is wrong, unfinished
        erasures are finished, missing models are fetched, and the write-ahead log is cleared.
        `rebuild` remakes every index.
        """

    async def imports(
        self, *, id: str | None = None, limit: int = 100, offset: int = 0
    ) -> list[Import]:
        """Imports, the newest first. Given an `id`, that one alone."""

    async def undo_import(
        self, id: str, *, dry_run: bool = False, confirm: str | None = None
    ) -> Erasure:
        """Erase the messages that an import stored, and what came from them alone.

        What they had replaced holds again, and the file can be imported anew. `dry_run` and `confirm`
        are those of `forget`.
        """

    async def redo_import(
        self,
        id: str,
        *,
        me: str | Sequence[str] | None = None,
        timezone: str | None = None,
        date_order: Literal["day-first", "month-first", "year-first"] | None = None,
        wait: bool = True,
    ) -> Import:
        """Draw an import's memories anew from its stored messages, without the file.

        `me`, `timezone` and `date_order` mend those of the import; `me=[]` is none of the speakers.
        Pins and edits of those memories are lost. With `wait=False` the models read in the background.
        """

    async def backup(self, folder: str | Path) -> Backup:
        """Copy every tenant and user, as of one moment, to a new folder that is itself a store."""

    async def projects(self, *, name: str | None = None) -> list[Project]:
        """The user's projects: those created by name, and those that hold anything.

        With `name`, only the one that has that id, or else those of that name.
        """

    async def create_project(self, id: str, name: str | None = None) -> Project:
        """List a project before it holds anything. Writing to a project needs no such step."""

    async def import_file(
        self,
        path: str | PathLike[str],
        *,
        me: str | Sequence[str] = (),
        format: str | None = None,
        date_order: Literal["day-first", "month-first", "year-first"] | None = None,
        timezone: str | None = None,
        name: str | None = None,
        dry_run: bool = False,
        wait: bool = True,
        progress: Callable[[Literal["checking", "importing", "reading"], int, int | None], None]
        | None = None,
        ask: Callable[[str, Sequence[str]], str | None] | None = None,
    ) -> ImportReport:
        """Import the chats, or the export, in a file, folder or zip archive on this machine.

        Doing it again adds only what is new. The `format` is detected unless it is given.

        `me` is the user's name as a speaker. `timezone` is that of times which state none, and is
        the brain's unless given. Giving either, or `date_order`, mends what was imported otherwise.
        With `wait=False` it returns once all is found by keyword, and the models read in the
        background. `name` is what to call an upload, whose path is a temporary one. A file or
        conversation that cannot be read is listed in `failures`; if nothing can be, that is raised.
        """

    async def export_file(
        self, path: str | PathLike[str], *, format: Literal["jsonl", "csv"] | None = None
    ) -> int:
        """Write everything as JSON Lines, or the memories as CSV. Returns the number of records."""

    async def ingest_file(
        self,
        path: str | PathLike[str],
        *,
        name: str | None = None,
        format: Literal["markdown", "text", "html", "json", "pdf"] | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        at: datetime | date | str | None = None,
    ) -> Ingestion:
        """Read a file on this machine, and `ingest` it under its path unless `name` is given."""

    async def ingest_url(
        self,
        url: str,
        *,
        allow: Sequence[str] = (),
        max_bytes: int = 20000000,
        timeout: float = 30,
        name: str | None = None,
        format: Literal["markdown", "text", "html", "json", "pdf"] | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        at: datetime | date | str | None = None,
    ) -> Ingestion:
        """Fetch a public page, and `ingest` it under its URL unless `name` is given.

        `allow` lists private networks that may be reached, such as "10.2.0.0/16". `timeout` is in
        seconds, for the whole fetch with its redirects.
        """

class AllMethods(Methods):
    """With the operations that only Winnowed's own clients need."""

    def match_sessions(self, ids: Sequence[str]) -> list[HeldSession]:
        """A step of `import_file`: those of these sessions that are already stored."""

    def import_messages(
        self,
        origin: Origin | Mapping[str, Any],
        parts: Sequence[Part | Mapping[str, Any]],
        messages: Sequence[Mapping[str, Any] | BaseModel],
    ) -> list[Receipt]:
        """A step of `import_file`: mend what the parts' sessions hold, and store what is new."""

    def import_statement(
        self,
        origin: Origin | Mapping[str, Any],
        content: str,
        *,
        agent: str | None = None,
        tags: Sequence[str] = (),
        source: str | None = None,
        at: datetime | date | str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Receipt:
        """A step of `import_file`: remember what another system had extracted."""

    def finish_import(self, id: str, *, earlier: Sequence[str] = (), wait: float = 0) -> int:
        """Have the models read an import, for about `wait` seconds or else in the background.

        Returns how many messages are still to be read. `earlier` names imports that it continues,
        which are read with it.
        """

    def export_page(self, after: Mapping[str, Any] | None = None) -> ExportPage:
        """The user's records that follow `after`, the last record of the page before."""

    def export_snapshot(self, path: str) -> int:
        """Write all the user's records, as of one moment, to a file. Returns how many there were."""

    def match_records(self, records: Sequence[Mapping[str, Any]], count: bool = False) -> Overlap:
        """Check exported records, and say how many are already here. `count` also fills in `held`."""

    def restore_records(self, records: Sequence[Mapping[str, Any]]) -> int:
        """Write exported records as they are, replacing any with the same key."""

    def finish_restore(self) -> None:
        """Make restored records searchable, with this store's encoder."""

    def put_payloads(
        self, collection: str, writes: Sequence[PayloadWrite | Mapping[str, Any]]
    ) -> None:
        """Store, replace or delete payloads, all or none. Each agent and project has its own keys."""

    def renew_payloads(self, collection: str, keys: Sequence[tuple[str, str]]) -> None:
        """Start the lifetimes of these payloads again. Each is named by namespace and key."""

    def payloads(
        self,
        collection: str,
        namespace: str = "",
        *,
        key: str | None = None,
        query: str | None = None,
        reverse: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Payload]:
        """The payloads whose namespace begins as given or, with a key, the one that it names.

        They come by namespace and then in the order first stored or, with a query, nearest first.
        """

    def payload_namespaces(self, collection: str) -> list[str]:
        """The namespaces of a collection that hold anything."""

    def topics(self, prompt: str) -> list[str]:
        """The search terms that say what a prompt to a coding agent is about. None if it is routine."""

    def usual_checks(self) -> list[str]:
        """The commands that have lately built, tested or linted the project in several sessions."""

    def funnel(self) -> list[FunnelRow]:
        """How many candidates ended at each stage, and why the rejected ones did."""

    def growth(self) -> list[DayCount]:
        """How many memories, of any status, were first said on each day. Oldest first.

        Days are those of the caller's time zone or, with none, those of each speaker.
        """

    def count_reviews(self) -> int:
        """How many disagreements wait for a decision."""

    def count_jobs(self) -> JobCounts:
        """How many jobs have yet to end, and how many were given up."""

    def ties(self) -> Ties:
        """The projects and agents that this scope's conversations and memories are tied to."""

    def conversations(
        self,
        *,
        ids: Sequence[str] | None = None,
        contains: str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> list[Conversation]:
        """Sessions with their titles, episodes and state, the most recently active first.

        Each has every word of `contains` in its title, id or messages, and a message in the period.
        """

    def entity_map(self, entity: str | None = None, *, limit: int = 40) -> EntityMap:
        """`graph`, and also who spoke of each entity and which are named together."""
