"""The memories on one memory's topic."""

from typing import Annotated

import numpy as np
from pydantic import Field

from winnowed.domain.memory import Memory
from winnowed.store import entries, memories
from winnowed.workspace import Workspace
from winnowed.write.reconcile import nominees

_LEAST_NEARNESS = 0.45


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
