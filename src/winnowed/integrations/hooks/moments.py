"""The lessons that a tool call brings up: by its file, its command, or the error that it met."""

import subprocess
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from winnowed.brain import Brain
from winnowed.domain.lessons import Citations, same_file
from winnowed.domain.memory import Memory
from winnowed.errors import NotFoundError
from winnowed.integrations.hooks.context import AgentView
from winnowed.text.commands import added_words, has_error, has_failed, is_like, parts_of
from winnowed.text.tool_calls import ToolCall, read_call

FILES_GONE = "its files are gone"
_MOST_AT_ONCE = 2


def called_for(
    brain: Brain, view: AgentView, lessons: Sequence[Memory], event: Mapping[str, Any]
) -> list[Memory]:
    """`lessons` may be a little out of date, so one is fetched again before it is told."""
    found: list[Memory] = []
    for lesson in _matching(lessons, event):
        if lesson.id in view.warned or view.remembers(lesson.session_id, lesson.said_at):
            continue
        try:
            current = brain.get(lesson.id)
        except NotFoundError:
            continue
        if isinstance(current, Memory) and current.status == "active":
            found.append(current)
        if len(found) == _MOST_AT_ONCE:
            break
    return found


def _matching(lessons: Sequence[Memory], event: Mapping[str, Any]) -> Iterator[Memory]:
    calls = read_call(event.get("tool_name"), event.get("tool_input"))
    cited = ((each, Citations.of(each.metadata)) for each in lessons)
    if event["hook_event_name"] == "PreToolUse":
        return (each for each, cites in cited if any(_comes_before(cites, c) for c in calls))
    output = _output(event)
    acts = any(parts_of(call.target) for call in calls)
    if not (event["hook_event_name"] == "PostToolUseFailure" or (acts and has_failed(output))):
        return iter(())
    return (each for each, cites in cited if any(has_error(output, e) for e in cites.errors))


def _comes_before(cites: Citations, call: ToolCall) -> bool:
    if call.action != "run":
        return any(same_file(call.target, path) for path in cites.files)
    tried = next((each for each in cites.before if is_like(call.target, each)), None)
    # The agent may already be doing what worked.
    return tried is not None and all(added_words(call.target, each) for each in cites.works)


def _output(event: Mapping[str, Any]) -> str:
    given = event.get("error") or event.get("tool_response") or ""
    parts = given.values() if isinstance(given, Mapping) else [given]
    return "\n".join(part for part in parts if isinstance(part, str))


def mark_the_doubtful(brain: Brain, folder: Path) -> None:
    """Flag each lesson whose files are all gone, and clear the flag if one has come back."""
    if not folder.is_dir():
        return
    tracked = cache(lambda: _tracked(folder))
    for lesson in brain.lessons():
        files = Citations.of(lesson.metadata).files
        if files and lesson.project == brain.scope.project and lesson.flag in (None, FILES_GONE):
            # A session in another folder of the repository cites paths that start elsewhere.
            is_there = any((folder / path).exists() for path in files) or any(
                same_file(path, other) and (folder / other).exists()
                for path in files
                for other in tracked().get(Path(path).name, ())
            )
            if (flag := None if is_there else FILES_GONE) != lesson.flag:
                brain.flag(lesson.id, flag)


def _tracked(folder: Path) -> dict[str, list[str]]:
    """The repository's files by name. Outside one, or without git, there are none."""
    try:
        command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", ":/"]
        listed = subprocess.run(command, cwd=folder, capture_output=True, timeout=2, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return {}
    by_name: dict[str, list[str]] = {}
    for path in listed.stdout.decode(errors="replace").split("\0"):
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    return by_name
