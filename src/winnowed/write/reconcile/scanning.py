"""Compare stored memories with each other: the store-time layer of the guard."""

from typing import Annotated

from pydantic import Field

from winnowed.domain.reviews import Contradiction
from winnowed.domain.time import utc_now
from winnowed.store import memories, reviews
from winnowed.store.schema.memories import memories as memory_table
from winnowed.store.schema.memories import reviews as review_table
from winnowed.workspace import Workspace
from winnowed.write.reconcile.judge.alignment import align
from winnowed.write.reconcile.judge.near_misses import near_miss
from winnowed.write.reconcile.judge.relations import AGREEING, Verdict
from winnowed.write.reconcile.judge.verdicts import may_bear
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.nominees import Nominator
from winnowed.write.reconcile.policy import judge_for, rule, same_setting

_NOMINEES = 12
_NEAR_MISS = 0.3
"""The score of a pair that differs in one detail, which lists it after likely changes."""


def contradictions(
    workspace: Workspace, *, newest: Annotated[int, Field(ge=1, le=2**31)] = 10_000
) -> list[Contradiction]:
    """Pairs of active memories that cannot both hold, the surest first.

    Each of the `newest` memories is compared with its likes in the whole store. A pair that a
    review chose to keep is left out.
    """
    judge = judge_for(workspace)
    found: dict[tuple[str, str], Verdict] = {}
    with workspace.read() as tx:
        ledger = Ledger(tx, utc_now())
        nominator = Nominator(workspace, ledger, judge)
        active = tx.select(memory_table, memory_table.c.id).where(memory_table.c.status == "active")
        ids = [row.id for row in tx.rows(active.order_by(memory_table.c.id.desc()).limit(newest))]
        for memory_id in nominator.readings(ids):
            readings = nominator.readings([memory_id, *nominator.near(memory_id, _NOMINEES)])
            others = (ledger.peek(each) for each in readings if each != memory_id)
            pairs = [
                sorted((other, ledger.peek(memory_id)), key=lambda each: (each.said_at, each.id))
                for other in others
                if other.status == "active"
            ]
            read = [(readings[old.id], readings[new.id]) for old, new in pairs]
            for (old, new), both, verdict in zip(pairs, read, judge.compare(read), strict=True):
                ruled = rule(verdict, old, new, workspace.settings)
                if ruled.relation == "unrelated" and same_setting(old, new):
                    reason = may_bear(*both) and near_miss(align(*both))
                    ruled = Verdict("uncertain", _NEAR_MISS, reason) if reason else ruled
                found[old.id, new.id] = ruled
        for kept in reviews.find(tx, review_table.c.status == "kept_both"):
            found.pop((kept.old.id, kept.new.id), None)
        clashes = {
            pair: v for pair, v in found.items() if v.relation not in ("unrelated", *AGREEING)
        }
        whole = {m.id: m for m in memories.by_ids(tx, (each for pair in clashes for each in pair))}
    listed = (
        Contradiction(whole[old], whole[new], v.score, v.reason)
        for (old, new), v in clashes.items()
    )
    return sorted(listed, key=lambda each: -each.score)
