"""Merge and split entities."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from winnowed.domain.entities import OWNER, Entity, EntityKind, Mention, Relation
from winnowed.domain.ids import new_id
from winnowed.domain.time import utc_now
from winnowed.errors import InputError
from winnowed.indexing.names import rebuild_names
from winnowed.recall.entities.browsing import find_entity
from winnowed.store import entities as stored
from winnowed.store import memories
from winnowed.store.transaction import Transaction, in_chunks
from winnowed.text.aliases import alias_key, possible_keys
from winnowed.workspace import Workspace


def merge_entities(workspace: Workspace, keep: str, other: str) -> Entity:
    """Make two entities one, given by id or by name. `split_entity` reverses it."""
    with workspace.write() as tx:
        kept, merged = find_entity(tx, keep), find_entity(tx, other)
        if kept.id == merged.id:
            raise InputError(f"{keep!r} and {other!r} are already the same entity.")
        if OWNER in (kept.id, merged.id):
            raise InputError("The owner cannot be merged. List the name in `owner_names` instead.")
        named = stored.mentions_of(tx, [merged.id])
        _move(tx, named, merged.id, kept.id)
        if kept.kind == "thing":
            stored.describe(tx, kept.id, kept.name, merged.kind)
        return find_entity(tx, kept.id)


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
        whole = find_entity(tx, entity)
        named = stored.mentions_of(tx, [whole.id])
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
        return next(iter(stored.listing(tx, ids=[part.id])), part)


def _also_naming(
    tx: Transaction, named: Collection[Mention], names: Sequence[str], entity_id: str
) -> list[Mention]:
    """A memory that named both of two merged entities has only one mention left."""
    if not names:
        return []
    texts = {row.id: row.text for row in memories.gists(tx, (m.memory_id for m in named))}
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
        mentions = stored.mentions_in(tx, chunk)
        by_key = {
            (moved(m.entity_id), m.memory_id): replace(m, entity_id=moved(m.entity_id))
            # Where a memory names both, the name of the one that is kept comes last, and stays.
            for m in sorted(mentions, key=lambda each: each.entity_id == to)
        }
        relations = {
            Relation(moved(each.subject_id), each.predicate, moved(each.object_id), each.memory_id)
            for each in stored.relations_from(tx, chunk)
        }
        stored.unlink(tx, chunk)
        stored.link(tx, by_key.values(), (r for r in relations if r.subject_id != r.object_id))
    rebuild_names(tx, [source, to])
