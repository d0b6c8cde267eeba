"""Values that an agent framework stores and gets back exactly, and the list of projects."""

from dataclasses import dataclass
from datetime import datetime

MAX_PAYLOAD_CHARS = 10_000_000
PASSAGE_CHARS = 1200
MAX_INDEXED_CHARS = 200_000
MAX_NAMESPACE_BYTES = 1024
ABSENT = ""
"""The version of a payload that does not exist."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Payload:
    namespace: str
    key: str
    value: str
    """As it was given: never masked."""
    version: str
    """Changes with each write."""
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None = None
    score: float | None = None
    """The cosine with the query, if there was one and the payload is indexed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PayloadWrite:
    namespace: str
    key: str = ""
    value: str | None
    """JSON text, in which any character survives. None deletes."""
    index: tuple[str, ...] = ()
    """Texts to mask and make searchable."""
    hidden: bool = False
    """Keeps those texts out of recall. A search of its namespace still finds them."""
    citation: str | None = None
    ttl_seconds: float | None = None
    session_id: str | None = None
    """Forgetting this session erases it, as does forgetting the message whose id is `key`."""
    if_version: str | None = None
    """The version that it must have now, or nothing in the batch is written."""


@dataclass(frozen=True, slots=True)
class Project:
    id: str
    """What `Brain(project=...)` takes."""
    name: str
