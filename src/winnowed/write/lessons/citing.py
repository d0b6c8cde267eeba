"""The turns, files, commands and errors that a lesson rests on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from winnowed.domain.findings import Span
from winnowed.domain.lessons import Citations, same_file
from winnowed.text.commands import error_lines, gist, has_failed, is_check, parts_of, plain
from winnowed.text.terms import terms
from winnowed.write.lessons.drafts import LessonDraft
from winnowed.write.lessons.exchanges import Exchange, ToolStep

_MOST, _LONGEST_COMMAND, _PROMPT_CHARS = 3, 200, 400
_PATH = re.compile(r"(?<![\w/.:-])(?:[\w.-]+/)*[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5}(?![\w(/])")


def cited(draft: LessonDraft, exchange: Exchange) -> LessonDraft:
    """A lesson in the agent's words, with what in the exchange it is about."""
    words, prompt = set(terms(draft.text)), exchange.prompt
    named = [step for step in exchange.runs if _is_named(step, words)]
    if draft.kind == "build" and not (named or exchange.failures):
        draft = replace(draft, kind="quirk")  # No command bears it out as a way to build or test.
    is_of_failure = draft.kind in ("fault", "dead-end", "build")
    # Work on one fault also meets slips of its own, so the failure nearest in words leads.
    failures = sorted(exchange.failures, key=lambda step: -_shared(step, words))
    failures = [each for each in failures if _shared(each, words) > 1] or failures[:is_of_failure]
    works = [step for step in named if not step.failed] if draft.kind == "build" else []
    # A check is run all day, so only a lesson about how to run it comes before one.
    tried = [step for step in named if not is_check(step.call.target)]
    before = {"build": failures[:1], "dead-end": tried[:1]}.get(draft.kind, [])
    pasted = error_lines(prompt.text, 1) if prompt and has_failed(prompt.text) else []
    cites = Citations(
        files=_files(draft, exchange),
        commands=_commands([*failures, *named]),
        errors=(*errors_of(failures), *pasted[:is_of_failure])[:_MOST],
        before=_commands(before),
        works=_commands(works[-1:]),
    )
    asked = [Span(prompt, 0, min(len(prompt.text), _PROMPT_CHARS))] if prompt else []
    return replace(draft, cites=cites, spans=(*draft.spans, *asked, *spans_of(failures[:_MOST])))


def errors_of(failures: Sequence[ToolStep]) -> tuple[str, ...]:
    lines = (line for step in failures if step.result for line in error_lines(step.result.text, 2))
    return tuple(dict.fromkeys(lines))[:_MOST]


def spans_of(failures: Sequence[ToolStep]) -> Iterator[Span]:
    for step in failures:
        yield Span.whole(step.message)
        if step.result:
            yield Span.whole(step.result)


def _shared(step: ToolStep, words: set[str]) -> int:
    return len(words.intersection(terms(" ".join(errors_of([step])))))


def _is_named(step: ToolStep, words: set[str]) -> bool:
    """Whether a lesson speaks of what a command is, or acts on."""
    last_words = (terms(" ".join(gist(part)[-1:])) for part in parts_of(step.call.target))
    return any(each and words.issuperset(each) for each in last_words)


def _commands(steps: Sequence[ToolStep]) -> tuple[str, ...]:
    commands = (plain(step.call.target)[:_LONGEST_COMMAND] for step in steps)
    return tuple(dict.fromkeys(commands))[:_MOST]


def _files(draft: LessonDraft, exchange: Exchange) -> tuple[str, ...]:
    """Those that it names and the work touched, or else the few that were changed."""
    touched = exchange.files
    names = _PATH.findall(draft.text)
    found = [path for path in touched if any(same_file(path, name) for name in names)]
    found += [n for n in names if "/" in n and not any(same_file(path, n) for path in touched)]
    is_focused = len(touched) <= _MOST and draft.kind not in ("build", "convention")
    return tuple(dict.fromkeys(found or (touched if is_focused else ())))[:_MOST]
