"""Write what a second reading changes. Each change is in the journal, and can be undone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from winnowed.domain.findings import Candidate
from winnowed.domain.memory import Memory
from winnowed.domain.reports import Fate
from winnowed.domain.time import utc_now
from winnowed.domain.upkeep import Reread, RereadKind
from winnowed.store import decisions, memories
from winnowed.store.transaction import Transaction
from winnowed.upkeep.rereading.matching import Matching
from winnowed.upkeep.rereading.past import Past, by_hand
from winnowed.workspace import Workspace
from winnowed.write.reconcile import Briefing, moves
from winnowed.write.reconcile.drafting import as_memory
from winnowed.write.reconcile.hiding import hide_turns
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.resettling import Resettling, version_of
from winnowed.write.reconcile.settling import fate_of
from winnowed.write.reconcile.verdicts import same_words
from winnowed.write.reconcile.withdrawing import withdraw

_READ_AGAIN = "read again"


def apply(
    workspace: Workspace, tx: Transaction, past: Past, matching: Matching, briefing: Briefing
) -> list[Reread]:
    ledger = Ledger(tx, utc_now())
    for memory_id in sorted(matching.wrongly_replaced):
        _restore(ledger, memory_id)
    for message, ids in matching.off_the_record:
        change = withdraw(ledger, ids, message.at, request=message, as_if_unsaid=True)
        hide_turns(ledger, [message], None, change)
    held = {
        at: _restate(workspace, ledger, past, id, found)
        for at, id in matching.held.items()
        if isinstance(found := matching.findings[at], Candidate)
    }
    versions = {held[at]: id for at, id in matching.held.items() if held[at] != id}

    @cache
    def is_spared(memory_id: str) -> bool:
        return bool(by_hand(tx, memories.by_ids(tx, [memory_id])))

    results = Resettling(workspace, ledger, briefing, held, is_spared).settle()
    for memory_id in matching.junk:
        _archive(ledger, memory_id)
    edited = ledger.edited()
    before = {each.id: each for each in memories.by_ids(tx, (each.id for each in edited))}
    ledger.write()

    fates = [fate_of(each, "reconcile", results[at]) for at, each in enumerate(matching.findings)]
    unchanged = {at for at, id in matching.held.items() if held[at] == id}
    _record(tx, past, [each for at, each in enumerate(fates) if at not in unchanged], versions)
    hidden = [Reread("withdrawn", m.key, m.text) for m, ids in matching.off_the_record if not ids]
    return [*_report(edited, before, versions, matching.junk, ledger), *hidden]


def _restore(ledger: Ledger, memory_id: str) -> None:
    """It holds again, and with its own earlier versions it leaves the other's history."""
    change, versions = ledger.begin("reread"), ledger.versions(ledger.get(memory_id).lineage)
    own = [memory_id]
    for later in own:
        own += [each.id for each in versions if each.superseded_by == later and each.id not in own]
    for group in (own, [each.id for each in versions if each.id not in own]):
        for id in group:
            ledger.amend(id, change, lineage=min(group))
    ledger.amend(memory_id, change, status="active", superseded_by=None, valid_to=None, ending=None)


def _restate(
    workspace: Workspace, ledger: Ledger, past: Past, memory_id: str, candidate: Candidate
) -> str:
    """Returns the id of the memory that now has these words."""
    old = ledger.get(memory_id)
    fresh = as_memory(candidate, workspace.scope, workspace.settings, ledger.now)
    if _reads_the_same(old.text, fresh.text) and fresh.occurred in (old.occurred, None):
        # News that moved or called off a plan has its form from that.
        form = fresh.form if old.lineage == old.id else old.form
        if (old.form, old.attribute) != (form, fresh.attribute):
            ledger.amend(old.id, ledger.begin("reread"), form=form, attribute=fresh.attribute)
        return old.id
    origin = past.origins[old.id]
    repeats = [
        source
        for source in old.sources
        if source.message_key != origin.message_key
        and (source.message_key in past.told_in[old.id] or source.session_id != origin.session_id)
    ]
    read = {name: getattr(fresh, name) for name in ("speaker", "authority")}
    if not old.repetitions:  # Or somebody may have set these, and it would not show.
        read |= {"type": fresh.type, "category": fresh.category}
    version = memories.citing(replace(version_of(old, fresh), **read), [*fresh.sources, *repeats])
    change = ledger.begin("reread")
    ledger.add_stated(version, candidate, change)
    moves.reword(ledger, old.id, version.id, change)
    return version.id


def _reads_the_same(one: str, other: str) -> bool:
    """An earlier release put in the apostrophes that the speaker left out."""
    return same_words(*(text.replace("'", "").replace("’", "") for text in (one, other)))


def _archive(ledger: Ledger, memory_id: str) -> None:
    """Not one that has replaced another, since it tells of a change whatever else it is."""
    memory = ledger.get(memory_id)
    has_replaced = any(
        each.superseded_by == memory_id and each.valid_to != each.valid_from
        for each in ledger.versions(memory.lineage)
    )
    if memory.status == "active" and not has_replaced:
        ledger.amend(memory_id, ledger.begin("reread"), status="archived")


def _record(
    tx: Transaction, past: Past, fates: Sequence[Fate], versions: Mapping[str, str]
) -> None:
    """A memory's tellings are what `forget` follows. A refusal that no longer stands goes."""
    new = [
        replace(fate, outcome="refines", reason=_READ_AGAIN, target_id=versions[fate.memory_id])
        if fate.memory_id in versions and fate.memory_id and fate.outcome == "new"
        else fate
        for fate in fates
        if fate.outcome != "rejected"
    ]
    overturned = [
        row.id
        for row in past.decisions
        if row.outcome == "rejected"
        and any(
            each.message_key == row.message_key and each.start < row.end and row.start < each.end
            for each in new
        )
    ]
    decisions.erase(tx, overturned, (), {})
    decisions.record(tx, new)


def _report(
    edited: Sequence[Memory],
    before: Mapping[str, Memory],
    versions: Mapping[str, str],
    junk: Mapping[str, str],
    ledger: Ledger,
) -> Iterator[Reread]:
    for memory in edited:
        was = before.get(versions.get(memory.id, memory.id))
        if was is None:
            yield Reread("added", memory.id, memory.text)
            continue
        if memory.id in versions:
            yield Reread("reworded", memory.id, memory.text, was.text)
        if memory.status != was.status and memory.id not in versions.values():
            kind: RereadKind = "restored" if memory.status == "active" else memory.status
            successor = memory.superseded_by and ledger.get(memory.superseded_by).text
            why = junk.get(memory.id) if kind == "archived" else successor
            yield Reread(kind, memory.id, memory.text, why)
