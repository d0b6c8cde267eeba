"""Memories, reviews and entities."""

from winnowed.api import lookup
from winnowed.api.operation import reads, writes
from winnowed.recall import listing
from winnowed.recall.entities import browsing, mapping
from winnowed.recall.related import related
from winnowed.upkeep import editing, overview
from winnowed.upkeep import entities as entity
from winnowed.upkeep import reviews as review
from winnowed.upkeep.refreshing import then_refresh
from winnowed.write import remembering
from winnowed.write.reconcile import scanning


class MemoryOperations:
    remember = writes(remembering.remember)
    update = writes(then_refresh(editing.update))
    pin = writes(editing.pin)
    retract = writes(then_refresh(editing.retract))
    withdraw = writes(then_refresh(editing.withdraw))
    get = reads(lookup.get)
    history = reads(lookup.history)
    memories = reads(listing.memories)
    evidence = reads(overview.evidence)
    related = reads(related)

    reviews = reads(review.reviews)
    accept = writes(then_refresh(review.accept))
    reject = writes(then_refresh(review.reject))
    keep_both = writes(review.keep_both)
    rescue = writes(review.rescue)
    changes = reads(review.changes)
    undo = writes(then_refresh(review.undo))
    contradictions = reads(scanning.contradictions)

    entities = reads(browsing.entities)
    entity_memories = reads(browsing.entity_memories)
    memory_entities = reads(mapping.memory_entities)
    graph = reads(browsing.graph)
    merge_entities = writes(entity.merge_entities)
    split_entity = writes(entity.split_entity)
