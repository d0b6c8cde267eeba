"""`POST /v1/memories` and `/v1/memories/search`, in the shapes of both of XTrace's APIs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from winnowed.api.operations import OPERATIONS
from winnowed.brain import Brain
from winnowed.domain.hits import Hit
from winnowed.domain.limits import DEFAULT_BUDGET
from winnowed.domain.memory import Memory
from winnowed.domain.reports import Job, JobStatus
from winnowed.domain.scope import Scope
from winnowed.errors import InputError
from winnowed.recall.block import build_block
from winnowed.server.access import check_reach
from winnowed.server.endpoint import Endpoint, Reply, checked, job_reply
from winnowed.server.service import Visit
from winnowed.transfer.importers.generic import read_capture

_ALIASES = {"app_id": "project"}
_CAPTURED = {"source", "url", "conversation_id", "title", "messages", "metadata"}


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _null_means_unset(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Many clients send every optional field."""
        return {name: value for name, value in given.items() if value is not None}


class AddRequest(_Body):
    messages: list[dict[str, Any]] | None = Field(
        None, description="Each has `role` and `content`, and may have `name`, `id` and `date`."
    )
    memory: str | None = Field(None, description="One statement to store, instead of messages.")
    conv_id: str | None = Field(
        None, description="The session.", validation_alias=AliasChoices("conv_id", "session_id")
    )
    source: str | None = Field(None, description="For a capture: the site, such as `chatgpt`.")
    url: str | None = Field(None, description="For a capture: the page.")
    conversation_id: str | None = Field(None, description="For a capture: the site's own id.")
    title: str | None = Field(None, description="For a capture: the conversation's title.")
    metadata: dict[str, Any] | None = None
    infer: bool = Field(True, description="False stores each message as a memory, with no gate.")
    wait: bool = Field(False, description="Answer when the job is done, instead of with 202.")
    async_mode: bool = Field(True, description="False is the same as `wait`.")
    group_ids: list[str] = Field([], description="Spaces that get the memories too. It waits.")
    extract_artifacts: bool = Field(False, description="Reflect on the session. It waits.")
    output_format: str | None = Field(None, description="Accepted, and has no effect.")


class SearchRequest(_Body):
    query: str
    limit: int = Field(10, validation_alias=AliasChoices("limit", "top_k"))
    group_ids: list[str] = Field([], description="Spaces to search beside the user's memory.")
    mode: Literal["compose", "retrieve"] = Field("compose", description="`compose` adds `context`.")
    include: list[str] = Field([], description="Accepted, and has no effect.")


@dataclass(frozen=True, slots=True)
class Change:
    id: str
    event: Literal["ADD", "UPDATE", "NONE"]
    data: dict[str, str]


@dataclass(frozen=True, slots=True)
class Added:
    id: str | None
    """The job. Null where statements were stored directly."""
    status: JobStatus
    result: Job | None
    """The job's report, once it has ended."""
    results: list[Change]


@dataclass(frozen=True, slots=True, kw_only=True)
class Found:
    id: str
    type: Annotated[str, Field(description="`fact` for a memory, or else the hit's kind.")]
    text: str
    user_id: str
    agent_id: str | None
    conv_id: str | None
    categories: list[str]
    score: float
    created_at: datetime
    updated_at: datetime
    details: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Scored:
    id: str
    memory: str
    score: float


@dataclass(frozen=True, slots=True)
class Searched:
    data: list[Found]
    results: list[Scored]
    context: str | None


class AddMemories(Endpoint):
    method, path, name = "POST", "/v1/memories", "add_memories"
    description = "Store a conversation, a page captured in a browser, or one statement."
    writes = slow = may_queue = True
    queries, aliases = ("wait",), _ALIASES
    fields, result = AddRequest, TypeAdapter(Added)

    def is_resumable(self, given: Mapping[str, Any]) -> bool:
        asked = checked(AddRequest, given)
        return asked.messages is not None and asked.infer and not asked.group_ids

    def answer(self, visit: Visit, scope: Scope, given: dict[str, Any]) -> Reply:
        asked, brain = checked(AddRequest, given), Brain.on(visit, scope)
        if (asked.messages is None) == (asked.memory is None):
            raise InputError("Give either `messages` or `memory`.")
        for group in asked.group_ids:
            check_reach(visit.principal.grant, scope.in_space(group))
        job = None
        if asked.messages is not None and asked.infer:
            job = _extract(brain, asked, asked.messages)
            memories: Sequence[Memory] = job.memories
        else:
            memories = [brain.remember(text, metadata=asked.metadata) for text in _verbatim(asked)]
        # The team gets what was worth remembering, never the conversation itself.
        for group in asked.group_ids:
            for memory in memories:
                brain.space(group).remember(memory.text, source=scope.user_id, at=memory.said_at)
        return job_reply(self.result.dump_json(_added(job, memories)), job, scope)


