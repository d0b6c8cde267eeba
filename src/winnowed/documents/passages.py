"""Chunks as recall finds and cites them."""

from collections.abc import Sequence

from winnowed.domain.documents import Chunk, Document
from winnowed.domain.findings import Vector
from winnowed.domain.passages import Passage
from winnowed.workspace import Workspace

_BATCH = 64


def passage_of(document: Document, chunk: Chunk) -> Passage:
    return Passage(
        id=chunk.id,
        kind="document",
        text=_searchable(chunk),
        at=document.updated_at,
        citation=f"{document.name} § {chunk.section}" if chunk.section else document.name,
        agent_id=document.agent_id,
        project=document.project,
        tags=document.tags,
        metadata={**document.metadata, "document_id": document.id},
    )


def embed_chunks(workspace: Workspace, chunks: Sequence[Chunk]) -> dict[str, Vector]:
    """In batches, since the token vectors of a whole book would not fit in memory."""
    vectors: dict[str, Vector] = {}
    for start in range(0, len(chunks), _BATCH):
        batch = chunks[start : start + _BATCH]
        encoded = workspace.encoder.encode([_searchable(chunk) for chunk in batch])
        vectors |= {chunk.id: one.pool() for chunk, one in zip(batch, encoded, strict=True)}
    return vectors


def _searchable(chunk: Chunk) -> str:
    return f"{chunk.section}\n{chunk.text}" if chunk.section else chunk.text
