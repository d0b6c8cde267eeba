"""Draw bounded samples of memories from two adjacent windows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random
from typing import TypeVar

from winnowed.domain.entities import OWNER
from winnowed.store import drift, entities, memories
from winnowed.store.index import ScopeIndex
from winnowed.store.transaction import Transaction
from winnowed.upkeep.drift.detectors import MIN_GROUPS, Observation

T = TypeVar("T")
SAMPLE = 400
ENTITY_SAMPLE = 60
MOST_ENTITIES = 10
"""Each further entity weakens the test of all the others."""


@dataclass(frozen=True, slots=True)
class Windows:
    sample: list[Observation]
    by_entity: dict[str, list[Observation]]
    memory_ids: frozenset[str]


def draw(tx: Transaction, index: ScopeIndex, end: datetime, window: timedelta) -> Windows:
    learned = drift.learned_between(tx, end - 2 * window, end)
    recent = {row.id: row.said_at > end - window for row in learned}
    # A session that runs for weeks is a conversation a day.
    group = {row.id: f"{row.session_id or row.id} {row.said_at.date()}" for row in learned}
    named: dict[str, set[str]] = defaultdict(set)
    for memory_id, entity_id in drift.mentions_between(tx, end - 2 * window, end):
        named[memory_id] |= {entity_id} - {OWNER}

    def from_each_window(ids: Sequence[str], most: int) -> list[str]:
        sides = ([each for each in ids if recent[each] == side] for side in (False, True))
        return [each for side in sides for each in _spread(side, most)]

    sampled = from_each_window(list(recent), SAMPLE)
    counts = Counter((entity, recent[each]) for each in recent for entity in named[each])
    support = {entity: min(counts[entity, False], counts[entity, True]) for entity, _ in counts}
    about = {
        entity: from_each_window([each for each in recent if entity in named[each]], ENTITY_SAMPLE)
        for entity in sorted(support, key=lambda each: (-support[each], each))[:MOST_ENTITIES]
        if support[entity] >= MIN_GROUPS
    }

    ids = frozenset(sampled).union(*about.values())
    vectors = index.memory_vectors(list(ids))
    observed = {
        row.id: Observation(recent[row.id], group[row.id], row.text, row.type, vectors[row.id])
        for row in memories.gists(tx, ids)
        if row.id in vectors
    }
    by_entity = {}
    for entity, chosen in about.items():
        links = {each: named[each] - {entity} for each in chosen}
        for relation in entities.relations_from(tx, chosen):
            links[relation.memory_id].add(
                f"{relation.subject_id} {relation.predicate} {relation.object_id}"
            )
        by_entity[entity] = [
            replace(observed[each], relations=frozenset(links[each]))
            for each in chosen
            if each in observed
        ]
    return Windows([observed[each] for each in sampled if each in observed], by_entity, ids)


def _spread(items: Sequence[T], most: int) -> Sequence[T]:
    """Not every nth, which would fall into step with a source that repeats itself."""
    places = Random(0).sample(range(len(items)), min(most, len(items)))
    return [items[place] for place in sorted(places)]
