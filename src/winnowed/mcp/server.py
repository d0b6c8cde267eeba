"""The tools as an MCP server, for any transport."""

import json
from collections.abc import Callable
from typing import Any

import mcp.types as types
from anyio.to_thread import run_sync
from mcp import MCPError
from mcp.server import Server, ServerRequestContext

from winnowed.errors import WinnowedError
from winnowed.mcp.access import Access
from winnowed.mcp.greeting import INSTRUCTIONS, NAME, server_info
from winnowed.mcp.tools import TOOLS


def build_server(access_for: Callable[[Any], Access]) -> Server[Any]:
    """`access_for` is given the HTTP request, if any, on a worker thread, for each tool call."""

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.definition for tool in TOOLS.values()])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(params.name)) is None:
            problem = f"There is no tool {params.name!r}. The tools are: {', '.join(TOOLS)}."
            raise MCPError(code=types.INVALID_PARAMS, message=problem)
        try:
            arguments = await run_sync(tool.check, params.arguments or {})
            result = await run_sync(lambda: tool.call(access_for(context.request), arguments))
        except WinnowedError as error:
            problem = " ".join([str(error), *getattr(error, "__notes__", ())])
            return types.CallToolResult(content=[types.TextContent(text=problem)], is_error=True)
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=result
        )

    server: Server[Any] = Server(
        NAME,
        version=server_info()["version"],
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # The only default middleware is tracing.
    server.middleware.clear()
    return server
