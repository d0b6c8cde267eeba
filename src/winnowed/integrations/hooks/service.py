"""What the local process does for each event. Importing it loads nothing heavy."""

import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from winnowed.domain.time import utc_now
from winnowed.errors import WinnowedError
from winnowed.exchange.projects import project_of
from winnowed.integrations.hooks.client import CAPTURE_EVENTS, PATIENCE_SECONDS
from winnowed.integrations.opener import Opener

if TYPE_CHECKING:
    from winnowed.brain import Brain

# Claude Code may report a stop before it has written the last turn to the transcript.
TRANSCRIPT_LAG_SECONDS = 0.5


class Service:
    def __init__(self, open_brain: Opener, project: str | None, space: str | None) -> None:
        self.last_used = time.monotonic()
        self._open_brain, self._project, self._space = open_brain, project, space
        self._problems: deque[str] = deque(maxlen=5)
        """Failures that no hook has reported yet."""
        self._captured: dict[tuple[str, str | None], set[str]] = {}
        self._compacted: dict[str, datetime] = {}
        self._told: dict[str, set[str]] = {}
        self._background = ThreadPoolExecutor(1)
        self._latest = self._later(open_brain.warm_up)

    def answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        self.last_used = time.monotonic()
        event = request["event"]
        if event["hook_event_name"] == "PreCompact":
            self._compacted[event["session_id"]] = utc_now()
        if event["hook_event_name"] in ("PreCompact", "SessionStart", "SessionEnd"):
            self._told.pop(event["session_id"], None)
        if event["hook_event_name"] in CAPTURE_EVENTS:
            due = self.last_used + TRANSCRIPT_LAG_SECONDS
            self._latest = self._later(partial(self._capture, request, due))
            context = None
        else:
            began, context = time.monotonic(), self._attempt(partial(self._context, request))
            if time.monotonic() - began > PATIENCE_SECONDS / 2:
                self._told.pop(event["session_id"], None)  # The hook may have given up waiting.
        problems, self._problems = self._problems, deque(maxlen=self._problems.maxlen)
        return {"context": context, "problems": list(dict.fromkeys(problems))}

    def busy(self) -> bool:
        return not self._latest.done() or bool(self._attempt(self._has_jobs))

    def close(self) -> None:
        """Finish the captures that have been acknowledged."""
        self._background.shutdown()

    def _has_jobs(self) -> bool:
        brain = self._open_brain()
        return bool(brain.jobs(status="running", limit=1) or brain.jobs(status="queued", limit=1))

    def _brain(self, request: Mapping[str, Any]) -> "Brain":
        if self._space:
            return self._open_brain().space(self._space)
        project = self._project or request["project"] or project_of(Path(request["folder"]))
        return self._open_brain().scoped(project=project)

    def _context(self, request: Mapping[str, Any]) -> str:
        # The brain comes first: its lock keeps two threads from importing the engine at once.
        brain, event = self._brain(request), request["event"]
        from winnowed.integrations.hooks import context

        session_id = event["session_id"]
        told = self._told.setdefault(session_id, set())
        view = context.View(session_id, self._compacted.get(session_id), told)
        if event["hook_event_name"] == "SessionStart":
            return context.at_start(brain, view)
        return context.for_prompt(brain, view, event["prompt"])

    def _capture(self, request: Mapping[str, Any], due: float) -> None:
        time.sleep(max(0, due - time.monotonic()))
        brain, event = self._brain(request), request["event"]
        from winnowed.integrations.hooks.capture import capture

        key = event["session_id"], brain.scope.project
        ended = event["hook_event_name"] == "SessionEnd"
        sent = self._captured.pop(key, set()) if ended else self._captured.setdefault(key, set())
        capture(brain, Path(event["transcript_path"]), sent, close=ended)
        self.last_used = time.monotonic()

    def _later(self, task: Callable[[], object]) -> Future[Any]:
        return self._background.submit(self._attempt, task)

    def _attempt(self, task: Callable[[], Any]) -> Any:
        """Run a task. A failure goes to the log now, and to the next hook's standard error."""
        try:
            return task()
        except Exception as error:  # noqa: BLE001 (one bad event must not end the process)
            expected = isinstance(error, WinnowedError)
            self._problems.append(str(error) if expected else f"{type(error).__name__}: {error}")
            print(error if expected else traceback.format_exc(), file=sys.stderr, flush=True)
            return None
