"""A file that a browser sends to be imported."""

import asyncio
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from winnowed.brain import Brain
from winnowed.errors import AccessError, StoreError, WinnowedError
from winnowed.scratch import scratch_folder
from winnowed.server.access import Principal, check_reach, scope_for
from winnowed.server.handling import limited_body
from winnowed.server.problems import for_caller
from winnowed.server.service import Service

PROGRESS_SECONDS = 0.2
Event = dict[str, Any]


class _InterruptedError(Exception):
    """The import stops here, and `event` says why. Doing it again adds only what is new."""

    def __init__(self, event: Event) -> None:
        self.event = event


@dataclass(slots=True)
class _Import:
    brain: Brain
    name: str
    answers: list[str]
    """To the questions that earlier attempts at this file ended with, in order."""
    abandoned: threading.Event
    progress: Event

    def run(self, path: Path, cleaning: ExitStack) -> Event:
        try:
            with cleaning:
                report = self.brain.import_file(
                    path,
                    name=self.name,
                    progress=self._note,
                    ask=self._answer,
                )
        except _InterruptedError as interruption:
            return interruption.event
        except WinnowedError as error:
            return {"error": str(for_caller(error))}
        return {"report": report}

    def _note(self, stage: str, done: int, total: int | None) -> None:
        if self.abandoned.is_set():
            raise _InterruptedError({})
        self.progress = {"stage": stage, "done": done, "total": total}

    def _answer(self, question: str, choices: Sequence[str]) -> str:
        if not self.answers:
            raise _InterruptedError({"question": question, "choices": choices})
        return self.answers.pop(0)


async def import_upload(service: Service, request: Request) -> Response:
    """Answer with lines of JSON: progress, and last a report, a question or an error."""
    principal = await service.on_thread(service.authenticate, request)
    asked = request.query_params
    scope = scope_for(principal.grant, asked)
    check_reach(principal.grant, scope)
    if principal.grant.read_only:
        raise AccessError("This key is read-only, and an import writes. Use another key.")
    with ExitStack() as stack:
        try:
            path = stack.enter_context(scratch_folder()) / "upload"
            size = await _save(request, principal, path)
        except OSError as error:
            raise StoreError(f"Cannot keep an upload: {error.strerror}. Check TMPDIR.") from error
        cleaning = stack.pop_all()
    work = _Import(
        service.brain(principal, scope, size=size, zone=asked.get("timezone")),
        asked.get("name") or "upload",
        asked.getlist("answer"),
        threading.Event(),
        {"stage": "checking", "done": 0, "total": None},
    )
    running = asyncio.create_task(service.on_thread(work.run, path, cleaning, slow=True))
    return StreamingResponse(
        _events(work, running),
        media_type="application/x-ndjson",
        headers={"X-Accel-Buffering": "no"},
    )


async def _save(request: Request, principal: Principal, path: Path) -> int:
    with path.open("wb") as file:
        async for chunk in limited_body(request, principal):
            await asyncio.to_thread(file.write, chunk)
        return file.tell()


async def _events(work: _Import, running: asyncio.Task[Event]) -> AsyncIterator[bytes]:
    try:
        while not running.done():
            yield to_json(work.progress) + b"\n"
            await asyncio.wait([running], timeout=PROGRESS_SECONDS)
        yield to_json(running.result()) + b"\n"
    finally:
        work.abandoned.set()
