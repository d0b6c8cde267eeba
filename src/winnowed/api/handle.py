"""What every brain is: a scope on a backend."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, Self

from winnowed import scratch
from winnowed.api.embedded import Engine
from winnowed.api.operation import Operation
from winnowed.config import Settings, load_settings
from winnowed.domain.scope import DEFAULT_TENANT, DEFAULT_USER, SPACE_PREFIX, Scope
from winnowed.errors import ConfigError, InputError

_UNCHANGED: Any = object()
_HOST_AND_PORT = re.compile(r"[\w.-]{2,}:\d{1,5}/?")


class Backend(Protocol):
    """Where operations run: in this process, or on a server."""

    settings: Settings

    def call(self, operation: Operation, scope: Scope, arguments: Mapping[str, Any]) -> Any: ...

    def close(self) -> None: ...


class Handle:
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
        """Open a folder, a Postgres URL or a server's URL.

        With no `target`, it is `$WINNOWED_STORE`, or else the user's data folder. `user_id` says
        whose memory it is, and `agent_id` and `project` narrow that. `api_key` is for a server.
        Other keywords are settings, which override `WINNOWED_*` variables and the TOML file.
        """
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
        """The settings in force. Those of a remote brain are the client's, not the server's."""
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


def _open(settings: Settings) -> Backend:
    if not settings.store.strip():
        raise ConfigError("The store's address is empty. Give a folder or a URL.")
    if _HOST_AND_PORT.fullmatch(settings.store) and not Path(settings.store).exists():
        raise ConfigError(
            f"{settings.store} looks like a server's address. Begin it with http:// or https://, "
            "or with ./ if it is a folder."
        )
    scratch.sweep()
    if settings.store.startswith(("http://", "https://")):
        from winnowed.api.remote import Remote

        return Remote(settings)
    return Engine(settings)


def _personal(scope: Scope) -> Scope:
    if scope.space is not None:
        raise InputError(f"A user_id may not begin with {SPACE_PREFIX!r}. Use `.space(name)`.")
    return scope
