"""A picture of the entities: their relations, and the looser ties that most chats give."""

from dataclasses import dataclass
from itertools import combinations
from typing import Annotated

from pydantic import Field

from winnowed.domain.entities import Entity, Relation
from winnowed.domain.lessons import AGENT
from winnowed.recall.entities.browsing import OWNER_ENTITY, graph
from winnowed.store import entities as stored
from winnowed.store import memories
from winnowed.store.transaction import Transaction
from winnowed.text.aliases import alias_key
from winnowed.workspace import Workspace

SPEAKER_PREFIX = "speaker:"
SAMPLED = 20
"""Ties are looked for in this many of each entity's newest memories."""


@dataclass(frozen=True, slots=True)
class EntityMap:
    entities: tuple[Entity, ...]
    """A speaker whom no memory names has the id `speaker:NAME`."""
    relations: tuple[Relation, ...]
    ties: tuple[tuple[str, str], ...]
    """Pairs with no relation between them: one memory names both, or one spoke of the other."""
    past_relations: tuple[Relation, ...] = ()
    past_entities: tuple[Entity, ...] = ()


def entity_map(
    workspace: Workspace,
    entity: str | None = None,
    *,
    limit: Annotated[int, Field(ge=1, le=200)] = 40,
) -> EntityMap:
    """`graph`, and also who spoke of each entity and which are named together."""
    stated = graph(workspace, entity, limit=limit)
    shown = {each.id: each for each in stated.entities}
    with workspace.read() as tx:
        groups, speakers = _named_together(tx, list(shown))
        missing = dict.fromkeys(each for group in groups for each in group if each not in shown)
        if entity is not None and missing:
            room = max(0, limit - len(shown))
            others = stored.listing(tx, ids=list(missing), limit=room)
            shown |= {each.id: each for each in others}
    shown = {each.id: each for each in speakers[:limit]} | shown
    related = {
        frozenset((each.subject_id, each.object_id))
        for each in (*stated.relations, *stated.past_relations)
    }
    pairs = (pair for group in groups for pair in combinations(sorted(group & shown.keys()), 2))
    ties = {pair for pair in pairs if frozenset(pair) not in related}
    former = tuple(each for each in stated.past_entities if each.id not in shown)
    return EntityMap(
        tuple(shown.values()), stated.relations, tuple(sorted(ties)), stated.past_relations, former
    )


def memory_entities(workspace: Workspace, id: str) -> list[Entity]:
    """The entities that a memory names, by name."""
    with workspace.read() as tx:
        return stored.of_memory(tx, memories.get(tx, id).id)


def _named_together(tx: Transaction, ids: list[str]) -> tuple[list[set[str]], list[Entity]]:
    """For each sampled memory, the ids of its speaker and of what it names. And the speakers."""
    sampled = {memory_id for _, memory_id in stored.mentioning(tx, ids, SAMPLED)}
    said_by = {
        row.id: row.speaker
        for row in memories.gists(tx, sampled)
        if row.status == "active" and tx.scope.sees(row.agent_id, row.project)
        if (row.form, row.speaker) != ("lesson", AGENT)
    }
    speakers = {name: _speaker(tx, name) for name in dict.fromkeys(said_by.values())}
    groups = {memory_id: {speakers[name].id} for memory_id, name in said_by.items()}
    for mention in stored.mentions_in(tx, groups):
        groups[mention.memory_id].add(mention.entity_id)
    return list(groups.values()), list(speakers.values())


def _speaker(tx: Transaction, name: str | None) -> Entity:
    if name is None:
        return OWNER_ENTITY
    ids = [each.entity.id for each in stored.aliases(tx, [alias_key(name)]) if each.exact]
    known = stored.listing(tx, ids=ids, limit=1) if ids else []
    return known[0] if known else Entity(SPEAKER_PREFIX + name, name, "person")
