"""Lessons in the agent's own words."""

from collections.abc import Iterator, Sequence
from typing import get_args

from winnowed.domain.findings import Span
from winnowed.domain.lessons import AGENT, LONGEST_LESSON, LessonKind
from winnowed.domain.messages import Message
from winnowed.nlp.teller import Part, Teller, ToldSentence
from winnowed.text.repeating import runs_of
from winnowed.text.terms import terms
from winnowed.write.lessons.drafts import LessonDraft
from winnowed.write.lessons.exchanges import Exchange

_LEAST_ODDS, _TERSE, _STEEPNESS = 0.6, 6, 2
"""Of being a lesson. Past so many sentences, each has more company in which to be misread."""
_OF_A_FAULT, _WITHOUT_WORK = 1 / 8, 8
"""An account of a mended fault needs less, and talk that changed nothing needs more."""
_SHORT_ACCOUNT, _WRITE_UP_CHARS = 4, 600
_JOINS, _MENDS = 0.5, 0.2
_MOST_LESSONS, _MOST_REMARKS, _SHORTEST_REMARK = 2, 12, 40
_FEWEST_TERMS, _LONGEST_TASK = 4, 120
_ROOM = LONGEST_LESSON - len(AGENT) - 2
_RELAYED, _SAME = 0.4, 0.6


def told_lessons(teller: Teller, exchange: Exchange) -> list[LessonDraft]:
    relayed = relayed_in(exchange)
    said: list[tuple[Part, Message]] = [("reply", exchange.closing)] if exchange.closing else []
    said += (("reply", each) for each in _write_ups(exchange)[:_MOST_REMARKS])
    said += (("remark", each) for each in _borne_out(exchange)[-_MOST_REMARKS:][::-1])
    accounts = teller.read([(part, message.text) for part, message in said])
    least_odds = _LEAST_ODDS * max(sum(map(len, accounts)) / _TERSE, 1) ** _STEEPNESS
    least_odds *= 1 if exchange.files or exchange.failures else _WITHOUT_WORK
    kept: list[LessonDraft] = []
    for (_, message), account in zip(said, accounts, strict=True):
        own = [each for each in account if not is_relayed(each.sentence.text, relayed)]
        for draft in _drafts(exchange, message, own, least_odds):
            if not any(says_the_same(draft.text, other.text) for other in kept):
                kept.append(draft)
    return kept[:_MOST_LESSONS]


def says_the_same(one: str, other: str) -> bool:
    first, second = set(terms(one)), set(terms(other))
    return len(first & second) >= _SAME * min(len(first), len(second))


def _write_ups(exchange: Exchange) -> list[Message]:
    """A plan or a diagnosis that the agent set down, and then carried out."""
    written = (each for each in exchange.messages if each.role == "assistant" and exchange.files)
    return [m for m in written if len(m.text) > _WRITE_UP_CHARS and m is not exchange.closing]


def _borne_out(exchange: Exchange) -> list[Message]:
    """Remarks in mid-work, which no failure followed at once. Any other may be a wrong guess."""
    remarks, runs = [], exchange.runs
    for each in exchange.messages:
        if each.role == "assistant" and _SHORTEST_REMARK <= len(each.text) <= _WRITE_UP_CHARS:
            after = next((step for step in runs if step.message.position > each.position), None)
            is_acted_on = any(step.message.position > each.position for step in exchange.steps)
            remarks += [each] if is_acted_on and not (after and after.failed) else []
    return remarks


def relayed_in(exchange: Exchange) -> set[str]:
    return {run for text in exchange.read() for run in runs_of(text[:50_000])}


def is_relayed(text: str, relayed: set[str]) -> bool:
    """What a file or a page says is not the agent's finding, even when the agent repeats it."""
    own = runs_of(text)
    return len(own & relayed) > _RELAYED * len(own)


def _drafts(
    exchange: Exchange, message: Message, account: Sequence[ToldSentence], least_odds: float
) -> Iterator[LessonDraft]:
    taken: set[int] = set()
    for at in sorted(range(len(account)), key=lambda at: -account[at].teaches):
        anchor = account[at]
        kind = max(get_args(LessonKind), key=anchor.chances.__getitem__)
        is_mended = kind == "fault" and bool(exchange.files) and len(account) > _SHORT_ACCOUNT
        least = max(least_odds * _OF_A_FAULT, _LEAST_ODDS) if is_mended else least_odds
        if at in taken or anchor.teaches < least / (1 + least) or not _is_whole(anchor):
            continue
        places = _with_neighbours(account, at, taken)
        text = _joined([account[place] for place in places])
        if account[places[0]].leans > _JOINS:
            text = _with_task(text, exchange.prompt)
        if len(text) > _ROOM or len(set(terms(text))) < _FEWEST_TERMS:
            continue
        taken.update(places)
        span = Span(message, account[places[0]].sentence.start, account[places[-1]].sentence.end)
        yield LessonDraft(text=text, kind=kind, chance=min(anchor.teaches, 1.0), spans=(span,))


def _matters(told: ToldSentence) -> float:
    return told.teaches + told.chances["remedy"]


def _is_whole(told: ToldSentence) -> bool:
    return not told.sentence.text.endswith(("?", ":"))


def _with_neighbours(account: Sequence[ToldSentence], at: int, taken: set[int]) -> list[int]:
    """A sentence goes with the one that it leans on, and a cause with its remedy."""
    places = [at]

    def add(place: int) -> None:
        joined = sorted({*places, place})
        fits = len(_joined([account[each] for each in joined])) <= _ROOM
        if fits and place not in taken and _is_whole(account[place]):
            places[:] = joined

    if at and account[at].leans > _JOINS:
        add(at - 1)
    # A write-up may give the remedy in another section. With several, it mends several faults.
    remedies = [place for place, each in enumerate(account) if each.chances["remedy"] > _MENDS]
    heading = account[at].sentence.heading
    beside = [place for place in remedies if account[place].sentence.heading == heading]
    remedies = beside or remedies * (
        len({account[each].sentence.heading for each in remedies}) == 1
    )
    for place in sorted(remedies, key=lambda place: (place < at, abs(place - at)))[:1]:
        add(place)
    for place in range(at + 1, len(account)):
        if _matters(account[place]) < _MENDS:
            break
        add(place)
    if at and _matters(account[at - 1]) > _JOINS:
        add(at - 1)
    return places


def _joined(parts: Sequence[ToldSentence]) -> str:
    texts = (each.sentence.text for each in parts)
    return " ".join(text if text[-1:] in ".!:" else f"{text}." for text in texts)


def _with_task(text: str, prompt: Message | None) -> str:
    """With the request that it answers, where that is short enough to quote whole."""
    task = " ".join(prompt.text.split()) if prompt else ""
    fits = len(task) <= min(_LONGEST_TASK, _ROOM - len(text) - 12) and len(terms(task)) > 1
    return f"{text} (Asked: “{task}”)" if fits else text
