"""The public API. Its operations are listed in `winnowed.api.operations`."""

import asyncio
from collections.abc import Mapping
from typing import Any, Self

from winnowed.api.methods import AsyncMethods, Methods
from winnowed.api.session_handles import AsyncSessionHandle, SessionHandle


class Brain(Methods):
    """Long-term memory for one user. Safe to share between threads.

    Open it on a folder, a Postgres URL or a server's URL:

        with Brain("./brain", user_id="ana") as brain:
            brain.extract("I moved to Lisbon last week.")
            hits = brain.recall("Where do I live?")
    """

    def session(
        self, id: str | None = None, *, metadata: Mapping[str, Any] | None = None, wait: bool = True
    ) -> SessionHandle:
        """A handle that takes a conversation one turn at a time, and ends it with an episode."""
        return SessionHandle(self, id, metadata, wait)

    def close(self) -> None:
        """Finish the background job in hand and release the store. Queued jobs stay queued."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncBrain(AsyncMethods):
    """`Brain` for asyncio. Each call runs on a thread, so the event loop stays free."""

    def session(
        self, id: str | None = None, *, metadata: Mapping[str, Any] | None = None, wait: bool = True
    ) -> AsyncSessionHandle:
        """A handle for `async with` that takes a conversation one turn at a time."""
        return AsyncSessionHandle(self, id, metadata, wait)

    async def close(self) -> None:
        """Finish the background job in hand and release the store. Queued jobs stay queued."""
        await asyncio.to_thread(self._close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
