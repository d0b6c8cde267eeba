"""Streamable HTTP: an endpoint for a server to mount, and a small server for one user."""

import hmac
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from winnowed.errors import AccessError
from winnowed.mcp.access import Access
from winnowed.mcp.server import build_server

_TIES = ("agent_id", "project")
_LOOPBACK = ("127.0.0.1:*", "localhost:*")


class McpApp:
    """A stateless ASGI app. Whoever mounts it checks the caller's key first, and enters `run`."""

    def __init__(
        self,
        access_for: Callable[[Request], Access],
        security: TransportSecuritySettings | None = None,
    ) -> None:
        self._manager = StreamableHTTPSessionManager(
            build_server(access_for), json_response=True, stateless=True, security_settings=security
        )

    def run(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._manager.handle_request(scope, receive, send)


def standalone_app(access: Callable[[], Access], key: str) -> Starlette:
    """/mcp on loopback, for callers that have the key."""
    security = TransportSecuritySettings(
        allowed_hosts=list(_LOOPBACK), allowed_origins=[f"http://{host}" for host in _LOOPBACK]
    )
    endpoint = McpApp(lambda request: _narrowed(access(), request.query_params), security)
    return Starlette(
        routes=[Route("/mcp", _BehindKey(endpoint, key))], lifespan=lambda _: endpoint.run()
    )


def _narrowed(access: Access, asked: Mapping[str, str]) -> Access:
    """The address may name a project or an agent, as on a full server. It never widens."""
    scope = access.brain.scope
    for name, value in asked.items():
        held = getattr(scope, name) if name in ("tenant", "user_id", "space") else value
        if name in _TIES:
            held = getattr(scope, name) or value
        if held != value:
            raise AccessError(
                f"This server was started for another {name}. Leave it out of the URL."
            )
    ties = {name: asked[name] for name in _TIES if name in asked}
    roams = access.all_projects and "project" not in ties
    return replace(access, brain=access.brain.scoped(**ties), all_projects=roams)


class _BehindKey:
    def __init__(self, app: ASGIApp, key: str) -> None:
        self.app, self.key = app, key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        app = self.app
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode("latin-1"), self.key):
            problem = {"error": "Send this server's key as `Authorization: Bearer KEY`."}
            app = JSONResponse(problem, 401, {"WWW-Authenticate": "Bearer"})
        await app(scope, receive, send)
