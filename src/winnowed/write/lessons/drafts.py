"""A lesson before it is reconciled."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import get_args

from winnowed.domain.findings import Candidate, Resolves, Span
from winnowed.domain.lessons import AGENT, LESSON_STRENGTH, LESSON_TAG, Citations, LessonKind
from winnowed.domain.time import Timing
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe_statement

_ATTRIBUTES: dict[LessonKind, str] = {"dead-end": "fault", "quirk": "project"}


@dataclass(frozen=True, slots=True, kw_only=True)
class LessonDraft:
    text: str
    kind: LessonKind
    chance: float = 1.0
    spans: tuple[Span, ...] = ()
    """Where it was said, and then the turns that it rests on."""
    cites: Citations = field(default_factory=Citations)
    replaces: str | None = None


def kind_of(workspace: Workspace, text: str) -> LessonKind:
    (told,) = workspace.teller.read([("reply", text)])
    kinds: tuple[LessonKind, ...] = get_args(LessonKind)
    return max(kinds, key=lambda kind: sum(each.chances[kind] for each in told))


def as_candidate(workspace: Workspace, draft: LessonDraft, at: datetime) -> Candidate:
    """It is the agent's finding, so it never instructs, and never outranks what the user said."""
    span = draft.spans[0] if draft.spans else None
    given = span.message.metadata if span else {}
    inherited = {key: value for key, value in given.items() if not key.startswith("tool_")}
    return replace(
        describe_statement(workspace, draft.text, at),
        text=f"{AGENT}: {draft.text}",
        type="fact",
        category="decision" if draft.kind == "decision" else "project",
        attribute=_ATTRIBUTES.get(draft.kind, draft.kind),
        form="lesson",
        subject=AGENT,
        speaker=AGENT,
        authority="inferred",
        strength=LESSON_STRENGTH,
        quality=draft.chance,
        timing=Timing(),
        tags=(LESSON_TAG,),
        span=span,
        context=draft.spans[1:],
        resolves=(Resolves(draft.replaces, "changes"),) if draft.replaces else (),
        metadata={**inherited, "lesson": draft.kind, **draft.cites.as_metadata()},
    )
