"""From what the language model proposes to candidates. It is not trusted, so each is guarded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from winnowed.domain.entities import OWNER
from winnowed.domain.findings import Candidate, Rejection, Resolves, Span
from winnowed.domain.lessons import AGENT, LONGEST_LESSON
from winnowed.domain.memory import Form, Memory, MemoryType
from winnowed.domain.messages import UNNAMED_SPEAKER, Message
from winnowed.domain.time import Period, Timing
from winnowed.nlp.wording import as_sentence
from winnowed.text.redaction import redact
from winnowed.text.sentences import sentences
from winnowed.text.support.words import parts_of
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe_statement
from winnowed.write.grounding import ground_rewording
from winnowed.write.intake import conversation_policy
from winnowed.write.lessons.accounts import is_relayed, relayed_in
from winnowed.write.lessons.citing import cited
from winnowed.write.lessons.drafts import LessonDraft, as_candidate, kind_of
from winnowed.write.lessons.exchanges import Exchange
from winnowed.write.llm.prompt import Proposal, Shown
from winnowed.write.reconcile.nominees import nearness

_MOST_DRAWN_ON, _LONGEST_DRAWN_ON = 2, 240
_PLAUSIBLE, _ONE_MATTER = 0.05, 0.4
"""The judge's chance, or the nearness, that lets the model's word on a change stand."""
_QUALITY = 0.9
_FURTHEST = timedelta(days=5 * 366)


@dataclass(frozen=True, slots=True)
class TurnContext:
    """What the model was shown, and what is known of one turn that it read."""

    workspace: Workspace
    turn: Shown
    before: Sequence[Shown]
    known: Sequence[Memory]
    local: Sequence[Candidate]
    exchange: Exchange | None


def guard_proposals(
    context: TurnContext, proposals: Sequence[Proposal]
) -> Iterator[Candidate | Rejection]:
    """A refusal must not cost a true statement: the speaker's own words stand in for it."""
    said, kept = context.turn.message, dict[str, Candidate]()
    for proposal in proposals:
        if (span := _quoted(context.turn, proposal.quote)) is None:
            yield Rejection(Span.whole(said), "ground", "it quotes what was not said")
            kept |= {each.text: each for each in context.local if each.text not in kept}
            continue
        policy = conversation_policy(context.workspace.settings)
        content = redact(" ".join(proposal.content.split()), policy).text
        drawn_on = _drawn_on(content, span, context.before)
        candidate = _candidate(context, proposal, content, span, drawn_on)
        refusal = ground_rewording(context.workspace, candidate, span)
        if isinstance(refusal, Rejection) and not _carries_on(context, proposal, span):
            yield refusal
            drawn_on = [each for each in drawn_on if each.message.name == said.name]
            own = " ".join(as_sentence(each.text) for each in (*drawn_on, span))
            candidate = _candidate(context, proposal, own, span, drawn_on)
        if said.role != "user":
            if (lesson := _lesson(context, candidate)) is None:
                continue
            candidate = lesson
        resolves = tuple(_resolves(context, proposal, candidate))
        earlier = kept[candidate.text].resolves if candidate.text in kept else ()
        weighed = frozenset(each.id for each in context.known)
        kept[candidate.text] = replace(candidate, resolves=(*earlier, *resolves), weighed=weighed)
    # Words that stand in for one refused fact may hold another that was accepted.
    for each in kept.values():
        others = (other for other in kept.values() if other is not each)
        if each.resolves or not any(_says_more(other, each) for other in others):
            yield each


def _carries_on(context: TurnContext, proposal: Proposal, span: Span) -> bool:
    """Whether it is the fact that it changes, with the speaker's new words in place of some."""
    changed = (
        e.fact for e in proposal.replaces if e.how == "changes" and 0 < e.fact <= len(context.known)
    )
    old = " ".join(context.known[number - 1].text for number in changed)
    said, before, claimed = (set(terms(each)) for each in (span.text, old, proposal.content))
    claimed = {term for term in claimed if term.isalpha() or term.isdigit()}
    keeps_a_number = any(term.isdigit() for term in claimed - said)
    is_new = claimed & (said - before) and before - claimed
    return (
        bool(is_new)
        and claimed <= said | before
        and not keeps_a_number
        and _same_sign(proposal.content, span.text)
    )


def _same_sign(claim: str, said: str) -> bool:
    return any(part.negated for part in parts_of(claim)) == any(
        part.negated for part in parts_of(said)
    )


def _says_more(one: Candidate, other: Candidate) -> bool:
    is_verbatim = one.span is not None and one.span.text.rstrip(".") in one.text
    return is_verbatim and one.span == other.span and set(terms(other.text)) < set(terms(one.text))


def _quoted(turn: Shown, quote: str) -> Span | None:
    """Only words that the model was shown count, whatever their case and spacing."""
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())), re.IGNORECASE)
    found = (
        pattern.search(turn.message.text) if quote.strip() and pattern.search(turn.text) else None
    )
    return Span(turn.message, *found.span()) if found else None


