"""Take memories out of recall with the text behind them, and flag what rested on a false one."""

from collections.abc import Iterable
from datetime import datetime

from winnowed.domain.ids import digest
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.store import memories, messages
from winnowed.store.changes import Withdrawal
from winnowed.text.roles import role_of
from winnowed.text.terms import terms as terms_in
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.hiding import Telling, echoes
from winnowed.write.reconcile.ledger import Ledger

_DEPENDANTS = 2_000


def withdraw(
    ledger: Ledger,
    ids: Iterable[str],
    at: datetime,
    *,
    request: Message | None = None,
    as_if_unsaid: bool = False,
) -> str:
    """Withdraw memories, and return the id of the change.

    With `as_if_unsaid`, what they replaced holds again: "forget what I just said".
    """
    change, told = ledger.begin("withdraw"), []
    for memory_id in ids:
        memory = ledger.get(memory_id)
        kept = moves.restore_predecessors(ledger, memory, change) if as_if_unsaid else []
        spared = {source.message_key for each in kept for source in ledger.get(each.id).sources}
        for each in (memory, *(() if as_if_unsaid else _rewordings(ledger, memory))):
            mark = fingerprint(ledger.statement(each.id), each.speaker)
            ledger.withdrawals.append(Withdrawal(mark, change, at, each.agent_id, each.project))
            ledger.amend(each.id, change, status="withdrawn")
        keys = [source.message_key for source in memory.sources if source.message_key not in spared]
        told.append((messages.by_keys(ledger.tx, keys), telling_of(ledger, memory)))
    for said, telling in told:
        ledger.hide([*(m.key for m in said), *echoes(ledger, said, telling, request)], change)
    if request:
        ledger.hide([request.key], change)
    return change


def _rewordings(ledger: Ledger, memory: Memory) -> list[Memory]:
    """Earlier versions that it absorbed, which say the same."""
    versions = ledger.versions(memory.lineage)
    found: list[Memory] = []
    for later in (chain := [memory]):
        absorbed = [
            each
            for each in versions
            if each.superseded_by == later.id
            and each.valid_to == each.valid_from
            and each not in chain
        ]
        chain += absorbed
        found += absorbed
    return found


def fingerprint(statement: str, speaker: str | None) -> str:
    """The same for wordings that differ only in form."""
    return fingerprints_of(terms_in(statement), speaker)[0]


def fingerprints_of(terms: Iterable[str], speaker: str | None) -> tuple[str, ...]:
    """Today's, and those that 0.1.0 gave to many statements with these terms, and their denials."""
    said = set(terms)
    former = sorted({role_of(term) or term for term in said})
    parts = (sorted(said), [*former, ""], [*former, "", *former])
    return tuple(digest(speaker, *each) for each in parts)


def telling_of(ledger: Ledger, memory: Memory) -> Telling:
    return Telling.of(ledger.statement(memory.id), memory)


def flag_dependants(ledger: Ledger, memory_id: str, change: str) -> None:
    """Flag active memories that came with a retracted one, or later, and repeat its value."""
    memory, value = ledger.get(memory_id), telling_of(ledger, ledger.get(memory_id)).value
    later = memories.ids_said_since(ledger.tx, memory.said_at, _DEPENDANTS)
    ledger.load(later)
    for other in {each.id: each for each in (*map(ledger.peek, later), *ledger.edited())}.values():
        follows = other.said_at >= memory.said_at and other.speaker == memory.speaker
        stands = other.status == "active" and other.id != memory.superseded_by
        if follows and stands and not value.isdisjoint(terms_in(other.text)):
            ledger.amend(other.id, change, flag=f"may rest on {memory_id}, which was retracted")
