"""Pair up stored memories that may bear on one another, for work on a whole store."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from winnowed.domain.memory import Memory
from winnowed.domain.time import utc_now
from winnowed.store import consolidation, memories
from winnowed.store.index.neighbours import nearest_pairs
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe
from winnowed.write.reconcile import nominees
from winnowed.write.reconcile.odds import Claim
from winnowed.write.reconcile.verdicts import plain_words

_AT_ONCE = 256
_NEAR = 0.85
"""Each pair costs a pass of the judge, and the less near were weighed when they were written."""
_MOST = 3


@dataclass(frozen=True, slots=True, eq=False)
class Standing:
    memory: Memory
    claim: Claim


def standing(workspace: Workspace, tx: Transaction) -> dict[str, Standing]:
    """The active memories, by id, in the order that they were said."""
    active, index = consolidation.active(tx), workspace.index(tx)
    listed = memories.with_sources(tx, [each.memory for each in active])
    statements = {each.memory.id: each.statement or each.memory.text for each in active}
    with index.lock:
        places = {id: row for id in statements if (row := index.row_of.get(id))}
        topics = {
            id: index.topics.of(row) for id, row in places.items() if row not in index.topics.unread
        }
    unread = sorted(statements.keys() - topics.keys())
    for start in range(0, len(unread), _AT_ONCE):
        ids = unread[start : start + _AT_ONCE]
        described = describe(workspace, [statements[id] for id in ids], utc_now())
        topics |= {id: each.topic for id, (each, _) in zip(ids, described, strict=True)}
    return {
        m.id: Standing(m, Claim(statements[m.id], topics[m.id], m.attribute, m.form, m.speaker))
        for m in listed
    }


def alike_pairs(active: Mapping[str, Standing], asking: Set[str]) -> list[tuple[str, str]]:
    """The ids of an earlier and a later memory, of which at least one is `asking`."""
    listed = list(active.values())
    asks = np.array([each.memory.id in asking for each in listed], np.bool_)
    near = nearest_pairs(np.array([each.claim.topic for each in listed]), asks, _MOST).tolist()
    pairs = {(old, new) for old, new in near if _are_near(listed[old], listed[new])}
    pairs |= {(old, new) for old, new in _worded_alike(listed) if asks[old] or asks[new]}
    return [(listed[old].memory.id, listed[new].memory.id) for old, new in sorted(pairs)]


def _are_near(one: Standing, other: Standing) -> bool:
    old, new = one.claim, other.claim
    near = nominees.nearness(old.statement, old.topic, new.statement, new.topic) >= _NEAR
    return near and nominees.may_meet(one.memory, other.memory)


def _worded_alike(listed: Sequence[Standing]) -> Iterator[tuple[int, int]]:
    last: dict[object, int] = {}
    for place, each in enumerate(listed):
        words = plain_words(each.claim.statement), each.memory.speaker
        # One in another project must not hide one that it could merge with.
        for key in (words, (*words, each.memory.agent_id, each.memory.project)):
            if key in last:
                yield last[key], place
            last[key] = place
