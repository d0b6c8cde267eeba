"""Later work that shows a lesson to hold no longer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from winnowed.domain.findings import Span
from winnowed.domain.lessons import Citations
from winnowed.domain.memory import Memory
from winnowed.text.commands import is_check, is_like
from winnowed.text.prose import sentences_of
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.lessons.drafts import LessonDraft
from winnowed.write.lessons.exchanges import Exchange

_SHARED_TERMS, _SURE = 2, 0.6


def with_replaced(draft: LessonDraft, known: Sequence[Memory]) -> LessonDraft:
    """A command that once worked has now failed, and another has worked."""
    for lesson in known:
        worked = Citations.of(lesson.metadata).works
        if set(worked) & set(draft.cites.before) and draft.cites.works not in ((), worked):
            return replace(draft, replaces=lesson.id)
    return draft


def overcome(
    workspace: Workspace, exchange: Exchange, known: Sequence[Memory]
) -> Iterator[LessonDraft]:
    """What once failed was tried again, and this time the checks passed."""
    closing, runs = exchange.closing, exchange.runs
    if not closing or not runs or runs[-1].failed or not is_check(runs[-1].call.target):
        return
    opening = sentences_of(closing.text)[:2]
    outcome = " ".join(each.text for each in opening)
    for lesson in known if opening else ():
        shared = set(terms(lesson.text)).intersection(terms(outcome))
        if lesson.metadata.get("lesson") != "dead-end" or len(shared) < _SHARED_TERMS:
            continue
        tried = Citations.of(lesson.metadata).before
        is_retried = any(is_like(step.call.target, old) for step in runs for old in tried)
        if is_retried or _ends(workspace, lesson, outcome):
            span = Span(closing, opening[0].start, opening[-1].end)
            yield LessonDraft(text=outcome[:300], kind="quirk", spans=(span,), replaces=lesson.id)
            return


def _ends(workspace: Workspace, lesson: Memory, outcome: str) -> bool:
    (judged,) = workspace.languages.judge([(lesson.text.partition(": ")[2], outcome)])
    return judged.of("changes", "ends", "done") >= _SURE
