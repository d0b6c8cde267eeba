"""Store a document as redacted chunks, in place of its last version."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from winnowed.documents import sections as read
from winnowed.documents.content import Content, as_bytes, decoded, format_of
from winnowed.documents.masking import Masker
from winnowed.documents.passages import embed_chunks, passage_of
from winnowed.documents.sections import Section
from winnowed.domain.documents import Chunk, Document, Format, Ingestion, Status
from winnowed.domain.findings import Vector
from winnowed.domain.ids import digest
from winnowed.domain.paging import PageSize, Position
from winnowed.domain.time import utc_now
from winnowed.errors import InputError
from winnowed.indexing.searchable import index_passages
from winnowed.store import documents, entries
from winnowed.store.transaction import Transaction
from winnowed.text.clipping import clip
from winnowed.workspace import Workspace
from winnowed.write.intake import conversation_policy, mask_metadata

Label = Annotated[str, Field(min_length=1, max_length=2_048)]
_HEADING_CHARS = 120


def ingest(
    workspace: Workspace,
    content: Content,
    *,
    name: Label | None = None,
    format: Format | None = None,
    title: Label | None = None,
    tags: Annotated[Sequence[Label], Field(max_length=100)] = (),
    metadata: Mapping[str, Any] | None = None,
    at: datetime | None = None,
) -> Ingestion:
    """Store markdown, text, HTML, JSON or a PDF, so that recall can find and cite its parts.

    `name` is how citations call it, and ingesting under the same name replaces it. The format
    follows from the name's suffix unless it is given.
    """
    started, scope, now = time.perf_counter(), workspace.scope, at or utc_now()
    raw, policy = as_bytes(content), conversation_policy(workspace.settings)
    format, mask = format or format_of(name, raw), Masker(policy)
    own_title, sections = _sections(raw, format, mask)
    # Beside the masked text, a hash of the original would confirm a guess at what was masked.
    hashed = json.dumps([(s.path, s.text) for s in sections]).encode() if mask.classes else raw
    checksum = hashlib.sha256(hashed).hexdigest()
    identity = digest(scope.tenant, scope.user_id, scope.agent_id, scope.project, name or checksum)
    chunks = _chunks(f"doc_{identity}", sections)
    if not chunks:
        raise InputError("The document holds no text. If it is a scan, run OCR on it first.")
    title = clip(mask(title or own_title) or chunks[0].text.strip().split("\n")[0], _HEADING_CHARS)
    clean_metadata, in_metadata = mask_metadata(metadata or {}, policy, mask.secrets)
    document = Document(
        id=f"doc_{identity}",
        name=mask(name) if name else title,
        title=title,
        format=format,
        checksum=checksum,
        byte_size=len(raw),
        chunk_count=len(chunks),
        tags=tuple(dict.fromkeys(map(mask, tags))),
        metadata=clean_metadata,
        created_at=now,
        updated_at=now,
        agent_id=scope.agent_id,
        project=scope.project,
    )
    result = _store(workspace, document, chunks)
    masked = tuple(sorted(mask.classes | in_metadata))
    return replace(result, masked=masked, duration_ms=(time.perf_counter() - started) * 1000)


def list_documents(
    workspace: Workspace, *, limit: PageSize = 100, offset: Position = 0
) -> list[Document]:
    """Ingested documents, the last changed first."""
    with workspace.read() as tx:
        return documents.find(tx, limit=limit, offset=offset)


def list_chunks(workspace: Workspace, document_id: str) -> list[Chunk]:
    """A document's redacted chunks, in reading order."""
    with workspace.read() as tx:
        return documents.chunks_of(tx, documents.get(tx, document_id).id)


def _sections(raw: bytes, format: Format, mask: Masker) -> tuple[str, list[Section]]:
    """Sections are masked whole, before they are cut, so that no secret straddles two chunks."""
    title, text = "", "" if format == "pdf" else decoded(raw)
    if format == "pdf":
        title, found = read.pdf_sections(raw)
    elif format == "html":
        from winnowed.documents.html_pages import html_sections

        title, found = html_sections(mask.tagged(text))
    else:
        read.check_length(len(text))
        if format == "json":
            found = list(read.json_sections(mask.value(read.read_json(text))))
        else:
            text = mask.tagged(text)
            found = read.markdown_sections(text) if format == "markdown" else [Section((), text)]
    read.check_length(sum(len(section.text) for section in found))
    if not title and format in ("markdown", "html"):
        title = next((section.path[0] for section in found if section.path), "")
    return title, mask.sections(found)


def _chunks(document_id: str, sections: Sequence[Section]) -> list[Chunk]:
    """A chunk's id follows from its text, so one that is unchanged keeps its id and its vector."""
    chunks: list[Chunk] = []
    seen: Counter[tuple[str, str]] = Counter()
    for section in sections:
        place = " › ".join(clip(heading, _HEADING_CHARS) for heading in section.path[-6:])
        for text in read.pieces(section.text):
            seen[place, text] += 1
            chunk = Chunk(
                id=f"chk_{digest(document_id, place, text, str(seen[place, text]))}",
                document_id=document_id,
                position=len(chunks),
                section=place,
                text=text,
            )
            chunks.append(chunk)
    return chunks


def _store(workspace: Workspace, document: Document, chunks: Sequence[Chunk]) -> Ingestion:
    vectors: dict[str, Vector] = {}
    with workspace.read() as tx:
        old, held = _stored(tx, document.id)
    if old and replace(document, created_at=old.created_at, updated_at=old.updated_at) == old:
        return _report("unchanged", old, 0)
    while True:
        known = {*held, *vectors}
        vectors |= embed_chunks(workspace, [chunk for chunk in chunks if chunk.id not in known])
        with workspace.write() as tx:
            old, now_held = _stored(tx, document.id)
            # Another writer may have replaced the chunks whose vectors were to be kept.
            if now_held != held:
                held = now_held
                continue
            document = replace(document, created_at=old.created_at) if old else document
            # A sentence that was forgotten stays out of a chunk that is otherwise the same.
            kept = [replace(held.get(c.id, c), position=c.position) for c in chunks]
            documents.save(tx, document, kept)
            entries.remove(tx, held.keys() - {chunk.id for chunk in kept})
            index_passages(tx, [passage_of(document, chunk) for chunk in kept], vectors)
        return _report("updated" if old else "created", document, len(vectors))


def _stored(tx: Transaction, document_id: str) -> tuple[Document | None, dict[str, Chunk]]:
    """The stored document, and those of its chunks that have vectors."""
    held = documents.indexed_chunks(tx, document_id)
    return next(iter(documents.find(tx, ids=[document_id])), None), {c.id: c for c in held}


def _report(status: Status, document: Document, embedded: int) -> Ingestion:
    return Ingestion(
        status=status, document=document, embedded_count=embedded, masked=(), duration_ms=0
    )
