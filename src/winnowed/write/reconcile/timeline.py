"""Where a new statement falls among the memories that it bears on.

Order is conversation time, so the same statements end in the same chain however they arrive.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from winnowed.config import Settings
from winnowed.domain.findings import Candidate
from winnowed.domain.memory import Memory
from winnowed.write.reconcile.judge.readings import Reading
from winnowed.write.reconcile.judge.relations import AGREEING, REPLACING, Verdict
from winnowed.write.reconcile.judge.verdicts import Judge
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.nominees import Nominator
from winnowed.write.reconcile.policy import rule

ALREADY_REPLACED = Verdict("changes", 1.0, "a later statement already replaces this")
_RETURNS = Verdict("changes", 1.0, "returns to an earlier value")
_AMBIGUOUS = Verdict("uncertain", 0.5, "it is not clear who is meant")


@dataclass(frozen=True, slots=True)
class Arrival:
    """A candidate, as the memory that it would be."""

    candidate: Candidate
    memory: Memory
    reading: Reading

    def follows(self, other: Memory) -> bool:
        return other.said_at <= self.memory.said_at


@dataclass(frozen=True, slots=True)
class Bearing:
    """A stored memory, and the verdict on it and the new statement, the earlier taken first."""

    memory: Memory
    reading: Reading
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Position:
    twin: Bearing | None = None
    """A memory that says the same, with no other value between the two in time."""
    before: Sequence[Bearing] = ()
    """Memories that held when it was said, and disagree with it."""
    after: Bearing | None = None
    """The first later memory that disagrees with it."""


def weigh(
    arrival: Arrival, nominees: Mapping[str, Reading], ledger: Ledger, judge: Judge
) -> list[Bearing]:
    stored = [(ledger.peek(memory_id), reading) for memory_id, reading in nominees.items()]
    pairs = [
        (reading, arrival.reading) if arrival.follows(memory) else (arrival.reading, reading)
        for memory, reading in stored
    ]
    verdicts = judge.compare(pairs)
    return [Bearing(*each, verdict) for each, verdict in zip(stored, verdicts, strict=True)]


def _held_at(memory: Memory, moment: datetime) -> bool:
    if memory.status in ("active", "archived"):
        return True
    if memory.status not in ("superseded", "expired") or memory.valid_to is None:
        return False
    return max(memory.valid_from, moment) < memory.valid_to


@dataclass(frozen=True, slots=True)
class Timeline:
    ledger: Ledger
    nominator: Nominator
    settings: Settings

    def locate(self, arrival: Arrival, bearings: Sequence[Bearing]) -> Position:
        ruled = list(self._ruled(arrival, bearings))
        if not ruled:
            return Position()
        moment = arrival.memory.said_at
        twins = [each for each in ruled if each.verdict.relation in AGREEING]
        conflicts = [each for each in ruled if each.verdict.relation not in AGREEING]
        conflicts += self._returns(arrival, twins, {each.memory.id for each in ruled})
        before = [e for e in conflicts if arrival.follows(e.memory) and _held_at(e.memory, moment)]
        after = [
            each
            for each in (*conflicts, *self._successors(arrival, before, twins))
            if not arrival.follows(each.memory)
            and each.memory.status not in ("retracted", "withdrawn")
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
        return Position(twin, _doubted_if_ambiguous(arrival, before), first)

    def _ruled(self, arrival: Arrival, bearings: Sequence[Bearing]) -> Iterator[Bearing]:
        for bearing in bearings:
            if bearing.verdict.relation != "unrelated":
                pair = (bearing.memory, arrival.memory)
                old, new = pair if arrival.follows(bearing.memory) else pair[::-1]
                verdict = rule(bearing.verdict, old, new, self.settings)
                if verdict.relation != "unrelated":
                    yield replace(bearing, verdict=verdict)

    def _implied(self, arrival: Arrival, ids: Sequence[str], verdict: Verdict) -> list[Bearing]:
        readings = self.nominator.readings(ids)
        bearings = [Bearing(self.ledger.peek(each), readings[each], verdict) for each in readings]
        return list(self._ruled(arrival, bearings))

    def _returns(
        self, arrival: Arrival, twins: Sequence[Bearing], judged: set[str]
    ) -> list[Bearing]:
        """Saying again what was once replaced displaces whatever replaced it."""
        moment = arrival.memory.said_at
        if arrival.memory.type == "event" or any(_held_at(each.memory, moment) for each in twins):
            return []
        replaced = {
            twin.memory.lineage
            for twin in twins
            if twin.memory.status == "superseded" and not _only_shares_a_vague_start(twin)
        }
        current = [
            version.id
            for lineage in sorted(replaced)
            for version in self.ledger.versions(lineage)
            if version.id not in judged and arrival.follows(version) and _held_at(version, moment)
        ]
        said = arrival.reading.claim.affirmed
        # What took over as a fuller wording of it is no other value.
        returning = self._implied(arrival, current, _RETURNS)
        return [each for each in returning if not said <= each.reading.claim.affirmed]

    def _successors(
        self, arrival: Arrival, before: Sequence[Bearing], twins: Sequence[Bearing]
    ) -> list[Bearing]:
        """A new value that replaced the one before this statement replaces this one too."""
        ids = {each.memory.superseded_by for each in before if each.verdict.relation in REPLACING}
        ids -= {twin.memory.id for twin in twins}
        found = self._implied(arrival, sorted(filter(None, ids)), ALREADY_REPLACED)
        return [each for each in found if not each.reading.claim.negative]


def _only_shares_a_vague_start(twin: Bearing) -> bool:
    """A second detail for "I use a spreadsheet" is no rival to the detail that absorbed it."""
    return twin.verdict.relation == "refines" and twin.memory.valid_to == twin.memory.valid_from


def _adjoins(arrival: Arrival, twin: Memory, after: Bearing | None) -> bool:
    moment = arrival.memory.said_at
    if twin.status == "retracted":
        return twin.valid_to is not None and moment < twin.valid_to
    if arrival.follows(twin):
        return _held_at(twin, moment) or (twin.type == "event" and twin.status == "expired")
    interrupted = (
        after and after.verdict.relation in REPLACING and after.memory.said_at <= twin.said_at
    )
    return _held_at(twin, twin.valid_from) and not interrupted


def _doubted_if_ambiguous(arrival: Arrival, before: list[Bearing]) -> list[Bearing]:
    """With two sisters known, it is not clear which one "has moved"."""
    subjects = [each.reading.claim.subject for each in before]
    named = {subject.names for subject in subjects if subject.roles and subject.names}
    if arrival.reading.claim.subject.names or len(named) < 2:
        return before
    return [replace(each, verdict=_AMBIGUOUS) for each in before]
