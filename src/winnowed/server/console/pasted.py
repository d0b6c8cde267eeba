"""Text that is pasted into the preview."""

import io
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response

from winnowed.errors import InputError, LimitError
from winnowed.server.handling import admit
from winnowed.server.service import Service

MAX_PASTED_BYTES = 200_000


async def respond(service: Service, request: Request) -> Response:
    """The messages in some text, as `preview` takes them."""
    _, body = await admit(service, request)
    if len(body) > MAX_PASTED_BYTES:
        raise LimitError(f"Paste at most {MAX_PASTED_BYTES:,} bytes. Import a longer chat instead.")
    messages = await service.on_thread(_messages_in, body, slow=True)
    return Response(to_json(messages), media_type="application/json")


def _messages_in(body: bytes) -> list[Any]:
    """Read it as an import would, except that text with no speaker is the user's."""
    from winnowed.transfer.importers.formats import READERS, detect
    from winnowed.transfer.importers.records import Failure, FilePass, ImportedConversation
    from winnowed.transfer.importers.sources import SourceFile
    from winnowed.transfer.survey import checked_items

    source = SourceFile("The text", PurePosixPath("pasted"), lambda: io.BytesIO(body), {})
    name, reading = detect(source), FilePass()
    if name not in READERS:
        with source.text() as text:
            return [{"role": "user", "content": text.read()}]
    messages: list[Any] = []
    for item in checked_items(source, name, reading):
        if isinstance(item, Failure):
            raise InputError(str(item))
        if isinstance(item, ImportedConversation):
            messages += item.messages
    lines = (line for _, line in source.lines() if line.strip())
    opening = "\n".join(islice(lines, reading.ignored["line before the first message"]))
    return [{"role": "user", "content": opening}, *messages] if opening else messages
