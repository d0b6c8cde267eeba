"""Documents: files and pages, split into chunks that recall can cite."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Format = Literal["markdown", "text", "html", "json", "pdf"]
Status = Literal["created", "updated", "unchanged"]

FETCH_SECONDS = 30
MAX_DOCUMENT_BYTES = 20_000_000
MAX_DOCUMENT_CHARS = 5_000_000
"""The text that one document may hold."""
MAX_PAGES = 2_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    id: str
    name: str
    """Its path or URL, or the name that the caller gave. The same name replaces it."""
    title: str
    format: Format
    checksum: str
    """SHA-256 of the content as it was given."""
    byte_size: int
    chunk_count: int
    tags: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    created_at: datetime
    updated_at: datetime
    agent_id: str | None = None
    project: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Chunk:
    id: str
    document_id: str
    position: int
    section: str
    """The headings above it, its page, or its place in the JSON."""
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Ingestion:
    status: Status
    document: Document
    embedded_count: int
    """Chunks that were new. The others kept their vectors."""
    masked: tuple[str, ...]
    duration_ms: float

    @property
    def reused(self) -> bool:
        return self.status == "unchanged"
