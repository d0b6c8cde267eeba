"""What the local process does for each event. Importing it loads nothing heavy."""

import json
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from winnowed.domain.time import utc_now
from winnowed.errors import WinnowedError
from winnowed.integrations.hooks.client import PATIENCE_SECONDS, parse
from winnowed.integrations.hooks.events import CAPTURE_EVENTS, EVENTS, TOOL_EVENTS
from winnowed.integrations.opener import Opener
from winnowed.transfer.projects import project_of

if TYPE_CHECKING:
    from winnowed.brain import Brain
    from winnowed.domain.memory import Memory
    from winnowed.integrations.hooks.capture import Capture
    from winnowed.integrations.hooks.context import AgentView

# Claude Code may report a stop before it has written the last turn to the transcript.
TRANSCRIPT_LAG_SECONDS = 0.5
_MOST_FOLLOWED = 16
_LESSONS_KEPT_SECONDS = 20.0
"""A tool call cannot wait for the store. What another process learns is seen this much later."""


@dataclass(frozen=True, slots=True)
class _Request:
    project: str | None
    folder: str
    event: Mapping[str, Any]

    @property
    def name(self) -> str:
        return str(self.event["hook_event_name"])

    @property
    def session_id(self) -> str:
        return str(self.event["session_id"])

    @property
    def transcript(self) -> Path | None:
        path = self.event.get("transcript_path")
        return Path(path).expanduser() if path else None


class HookService:
    """Each hook is answered on its own thread. One more, which `close` ends, does the captures."""

    def __init__(self, open_brain: Opener, project: str | None, space: str | None) -> None:
        self.last_used = time.monotonic()
        self._open_brain, self._project, self._space = open_brain, project, space
        self._problems: deque[str] = deque(maxlen=5)
        """Failures that no hook has reported yet."""
        self._reporting = threading.Lock()
        """Guards `_problems`. The rest is changed in single steps, by session or project."""
        self._captured: dict[tuple[Path, str | None], Capture] = {}
        self._compacted: dict[str, datetime] = {}
        self._views: dict[str, AgentView] = {}
        self._lessons: dict[str | None, tuple[float, list[Memory]]] = {}
        self._background = ThreadPoolExecutor(1)
        self._latest = self._later(open_brain.warm_up)

    def answer(self, given: bytes) -> bytes:
        """What the hook prints on its standard output, a zero byte, and its standard error."""
        self.last_used = time.monotonic()
        try:
            request = _Request(*parse(given))
        except ValueError as error:
            return f"\0winnowed: the hook was skipped: {error}\n".encode(errors="replace")
        output = ""
        if request.name in EVENTS and (context := self._take(request)):
            specific = {"hookEventName": request.name, "additionalContext": context}
            output = json.dumps({"hookSpecificOutput": specific}) + "\n"
        with self._reporting:
            problems = [*self._problems]
            self._problems.clear()
        report = "".join(f"winnowed: {each}\n" for each in dict.fromkeys(problems))
        return f"{output}\0{report}".encode(errors="replace")

    def _take(self, request: _Request) -> str | None:
        if request.name == "PreCompact":
            self._compacted[request.session_id] = utc_now()
        if request.name in ("PreCompact", "SessionStart", "SessionEnd"):
            self._views.pop(request.session_id, None)
        if request.name in CAPTURE_EVENTS:
            due = self.last_used + TRANSCRIPT_LAG_SECONDS
            self._latest = self._later(partial(self._capture, request, due))
            return None
        began = time.monotonic()
        context: str | None = self._attempt(partial(self._context, request))
        if context and time.monotonic() - began > PATIENCE_SECONDS * 0.9:
            self._views.pop(request.session_id, None)  # The hook may have given up waiting.
        return context

    def busy(self) -> bool:
        return not self._latest.done() or bool(self._attempt(self._has_jobs))

    def close(self) -> None:
        """Finish the captures that have been acknowledged."""
        self._background.shutdown()

    def _has_jobs(self) -> bool:
        brain = self._open_brain()
        return bool(brain.jobs(status="running", limit=1) or brain.jobs(status="queued", limit=1))

    def _brain(self, request: _Request) -> "Brain":
        if self._space:
            return self._open_brain().space(self._space)
        project = self._project or request.project or project_of(Path(request.folder))
        return self._open_brain().scoped(project=project)

    def _context(self, request: _Request) -> str:
        # The brain comes first: its lock keeps two threads from importing the engine at once.
        brain, session_id = self._brain(request), request.session_id
        from winnowed.integrations.hooks import context, moments

        fresh = context.AgentView(session_id, self._compacted.get(session_id))
        view = self._views.setdefault(session_id, fresh)
        if request.name in TOOL_EVENTS:
            found = moments.called_for(brain, view, self._lessons_of(brain), request.event)
            return context.for_lessons(brain, view, found) if found else ""
        self._lessons.pop(brain.scope.project, None)
        if request.name == "UserPromptSubmit":
            return context.for_prompt(brain, view, request.event["prompt"])
        moments.mark_the_doubtful(brain, Path(request.folder))
        if request.event.get("source") in ("resume", "fork"):
            # A fork's transcript is not written yet, but it holds all that its parent was told.
            if not (request.transcript and request.transcript.exists()):
                context.at_start(brain, view)
                return ""
            view.resume(request.transcript.read_text(encoding="utf-8", errors="replace"))
        return context.at_start(brain, view)

    def _lessons_of(self, brain: "Brain") -> "list[Memory]":
        until, lessons = self._lessons.get(brain.scope.project, (0.0, []))
        if until < time.monotonic():
            lessons = brain.lessons()
            self._lessons[brain.scope.project] = time.monotonic() + _LESSONS_KEPT_SECONDS, lessons
        return lessons

    def _capture(self, request: _Request, due: float) -> None:
        time.sleep(max(0, due - time.monotonic()))
        brain = self._brain(request)
        from winnowed.integrations.hooks.capture import Capture

        if request.transcript:
            key, ended = (request.transcript, brain.scope.project), request.name == "SessionEnd"
            capture = self._captured.pop(key, None) or Capture(brain, request.transcript)
            capture.store_new_turns(close=ended)
            if not ended:
                self._captured[key] = capture
            if len(self._captured) > _MOST_FOLLOWED:
                del self._captured[next(iter(self._captured))]
        self._lessons.pop(brain.scope.project, None)
        self.last_used = time.monotonic()

    def _later(self, task: Callable[[], object]) -> Future[Any]:
        return self._background.submit(self._attempt, task)

    def _attempt(self, task: Callable[[], Any]) -> Any:
        """Run a task. A failure goes to the log now, and to the next hook's standard error."""
        try:
            return task()
        except Exception as error:  # noqa: BLE001 (one bad event must not end the process)
            expected = isinstance(error, WinnowedError)
            problem = str(error) if expected else f"{type(error).__name__}: {error}"
            with self._reporting:
                self._problems.append(problem)
            print(error if expected else traceback.format_exc(), file=sys.stderr, flush=True)
            return None
