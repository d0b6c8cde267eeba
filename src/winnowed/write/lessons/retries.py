"""Lessons in the commands alone: one failed, and with no file changed, another worked."""

import re
from collections.abc import Iterator, Sequence

from winnowed.domain.findings import Span
from winnowed.domain.lessons import Citations
from winnowed.text.commands import added_words, gist, is_check, parts_of, plain
from winnowed.write.lessons.citing import errors_of, spans_of
from winnowed.write.lessons.drafts import LessonDraft
from winnowed.write.lessons.exchanges import Exchange, ToolStep

_REACH, _LONGEST_COMMAND = 5, 140
_ERROR_NAME = re.compile(r"\b[A-Z]\w{2,30}(?:Error|Exception)\b|\bE[A-Z]{5,14}\b|command not found")


def retried_commands(exchange: Exchange) -> Iterator[LessonDraft]:
    steps = [step for step in exchange.steps if step.acts or step.changes_a_file]
    mended = -1
    for at, step in enumerate(steps):
        if at > mended and step.failed and step.result and _is_reusable(step):
            following = _until_an_edit(steps[at + 1 : at + 1 + _REACH])
            if draft := _prepared(step, following) or _replaced(step, following):
                mended = at + len(following)
                yield draft


def _is_reusable(step: ToolStep) -> bool:
    """Version control fails for the state that it is in, which teaches nothing."""
    command = step.call.target
    is_short = len(plain(command)) <= _LONGEST_COMMAND and "\n" not in command
    return is_short and not any(part.startswith(("git ", "gh ")) for part in parts_of(command))


def _until_an_edit(steps: Sequence[ToolStep]) -> Sequence[ToolStep]:
    return steps[: next((at for at, each in enumerate(steps) if each.changes_a_file), None)]


def _command(step: ToolStep) -> str:
    return plain(step.call.target)


def _prepared(failure: ToolStep, following: Sequence[ToolStep]) -> LessonDraft | None:
    """The same command worked once another had been run."""
    for at, again in enumerate(following):
        if _command(again) == _command(failure) and not again.failed:
            first = [s for s in following[:at] if not s.failed and not is_check(_command(s))]
            if len(first) == 1 and _is_reusable(first[0]):
                return _draft(failure, first[0], f", and worked after `{_command(first[0])}`.")
    return None


def _replaced(failure: ToolStep, following: Sequence[ToolStep]) -> LessonDraft | None:
    failed = _command(failure)
    if any(_command(step) == failed and not step.failed for step in following):
        return None
    for step in following:
        if not step.failed and _is_reusable(step) and _does_the_same(failed, _command(step)):
            return _draft(failure, step, f"; `{_command(step)}` worked.")
    return None


def _does_the_same(failed: str, working: str) -> bool:
    """For the same purpose, and differing in more than which files or tests it names."""
    if not added_words(failed, working):
        return False
    old, new = set(gist(failed)), set(gist(working))
    if purpose := is_check(failed):
        return purpose == is_check(working)
    return 2 * len(old & new) >= len(old) > 0 and (len(old) < 2 or gist(failed)[-1] in new)


def _draft(failure: ToolStep, success: ToolStep, outcome: str) -> LessonDraft:
    failed, errors = _command(failure), errors_of([failure])
    # Of what the command printed, only the error's name enters the lesson.
    name = _ERROR_NAME.search(" ".join(errors))
    return LessonDraft(
        text=f"`{failed}` failed{f' ({name[0]})' if name else ''}{outcome}",
        kind="build",
        chance=0.8,
        spans=(Span.whole(success.message), *spans_of([failure])),
        cites=Citations(
            commands=(failed, _command(success)),
            errors=errors,
            before=(failed,),
            works=(_command(success),),
        ),
    )
