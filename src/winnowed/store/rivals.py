"""Possible changes: pairs of active memories that an open review links.

They are read from the reviews and the memories' present status, so no route by which a memory
stops being active can leave a mark behind.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, bindparam, select, union

from winnowed.domain.memory import Rival
from winnowed.domain.time import in_offset
from winnowed.store.schema.memories import memories, reviews
from winnowed.store.transaction import Transaction, in_chunks, in_scope

_FEW = 500
"""For more memories than this, it is quicker to read every open review."""
_IDS = bindparam("ids", expanding=True, type_=memories.c.id.type)
_PAIRS = select(*reviews.c["id", "old_id", "new_id", "status"]).where(*in_scope(reviews))
_OPEN = _PAIRS.where(reviews.c.status == "open")
_TOUCHING = union(*(_PAIRS.where(side.in_(_IDS)) for side in reviews.c["old_id", "new_id"]))
_SIDES = select(
    *memories.c["id", "text", "status", "said_at", "utc_offset", "speaker", "agent_id", "project"]
).where(*in_scope(memories), memories.c.id.in_(_IDS))


@dataclass(slots=True)
class Rivals:
    earlier: list[Rival] = field(default_factory=list)
    later: list[Rival] = field(default_factory=list)

    def as_fields(self) -> dict[str, Any]:
        """For a memory or a hit."""
        return {"possibly_replaces": tuple(self.earlier), "possibly_replaced_by": tuple(self.later)}


def of(tx: Transaction, ids: Collection[str] | None = None) -> dict[str, Rivals]:
    """By id, for those of the memories that have any, and perhaps for others. Newest first."""
    if ids is None or len(ids) > _FEW:
        pairs = list(tx.rows(_OPEN))
    else:
        touching = tx.rows(_TOUCHING, ids=list(ids)) if ids else ()
        pairs = [pair for pair in touching if pair.status == "open"]
    sides = {
        row.id: row
        for chunk in in_chunks({side for pair in pairs for side in (pair.old_id, pair.new_id)})
        for row in tx.rows(_SIDES, ids=chunk)
        if row.status == "active" and tx.scope.sees(row.agent_id, row.project)
    }
    found: dict[str, Rivals] = defaultdict(Rivals)
    distinct = {(pair.old_id, pair.new_id): pair.id for pair in sorted(pairs, reverse=True)}
    for (old, new), review_id in distinct.items():
        if old in sides and new in sides:
            found[old].later.append(_rival(sides[new], review_id))
            found[new].earlier.append(_rival(sides[old], review_id))
    return dict(found)


def _rival(row: Row[Any], review_id: str) -> Rival:
    return Rival(row.id, row.text, in_offset(row.said_at, row.utc_offset), review_id, row.speaker)
