"""Where a new statement falls among the memories that it bears on.

Order is conversation time, so the same statements end in the same chain however they arrive.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from winnowed.config import Settings
from winnowed.domain.findings import Candidate
from winnowed.domain.memory import Memory
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.policy import rule
from winnowed.write.reconcile.verdicts import AGREEING, REPLACING, Verdict

ALREADY_REPLACED = Verdict("changes", 1.0, "a later statement already replaces this")


@dataclass(frozen=True, slots=True)
class Arrival:
    """A candidate, as the memory that it would be."""

    candidate: Candidate
    memory: Memory

    def follows(self, other: Memory) -> bool:
        return other.said_at <= self.memory.said_at


@dataclass(frozen=True, slots=True)
class Bearing:
    """A stored memory, and the verdict on it and the new statement, the earlier taken first."""

    memory: Memory
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Position:
    twin: Bearing | None = None
    """A memory that says the same, with no other value between the two in time."""
    before: Sequence[Bearing] = ()
    """Memories that held when it was said, and disagree with it."""
    after: Bearing | None = None
    """The first later memory that disagrees with it."""


def _held_at(memory: Memory, moment: datetime) -> bool:
    if memory.status in ("active", "archived"):
        return True
    if memory.status not in ("superseded", "expired") or memory.valid_to is None:
        return False
    return max(memory.valid_from, moment) < memory.valid_to


@dataclass(frozen=True, slots=True)
class Timeline:
    ledger: Ledger
    settings: Settings

    def locate(self, arrival: Arrival, bearings: Sequence[Bearing]) -> Position:
        ruled = list(self._ruled(arrival, bearings))
        if not ruled:
            return Position()
        moment = arrival.memory.said_at
        twins = [each for each in ruled if each.verdict.relation in AGREEING]
        conflicts = [each for each in ruled if each.verdict.relation not in AGREEING]
        before = [e for e in conflicts if arrival.follows(e.memory) and _held_at(e.memory, moment)]
        after = [
            each
            for each in (*conflicts, *self._successors(arrival, before, twins))
            if not arrival.follows(each.memory)
            and each.memory.status not in ("retracted", "withdrawn")
            and each.memory.ending != "edited"
        ]
        first = min(
            after, key=lambda e: (e.verdict.relation == "uncertain", e.memory.said_at), default=None
        )
        usable = [twin for twin in twins if _adjoins(arrival, twin.memory, first)]
        twin = max(
            usable,
            key=lambda e: (e.memory.status == "active", e.verdict.score, e.memory.id),
            default=None,
        )
        return Position(twin, before, first)

    def _ruled(self, arrival: Arrival, bearings: Sequence[Bearing]) -> Iterator[Bearing]:
        for bearing in bearings:
            if bearing.verdict.relation != "unrelated":
                pair = (bearing.memory, arrival.memory)
                old, new = pair if arrival.follows(bearing.memory) else pair[::-1]
                verdict = rule(bearing.verdict, old, new, self.settings)
                if verdict.relation != "unrelated":
                    yield replace(bearing, verdict=verdict)

    def _successors(
        self, arrival: Arrival, before: Sequence[Bearing], twins: Sequence[Bearing]
    ) -> list[Bearing]:
        """A new value that replaced the one before this statement replaces this one too."""
        changed = [each.memory for each in before if each.verdict.relation in REPLACING]
        ids = {each.superseded_by for each in changed if each.ending in (None, "changed")}
        later = sorted(filter(None, ids - {twin.memory.id for twin in twins}))
        self.ledger.load(later)
        found = [
            Bearing(self.ledger.peek(id), ALREADY_REPLACED) for id in later if id in self.ledger
        ]
        return list(self._ruled(arrival, found))


def _adjoins(arrival: Arrival, twin: Memory, after: Bearing | None) -> bool:
    moment = arrival.memory.said_at
    if twin.status == "retracted":
        return twin.valid_to is not None and moment < twin.valid_to
    if arrival.follows(twin):
        has_passed = twin.type == "event" and twin.status == "expired" and not twin.ending
        return _held_at(twin, moment) or has_passed
    interrupted = (
        after and after.verdict.relation in REPLACING and after.memory.said_at <= twin.said_at
    )
    return _held_at(twin, twin.valid_from) and not interrupted
