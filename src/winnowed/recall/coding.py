"""What a coding agent asks for: lessons, a prompt's topics, and the project's usual checks."""

from collections import Counter

from winnowed.domain.memory import Memory
from winnowed.nlp.prompts import read_prompt
from winnowed.store import memories, messages
from winnowed.text.commands import is_check, is_whole_project, parts_of
from winnowed.workspace import Workspace
from winnowed.write.lessons.exchanges import exchanges_in

_RECENT_CALLS, _MOST_CHECKS = 3_000, 4

_ROUTINE, _TOPICAL = 0.8, 0.3


def lessons(workspace: Workspace) -> list[Memory]:
    """What agents found out and still holds, the newest first."""
    with workspace.read() as tx:
        return memories.active_lessons(tx)


def topics(workspace: Workspace, prompt: str) -> list[str]:
    """The search terms that say what a prompt to a coding agent is about. None if it is routine."""
    read = read_prompt(workspace.reader_base, prompt)
    if read.routine > _ROUTINE:
        return []
    return [term for term, weight in read.topics.items() if weight > _TOPICAL]


def usual_checks(workspace: Workspace) -> list[str]:
    """The commands that have lately built, tested or linted the project in several sessions."""
    with workspace.read() as tx:
        calls = messages.latest_of_tools(tx, _RECENT_CALLS)
    passed: dict[str, set[str]] = {}
    calls.sort(key=lambda each: (each.session_id, each.position))
    for step in (step for each in exchanges_in(calls) for step in each.runs if not step.failed):
        for part in parts_of(step.call.target):
            if is_check(part) and is_whole_project(part):
                passed.setdefault(part, set()).add(step.message.session_id)
    counts = Counter({command: len(sessions) for command, sessions in passed.items()})
    by_purpose: dict[str | None, str] = {}
    for command, count in counts.most_common():
        if count > 1:
            by_purpose.setdefault(is_check(command), command)
    return list(by_purpose.values())[:_MOST_CHECKS]
