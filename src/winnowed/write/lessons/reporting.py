"""An agent's own report of a lesson."""

from collections.abc import Sequence
from dataclasses import replace

from winnowed.domain.lessons import Citations
from winnowed.domain.memory import Memory
from winnowed.domain.time import local_now
from winnowed.text.commands import error_lines, plain
from winnowed.workspace import Workspace
from winnowed.write.intake import mask_statement
from winnowed.write.lessons.drafts import LessonDraft, as_candidate, kind_of
from winnowed.write.remembering import admit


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
    draft = LessonDraft(text=text, kind=kind_of(workspace, text), cites=Citations.of(clean))
    candidate = as_candidate(workspace, draft, local_now())
    return replace(admit(workspace, candidate, replaces=replaces), masked=masked)
