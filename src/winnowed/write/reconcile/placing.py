"""Put a new statement in its place: merge it, or chain it to what it replaces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.domain.reports import Outcome
from winnowed.store.memories import citing
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.policy import covers, entrenchment
from winnowed.write.reconcile.timeline import ALREADY_REPLACED, Arrival, Bearing, Position
from winnowed.write.reconcile.verdicts import REPLACING, Verdict

_MOST_REVIEWS = 2


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    reason: str
    memory_id: str | None = None
    target_id: str | None = None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Placer:
    ledger: Ledger

    def place(self, arrival: Arrival, position: Position) -> Result:
        if position.twin:
            return self._merge(arrival, position.twin, position.before)
        self.ledger.add_stated(arrival.memory, arrival.candidate)
        return self.chain(arrival, position)

    def chain(self, arrival: Arrival, position: Position) -> Result:
        """For a memory that is in the ledger."""
        results = self._replace(arrival, position.before)
        if position.after and self.ledger.peek(arrival.memory.id).status == "active":
            results = [*self._yield_to(arrival, position.after), *results]
        results.sort(key=lambda each: each.outcome == "uncertain")
        return (
            results[0] if results else Result("new", "nothing stored says this", arrival.memory.id)
        )

    def _merge(self, arrival: Arrival, twin: Bearing, before: Sequence[Bearing]) -> Result:
        new, old, verdict = arrival.memory, twin.memory, twin.verdict
        says_more = verdict.relation == "refines" and arrival.follows(old)
        says_less = verdict.relation != "duplicate" and not says_more
        as_strong = entrenchment(new) >= entrenchment(old)
        # A repeat from a stronger source, or for a wider scope, must not hide behind the old one.
        outranks = entrenchment(new) > entrenchment(old) or not covers(old, new)
        if old.status != "active" or not (says_more or outranks):
            self._repeat(new, old, before)
            self._replace_for(old, before)
            return Result("duplicate", verdict.reason, old.id, old.id, verdict.score)
        if says_less or not as_strong or not covers(new, old):
            self.ledger.add_stated(new, arrival.candidate)
            return Result("new", "adds to a memory that it may not replace", new.id)
        fuller = replace(new, tags=_tags(old, new), metadata={**old.metadata, **new.metadata})
        self.ledger.add_stated(fuller, arrival.candidate)
        moves.absorb(self.ledger, new.id, old.id, self.ledger.begin("supersede"))
        self._replace(arrival, [each for each in before if each.verdict.relation in REPLACING])
        return Result("refines", verdict.reason, new.id, old.id, verdict.score)

    def _replace_for(self, twin: Memory, before: Sequence[Bearing]) -> None:
        """A repeat can settle what its first statement left standing, or in doubt."""
        for each in before:
            old = self.ledger.peek(each.memory.id)
            is_open = old.status == twin.status == "active" and old.last_said_at <= twin.said_at
            if is_open and each.verdict.relation in REPLACING and old.lineage != twin.lineage:
                self._displace(old.id, twin.id, each.verdict)

    def _repeat(self, new: Memory, old: Memory, before: Sequence[Bearing]) -> None:
        moves.reinforce(self.ledger, old.id, new)
        is_latest = new.said_at >= old.last_said_at and old.status in ("active", "archived")
        self.ledger.amend(
            old.id,
            None,
            status="active" if is_latest else old.status,
            tags=_tags(old, new),
            metadata={**new.metadata, **old.metadata},
            occurred=old.occurred or new.occurred,
            valid_to=(new.valid_to or old.valid_to) if is_latest else old.valid_to,
        )
        # An earlier sighting of a value also ends the value before it earlier.
        for each in before:
            if each.memory.superseded_by == old.id:
                until = max(new.valid_from, each.memory.last_said_at)
                self.ledger.amend(each.memory.id, None, valid_to=until)

    def _replace(self, arrival: Arrival, before: Sequence[Bearing]) -> list[Result]:
        """Act on each memory that it disagrees with, the surest first."""
        new = arrival.memory
        results: list[Result] = []
        for each in sorted(before, key=lambda each: -each.verdict.score):
            old, verdict = each.memory, each.verdict
            outcome: Outcome = "corrects" if verdict.relation == "corrects" else "supersedes"
            if verdict.relation == "uncertain":
                if old.status != "active" or len(results) >= _MOST_REVIEWS:
                    continue
                self.ledger.queue(old.id, new.id, verdict.reason, verdict.score)
                outcome = "uncertain"
            elif old.last_said_at > new.said_at:
                self._interrupt(each, new.id)
                outcome = "backfilled"
            else:
                self._displace(old.id, new.id, verdict)
            results.append(Result(outcome, verdict.reason, new.id, old.id, verdict.score))
        return results

    def _yield_to(self, arrival: Arrival, later: Bearing) -> list[Result]:
        memory_id, later_id, verdict = arrival.memory.id, later.memory.id, later.verdict
        if verdict.relation != "uncertain":
            self._displace(memory_id, later_id, verdict)
            return [
                Result("backfilled", ALREADY_REPLACED.reason, memory_id, later_id, verdict.score)
            ]
        if later.memory.status != "active":
            return []
        self.ledger.queue(memory_id, later_id, verdict.reason, verdict.score)
        return [Result("uncertain", verdict.reason, memory_id, later_id, verdict.score)]

    def _displace(self, old_id: str, later_id: str, verdict: Verdict) -> None:
        change = self.ledger.begin("correct" if verdict.relation == "corrects" else "supersede")
        whole = self.ledger.get(old_id)
        if verdict.rest and whole.status == "active":
            rest_id = new_id("mem")
            text = f"{whole.speaker}: {verdict.rest}" if whole.speaker else verdict.rest
            rest = replace(whole, id=rest_id, lineage=rest_id, text=text)
            self.ledger.add_like(old_id, rest, verdict.rest, change)
        moves.displace(self.ledger, old_id, later_id, verdict.relation, change)

    def _interrupt(self, bearing: Bearing, memory_id: str) -> None:
        """A value said before and after this one becomes two versions, with this one between."""
        ledger = self.ledger
        old, moment = ledger.get(bearing.memory.id), ledger.get(memory_id).said_at
        early = [source for source in old.sources if source.at <= moment]
        resumed = min((s.at for s in old.sources if s.at > moment), default=old.last_said_at)
        first = replace(
            old,
            id=new_id("mem"),
            status="superseded",
            superseded_by=old.id,
            valid_to=resumed,
            last_said_at=max((source.at for source in early), default=old.said_at),
            repetitions=max(0, len(early) - 1),
            pinned=False,
        )
        for version in ledger.versions(old.lineage):
            if version.superseded_by == old.id:
                ledger.amend(version.id, None, superseded_by=first.id)
        ledger.add_like(old.id, citing(first, early), ledger.statement(old.id))
        ledger.uncite(old.id, (source.message_key for source in early))
        repetitions = max(0, old.repetitions - first.repetitions - 1)
        ledger.amend(old.id, None, said_at=resumed, valid_from=resumed, repetitions=repetitions)
        change = ledger.begin("supersede")
        moves.supersede(ledger, first.id, memory_id, change)
        moves.supersede(ledger, memory_id, old.id, change)


def _tags(old: Memory, new: Memory) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*old.tags, *new.tags)))
