"""Settle findings of which some are memories already: an edit, or a message that is read again."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from winnowed.domain.findings import Candidate
from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.store import consolidation
from winnowed.workspace import Workspace
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.briefing import Briefing
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.placing import Placer, Result
from winnowed.write.reconcile.policy import covers, entrenchment
from winnowed.write.reconcile.settling import Batch
from winnowed.write.reconcile.timeline import Arrival, Bearing
from winnowed.write.reconcile.verdicts import REPLACING, Verdict

_SPARED = "disagrees with a memory that was written or settled by hand"


def version_of(old: Memory, fresh: Memory) -> Memory:
    """The memory in the words of `fresh`, and with all that those words tell."""
    # Tags that the old words gave go with them, and those that the caller gave stay.
    is_tagged_by_words = old.category in old.tags or not old.tags or old.session_id is not None
    was_read = [tag for tag in old.tags if tag in old.text.lower()]
    # A caller's tag may happen to be the category, so it goes only for another that tells as much.
    was_read += [old.category] if fresh.category != "other" else []
    given = [tag for tag in old.tags if tag not in was_read or tag in fresh.text.lower()]
    is_ended = old.status in ("superseded", "expired")
    return replace(
        old,
        id=new_id("mem"),
        text=fresh.text,
        type=old.type if fresh.form == old.form else fresh.type,
        category=fresh.category if is_tagged_by_words else old.category,
        tags=tuple(dict.fromkeys([*fresh.tags, *given])) if is_tagged_by_words else old.tags,
        form=fresh.form,
        hedged=fresh.hedged,
        subject=fresh.subject,
        attribute=fresh.attribute,
        occurred=fresh.occurred,
        valid_from=old.valid_from if is_ended else fresh.valid_from,
        valid_to=old.valid_to if is_ended else fresh.valid_to,
        confidence=max(old.confidence, fresh.confidence),
        recorded_at=fresh.recorded_at,
        changed_at=fresh.changed_at,
    )


class Resettling(Batch):
    """`held` gives, by a candidate's place, the memory in the ledger that it is.

    What `is_spared` is neither replaced, absorbed nor taken back.
    """

    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        briefing: Briefing,
        held: Mapping[int, str],
        is_spared: Callable[[str], bool] = lambda _: False,
    ) -> None:
        super().__init__(workspace, ledger, briefing)
        self._held, self._is_spared = held, is_spared
        self._decided = consolidation.pairs_left_to_people(ledger.tx)

    def _named(self, at: int) -> list[str]:
        return [each for each in super()._named(at) if not self._is_spared(each)]

    def _settle_candidate(self, at: int, candidate: Candidate, *, correcting: bool) -> Result:
        verdicts = self.briefing.verdicts[at]
        others = self._held_by(verdicts)
        for key, memory_id in others.items():
            if verdicts[key].relation != "unrelated" and self._is_spared(memory_id):
                verdicts[key] = _sparing(verdicts[key], self.ledger.peek(memory_id), candidate)
                correcting = False
        if at not in self._held:
            return super()._settle_candidate(at, candidate, correcting=correcting)
        arrival = Arrival(candidate, self.ledger.get(self._held[at]))
        bearings = {
            id: Bearing(self.ledger.peek(id), verdicts[key])
            for key, id in others.items()
            if verdicts[key].relation != "unrelated"
            and self.ledger.peek(id).lineage != arrival.memory.lineage
            and frozenset((id, arrival.memory.id)) not in self._decided
        }
        position = self.timeline.locate(arrival, list(bearings.values()))
        if position.twin and self._says_all_of(arrival, position.twin):
            change = self.ledger.begin("supersede")
            moves.absorb(self.ledger, arrival.memory.id, position.twin.memory.id, change)
        return Placer(self.ledger).chain(arrival, position)

    def _says_all_of(self, arrival: Arrival, twin: Bearing) -> bool:
        own, other = arrival.memory, twin.memory
        is_whole = twin.verdict.relation == "duplicate" or arrival.follows(other)
        may_replace = covers(own, other) and entrenchment(own) >= entrenchment(other)
        are_active = own.status == other.status == "active"
        return is_whole and may_replace and are_active and not self._is_spared(other.id)


def _sparing(verdict: Verdict, spared: Memory, candidate: Candidate) -> Verdict:
    if spared.said_at > candidate.at:
        return verdict
    if verdict.relation in REPLACING:
        return Verdict("uncertain", verdict.score, _SPARED)
    return replace(verdict, relation="unrelated") if verdict.relation == "refines" else verdict
