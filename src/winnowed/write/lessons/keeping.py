"""Operations on lessons: an agent's own report of one, and what is known of a project."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from winnowed.domain.lessons import Citations
from winnowed.domain.memory import Memory
from winnowed.domain.time import local_now, utc_now
from winnowed.nlp.prompts import read_prompt
from winnowed.store import memories, messages
from winnowed.text.commands import error_lines, is_check, is_whole_project, parts_of, plain
from winnowed.workspace import Workspace
from winnowed.write.intake import mask_statement
from winnowed.write.lessons.drafts import Draft, as_candidate, kind_of
from winnowed.write.lessons.exchanges import exchanges_in
from winnowed.write.lessons.learning import lessons_in
from winnowed.write.memories import admit
from winnowed.write.reconcile.ledger import Ledger

_RECENT_CALLS, _MOST_CHECKS = 3_000, 4
_ROUTINE, _TOPICAL = 0.8, 0.3


def learn(
    workspace: Workspace,
    content: str,
    *,
    files: Sequence[str] = (),
    command: str | None = None,
    error: str | None = None,
    replaces: Sequence[str] = (),
) -> Memory:
    """Store what an agent found out, marked as its finding. It never becomes an instruction.

    The hooks bring it up before an edit of one of `files`, before `command`, and when a command
    prints `error`. The memories whose ids are in `replaces` become its earlier versions.
    """
    commands = (plain(command),) if command else ()
    errors = tuple(error_lines(error or "", 2))
    cites = Citations(files=tuple(files), commands=commands, before=commands, errors=errors)
    text, clean, masked = mask_statement(content, cites.as_metadata(), workspace.settings)
    draft = Draft(text=text, kind=kind_of(workspace, text), cites=Citations.of(clean))
    candidate = as_candidate(workspace, draft, local_now())
    return replace(admit(workspace, candidate, replaces=replaces), masked=masked)


def lessons(workspace: Workspace) -> list[Memory]:
    """What agents found out and still holds, the newest first."""
    with workspace.read() as tx:
        return lessons_in(tx)


def flag(workspace: Workspace, id: str, reason: str | None) -> Memory:
    """Mark a memory as doubtful, which recall shows beside it. `None` clears the mark."""
    masked = reason and mask_statement(reason, None, workspace.settings)[0]
    with workspace.write() as tx:
        memories.get(tx, id)
        ledger = Ledger(tx, utc_now())
        ledger.amend(id, None, flag=masked or None)
        ledger.write()
        return memories.get(tx, id)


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
