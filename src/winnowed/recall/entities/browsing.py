"""List entities, and explore their relations."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from winnowed.domain.entities import OWNER, Entity, EntityKind, Graph, Relation
from winnowed.domain.memory import Memory
from winnowed.domain.paging import Count
from winnowed.domain.rivalry import later_first
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, NotFoundError
from winnowed.recall.entities.standing import sorted_by_standing
from winnowed.store import entities as stored
from winnowed.store import memory_lists
from winnowed.store.transaction import Transaction
from winnowed.text.aliases import alias_key
from winnowed.workspace import Workspace

OWNER_ENTITY = Entity(OWNER, "You", "person")


def entities(
    workspace: Workspace,
    *,
    name: str | None = None,
    kind: EntityKind | None = None,
    past: bool = False,
    limit: Count | None = None,
    offset: Count = 0,
) -> list[Entity]:
    """The entities that active memories name, the most mentioned first. `name` may be a part.

    With `past`, memories that were changed, ended or archived count too.
    """
    part = alias_key(name) if name else None
    with workspace.read() as tx:
        return stored.listing(tx, kind=kind, key_part=part, limit=limit, offset=offset, past=past)


def entity_memories(
    workspace: Workspace, entity: str, *, past: bool = False, limit: Count = 100
) -> list[Memory]:
    """The newest active memories that name an entity, given by id or by name.

    With `past`, those that were changed, ended or archived, in their place.
    """
    with workspace.read() as tx:
        found = memory_lists.naming(tx, find_entity(tx, entity).id, past=past, limit=limit)
    return later_first(found)


def graph(
    workspace: Workspace,
    entity: str | None = None,
    *,
    hops: Annotated[int, Field(ge=0, le=6)] = 2,
    limit: Annotated[int, Field(ge=1, le=5_000)] = 100,
) -> Graph:
    """Entities and their relations, present and past: around one entity, or the most mentioned."""
    with workspace.read() as tx:
        focus = None if entity is None else find_entity(tx, entity).id
        if focus is None:
            nodes = stored.listing(tx, limit=limit)
        else:
            ids = _around(tx, focus, hops, limit)
            nodes = stored.listing(tx, ids=ids)
        shown = {OWNER, *(node.id for node in nodes)}
        present, past = sorted_by_standing(tx, {*shown, focus or OWNER}, utc_now())
        edges = [edge for edge in present if edge.object_id in shown]
        past = [edge for edge in past if focus is None or focus in _ends([edge])][:limit]
        shown = {node.id for node in nodes} | {OWNER} & _ends(edges)
        gone = ({focus or OWNER} | _ends(past)) - shown
        former = stored.listing(tx, ids=gone, past=True)
    nodes = [OWNER_ENTITY, *nodes] if OWNER in shown else nodes
    former = [OWNER_ENTITY, *former] if OWNER in _ends(past) - shown else former
    return Graph(tuple(nodes), tuple(edges), tuple(past), tuple(former))


def _ends(edges: Iterable[Relation]) -> set[str]:
    return {end for edge in edges for end in (edge.subject_id, edge.object_id)}


def _around(tx: Transaction, start: str, hops: int, limit: int) -> list[str]:
    reached, frontier = {start: None}, [start]
    for _ in range(hops):
        edges = stored.relations_of(tx, frontier)
        ends = (end for edge in edges for end in (edge.subject_id, edge.object_id))
        frontier = [end for end in dict.fromkeys(ends) if end not in reached][
            : limit - len(reached)
        ]
        reached |= dict.fromkeys(frontier)
    return list(reached)


def find_entity(tx: Transaction, entity: str) -> Entity:
    if entity == OWNER:
        return OWNER_ENTITY
    aliases = stored.aliases(tx, [alias_key(entity)])
    ids = [each.entity.id for each in aliases if each.exact] or [each.entity.id for each in aliases]
    meant = [entity, *ids]
    found = stored.listing(tx, ids=meant) or stored.listing(tx, ids=meant, past=True)
    if not found:
        raise NotFoundError(f"No entity is called {entity!r} here. List the entities to find it.")
    found = [each for each in found if alias_key(each.name) == alias_key(entity)] or found
    if len(found) > 1:
        listed = ", ".join(f"{each.id} ({each.name})" for each in found)
        raise ConflictError(f"Several entities are called {entity!r}. Give an id: {listed}.")
    return found[0]
