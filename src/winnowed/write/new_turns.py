"""Set a call against its session: which turns are new, and what of them is kept."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from winnowed.domain.messages import Message
from winnowed.domain.time import utc_now
from winnowed.store import jobs, memories, messages, traces
from winnowed.store.transaction import Transaction
from winnowed.write.cleaning import QUESTION_REACH, Cleaner, CleanTurn
from winnowed.write.identity import (
    DISTINCTIVE_CHARS,
    HeldMessage,
    SentTurns,
    Standing,
    is_one_exchange,
    new_turns,
)
from winnowed.write.privacy.reach import Reach
from winnowed.write.privacy.traces import Trace

BeginRead = Callable[[], AbstractContextManager[Transaction]]

_NEAR_TURNS = 4


@dataclass(frozen=True, slots=True)
class NewTurns:
    length: int
    """How many messages the session had."""
    new: Sequence[CleanTurn]
    said_before: frozenset[str] = frozenset()
    """The digests of the new turns that the session already holds elsewhere."""


def find_new_turns(
    read: BeginRead, cleaner: Cleaner, session_id: str, at: datetime | None, *, named: bool
) -> NewTurns:
    """A resent turn is known by a hash, and is not read again. No transaction spans a model."""
    turns = cleaner.turns
    with read() as tx:
        session = messages.find_session(tx, session_id)
        if session:
            left = {p: Trace.of(each) for p, each in traces.of_session(tx, session_id).items()}
            before = messages.latest(tx, session_id, QUESTION_REACH)[::-1]
    if session is None:
        return NewTurns(0, cleaner.clean_all())
    length = session.message_count
    identities, held = _identify(read, cleaner, session_id, left, before)
    call = SentTurns(turns=turns, identities=identities, at=at, now=utc_now(), names_session=named)
    numbers = new_turns(call, held, length, partial(_standing, read, session_id))

    reach = Reach(cleaner.key)
    # A turn in front of resent ones may be an old one, from anywhere in the session.
    looks_back = bool(numbers) and numbers[0] + len(numbers) < len(turns)
    for position, trace in left.items():
        reach.follow(trace, near=looks_back or position >= length - _NEAR_TURNS)
    new = cleaner.clean(numbers, reach, before)
    known = {message.identity for message in held}
    again = (c.digest for n, c in zip(numbers, new, strict=True) if known & identities[n])
    return NewTurns(length, new, frozenset(again))


def _identify(
    read: BeginRead,
    cleaner: Cleaner,
    session_id: str,
    left: Mapping[int, Trace],
    before: Sequence[Message],
) -> tuple[list[set[str]], list[HeldMessage]]:
    """All that each turn might be stored under, and the messages that are."""
    key = cleaner.key.id
    seals = {position: t.seal for position, t in left.items() if t.seal and t.key == key}
    stored_as = {seal: left[position].digest for position, seal in seals.items()}

    def holding(digests: set[str]) -> list[HeldMessage]:
        if not digests:
            return []
        with read() as tx:
            rows = messages.with_digests(tx, session_id, digests)
        return [
            HeldMessage(
                r.position,
                r.id,
                seals.get(r.position, r.digest),
                r.at,
                r.visibility != "visible",
            )
            for r in rows
        ]

    as_sent = [cleaner.digest(turn) for turn in cleaner.turns]
    identities = [{each, cleaner.key.tag(each)} for each in as_sent]
    asked = {*as_sent, *(stored_as[i] for each in identities for i in each if i in stored_as)}
    held = holding(asked)

    # A turn that an earlier version or another key masked has to be masked again to be known.
    found = {message.identity for message in held}
    masked = [
        (number, cleaner.digest_alone(number, before))
        for number, each in enumerate(identities)
        if found.isdisjoint(each)
    ]
    if masked and any(trace.seal and trace.key != key for trace in left.values()):
        masked += enumerate(clean.digest for clean in cleaner.clean_all())
    for number, digest in masked:
        identities[number].add(digest)
    return identities, held + holding({digest for _, digest in masked} - asked)


def _standing(read: BeginRead, session_id: str, position: int) -> Standing:
    with read() as tx:
        for message in messages.between(tx, session_id, position, position + 1):
            if message.visibility == "withdrawn" or messages.is_forgotten(tx, message.key):
                return "forgotten"
            made = memories.by_ids(tx, memories.ids_citing(tx, [message.key]))
            if any(memory.status != "active" for memory in made):
                return "replaced"
        # What is still queued may yet replace it.
        return "replaced" if jobs.any_open_outside(tx, session_id) else "current"


def forgotten_again(
    tx: Transaction,
    arrival: NewTurns,
    stored: Sequence[Message],
    cleaner: Cleaner,
    at: datetime | None,
    *,
    named: bool,
) -> set[str]:
    """The keys of the new messages that are copies of forgotten ones, and not said anew."""
    pairs = list(zip(arrival.new, stored, strict=True))
    untimed = {m.key: messages.untimed_mark(m.session_id, clean.digest) for clean, m in pairs}
    exact = {
        m.key: {(clean.digest, m.at)}
        | ({messages.untimed_mark(m.session_id, clean.digest, m.id)} if clean.turn.id else set())
        for clean, m in pairs
    }
    if not (named or at or is_one_exchange(cleaner.turns)):
        digests = [None, *(clean.digest for clean in arrival.new), None]
        for (clean, message), before, after in zip(pairs, digests, digests[2:], strict=False):
            if clean.turn.at is None:
                exact[message.key] |= messages.neighbour_marks(before, clean.digest, after)
    asked = {*untimed.values(), *(mark for marks in exact.values() for mark in marks)}
    forgotten = messages.forgotten_among(tx, (digest for digest, _ in asked))
    copies = {key for key, marks in exact.items() if marks & forgotten}

    # With no time or id of its own to go by, a turn is a copy if it is part of a transcript.
    alike = [(c, m) for c, m in pairs if c.turn.at is None and untimed[m.key] in forgotten]
    if is_one_exchange(cleaner.turns) and (at is not None or len(alike) < 2):
        return copies
    newest = {message.key for message in stored[-2:]}
    for clean, message in alike:
        is_repeat = message.key in newest and clean.digest in arrival.said_before
        # A short turn in a session that goes on, such as "yes", may really be new.
        is_telling = not arrival.length or len(alike) > 1 or len(message.text) >= DISTINCTIVE_CHARS
        if is_telling and not is_repeat:
            copies.add(message.key)
    return copies
