"""What a user tells a coding agent: mostly the task in hand, and now and then a convention."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from winnowed.domain.attributes import PERSONAL_CATEGORIES
from winnowed.domain.findings import Candidate, Finding, Rejection, Span
from winnowed.domain.messages import Message
from winnowed.nlp.teller import ToldSentence
from winnowed.text.commands import holds_errors
from winnowed.text.repeating import runs_of
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe_statement
from winnowed.write.lessons.accounts import is_relayed

# The least chance that a statement outlasts the task: about the user, about the work, and inside
# a question, a task, or a plan or a log that they pasted.
_PERSONAL, _OF_THE_WORK, _PASTED = 0.3, 0.45, 0.96
_PASTED_CHARS, _LONGEST_CONVENTION, _ANSWERS_SEEN = 800, 300, 3
_NEWS, _TELLS_OF_A_CHANGE = 0.3, 0.8
"""News of a change needs less, or the old value would stand."""
_CONVENTION, _JOINS, _WHOLE, _SURE = 0.3, 0.5, 0.8, 0.8


def keep_lasting(
    workspace: Workspace, findings: Sequence[Finding], talk: Sequence[Message]
) -> list[Finding]:
    """The findings of a coding session, less the statements that no later session could use."""
    groups = [list(own) for _, own in groupby(findings, lambda f: f.span and f.span.message.key)]
    typed = {m.key: m.text for own in groups if (m := _worth_reading(own))}
    # The teller knows only English. In another language, only the reader's sure statements stay.
    foreign = {key for key, text in typed.items() if workspace.languages.is_foreign(text)}
    typed = {key: text for key, text in typed.items() if key not in foreign}
    told = workspace.teller.read([("user", text) for text in typed.values()])
    read = {key: _own(found, key, talk) for key, found in zip(typed, told, strict=True)}
    kept: list[Finding] = []
    for own in groups:
        if own[0].span and own[0].span.message.key in foreign:
            kept += (
                f
                for f in own
                if not isinstance(f, Candidate) or f.quality > _SURE or not f.topic.any()
            )
            continue
        sentences = read.get(own[0].span.message.key, []) if own[0].span else []
        own = [_judged(each, sentences) if isinstance(each, Candidate) else each for each in own]
        if sentences and (span := own[0].span) and _is_typed(span.message):
            for convention, chance in _conventions(span.message, sentences):
                own = _with_convention(workspace, own, convention, chance)
        kept += own
    return kept


def _own(
    sentences: Sequence[ToldSentence], key: str, talk: Sequence[Message]
) -> list[ToldSentence]:
    """Less the agent's words that the user pastes back."""
    before = list(takewhile(lambda each: each.key != key, talk))
    answers = [each.text for each in before if each.role == "assistant"][-_ANSWERS_SEEN:]
    offered = {run for text in answers for run in runs_of(text)}
    return [each for each in sentences if not is_relayed(each.sentence.text, offered)]


def _worth_reading(found: Sequence[Finding]) -> Message | None:
    message = found[0].span.message if found[0].span else None
    if message is None or message.role != "user":
        return None
    states = any(isinstance(each, Candidate) for each in found)
    return message if states or _is_typed(message) else None


def _is_typed(message: Message) -> bool:
    return message.owner and len(message.text) <= _PASTED_CHARS and not holds_errors(message.text)


def _lasts(told: ToldSentence) -> float:
    return told.teaches + told.chances["lasting"]


def _judged(candidate: Candidate, sentences: Sequence[ToldSentence]) -> Finding:
    if (span := candidate.span) is None:
        return candidate
    if span.message.role != "user":
        return Rejection(span, "screen", "the assistant's own words")
    least = _PERSONAL if candidate.category in PERSONAL_CATEGORIES else _OF_THE_WORK
    least = min(least, _NEWS) if candidate.changes > _TELLS_OF_A_CHANGE else least
    own = [s for s in sentences if s.sentence.start < span.end and s.sentence.end > span.start]
    chance = max(map(_lasts, own), default=0.0)
    is_asked = all(each.sentence.text.endswith("?") for each in own) and least > _PERSONAL
    is_asked |= candidate.form == "task" and least > _PERSONAL
    if chance < (_PASTED if is_asked or len(span.message.text) > _PASTED_CHARS else least):
        return Rejection(span, "gate", "about the task in hand", chance)
    return replace(candidate, quality=min(candidate.quality, chance, _SURE if is_asked else 1))


def _conventions(
    message: Message, sentences: Sequence[ToldSentence]
) -> Iterator[tuple[Span, float]]:
    """Each with the sentences after it that lean on it."""
    end = 0
    for at, told in enumerate(sentences):
        is_convention = told.chances["convention"] >= _CONVENTION and _lasts(told) >= _SURE
        if not is_convention or told.sentence.start < end:
            continue
        first = sentences[at - 1] if at and told.leans > _JOINS else told
        start, end = max(first.sentence.start, end), told.sentence.end
        for after in sentences[at + 1 :]:
            if after.leans < _JOINS or _lasts(after) < _JOINS:
                break
            end = after.sentence.end
        if end - start <= _LONGEST_CONVENTION:
            yield Span(message, start, end), _lasts(told)


def _with_convention(
    workspace: Workspace, found: list[Finding], span: Span, chance: float
) -> list[Finding]:
    """In the user's whole words: the reader may have dropped what to do instead."""
    inside = [f for f in found if span.overlaps(f.span)]
    for each in inside:
        if isinstance(each, Candidate):
            is_whole = each.span and len(each.span.text) >= _WHOLE * len(span.text)
            if is_whole or each.form == "rule" or each.changes > _TELLS_OF_A_CHANGE:
                return found
        elif not isinstance(each, Rejection) or each.stage == "screen":
            return found
    convention = replace(
        describe_statement(workspace, " ".join(span.text.split()), span.message.at),
        type="fact",
        category="project",
        attribute="convention",
        form="state",
        quality=chance,
        span=span,
        metadata=span.message.metadata,
    )
    return [*(each for each in found if not any(each is other for other in inside)), convention]
