"""Lessons in the agent's own words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from winnowed.domain.findings import Span
from winnowed.domain.lessons import AGENT, LONGEST_LESSON, LessonKind
from winnowed.domain.messages import Message
from winnowed.models.encoder import Encoder
from winnowed.nlp.work import Telling, read_tellings
from winnowed.text.repeating import runs_of
from winnowed.text.terms import terms
from winnowed.write.lessons.drafts import Draft
from winnowed.write.lessons.exchanges import Exchange
from winnowed.write.lessons.prose import Sentence, sentences_of

# The least chance of being a lesson: in a short account of work that met a failure, in one that
# is short or met a failure, and anywhere else.
# A sentence among many has more chances to be misread.
_AFTER_FAILURE, _IN_CLOSING, _ELSEWHERE = 0.5, 0.66, 0.85
_SHORT_ACCOUNT, _WRITE_UP_CHARS = 4, 600
_JOINS, _MENDS, _DECIDES = 0.5, 0.3, 0.5
_MOST_LESSONS, _MOST_REMARKS = 2, 12
_FEWEST_TERMS, _LONGEST_TASK = 5, 120
_ROOM = LONGEST_LESSON - len(AGENT) - 2
_RELAYED, _SAME = 0.4, 0.6


@dataclass(frozen=True, slots=True)
class Read:
    sentence: Sentence
    chances: dict[Telling, float]
    leans: float

    @property
    def teaches(self) -> float:
        return sum(self.chances[kind] for kind in get_args(LessonKind))

    @property
    def matters(self) -> float:
        return self.teaches + self.chances["remedy"]


def read_account(encoder: Encoder, text: str) -> list[Read]:
    found = sentences_of(text)
    tellings = read_tellings(encoder, [s.text for s in found], [s.setting for s in found])
    return [Read(sentence, *told) for sentence, told in zip(found, tellings, strict=True)]


def told_lessons(encoder: Encoder, exchange: Exchange) -> list[Draft]:
    relayed = {run for text in exchange.read() for run in runs_of(text[:50_000])}
    kept: list[Draft] = []
    for message in _accounts(exchange):
        account = [
            each for each in read_account(encoder, message.text) if not _is_relayed(each, relayed)
        ]
        for draft in _drafts(exchange, message, account):
            if not any(says_the_same(draft.text, other.text) for other in kept):
                kept.append(draft)
    return kept[:_MOST_LESSONS]


def says_the_same(one: str, other: str) -> bool:
    first, second = set(terms(one)), set(terms(other))
    return len(first & second) >= _SAME * min(len(first), len(second))


def _accounts(exchange: Exchange) -> Iterator[Message]:
    """The turns that may hold a lesson, the last first."""
    closing, runs = exchange.closing, exchange.runs
    # A long answer with no work behind it is an explanation or a review.
    if closing and (exchange.files or exchange.failures or len(closing.text) <= _WRITE_UP_CHARS):
        yield closing
    if not runs or runs[-1].failed:
        return
    # A later failure puts a passing remark in doubt, but not a plan or a diagnosis written up.
    settled = max((step.message.position for step in exchange.failures), default=-1)
    remarks = [
        each
        for each in exchange.messages
        if each.role == "assistant" and each.position < runs[-1].message.position
        if each.position > settled or len(each.text) > _WRITE_UP_CHARS
    ]
    yield from remarks[-_MOST_REMARKS:][::-1]


def _is_relayed(read: Read, relayed: set[str]) -> bool:
    """What a file or a page says is not the agent's finding, even when the agent repeats it."""
    own = runs_of(read.sentence.text)
    return len(own & relayed) > _RELAYED * len(own)


def _drafts(exchange: Exchange, message: Message, account: Sequence[Read]) -> Iterator[Draft]:
    is_brief = message is exchange.closing and len(account) <= _SHORT_ACCOUNT
    is_of_failure = is_brief and bool(exchange.failures)
    is_likely = is_brief or (message is exchange.closing and bool(exchange.failures))
    least = _AFTER_FAILURE if is_of_failure else _IN_CLOSING if is_likely else _ELSEWHERE

    def worth(at: int) -> float:
        return account[at].matters if is_of_failure else account[at].teaches

    taken: set[int] = set()
    for at in sorted(range(len(account)), key=lambda at: -account[at].teaches):
        anchor = account[at]
        is_whole = not anchor.sentence.text.endswith(("?", ":"))
        is_worth = worth(at) >= least or (is_brief and anchor.chances["decision"] > _DECIDES)
        if at in taken or not is_worth or not is_whole or len(anchor.sentence.text) > _ROOM:
            continue
        places = _with_neighbours(account, at, taken)
        text = _joined([account[place] for place in places])
        if account[places[0]].leans > _JOINS:
            text = _with_task(text, exchange.prompt)
        if len(set(terms(text))) < _FEWEST_TERMS:
            continue
        taken.update(places)
        span = Span(message, account[places[0]].sentence.start, account[places[-1]].sentence.end)
        kind = max(get_args(LessonKind), key=anchor.chances.__getitem__)
        yield Draft(text=text, kind=kind, chance=min(worth(at), 1.0), spans=(span,))


def _with_neighbours(account: Sequence[Read], at: int, taken: set[int]) -> list[int]:
    """A cause goes with its remedy, and a sentence with the one that it leans on."""
    places = [at]

    def add(place: int) -> None:
        joined = sorted([*places, place])
        fits = place not in taken and len(_joined([account[each] for each in joined])) <= _ROOM
        if fits and not account[place].sentence.text.endswith(("?", ":")):
            places[:] = joined

    for place in range(at + 1, min(at + 4, len(account))):
        after = account[place]
        goes_on = not after.sentence.is_item and after.matters > _JOINS
        if goes_on or after.chances["remedy"] > (_MENDS if place == at + 1 else _JOINS):
            add(place)
        elif place > at + 1:
            break
    if at and (account[at].leans > _JOINS or account[at - 1].matters > _JOINS):
        add(at - 1)
    return places


def _joined(parts: Sequence[Read]) -> str:
    texts = (each.sentence.text for each in parts)
    return " ".join(text if text[-1:] in ".!:" else f"{text}." for text in texts)


def _with_task(text: str, prompt: Message | None) -> str:
    """With the request that it answers, where that is short enough to quote whole."""
    task = " ".join(prompt.text.split()) if prompt else ""
    fits = len(task) <= min(_LONGEST_TASK, _ROOM - len(text) - 12) and len(terms(task)) > 1
    return f"{text} (Asked: “{task}”)" if fits else text
