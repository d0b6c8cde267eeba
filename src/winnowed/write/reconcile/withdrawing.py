"""Take memories out of recall with the text behind them, and flag what rested on a false one."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from winnowed.domain.ids import digest
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.store import changes, memories, messages
from winnowed.store.changes import Withdrawal
from winnowed.text.roles import role_of
from winnowed.text.terms import terms as terms_in
from winnowed.text.topics import implied_terms
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.verdicts import particulars

_DEPENDANTS = 2_000
_ECHO_REACH = 40
"""How many messages after a source are searched for an echo of it."""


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
    change = ledger.begin("withdraw")
    for memory_id in ids:
        memory = ledger.get(memory_id)
        kept = moves.restore_predecessors(ledger, memory, change) if as_if_unsaid else []
        spared = {source.message_key for each in kept for source in ledger.get(each.id).sources}
        for each in (memory, *(() if as_if_unsaid else _rewordings(ledger, memory))):
            mark = fingerprint(ledger.statement(each.id), each.speaker)
            ledger.withdrawals.append(Withdrawal(mark, change, at, each.agent_id, each.project))
            ledger.amend(each.id, change, status="withdrawn")
        keys = [source.message_key for source in memory.sources if source.message_key not in spared]
        said = [*messages.by_keys(ledger.tx, keys), *([request] if request else [])]
        ledger.hide([*keys, *echoes(ledger, said, _value_of(ledger, memory))], change)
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


def _value_of(ledger: Ledger, memory: Memory) -> frozenset[str]:
    return value_terms(ledger.statement(memory.id), memory)


def value_terms(statement: str, memory: Memory) -> frozenset[str]:
    """The terms that give a memory away: its names and numbers, or else its own words."""
    said = frozenset(terms_in(statement))
    named = said & {*particulars(statement), *terms_in(" ".join(memory.tags[1:]))}
    return named or said - implied_terms("", memory.attribute) or said


def echoes(ledger: Ledger, said: Sequence[Message], terms: frozenset[str]) -> list[str]:
    """The keys of later messages in the same sessions that repeat these terms."""
    found: list[str] = []
    for message in said:
        stop = message.position + 1 + _ECHO_REACH
        in_reply = True
        for later in messages.between(ledger.tx, message.session_id, message.position + 1, stop):
            in_reply &= later.role != "user"
            repeated = terms.intersection(terms_in(later.text))
            if repeated and (in_reply or repeated == terms):
                found.append(later.key)
    return found


def hide_late_replies(ledger: Ledger, batch: Sequence[Message]) -> None:
    """A reply that arrives in a later call than the withdrawn message it answers is hidden too."""
    first = batch[0] if batch else None
    if first is None or first.role == "user" or first.position == 0:
        return
    for earlier in messages.between(
        ledger.tx, first.session_id, first.position - 1, first.position
    ):
        change = earlier.visibility == "withdrawn" and changes.hiding(ledger.tx, earlier.key)
        for memory_id in changes.get(ledger.tx, change).memory_ids if change else ():
            if change and ledger.get(memory_id).status == "withdrawn":
                terms = _value_of(ledger, ledger.get(memory_id))
                ledger.hide(echoes(ledger, [earlier], terms), change)


def flag_dependants(ledger: Ledger, memory_id: str, change: str) -> None:
    """Flag active memories that came with a retracted one, or later, and repeat its value."""
    memory, value = ledger.get(memory_id), _value_of(ledger, ledger.get(memory_id))
    later = memories.ids_said_since(ledger.tx, memory.said_at, _DEPENDANTS)
    ledger.load(later)
    for other in {each.id: each for each in (*map(ledger.peek, later), *ledger.edited())}.values():
        follows = other.said_at >= memory.said_at and other.speaker == memory.speaker
        stands = other.status == "active" and other.id != memory.superseded_by
        if follows and stands and not value.isdisjoint(terms_in(other.text)):
            ledger.amend(other.id, change, flag=f"may rest on {memory_id}, which was retracted")
