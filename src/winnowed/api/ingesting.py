"""Read a document where the caller is, and `ingest` it. A server never sees a path or a URL."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from winnowed.api.arguments import KeywordsOf
from winnowed.api.methods import Methods
from winnowed.documents.ingestion import ingest
from winnowed.documents.sources import DocumentSource, read_file
from winnowed.domain.documents import FETCH_SECONDS, MAX_DOCUMENT_BYTES, Ingestion

_IngestOption = Annotated[Any, KeywordsOf(ingest)]


def ingest_file(
    brain: Methods, path: str | os.PathLike[str], **options: _IngestOption
) -> Ingestion:
    """Read a file on this machine, and `ingest` it under its path unless `name` is given."""
    return _ingest(brain, read_file(path), options)


def ingest_url(
    brain: Methods,
    url: str,
    *,
    allow: Sequence[str] = (),
    max_bytes: int = MAX_DOCUMENT_BYTES,
    timeout: float = FETCH_SECONDS,
    **options: _IngestOption,
) -> Ingestion:
    """Fetch a public page, and `ingest` it under its URL unless `name` is given.

    `allow` lists private networks that may be reached, such as "10.2.0.0/16". `timeout` is in
    seconds, for the whole fetch with its redirects.
    """
    from winnowed.documents.fetching import FetchRules, fetch

    rules = FetchRules(allow=allow, max_bytes=max_bytes, timeout=timeout)
    return _ingest(brain, fetch(url, rules), options)


def _ingest(brain: Methods, source: DocumentSource, options: Mapping[str, Any]) -> Ingestion:
    found: dict[str, Any] = {"name": source.name, "format": source.format}
    given = {name: value for name, value in options.items() if value is not None}
    return brain.ingest(source.content, **found | given)
