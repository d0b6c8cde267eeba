"""Which turns of a call does the session already hold?

Equal words prove little, since people repeat themselves. A resend shows by an id, by a time, or by
a run of turns that lines up with the session.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Literal, NamedTuple

from winnowed.write.intake import IncomingTurn

DISTINCTIVE_CHARS = 24
"""Shorter runs, like "yes", really are said twice."""
# How long after a call its retry may come: by the caller's clock, and by ours if it gives no time.
_RETRY_STAMPED, _RETRY_UNSTAMPED = timedelta(minutes=1), timedelta(hours=1)
_LONGEST_SUMMARY = 2
_MOST_CANDIDATES = 16
_LONG_RUN = 64

Standing = Literal["current", "replaced", "forgotten"]


class HeldMessage(NamedTuple):
    """A stored message that has the words of one of the call's turns."""

    position: int
    id: str
    identity: str
    at: datetime
    hidden: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class SentTurns:
    turns: Sequence[IncomingTurn]
    identities: Sequence[Collection[str]]
    """For each turn, all that it might be stored under."""
    at: datetime | None
    now: datetime
    names_session: bool


class _Run(NamedTuple):
    """Turns of the call from `first` on, which equal the session's from `start` on."""

    first: int
    start: int
    size: int

    @property
    def stop(self) -> int:
        return self.start + self.size


def is_one_exchange(turns: Sequence[IncomingTurn]) -> bool:
    """One thing that was said, perhaps with its question or answer, as opposed to a transcript."""
    return len(turns) <= 2 and sum(turn.role == "user" for turn in turns) <= 1


def new_turns(
    call: SentTurns, held: Sequence[HeldMessage], length: int, standing: Callable[[int], Standing]
) -> list[int]:
    """The numbers of the turns that were not resent.

    An id with new text is an edit, and is kept beside the first text. `standing` tells what became
    of the message at a position.
    """
    resent: set[int] = set()
    if held and any(turn.id is None for turn in call.turns):
        resent = _resent(call, held, length, standing)
    known = {(message.id, message.identity) for message in held}
    new = []
    for number, (turn, identities) in enumerate(zip(call.turns, call.identities, strict=True)):
        if turn.id is None:
            if number not in resent:
                new.append(number)
        elif known.isdisjoint(named := [(turn.id, each) for each in identities]):
            known.update(named)
            new.append(number)
    return new


def _resent(
    call: SentTurns, held: Sequence[HeldMessage], length: int, standing: Callable[[int], Standing]
) -> set[int]:
    """Format 1 stored no tool calls, so one that is not held is as old as the turn after it."""
    stored = {message.identity for message in held}
    lined = [
        number
        for number, turn in enumerate(call.turns)
        if not turn.is_call or not stored.isdisjoint(call.identities[number])
    ]
    turns, identities = [call.turns[n] for n in lined], [call.identities[n] for n in lined]
    rest = _Alignment(replace(call, turns=turns, identities=identities), held, length, standing)
    starts = [0, *(number + 1 for number in lined)]
    return {number for at in rest.resent() for number in range(starts[at], starts[at + 1])}


def _agrees(at: datetime | None, held: datetime) -> bool:
    """A file whose times name no zone shows the same clock wherever it is imported again."""
    return at is None or at == held or at.replace(tzinfo=None) == held.replace(tzinfo=None)


