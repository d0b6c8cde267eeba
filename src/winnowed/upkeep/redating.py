"""Mend the date of a memory, and move it to its place among the versions of its fact."""

from datetime import datetime
from itertools import pairwise

from winnowed.domain.memory import Memory
from winnowed.domain.time import Timing
from winnowed.write.reconcile.ledger import Ledger


def redate(ledger: Ledger, memory_id: str, at: datetime, timing: Timing) -> None:
    """`timing` is what the memory's words mean when they are said at that time."""
    old = ledger.get(memory_id)
    # A later repeat still counts, unless its date is one that cannot have come yet.
    repeated = old.said_at < old.last_said_at <= ledger.now
    ledger.amend(
        memory_id,
        None,
        said_at=at,
        last_said_at=max(at, old.last_said_at) if repeated else at,
        occurred=timing.occurred,
        valid_from=timing.valid_from or min(timing.occurred.start if timing.occurred else at, at),
        valid_to=timing.valid_to if old.status == "active" else old.valid_to,
    )
    if old.status == "active" or (old.status == "superseded" and _once_held(old)):
        _reorder(ledger, memory_id)


def _once_held(version: Memory) -> bool:
    """An earlier wording never held by itself, and moves with the version that stands for it."""
    return version.valid_to != version.valid_from


def _reorder(ledger: Ledger, memory_id: str) -> None:
    chain = _chain(ledger, memory_id)
    if len(chain) < 2:
        return
    head, moved = chain[-1], ledger.get(memory_id)
    others = [each for each in chain if each.id != memory_id]
    place = sum(each.said_at <= moved.last_said_at for each in others)
    ordered = [*others[:place], moved, *others[place:]]
    for version, later in pairwise(ordered):
        if version.superseded_by != later.id or memory_id in (version.id, later.id):
            until = min(max(later.valid_from, version.last_said_at), later.said_at)
            ledger.amend(
                version.id,
                None,
                status="superseded",
                superseded_by=later.id,
                valid_to=max(until, version.valid_from),
            )
    if ordered[-1].id != head.id:
        state = {"status": head.status, "superseded_by": head.superseded_by}
        ledger.amend(ordered[-1].id, None, valid_to=None, **state)


def _chain(ledger: Ledger, memory_id: str) -> list[Memory]:
    """The versions that replaced one another, through this one, in their present order."""
    versions = {each.id: each for each in ledger.versions(ledger.get(memory_id).lineage)}
    chain = [versions.pop(memory_id)]
    while later := versions.pop(chain[-1].superseded_by or "", None):
        chain.append(later)
    replaced = [v for v in versions.values() if v.status == "superseded" and _once_held(v)]
    earlier = {each.superseded_by: each for each in sorted(replaced, key=lambda v: v.said_at)}
    chain.reverse()
    while before := earlier.pop(chain[-1].id, None):
        chain.append(before)
    return chain[::-1]
