"""Memories, reviews and entities."""

from winnowed.api import lookup
from winnowed.api.operation import reads, writes
from winnowed.upkeep.refreshing import then_refresh
from winnowed.write import memories as memory
from winnowed.write import replacing
from winnowed.write import reviews as review
from winnowed.write.entities import editing
from winnowed.write.reconcile import scanning


class MemoryOperations:
    remember = writes(memory.remember)
    update = writes(then_refresh(memory.update))
    pin = writes(memory.pin)
    retract = writes(then_refresh(memory.retract))
    withdraw = writes(then_refresh(memory.withdraw))
    get = reads(lookup.get)
    history = reads(lookup.history)
    memories = reads(memory.memories)
    related = reads(replacing.related)

    reviews = reads(review.reviews)
    accept = writes(then_refresh(review.accept))
    reject = writes(then_refresh(review.reject))
    keep_both = writes(review.keep_both)
    rescue = writes(review.rescue)
    changes = reads(review.changes)
    undo = writes(then_refresh(review.undo))
    contradictions = reads(scanning.contradictions)

    entities = reads(editing.entities)
    entity_memories = reads(editing.entity_memories)
    graph = reads(editing.graph)
    merge_entities = writes(editing.merge_entities)
    split_entity = writes(editing.split_entity)
