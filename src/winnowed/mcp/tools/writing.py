"""Tools that put things in."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from winnowed.domain.documents import Document, Format, Ingestion
from winnowed.domain.ids import digest
from winnowed.domain.limits import MAX_STATEMENT_CHARS
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.errors import AccessError
from winnowed.mcp.access import Access, brain_id
from winnowed.mcp.tool import BrainName
from winnowed.mcp.tools.reading import path_of

if TYPE_CHECKING:
    from winnowed.brain import Brain

Text = Annotated[str, Field(min_length=1)]
_TITLE_CHARS = 80


class StoredDocument(TypedDict):
    id: str
    brain_id: str
    title: str
    path: str
    source: Literal["ingest", "extract"]
    content_type: str
    byte_size: int
    checksum_sha256: str
    metadata: dict[str, Any]
    commit_sha: str
    created_at: datetime
    updated_at: datetime
    deleted_at: datetime | None


class Kept(TypedDict):
    id: str
    content: str


class Remembered(StoredDocument):
    content: str | None
    """As stored, after masking. None for a document."""
    replaced: list[Kept]
    maybe_outdated: list[Kept]


class GivenMessage(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    name: NotRequired[str]
    id: NotRequired[str]
    at: NotRequired[datetime]


class Stored(TypedDict):
    id: str
    session_id: str
    role: str
    content: str
    created_at: datetime


class Extracted(TypedDict):
    mode: Literal["session", "transcript"]
    session_id: str
    messages: NotRequired[list[Stored]]
    document: NotRequired[StoredDocument]
    memories: list[Kept]
    masked: list[str]


class Ingested(TypedDict):
    status: Literal["completed"]
    document_id: str
    path: str
    hash: str
    chunk_count: int
    embedded_count: int
    duration_ms: int
    reused: bool
    masked: list[str]


class Fetched(TypedDict):
    path: Literal["server"]
    result: Ingested


def remember(
    access: Access,
    content: Annotated[Text, Field(description="One statement that makes sense on its own.")],
    title: str | None = None,
    tags: list[str] | None = None,
    path: Annotated[str | None, Field(description="A label that hits repeat; not a file.")] = None,
    replaces: Annotated[
        list[str] | None, Field(description="Ids of memories that this makes untrue.")
    ] = None,
    lesson: Annotated[
        bool, Field(description="You found it out; the user did not say it.")
    ] = False,
    files: Annotated[list[str] | None, Field(description="For a lesson: its files.")] = None,
    command: Annotated[str | None, Field(description="For a lesson: a command to warn of.")] = None,
    error: Annotated[str | None, Field(description="For a lesson: the error's text.")] = None,
    brain: BrainName = None,
) -> Remembered:
    """Keep a lasting fact, preference or decision of the user's, or a lesson of your own work.
    Secrets are masked. If it makes any of `maybe_outdated` untrue, call again with the same content
    and their ids in `replaces`.
    """
    chosen, old_ids = access.project(brain, create=True), replaces or ()
    labels = {name: value for name, value in {"title": title, "path": path}.items() if value}
    if lesson or files or command or error:
        cites: dict[str, Any] = {"files": files or (), "command": command, "error": error}
        memory = chosen.learn(content, replaces=old_ids, **cites)
    elif len(content) <= MAX_STATEMENT_CHARS or old_ids:
        memory = chosen.remember(content, tags=tags or (), metadata=labels, replaces=old_ids)
    else:
        long = chosen.ingest(content, name=path, tags=tags or (), metadata=labels).document
        times, shown = (long.created_at, long.updated_at), {"title": long.title, **_labels(long)}
        doc = _doc(long.id, "document", brain_id(chosen), content, times, shown)
        return Remembered(**doc, content=None, replaced=[], maybe_outdated=[])
    times = memory.recorded_at, memory.changed_at
    doc = _doc(memory.id, "memory", brain_id(chosen), memory.text, times, _labels(memory))
    versions = (each for each in chosen.history(memory.id) if isinstance(each, Memory))
    related = chosen.related(memory.id) if memory.status == "active" else []
    doubted = {each.id: each.text for each in memory.possibly_replaces}
    doubted |= {each.id: each.text for each in related}
    return Remembered(
        **doc,
        content=memory.text,
        replaced=[Kept(id=v.id, content=v.text) for v in versions if v.superseded_by == memory.id],
        maybe_outdated=[Kept(id=id, content=text) for id, text in doubted.items()],
    )


def extract(
    access: Access,
    messages: Annotated[list[GivenMessage], Field(min_length=1, max_length=500)],
    actor_id: Annotated[str | None, Field(description="The agent that they belong to.")] = None,
    session_id: Annotated[str | None, Field(description="Appends to this conversation.")] = None,
    brain: BrainName = None,
) -> Extracted:
    """Store a conversation word for word, and keep what is worth remembering from it. Call it
    after an exchange with several facts. Sending the same turns again changes nothing.
    """
    chosen = access.project(brain, create=True)
    if actor_id:
        if chosen.scope.agent_id not in (None, actor_id):
            raise AccessError(
                f"This server acts as the agent {chosen.scope.agent_id!r}. Leave `actor_id` out."
            )
        chosen = chosen.scoped(agent_id=actor_id)
    job = chosen.extract(messages, session_id=session_id or None)
    result = Extracted(
        mode="session" if session_id else "transcript",
        session_id=job.session_id,
        memories=[Kept(id=memory.id, content=memory.text) for memory in job.memories],
        masked=list(job.masked),
    )
    if session_id:
        result["messages"] = [
            Stored(id=m.key, session_id=m.session_id, role=m.role, content=m.text, created_at=m.at)
            for m in _last_messages(chosen, session_id, job.stored)
        ]
    else:
        said = _last_messages(chosen, job.session_id, len(messages))
        text = "\n".join(f"{message.role}: {message.text}" for message in said)
        at = said[0].at if said else job.created_at
        result["document"] = _doc(job.session_id, "session", brain_id(chosen), text, (at, at), {})
    return result


def ingest_file(
    access: Access,
    path: Text,
    format: Annotated[Format | None, Field(alias="as", description="Default: by its name.")] = None,
    brain: BrainName = None,
) -> Ingested:
    """Make a local Markdown, text, HTML, JSON or PDF file searchable. Call it when the user wants
    a document kept. A changed file replaces its older text. Only allowed folders are read.
    """
    file = access.file(path)
    return _ingested(access.project(brain, create=True).ingest_file(file, format=format))


def ingest_url(access: Access, url: Text, brain: BrainName = None) -> Fetched:
    """Fetch a public web page or PDF and make it searchable. Call it when the user wants a link
    kept. Private and loopback addresses are refused.
    """
    if not access.may_fetch:
        raise AccessError(
            "This server fetches no pages. Read the page yourself, and pass its text to "
            "memory_remember."
        )
    ingestion = access.project(brain, create=True).ingest_url(url)
    return Fetched(path="server", result=_ingested(ingestion))


def _last_messages(brain: "Brain", session_id: str, count: int) -> list[Message]:
    sessions = brain.sessions(id=session_id) if count else []
    if not sessions:
        return []
    return brain.transcript(session_id, start=max(0, sessions[0].message_count - count))


def _labels(record: Memory | Document) -> dict[str, Any]:
    return {**record.metadata, **({"tags": ",".join(record.tags)} if record.tags else {})}


def _doc(
    id: str,
    kind: str,
    brain: str,
    text: str,
    times: tuple[datetime, datetime],
    metadata: Mapping[str, Any],
) -> StoredDocument:
    content = text.encode(errors="replace")
    checksum = hashlib.sha256(content).hexdigest()
    heading = text.partition("\n")[0].lstrip("# ")[:_TITLE_CHARS] or id
    return StoredDocument(
        id=id,
        brain_id=brain,
        title=str(metadata.get("title", heading)),
        path=path_of(kind, id, metadata),
        source="extract" if kind == "session" else "ingest",
        content_type="text/markdown",
        byte_size=len(content),
        checksum_sha256=checksum,
        metadata=dict(metadata),
        # There is no commit; like one, this names a version of the record.
        commit_sha=digest(id, checksum),
        created_at=times[0],
        updated_at=times[1],
        deleted_at=None,
    )


def _ingested(ingestion: Ingestion) -> Ingested:
    document = ingestion.document
    return Ingested(
        status="completed",
        document_id=document.id,
        path=document.name,
        hash=document.checksum,
        chunk_count=document.chunk_count,
        embedded_count=ingestion.embedded_count,
        duration_ms=round(ingestion.duration_ms),
        reused=ingestion.reused,
        masked=list(ingestion.masked),
    )
