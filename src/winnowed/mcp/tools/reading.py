"""Tools that find things."""

import time
from dataclasses import replace
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field, WithJsonSchema
from typing_extensions import TypedDict

from winnowed.domain.hits import Hit
from winnowed.domain.memory import Rival
from winnowed.domain.rivalry import Rivalled
from winnowed.domain.time import as_local
from winnowed.domain.zones import zone_named
from winnowed.mcp.access import Access, brain_id
from winnowed.mcp.tool import BrainName
from winnowed.text.excerpts import excerpt
from winnowed.text.terms import terms

Tie = Literal["global", "project", "agent"]
Query = Annotated[
    str, Field(min_length=1, max_length=8192, description="A question in plain words.")
]
TopK = Annotated[int, Field(ge=1, le=100)]

# Clients check each result against this in Python or JavaScript; a schema for every key of every
# hit would cost them more than the recall does.
Hits = Annotated[
    list[dict[str, Any]],
    WithJsonSchema(
        {
            "type": "array",
            "items": {"type": "object", "required": ["id", "kind", "score", "path", "content"]},
            "description": "Best first. `standing` marks what is no longer current, and "
            "`possibly_replaces` a possible change.",
        }
    ),
]
_CANDIDATES = 200
_CONTENT_CHARS, _PREVIEW_CHARS = 4_000, 512


class SearchResults(TypedDict):
    query: str
    brain_id: str
    hits: Hits
    took_ms: float


class Recalled(TypedDict):
    query: str
    brain_id: str
    hits: NotRequired[Hits]
    chunks: NotRequired[Hits]
    took_ms: float


class ChunkCitation(TypedDict):
    type: Literal["citation"]
    chunk_id: str
    document_id: str
    answer_start: int
    answer_end: int
    quote: str


class Retrieved(TypedDict):
    chunk_id: str
    document_id: str
    score: float
    preview: str


class Answered(TypedDict):
    answer: str
    citations: list[ChunkCitation]
    retrieved: list[Retrieved]


def search(
    access: Access,
    query: Query,
    top_k: TopK = 10,
    scope: Literal["all", "global", "project", "agent"] | None = None,
    sort: Literal["relevance", "recency", "relevance_then_recency"] | None = None,
    brain: BrainName = None,
) -> SearchResults:
    """Search what the user said, decided or stored before. Call it before answering anything that
    may depend on their past, preferences or projects. No hits means that nothing is known.
    """
    found, hits = _find(access, brain, query, top_k, None if scope == "all" else scope, None)
    if sort == "recency":
        hits.sort(key=lambda hit: hit.at, reverse=True)
    elif sort == "relevance_then_recency":
        hits.sort(key=lambda hit: (round(hit.score, 1), hit.at), reverse=True)
    found["hits"] = [_shown(hit, query) for hit in hits]
    return found


def recall(
    access: Access,
    query: Query,
    top_k: TopK = 10,
    scope: Tie | None = None,
    session_id: str | None = None,
    brain: BrainName = None,
) -> Recalled:
    """Search as memory_search does, favouring one session. Call it to pick up a conversation
    that you stored with memory_extract. With a session_id the hits are under `chunks`.
    """
    found, hits = _find(access, brain, query, top_k, scope, session_id or None)
    result = Recalled(query=query, brain_id=found["brain_id"], took_ms=found["took_ms"])
    result["chunks" if session_id else "hits"] = [_shown(hit, query) for hit in hits]
    return result


def ask(access: Access, query: Query, top_k: TopK = 10, brain: BrainName = None) -> Answered:
    """Get one short answer from memory, with citations. Call it for a direct question; call
    memory_search to read the evidence yourself.
    """
    answer = access.project(brain).ask(query, limit=top_k)
    documents = {hit.id: hit.metadata.get("document_id", hit.id) for hit in answer.hits}
    citations = [
        ChunkCitation(
            type="citation",
            chunk_id=cited.hit_id,
            document_id=documents[cited.hit_id],
            answer_start=cited.start,
            answer_end=cited.end,
            quote=cited.quote,
        )
        for cited in answer.citations
    ]
    retrieved = [
        Retrieved(
            chunk_id=hit.id,
            document_id=documents[hit.id],
            score=hit.score,
            preview=hit.text[:_PREVIEW_CHARS],
        )
        for hit in answer.hits
    ]
    return Answered(answer=answer.text, citations=citations, retrieved=retrieved)


def rivals_shown(record: Rivalled) -> dict[str, Any]:
    """The other sides of its possible changes, each with the review that would settle it."""
    sides = {
        "possibly_replaced_by": record.possibly_replaced_by,
        "possibly_replaces": record.possibly_replaces,
    }
    return {name: list(map(_rival, rivals)) for name, rivals in sides.items() if rivals}


def _rival(rival: Rival) -> dict[str, str]:
    said = {"id": rival.id, "content": rival.text, "at": rival.at.isoformat(timespec="seconds")}
    return (
        said | {"review": rival.review_id} | ({"speaker": rival.speaker} if rival.speaker else {})
    )


def path_of(kind: str, id: str, metadata: Any) -> str:
    """The path that a record was stored under, or else one made from its id."""
    given = metadata.get("path")
    return given if isinstance(given, str) else f"{kind}/{id}"


def _find(
    access: Access, name: str | None, query: str, limit: int, tie: Tie | None, session: str | None
) -> tuple[SearchResults, list[Hit]]:
    started, brain = time.perf_counter(), access.project(name)
    hits = brain.recall(query, limit=_CANDIDATES if tie else limit, session_id=session)
    zone = zone_named(brain.settings.timezone)
    tied = [hit for hit in hits if tie is None or _is_tied(hit, tie)][:limit]
    kept = [replace(hit, at=as_local(hit.at, zone)) for hit in tied]
    took_ms = round((time.perf_counter() - started) * 1000, 1)
    return SearchResults(query=query, brain_id=brain_id(brain), hits=[], took_ms=took_ms), kept


def _is_tied(hit: Hit, tie: Tie) -> bool:
    ties = {"project": hit.project, "agent": hit.agent_id}
    return not any(ties.values()) if tie == "global" else ties[tie] is not None


def _shown(hit: Hit, query: str) -> dict[str, Any]:
    """A hit for a model to read: what is absent or usual is left out."""
    extras = {
        "standing": hit.standing != "current" and hit.standing,
        "speaker": hit.speaker or hit.role,
        "occurred": hit.occurred and hit.occurred.start.date().isoformat(),
        "shortened": len(hit.text) > _CONTENT_CHARS,
        "title": hit.metadata.get("title"),
        "reply": hit.reply and excerpt(hit.reply, terms(query), _PREVIEW_CHARS),
        "citation": hit.citation,
        "tags": hit.tags,
        "flag": hit.flag,
        "progress": hit.progress,
        **rivals_shown(hit),
        "session_id": hit.session_id,
    }
    return {
        "id": hit.id,
        "kind": hit.kind,
        "score": round(hit.score, 3),
        "path": path_of(hit.kind, hit.id, hit.metadata),
        "content": excerpt(hit.text, terms(query), _CONTENT_CHARS),
        "at": hit.at.isoformat(timespec="seconds"),
        **{name: value for name, value in extras.items() if value},
    }
