"""Session handles: feed a conversation in turn by turn, and close it with an episode."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Self

from winnowed.api.handle import Handle
from winnowed.domain.episodes import Episode
from winnowed.domain.ids import new_id
from winnowed.domain.reports import Job
from winnowed.domain.scope import check_name


class _Stream:
    def __init__(
        self,
        brain: Handle,
        session_id: str | None,
        metadata: Mapping[str, Any] | None,
        wait: bool,
    ) -> None:
        self.id = new_id("chat") if session_id is None else session_id
        check_name("session_id", self.id)
        self._brain: Any = brain
        self._options = {"session_id": self.id, "metadata": metadata, "wait": wait}
        self._unflushed = False

    def _send(
        self,
        role: str,
        content: Any,
        name: str | None,
        id: str | None,
        at: datetime | date | str | None,
    ) -> Any:
        # Each call is a new turn, even a second "yes". Only the caller's own id marks a resend.
        turn = {"role": role, "content": content, "name": name, "id": id or new_id("turn")}
        return self._brain.extract([{**turn, "at": at}], **self._options)

    def _noted(self, job: Job) -> Job:
        self._unflushed |= job.stored > 0
        return job


class SessionHandle(_Stream):
    """One conversation. As a context manager, it flushes when the block ends without an error."""

    def add(
        self,
        role: str,
        content: Any,
        *,
        name: str | None = None,
        id: str | None = None,
        at: datetime | date | str | None = None,
    ) -> Job:
        """Store one turn, and extract its facts and artifacts."""
        return self._noted(self._send(role, content, name, id, at))

    def flush(self) -> Episode:
        """Finish what is queued, and write the episode. More turns may follow."""
        episode: Episode = self._brain.reflect(self.id)
        self._unflushed = False
        return episode

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        if self._unflushed and failure is None:
            self.flush()


class AsyncSessionHandle(_Stream):
    """`SessionHandle` for asyncio."""

    async def add(
        self,
        role: str,
        content: Any,
        *,
        name: str | None = None,
        id: str | None = None,
        at: datetime | date | str | None = None,
    ) -> Job:
        """Store one turn, and extract its facts and artifacts."""
        return self._noted(await self._send(role, content, name, id, at))

    async def flush(self) -> Episode:
        """Finish what is queued, and write the episode. More turns may follow."""
        episode: Episode = await self._brain.reflect(self.id)
        self._unflushed = False
        return episode

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: object, *details: object) -> None:
        if self._unflushed and failure is None:
            await self.flush()
