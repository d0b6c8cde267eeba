"""List, explore, merge and split entities."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from winnowed.domain.entities import OWNER, Entity, EntityKind, Graph, Mention, Relation
from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.domain.paging import Count
from winnowed.domain.rivalry import later_first
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, InputError, NotFoundError
from winnowed.store import entities as stored
from winnowed.store import memories
from winnowed.store.schema import entities as tables
from winnowed.store.schema.memories import memories as memory_table
from winnowed.store.transaction import Condition, Transaction, in_chunks
from winnowed.text.aliases import alias_key, possible_keys
from winnowed.workspace import Workspace
from winnowed.write.entities.standing import sorted_by_standing

_OWNER = Entity(OWNER, "You", "person")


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
    with workspace.read() as tx:
        conditions: list[Condition] = [tables.entities.c.kind == kind] if kind else []
        if name:
            aliases = tx.select(tables.entity_aliases, tables.entity_aliases.c.entity_id)
            is_exact = tables.entity_aliases.c.name.is_not(None)
            alike = tables.entity_aliases.c.key.contains(alias_key(name), autoescape=True)
            conditions.append(tables.entities.c.id.in_(aliases.where(alike, is_exact)))
        return stored.listing(tx, *conditions, limit=limit, offset=offset, past=past)


def entity_memories(
    workspace: Workspace, entity: str, *, past: bool = False, limit: Count = 100
) -> list[Memory]:
    """The newest active memories that name an entity, given by id or by name.

    With `past`, those that were changed, ended or archived, in their place.
    """
    with workspace.read() as tx:
        named = tx.select(tables.mentions, tables.mentions.c.memory_id)
        named = named.where(tables.mentions.c.entity_id == _find(tx, entity).id)
        standing = stored.ONCE_HELD if past else memory_table.c.status == "active"
        found = memories.find(
            tx, memory_table.c.id.in_(named), standing, limit=limit, newest_first=True
        )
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
        focus = None if entity is None else _find(tx, entity).id
        if focus is None:
            nodes = stored.listing(tx, limit=limit)
        else:
            ids = _around(tx, focus, hops, limit)
            nodes = stored.listing(tx, tables.entities.c.id.in_(ids))
        shown = {OWNER, *(node.id for node in nodes)}
        present, past = sorted_by_standing(tx, {*shown, focus or OWNER}, utc_now())
        edges = [edge for edge in present if edge.object_id in shown]
        past = [edge for edge in past if focus is None or focus in _ends([edge])][:limit]
        shown = {node.id for node in nodes} | {OWNER} & _ends(edges)
        gone = tables.entities.c.id.in_(({focus or OWNER} | _ends(past)) - shown)
        former = stored.listing(tx, gone, past=True)
    nodes = [_OWNER, *nodes] if OWNER in shown else nodes
    former = [_OWNER, *former] if OWNER in _ends(past) - shown else former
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


def merge_entities(workspace: Workspace, keep: str, other: str) -> Entity:
    """Make two entities one, given by id or by name. `split_entity` reverses it."""
    with workspace.write() as tx:
        kept, merged = _find(tx, keep), _find(tx, other)
        if kept.id == merged.id:
            raise InputError(f"{keep!r} and {other!r} are already the same entity.")
        if OWNER in (kept.id, merged.id):
            raise InputError("The owner cannot be merged. List the name in `owner_names` instead.")
        named = stored.mentions_where(tx, tables.mentions.c.entity_id == merged.id)
        _move(tx, named, merged.id, kept.id)
        if kept.kind == "thing":
            stored.describe(tx, kept.id, kept.name, merged.kind)
        return _find(tx, kept.id)


def split_entity(
    workspace: Workspace,
    entity: str,
    *,
    alias: str | Sequence[str] | None = None,
    memory_ids: Sequence[str] = (),
    kind: EntityKind | None = None,
) -> Entity:
    """Give a new entity the mentions that use an `alias`, or those in `memory_ids`. Returns it.

    It is of the same kind, unless `kind` is given.
    """
    names = [alias] if isinstance(alias, str) else list(alias or ())
    with workspace.write() as tx:
        whole = _find(tx, entity)
        named = stored.mentions_where(tx, tables.mentions.c.entity_id == whole.id)
        chosen = {memories.get(tx, each).id for each in memory_ids}
        leaving = {name.casefold() for name in names}
        moving = [m for m in named if m.memory_id in chosen or m.name.casefold() in leaving]
        staying = set(named) - set(moving)
        part_id = new_id("ent")
        shared = _also_naming(tx, staying, names, part_id)
        if not (moving or shared) or not staying:
            raise InputError(
                f"A split must take some mentions of {whole.name!r} and leave some. "
                "Name one of its aliases, or some of its memories."
            )
        name = max((each.name for each in (*moving, *shared)), key=len)
        part = Entity(part_id, name, kind or whole.kind)
        stored.insert(tx, [part], utc_now())
        stored.link(tx, shared, ())
        _move(tx, moving, whole.id, part.id)
        return next(iter(stored.listing(tx, tables.entities.c.id == part.id)), part)


def _also_naming(
    tx: Transaction, named: Collection[Mention], names: Sequence[str], entity_id: str
) -> list[Mention]:
    """A memory that named both of two merged entities has only one mention left."""
    if not names:
        return []
    texts = {row.id: row.text for row in memories.rows_by_ids(tx, (m.memory_id for m in named))}
    found = []
    for mention in named:
        rest = possible_keys(texts[mention.memory_id].replace(mention.name, " "))
        if name := next((name for name in names if alias_key(name) in rest), None):
            found.append(Mention(entity_id, mention.memory_id, name))
    return found


def _move(tx: Transaction, named: Sequence[Mention], source: str, to: str) -> None:
    """Hand mentions of one entity to another, with the relations that their memories state."""

    def moved(end: str) -> str:
        return to if end == source else end

    for chunk in in_chunks(mention.memory_id for mention in named):
        mentions = stored.mentions_where(tx, tables.mentions.c.memory_id.in_(chunk))
        by_key = {
            (moved(m.entity_id), m.memory_id): replace(m, entity_id=moved(m.entity_id))
            # Where a memory names both, the name of the one that is kept comes last, and stays.
            for m in sorted(mentions, key=lambda each: each.entity_id == to)
        }
        relations = {
            Relation(moved(each.subject_id), each.predicate, moved(each.object_id), each.memory_id)
            for each in stored.relations_from(tx, chunk)
        }
        tx.delete(tables.mentions, tables.mentions.c.memory_id.in_(chunk))
        tx.delete(tables.relations, tables.relations.c.memory_id.in_(chunk))
        stored.link(tx, by_key.values(), (r for r in relations if r.subject_id != r.object_id))
    stored.rebuild_names(tx, [source, to])


def _find(tx: Transaction, entity: str) -> Entity:
    if entity == OWNER:
        return _OWNER
    aliases = stored.aliases(tx, [alias_key(entity)])
    ids = [each.entity.id for each in aliases if each.exact] or [each.entity.id for each in aliases]
    meant = tables.entities.c.id.in_([entity, *ids])
    found = stored.listing(tx, meant) or stored.listing(tx, meant, past=True)
    if not found:
        raise NotFoundError(f"No entity is called {entity!r} here. List the entities to find it.")
    found = [each for each in found if alias_key(each.name) == alias_key(entity)] or found
    if len(found) > 1:
        listed = ", ".join(f"{each.id} ({each.name})" for each in found)
        raise ConflictError(f"Several entities are called {entity!r}. Give an id: {listed}.")
    return found[0]
