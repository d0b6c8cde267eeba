"""Methods that run where the caller is, and then use operations. They work with a server too."""

import asyncio
import os
from collections.abc import Mapping
from typing import Any

from winnowed.api.operation import AsyncCaller, Caller
from winnowed.api.operations import Operations
from winnowed.api.session_handles import AsyncSessionHandle, SessionHandle
from winnowed.documents.sources import DocumentSource, read_file
from winnowed.domain.documents import Ingestion

_FETCH_OPTIONS = ("allow", "max_bytes", "timeout", "resolver")


class ClientSide(Operations, Caller):
    def session(
        self, id: str | None = None, *, metadata: Mapping[str, Any] | None = None, wait: bool = True
    ) -> SessionHandle:
        """A handle that takes a conversation one turn at a time."""
        return SessionHandle(self, id, metadata, wait)

    def ingest_file(self, path: str | os.PathLike[str], **options: Any) -> Ingestion:
        """Read a file on this machine, and `ingest` it under its path."""
        return self.ingest(**_arguments(read_file(path), options))

    def ingest_url(self, url: str, **options: Any) -> Ingestion:
        """Fetch a public URL, and `ingest` it. Also takes `allow`, `max_bytes` and `timeout`."""
        return self.ingest(**_fetched(url, options))


class AsyncClientSide(Operations, AsyncCaller):
    def session(
        self, id: str | None = None, *, metadata: Mapping[str, Any] | None = None, wait: bool = True
    ) -> AsyncSessionHandle:
        return AsyncSessionHandle(self, id, metadata, wait)

    async def ingest_file(self, path: str | os.PathLike[str], **options: Any) -> Ingestion:
        return await self.ingest(**_arguments(await asyncio.to_thread(read_file, path), options))

    async def ingest_url(self, url: str, **options: Any) -> Ingestion:
        return await self.ingest(**await asyncio.to_thread(_fetched, url, options))


def _fetched(url: str, options: dict[str, Any]) -> dict[str, Any]:
    from winnowed.documents.fetching import FetchRules, fetch

    rules = FetchRules(**{name: options.pop(name) for name in _FETCH_OPTIONS if name in options})
    return _arguments(fetch(url, rules), options)


def _arguments(source: DocumentSource, options: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    return {"content": source.content, "name": source.name, "format": source.format, **given}
