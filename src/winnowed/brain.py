"""The public API. Its operations are listed in `winnowed.api.operations`."""

import asyncio
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, Self

from winnowed import scratch
from winnowed.api.client_side import AsyncClientSide, ClientSide
from winnowed.api.embedded import Engine
from winnowed.api.operation import Operation, R
from winnowed.api.operations import Operations
from winnowed.config import Settings, load_settings
from winnowed.domain.scope import DEFAULT_TENANT, DEFAULT_USER, SPACE_PREFIX, Scope
from winnowed.domain.zones import calling_from
from winnowed.errors import ConfigError, InputError

if TYPE_CHECKING:
    from winnowed.transfer.importing import ImportReport

_UNCHANGED: Any = object()


class Backend(Protocol):
    """Where operations run: in this process, or on a server."""

    settings: Settings

    def call(
        self, operation: Operation[..., R], scope: Scope, arguments: Mapping[str, Any]
    ) -> R: ...

    def close(self) -> None: ...


class _Handle(Operations):
    """A scope on a backend."""

    def __init__(
        self,
        target: str | os.PathLike[str] | None = None,
        *,
        user_id: str = DEFAULT_USER,
        agent_id: str | None = None,
        project: str | None = None,
        api_key: str | None = None,
        tenant: str = DEFAULT_TENANT,
        **settings: Any,
    ) -> None:
        """Open a folder, a Postgres URL or a server's URL. Other keywords are settings."""
        self.scope = _personal(Scope(tenant, user_id, agent_id, project))
        if target is not None:
            settings["store"] = os.fspath(target)
        if api_key is not None:
            settings["api_key"] = api_key
        self.backend = _open(load_settings(**settings))
        self._owns_backend = True

    @classmethod
    def on(cls, backend: Backend, scope: Scope) -> Self:
        """A brain on a backend that someone else opened, and will close."""
        brain = cls.__new__(cls)
        brain.backend, brain.scope, brain._owns_backend = backend, scope, False
        return brain

    @property
    def settings(self) -> Settings:
        return self.backend.settings

    def scoped(
        self,
        *,
        user_id: str = _UNCHANGED,
        agent_id: str | None = _UNCHANGED,
        project: str | None = _UNCHANGED,
    ) -> Self:
        """A cheap brain for another scope on the same engine. What is not named stays as it is."""
        asked = {"user_id": user_id, "agent_id": agent_id, "project": project}
        changes: dict[str, Any] = {k: v for k, v in asked.items() if v is not _UNCHANGED}
        scope = replace(self.scope, **changes)
        return self.on(self.backend, _personal(scope) if "user_id" in changes else scope)

    def space(self, name: str) -> Self:
        """A team's shared space, to write to on purpose. `recall(spaces=[name])` reads it too."""
        return self.on(self.backend, self.scope.in_space(name))

    def _close(self) -> None:
        if self._owns_backend:
            self.backend.close()


class Brain(_Handle, ClientSide):
    """Long-term memory for one user. Safe to share between threads."""

    def _method(self, operation: Operation[..., Any]) -> Callable[..., Any]:
        def method(*args: Any, **kwargs: Any) -> Any:
            with calling_from(self.settings.timezone):
                return self.backend.call(operation, self.scope, operation.bind(args, kwargs))

        return method

    def import_file(self, path: str | os.PathLike[str], **options: Any) -> "ImportReport":
        """Import the chats, or the export, in a file, folder or zip archive on this machine."""
        from winnowed.transfer.importing import import_path

        return import_path(self, path, **options)

    def export_file(self, path: str | os.PathLike[str], **options: Any) -> int:
        """Write everything as JSON Lines, or the memories as CSV. Returns the record count."""
        from winnowed.transfer.export.exporting import export_path

        return export_path(self, path, **options)

    def close(self) -> None:
        """Finish the background job in hand and release the store. Queued jobs stay queued."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncBrain(_Handle, AsyncClientSide):
    """`Brain` for asyncio. Each call runs on a thread, so the event loop stays free."""

    def _method(self, operation: Operation[..., Any]) -> Callable[..., Any]:
        async def method(*args: Any, **kwargs: Any) -> Any:
            with calling_from(self.settings.timezone):
                arguments = operation.bind(args, kwargs)
                return await asyncio.to_thread(self.backend.call, operation, self.scope, arguments)

        return method

    async def import_file(self, path: str | os.PathLike[str], **options: Any) -> "ImportReport":
        return await asyncio.to_thread(self._blocking().import_file, path, **options)

    async def export_file(self, path: str | os.PathLike[str], **options: Any) -> int:
        return await asyncio.to_thread(self._blocking().export_file, path, **options)

    def _blocking(self) -> Brain:
        return Brain.on(self.backend, self.scope)

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _open(settings: Settings) -> Backend:
    if not settings.store.strip():
        raise ConfigError("The store's address is empty. Give a folder or a URL.")
    scratch.sweep()
    if settings.store.startswith(("http://", "https://")):
        from winnowed.api.remote import Remote

        return Remote(settings)
    return Engine(settings)


def _personal(scope: Scope) -> Scope:
    if scope.space is not None:
        raise InputError(f"A user_id may not begin with {SPACE_PREFIX!r}. Use `.space(name)`.")
    return scope