def _drawn_on(content: str, span: Span, before: Sequence[Shown]) -> list[Span]:
    """The nearest sentences that hold words which the content adds to its quotation."""
    lacking, found = set(terms(content)) - set(terms(span.text)), list[Span]()
    said = span.message
    places = [Span(said, a, min(b, span.start)) for a, b in sentences(said.text) if a < span.start][
        ::-1
    ]
    places += (Span(said, max(a, span.end), b) for a, b in sentences(said.text) if b > span.end)
    for each in reversed(before):
        own = (Span(each.message, a, b) for a, b in reversed(sentences(each.message.text)))
        places += (place for place in own if place.text in each.text)
    places = [each for each in places if len(each.text) <= _LONGEST_DRAWN_ON]
    while lacking and places and len(found) < _MOST_DRAWN_ON:
        best = max(places, key=lambda each: len(lacking.intersection(terms(each.text))))
        if lacking.isdisjoint(terms(best.text)):
            break
        found.append(best)
        lacking -= set(terms(best.text))
    return sorted(found, key=lambda each: (each.message.position, each.start))


def _candidate(
    context: TurnContext, proposal: Proposal, text: str, span: Span, drawn_on: Sequence[Span]
) -> Candidate:
    said = span.message
    read = describe_statement(context.workspace, text, said.at)
    local = next((each for each in context.local if span.overlaps(each.span)), None)
    speaker = local.speaker if local else None if said.owner else said.name or UNNAMED_SPEAKER
    form = _form(proposal.form, may_instruct=said.owner and speaker is None)
    category = "other" if read.category == "instruction" else read.category
    return replace(
        read,
        text=f"{speaker}: {text}" if speaker and said.role == "user" else text,
        form=form,
        type=_type_of(form, read.type),
        category="instruction" if form == "rule" else category,
        subject=speaker if speaker and read.subject == OWNER else read.subject,
        timing=_timing(proposal.date, form, (local or read).timing, said),
        changes=max(read.changes, local.changes if local else 0),
        span=span,
        context=tuple(drawn_on),
        speaker=speaker,
        authority="reported" if speaker else "stated",
        quality=_QUALITY,
        metadata=said.metadata,
    )


def _form(given: Form, *, may_instruct: bool) -> Form:
    """Only the owner instructs, and only an agent draws a lesson."""
    return "state" if given == "lesson" or (given == "rule" and not may_instruct) else given


def _type_of(form: Form, as_read: MemoryType) -> MemoryType:
    if form in ("event", "plan"):
        return "event"
    if form == "rule":
        return "preference"
    return "fact" if as_read == "event" else as_read


def _timing(given: str | None, form: Form, local: Timing, said: Message) -> Timing:
    """The grammar's dates stand where the model agrees, or gives none that can be read."""
    try:
        day = datetime.combine(date.fromisoformat(given or ""), time(), said.at.tzinfo)
    except ValueError:
        return local
    agrees = local.occurred is not None and local.occurred.start <= day < local.occurred.end
    if agrees or abs(day - said.at) > _FURTHEST:
        return local
    begins = day if form == "state" else None
    return Timing(Period(day, day + timedelta(days=1)), begins, local.valid_to)


def _lesson(context: TurnContext, candidate: Candidate) -> Candidate | None:
    exchange, span, text = context.exchange, candidate.span, candidate.text
    if exchange is None or span is None or len(f"{AGENT}: {text}") > LONGEST_LESSON:
        return None
    if is_relayed(span.text, relayed_in(exchange)):
        return None
    draft = LessonDraft(
        text=text, kind=kind_of(context.workspace, text), chance=_QUALITY, spans=(span,)
    )
    return as_candidate(context.workspace, cited(draft, exchange), span.message.at)


def _resolves(context: TurnContext, proposal: Proposal, new: Candidate) -> Iterator[Resolves]:
    """A change that makes no sense to the local models goes to review."""
    workspace = context.workspace
    for each in (each for each in proposal.replaces if 0 < each.fact <= len(context.known)):
        old = context.known[each.fact - 1]
        statement = old.text.removeprefix(f"{old.speaker}: ")
        (judged,) = workspace.languages.judge([(statement, new.statement)])
        topic = describe_statement(workspace, statement, new.at).topic
        is_near = nearness(statement, topic, new.statement, new.topic) >= _ONE_MATTER
        is_plausible = is_near or judged.of("changes", "ends", "done", "corrects") >= _PLAUSIBLE
        yield Resolves(
            old.id, each.how if is_plausible else "uncertain", _rest(each.rest, statement)
        )


def _rest(given: str | None, statement: str) -> str | None:
    """Only the old statement's own words can stand on, and fewer of them."""
    is_part = given and set() < set(terms(given)) < set(terms(statement))
    return as_sentence(given) if given and is_part else None
