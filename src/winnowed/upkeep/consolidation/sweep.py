"""The short half of consolidation, under the user's lock.

The survey only says where to look. Each decision is made on the memory as it now stands, so a
write that landed during the survey is never overruled. A memory that takes another's place meets
that one's rivals, which the judge may not have seen. A sweep in a read is a rehearsal: it writes
nothing, and has those pairs judged.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from winnowed.config import Settings
from winnowed.domain.memory import Memory
from winnowed.domain.time import utc_now
from winnowed.domain.upkeep import Step, StepKind
from winnowed.store import consolidation
from winnowed.store.transaction import Transaction
from winnowed.upkeep.consolidation import ageing
from winnowed.upkeep.consolidation.survey import Pair, Survey
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.policy import covers, entrenchment, rule
from winnowed.write.reconcile.verdicts import AGREEING, Verdict

# A ledger searches its own edits, so one change is written through many small ones.
_PAIRS_IN_A_LEDGER = 100
_MEMORIES_IN_A_LEDGER = 2_000


class Sweep:
    def __init__(self, tx: Transaction, survey: Survey, settings: Settings, change_id: str) -> None:
        self._tx, self._survey, self._settings, self._change = tx, survey, settings, change_id
        self._memories = survey.active
        self._successors: dict[str, str] = {}
        self._unwritten: dict[str, Memory] = {}
        self._left_to_people = consolidation.pairs_left_to_people(tx)
        self._in_review = consolidation.ids_in_review(tx)
        self.steps: list[Step] = []

    def run(self, now: datetime) -> None:
        self._expire(now)
        pairs = self._survey.related
        for start in range(0, len(pairs), _PAIRS_IN_A_LEDGER):
            part = pairs[start : start + _PAIRS_IN_A_LEDGER]
            with self._ledger([each for pair in part for each in pair]) as ledger:
                for pair in part:
                    self._settle(ledger, pair)
        # A merge or a replacement can give a memory an end, or a second session.
        self._expire(now)
        for ledger, memory in self._those(ageing.is_durable):
            ledger.amend(memory.id, self._change, session_id=None)
            self._note("promoted", memory, "several sessions have confirmed it")
        self._in_review = consolidation.ids_in_review(self._tx)
        for ledger, memory in self._those(lambda memory: self._may_archive(memory, now)):
            ledger.amend(memory.id, self._change, status="archived")
            self._note("archived", memory, f"not mentioned since {memory.last_said_at.date()}")

    def _expire(self, now: datetime) -> None:
        for ledger, memory in self._those(lambda memory: ageing.has_ended(memory, now)):
            ledger.amend(memory.id, self._change, status="expired")
            self._note("expired", memory, f"it held until {memory.valid_to:%Y-%m-%d}")

    def _may_archive(self, memory: Memory, now: datetime) -> bool:
        return memory.id not in self._in_review and ageing.is_stale(memory, now)

    def _those(self, applies: Callable[[Memory], bool]) -> Iterator[tuple[Ledger, Memory]]:
        ids = [m.id for m in self._memories.values() if m.status == "active" and applies(m)]
        for start in range(0, len(ids), _MEMORIES_IN_A_LEDGER):
            part = ids[start : start + _MEMORIES_IN_A_LEDGER]
            with self._ledger(part) as ledger:
                for memory_id in part:
                    if (memory := _if_active(ledger, memory_id)) and applies(memory):
                        yield ledger, memory

    @contextmanager
    def _ledger(self, ids: Sequence[str]) -> Iterator[Ledger]:
        is_rehearsal = not self._tx.revision
        ledger = Ledger(self._tx, utc_now(), self._as_edited(ids) if is_rehearsal else ())
        ledger.load(ids, sources=True)
        yield ledger
        self._memories.update((m.id, m) for m in ledger.edited() if m.id in self._memories)
        if is_rehearsal:
            self._unwritten.update((memory.id, memory) for memory in ledger.edited())
        else:
            ledger.write()

    def _as_edited(self, ids: Sequence[str]) -> list[Memory]:
        needed = {*ids, *map(self._standing_for, ids)}
        return [self._unwritten[each] for each in needed if each in self._unwritten]

    def _settle(self, ledger: Ledger, pair: Pair) -> None:
        ids = {self._standing_for(each) for each in pair}
        ledger.load(ids, sources=True)
        found = [memory for each in ids if (memory := _if_active(ledger, each))]
        if len(found) < 2 or not self._left_to_people.isdisjoint(map(frozenset, (pair, ids))):
            return
        old, new = sorted(found, key=lambda memory: (memory.said_at, memory.id))
        verdict = rule(self._survey.verdicts([(old.id, new.id)])[0], old, new, self._settings)
        if verdict.relation in AGREEING:
            self._merge(ledger, old, new, verdict)
        elif verdict.relation == "unrelated" or old.lineage == new.lineage:
            return
        elif verdict.relation == "uncertain" or verdict.rest or old.last_said_at > new.said_at:
            self._queue(ledger, old, new, verdict)
        else:
            moves.displace(ledger, old.id, new.id, verdict.relation, self._change)
            if ledger.peek(old.id).status != "active":
                self._successors[old.id] = new.id
            self._note("superseded", old, verdict.reason, new.id)

    def _merge(self, ledger: Ledger, old: Memory, new: Memory, verdict: Verdict) -> None:
        orders = [(new, old)] if verdict.relation == "refines" else [(old, new)]
        for keeper, other in [*orders, (new, old)] if verdict.score == 1 else orders:
            as_firm = not other.pinned and entrenchment(keeper) >= entrenchment(other)
            if as_firm and covers(keeper, other):
                moves.absorb(ledger, keeper.id, other.id, self._change)
                ledger.lend_labels(keeper.id, other.id, self._change)
                self._successors[other.id] = keeper.id
                self._note("merged", other, verdict.reason, keeper.id)
                return

    def _queue(self, ledger: Ledger, old: Memory, new: Memory, verdict: Verdict) -> None:
        """One question about a memory at a time: the queue is for a person to work through."""
        if new.id not in self._in_review:
            ledger.queue(old.id, new.id, verdict.reason, verdict.score, self._change)
            self._in_review |= {old.id, new.id}
            self._left_to_people.add(frozenset((old.id, new.id)))
            self._note("queued", old, verdict.reason, new.id)

    def _standing_for(self, memory_id: str) -> str:
        """The memory that has taken this one's place during the sweep, or else itself."""
        passed = []
        while memory_id in self._successors:
            passed.append(memory_id)
            memory_id = self._successors[memory_id]
        self._successors.update(dict.fromkeys(passed, memory_id))
        return memory_id

    def _note(self, kind: StepKind, memory: Memory, reason: str, other: str | None = None) -> None:
        self.steps.append(Step(kind, memory.id, memory.text, reason, other))


def _if_active(ledger: Ledger, memory_id: str) -> Memory | None:
    memory = ledger.get(memory_id) if memory_id in ledger else None
    return memory if memory and memory.status == "active" else None