class _Alignment:
    def __init__(
        self,
        call: SentTurns,
        held: Sequence[HeldMessage],
        length: int,
        standing: Callable[[int], Standing],
    ) -> None:
        self.call, self.turns, self.length, self.standing = call, call.turns, length, standing
        self.unmatched = {message.position: message for message in held}
        self.positions: dict[str, list[int]] = defaultdict(list)
        for message in sorted(held):
            self.positions[message.identity].append(message.position)
        self.chars = [0, *accumulate(len(turn.text) for turn in call.turns)]
        self.matched: set[int] = set()
        self.last: _Run | None = None
        self.offsets: set[int] = set()
        self.reached_tail = False
        self.after_summary = [list(self._runs(n)) if n else [] for n in range(_LONGEST_SUMMARY + 1)]

    def resent(self) -> set[int]:
        first = 0
        while first < len(self.turns):
            accepts = self._resumes if first else self._opens
            # The longest run wins, and of equal ones the run that ends the session, or the first.
            run = max(
                filter(accepts, self._runs(first)),
                key=lambda run: (run.size, run.stop == self.length),
                default=None,
            )
            if run:
                self._take(run)
            first += run.size if run else 1
        # A turn among resent ones is old too, if the session has it anywhere.
        end = max(self.matched, default=0)
        for first in range(end if end <= 2 * len(self.matched) else 0):
            if first not in self.matched and (run := next(self._runs(first), None)):
                self._take(run._replace(size=1))
        return self.matched

    def _take(self, run: _Run) -> None:
        self.matched.update(range(run.first, run.first + run.size))
        for position in range(run.start, run.stop):
            del self.unmatched[position]
        self.last = run
        self.offsets.add(run.start - run.first)
        self.reached_tail |= run.stop == self.length

    def _runs(self, first: int) -> Iterator[_Run]:
        starts: set[int] = set()
        for identity in self.call.identities[first] if first < len(self.turns) else ():
            found = self.positions.get(identity, [])
            # Trying every place for every turn would be quadratic on a repetitive session.
            starts.update(found[:_MOST_CANDIDATES] + found[-_MOST_CANDIDATES:] if first else found)
        if self.last:
            starts.update((self.last.stop, self.last.start - self.last.first + first))
        resume = 0
        for start in sorted(starts):
            if start >= resume and (size := self._run_length(first, start)):
                yield _Run(first, start, size)
                resume = start + (size // 2 if size > _LONG_RUN else 1)

    def _run_length(self, first: int, start: int) -> int:
        size = 0
        while first + size < len(self.turns) and (held := self.unmatched.get(start + size)):
            is_same = held.identity in self.call.identities[first + size]
            if not is_same or not _agrees(self.turns[first + size].at, held.at):
                break
            size += 1
        return size

    def _opens(self, run: _Run) -> bool:
        """Whether a run at the start of the call was resent."""
        ends_session, distinctive = run.stop == self.length, self._is_distinctive(run)
        if self.turns[0].at is not None and (distinctive or run.size == len(self.turns)):
            return True
        if run.size == len(self.turns):
            if is_one_exchange(self.turns):
                return self._is_retry(run)
            return distinctive or ends_session or run.start == 0
        if ends_session or (run.size > 2 and distinctive) or (run.size > 1 and run.start == 0):
            return True
        # The session's first answer may have been written anew.
        may_branch = run.start == 0 and (self.length <= 2 or self._has_hidden(run))
        return (may_branch and distinctive and not self._is_later(run)) or self._is_summary(run)

    def _is_retry(self, run: _Run) -> bool:
        """Whether an exchange that is stored word for word was sent again, or said again."""
        held, ends_session = self.unmatched[run.stop - 1], run.stop == self.length
        if self.call.at is not None:
            if self._is_distinctive(run):
                return not self._is_later(run)
            return held.at == self.call.at and (ends_session or (run.start == 0 and run.size > 1))
        # A model does not write the same answer twice.
        replies = (turn.text for turn in self.turns if turn.role != "user")
        is_copy = run.size > 1 and sum(map(len, replies)) >= DISTINCTIVE_CHARS
        if not ends_session:
            return is_copy or (run.size > 1 and self._has_hidden(run))
        standings = {self.standing(position) for position in range(run.start, run.stop)}
        if "forgotten" in standings:
            return self.call.names_session or run.size > 1
        if "replaced" in standings and not self.call.names_session:
            return False
        return is_copy or abs(self.call.now - held.at) < _RETRY_UNSTAMPED

    def _is_summary(self, run: _Run) -> bool:
        """Whether this is a summary that an earlier call already put in front of old turns."""
        if run.size > _LONGEST_SUMMARY or len(self.turns) <= 2:
            return False
        distinctive = self._is_distinctive(run)
        return any(
            (rest.stop == run.start and (distinctive or rest.size > 1))
            or (distinctive and self._stands_alone(rest))
            for rest in self.after_summary[run.size]
        )

    def _resumes(self, run: _Run) -> bool:
        """Whether a run was resent, though it follows other runs or turns that are new."""
        last, telling = self.last, self._is_distinctive(run) or self._has_hidden(run)
        follows = last is not None and run.first == last.first + last.size
        if last and follows and run.start >= last.stop:
            return True  # A transcript that branched is held as two runs.
        if run.start - run.first in self.offsets and (telling or run.size > 1):
            return True  # It goes on in place, after turns that were edited.
        if self.turns[run.first].at is not None and telling:
            return True
        after_summary = run.first <= _LONGEST_SUMMARY
        if last and follows and after_summary and run.stop == last.start and len(self.turns) > 2:
            return True
        if self.reached_tail and not after_summary:
            return False
        if run.size > 1 and after_summary and run.stop == self.length:
            return True
        if after_summary and run.stop == self.length and not self._is_later(run):
            goes_on = run.first + 1 < len(self.turns)
            return (goes_on and self._is_distinctive(run)) or (
                self._has_hidden(run) and self.standing(run.start) == "forgotten"
            )
        # Among turns that are mostly new, a few that equal old ones are a routine done again.
        is_mostly_old = 2 * (len(self.matched) + run.size) >= run.first + run.size
        return (is_mostly_old or run.stop == self.length) and self._stands_alone(run)

    def _stands_alone(self, run: _Run) -> bool:
        """Whether a run is too much to have been said again by chance, wherever it stands."""
        anchors = (run.start == 0) + (run.stop == self.length) + (run.size > 2)
        telling = self._is_distinctive(run) or self._has_hidden(run)
        return run.size > 1 and anchors + telling >= 2 and (telling or run.start == 0)

    def _is_distinctive(self, run: _Run) -> bool:
        return self.chars[run.first + run.size] - self.chars[run.first] >= DISTINCTIVE_CHARS

    def _has_hidden(self, run: _Run) -> bool:
        return any(self.unmatched[position].hidden for position in range(run.start, run.stop))

    def _is_later(self, run: _Run) -> bool:
        at = self.call.at
        return at is not None and abs(at - self.unmatched[run.stop - 1].at) >= _RETRY_STAMPED
