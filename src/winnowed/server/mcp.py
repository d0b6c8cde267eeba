"""MCP at /mcp, behind the same keys, limits and audit trail as every other route."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from winnowed.errors import needs_extra
from winnowed.server.access import check_reach, scope_for
from winnowed.server.handling import admit
from winnowed.server.json_limits import check_value_count
from winnowed.server.service import Service

if TYPE_CHECKING:
    from winnowed.mcp.access import Access
    from winnowed.mcp.http import McpApp


class McpRoute:
    """Starts on the first call, since the MCP package takes a second to import."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._starting = asyncio.Lock()
        self._endpoint: McpApp | None = None
        self._running: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.route = "/mcp"
        principal, body = await admit(self._service, request)
        await self._service.on_thread(check_value_count, body)
        asked = scope_for(principal.grant, request.query_params)
        check_reach(principal.grant, asked)
        zone = self._service.zone_of(request)
        request.state.brain = self._service.brain(principal, asked, size=len(body), zone=zone)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await (await self._started())(scope, receive_again, send)

    async def close(self) -> None:
        if self._running is not None:
            self._running.cancel()
            await asyncio.wait([self._running])

    async def _started(self) -> "McpApp":
        async with self._starting:
            if self._endpoint is None:
                with needs_extra("mcp", "MCP"):
                    await asyncio.to_thread(import_module, "winnowed.mcp.http")
                from winnowed.mcp import http

                endpoint = http.McpApp(_access_for)
                ready = asyncio.Event()
                self._running = asyncio.create_task(_run(endpoint, ready))
                await ready.wait()
                self._endpoint = endpoint
            return self._endpoint


def _access_for(request: Request) -> "Access":
    from winnowed.mcp.access import Access

    return Access(request.state.brain, may_write=not request.state.principal.grant.read_only)


async def _run(endpoint: "McpApp", ready: asyncio.Event) -> None:
    async with endpoint.run():
        ready.set()
        await asyncio.Future()
