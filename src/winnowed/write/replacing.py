"""A caller's word on which memories a new one replaces, and the memories to ask about."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from winnowed.domain.memory import Memory
from winnowed.errors import ConflictError
from winnowed.store import entries, memories
from winnowed.workspace import Workspace
from winnowed.write.reconcile import moves, nominees
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.policy import covers, entrenchment

_LEAST_NEARNESS = 0.45


def check_replaceable(old: Memory) -> None:
    if old.status not in ("active", "archived"):
        later = f" Name its later version, {old.superseded_by}." if old.superseded_by else ""
        raise ConflictError(f"Not stored: {old.id} is already {old.status}.{later}")


def replace_with(ledger: Ledger, new_id: str, old_ids: Sequence[str]) -> None:
    """One that is pinned, from a stronger source or seen more widely goes to review instead."""
    for old_id in dict.fromkeys(old_ids):
        old, new = ledger.get(old_id), ledger.get(new_id)
        if old_id == new_id or old.status not in ("active", "archived"):
            continue
        if entrenchment(new) >= entrenchment(old) and covers(new, old):
            moves.supersede(ledger, old_id, new_id, ledger.begin("supersede"))
        elif old_id not in (rival.id for rival in new.possibly_replaces):
            ledger.queue(old_id, new_id, "said to replace a memory that it may not", 1.0)


def related(
    workspace: Workspace, id: str, *, limit: Annotated[int, Field(ge=1, le=20)] = 5
) -> list[Memory]:
    """Other active memories on a memory's topic, the nearest first. It may have outdated them."""
    with workspace.read() as tx:
        memory, index = memories.get(tx, id), workspace.index(tx)
        vector, topic = entries.meanings_of(tx, id)
        topics = nominees.near_to(index, tx.scope, memory.text, vector, topic, memory.said_at)
        found = [each for each in memories.by_ids(tx, topics) if each.status == "active"]

    def nearness(other: Memory) -> float:
        its_topic = topics[other.id]
        its_topic = np.zeros_like(topic) if its_topic is None else its_topic
        return nominees.nearness(memory.text, topic, other.text, its_topic)

    near = [each for each in found if each.id != id and nearness(each) >= _LEAST_NEARNESS]
    return sorted(near, key=nearness, reverse=True)[:limit]
