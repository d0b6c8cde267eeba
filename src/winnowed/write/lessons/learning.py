"""The lesson stage of `extract`."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from winnowed.domain.findings import Candidate, Finding, Rejection
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.store import memories, messages
from winnowed.text.commands import added_words
from winnowed.text.tool_calls import is_coding
from winnowed.workspace import Workspace
from winnowed.write.lessons.accounts import is_relayed, relayed_in, told_lessons
from winnowed.write.lessons.citing import cited
from winnowed.write.lessons.conventions import keep_lasting
from winnowed.write.lessons.drafts import LessonDraft, as_candidate
from winnowed.write.lessons.exchanges import Exchange, exchanges_in
from winnowed.write.lessons.outdating import overcome, with_replaced
from winnowed.write.lessons.retries import retried_commands

_LOOK_BACK = 400


def with_lessons(
    workspace: Workspace,
    findings: Sequence[Finding],
    batch: Sequence[Message],
    earlier: Sequence[Message],
) -> list[Finding]:
    """A batch's findings and, where an agent used tools, the lessons of the work that it ends."""
    near = [*earlier, *batch]
    if not batch or not (is_coding(near) or any(each.role == "tool" for each in near)):
        return list(findings)
    with workspace.read() as tx:
        start = batch[0].position
        before = messages.between(tx, batch[0].session_id, start - _LOOK_BACK, start)
        known = memories.active_lessons(tx)
    talk = [*(each for each in before if each.visibility == "visible"), *batch]
    if is_coding(talk):
        findings = keep_lasting(workspace, findings, talk)
    findings = _without_relayed(findings, talk)
    drafts = [d for each in _ended(talk, start) for d in _lessons(workspace, each, known)]
    teaching = {draft.spans[0].message.key for draft in drafts}
    rest = [each for each in findings if not each.span or each.span.message.key not in teaching]
    found = [*rest, *(as_candidate(workspace, each, each.spans[0].message.at) for each in drafts)]
    return sorted(found, key=lambda each: each.span.message.position if each.span else 0)


def _without_relayed(findings: Sequence[Finding], talk: Sequence[Message]) -> list[Finding]:
    """An assistant's report on a tool may be kept, but not the words of a page that it read."""
    reports = [f.span for f in findings if isinstance(f, Candidate) and f.span]
    reports = [span for span in reports if span.message.role == "assistant"]
    read = {run for each in exchanges_in(talk) for run in relayed_in(each)} if reports else set()
    relayed = [span for span in reports if is_relayed(span.text, read)]
    return [
        Rejection(f.span, "screen", "repeats what a tool read")
        if f.span and f.span in relayed
        else f
        for f in findings
    ]


def _ended(talk: Sequence[Message], start: int) -> Iterator[Exchange]:
    """The exchanges that end at or after `start`: by their closing account, or the next prompt.

    A transcript may also just stop, once a command has worked.
    """
    found = exchanges_in(talk)
    for exchange, following in zip_longest(found, found[1:]):
        last = exchange.closing or (following.prompt if following else None)
        if not last and exchange.has_worked:
            last = exchange.prompt
        if last and last.position >= start:
            yield exchange


def _lessons(
    workspace: Workspace, exchange: Exchange, known: Sequence[Memory]
) -> list[LessonDraft]:
    told = [cited(each, exchange) for each in told_lessons(workspace.teller, exchange)]
    told = [each for each in told if not workspace.languages.is_foreign(each.text)]
    retried = [each for each in retried_commands(exchange) if not _is_told(each, told)]
    drafts = [with_replaced(each, known) for each in (*told, *retried)]
    if all(each.kind != "dead-end" for each in drafts):
        drafts += overcome(workspace, exchange, known)
    return drafts


def _is_told(retry: LessonDraft, told: Sequence[LessonDraft]) -> bool:
    added = added_words(retry.cites.before[0], retry.cites.works[0])
    return any(all(word in each.text for word in added) for each in told)
