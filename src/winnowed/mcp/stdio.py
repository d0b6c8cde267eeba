"""Serve one client on standard input and output."""

import json
import os
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, BinaryIO

from winnowed.errors import WinnowedError
from winnowed.mcp.greeting import greet

if TYPE_CHECKING:
    from winnowed.mcp.access import Access

_LAST_WAIT_SECONDS = 5


def serve_stdio(access: Callable[[], "Access"], warm_up: Callable[[], None]) -> None:
    """Greet the client at once, load the library and the models behind that, and serve."""
    if find_spec("mcp") is None:
        raise ModuleNotFoundError(name="mcp")
    # The wire gets descriptors of its own, so that whatever a library prints goes to stderr.
    # They are never closed: a thread may be blocked on one at exit.
    incoming = os.fdopen(os.dup(sys.stdin.fileno()), "rb", closefd=False)
    outgoing = _Outgoing(os.fdopen(os.dup(sys.stdout.fileno()), "wb", closefd=False))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    first = incoming.readline()
    if greeting := greet(first.decode(errors="replace")):
        outgoing.send(json.dumps(greeting) + "\n")
        outgoing.answered = greeting["id"]
    if first:
        import asyncio

        asyncio.run(_serve(access, warm_up, _lines(first, incoming), outgoing))


class _Outgoing:
    """Writes without leaving the event loop, which the library's two thread hops cost more than."""

    def __init__(self, wire: BinaryIO) -> None:
        self.wire = wire
        self.answered: int | str | None = None
        """A request that the library must still see, but whose reply has been sent."""

    def send(self, line: str) -> None:
        # A client that has gone has closed our input too, which ends the server.
        with suppress(BrokenPipeError):
            self.wire.write(line.encode())
            self.wire.flush()

    async def write(self, line: str) -> None:
        if self.answered is not None and json.loads(line).get("id") == self.answered:
            self.answered = None
        else:
            self.send(line)

    async def flush(self) -> None:
        pass


async def _lines(first: bytes, wire: BinaryIO) -> AsyncIterator[str]:
    import asyncio

    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def read() -> None:
        for line in wire:
            loop.call_soon_threadsafe(lines.put_nowait, line)
        loop.call_soon_threadsafe(lines.put_nowait, b"")

    lines.put_nowait(first)
    threading.Thread(target=read, name="winnowed-stdin", daemon=True).start()
    while line := await lines.get():
        yield line.decode(errors="replace")


async def _serve(
    access: Callable[[], "Access"], warm_up: Callable[[], None], incoming: Any, outgoing: Any
) -> None:
    from mcp.server.stdio import stdio_server

    from winnowed.mcp.server import build_server

    server = build_server(lambda _: access())
    warming = threading.Thread(target=_try, args=[warm_up], name="winnowed-warm-up", daemon=True)
    warming.start()
    async with stdio_server(incoming, outgoing) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
    # Leaving while a model is being loaded aborts the process.
    warming.join(_LAST_WAIT_SECONDS)


def _try(warm_up: Callable[[], None]) -> None:
    """A failure here recurs in the first tool call, which reports it to the model."""
    try:
        warm_up()
    except WinnowedError as error:
        print(f"winnowed: {error}", file=sys.stderr)