class AddedJob(Endpoint):
    method, path, name = "GET", "/v1/memories/jobs/{id}", "get_added"
    description = "A job, in the shape that `POST /v1/memories` answers with."
    waits = True
    result = TypeAdapter(Added)

    @property
    def fields(self) -> type[BaseModel]:
        return OPERATIONS["job"].arguments

    def answer(self, visit: Visit, scope: Scope, given: dict[str, Any]) -> Reply:
        job = visit.call(OPERATIONS["job"], scope, OPERATIONS["job"].check(given))
        return Reply(self.result.dump_json(_added(job, job.memories)))


class SearchMemories(Endpoint):
    method, path, name = "POST", "/v1/memories/search", "search_memories"
    description = "Recall, with a block of context for a prompt."
    aliases = _ALIASES
    fields, result = SearchRequest, TypeAdapter(Searched)

    def answer(self, visit: Visit, scope: Scope, given: dict[str, Any]) -> Reply:
        asked, brain = checked(SearchRequest, given), Brain.on(visit, scope)
        hits = brain.recall(asked.query, limit=asked.limit, spaces=asked.group_ids)
        block = build_block([], hits, terms=(), budget=DEFAULT_BUDGET)
        searched = Searched(
            data=[_found(hit, scope) for hit in hits],
            results=[Scored(hit.id, hit.text, hit.score) for hit in hits],
            context=block.text if asked.mode == "compose" else None,
        )
        return Reply(self.result.dump_json(searched))


def _extract(brain: Brain, asked: AddRequest, messages: list[dict[str, Any]]) -> Job:
    follows_up = bool(asked.group_ids) or asked.extract_artifacts
    wait = asked.wait or not asked.async_mode or follows_up
    if asked.source or asked.url or asked.conversation_id:
        page = read_capture(asked.model_dump(include=_CAPTURED, exclude_none=True))
        session = asked.conv_id or page.session_id
        job = brain.extract(page.messages, session_id=session, metadata=page.metadata, wait=wait)
    else:
        dated = [{"at": message.get("date"), **message} for message in messages]
        job = brain.extract(dated, session_id=asked.conv_id, metadata=asked.metadata, wait=wait)
    if asked.extract_artifacts and job.stored:
        brain.reflect(job.session_id)
    return job


def _verbatim(asked: AddRequest) -> list[str]:
    if asked.memory is not None:
        return [asked.memory]
    said = [m.get("content") for m in asked.messages or () if m.get("role") != "system"]
    texts = [text for text in said if isinstance(text, str) and text.strip()]
    if len(texts) != len(said):
        raise InputError("With `infer` false, the `content` of each message must be text.")
    return texts


def _added(job: Job | None, memories: Sequence[Memory]) -> Added:
    changes = [Change(memory.id, _event(memory), {"memory": memory.text}) for memory in memories]
    if job is None:
        return Added(None, "done", None, changes)
    return Added(job.id, job.status, job if job.status in ("done", "failed") else None, changes)


def _event(memory: Memory) -> Literal["ADD", "UPDATE", "NONE"]:
    if memory.repetitions:
        return "NONE"
    return "ADD" if memory.lineage == memory.id else "UPDATE"


def _found(hit: Hit, scope: Scope) -> Found:
    status = hit.standing if hit.standing in ("superseded", "retracted") else "active"
    return Found(
        id=hit.id,
        type="fact" if hit.kind == "memory" else hit.kind,
        text=hit.text,
        user_id=scope.user_id,
        agent_id=hit.agent_id,
        conv_id=hit.session_id,
        categories=[name for name in dict.fromkeys((hit.category, *hit.tags)) if name],
        score=hit.score,
        created_at=hit.at,
        updated_at=hit.at,
        details={
            "fact_type": hit.type,
            "status": status,
            "source_role": hit.role,
            "source_event_ids": hit.message_ids,
            "group_id": hit.space,
        },
    )


ENDPOINTS = (AddMemories(), SearchMemories(), AddedJob())
