"""Resolve names to entities: by alias, then by likeness. Two entities beat one wrong merge."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from winnowed.domain.entities import OWNER, Entity, EntityKind, Mention, Relation
from winnowed.domain.findings import Candidate
from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.store import entities
from winnowed.store.entities import Alias
from winnowed.store.schema.entities import entity_aliases
from winnowed.store.transaction import Transaction
from winnowed.text.aliases import alias_key, hint_keys
from winnowed.text.spelling import is_respelling
from winnowed.write.entities.relating import SPEAKER, relations_in


def link_entities(
    tx: Transaction, stated: Sequence[tuple[Memory, Candidate]], now: datetime
) -> None:
    """Record the names and relations in new memories, given each with its candidate."""
    names = {name for _, found in stated for name in (*found.names, *found.borrowed)}
    names |= {memory.speaker for memory, _ in stated if memory.speaker}
    if not names:
        return
    directory = _Directory(entities.aliases(tx, {key for name in names for key in _keys(name)}))
    mentions: dict[tuple[str, str], Mention] = {}
    relations: dict[Relation, None] = {}
    for memory, found in stated:
        named: dict[str, EntityKind] = {n: "thing" for n in found.borrowed if directory.knows(n)}
        named |= found.names
        related = relations_in(found, list(named))
        if memory.speaker:
            named[memory.speaker] = "person"
        ids = {name: directory.resolve(name, kind) for name, kind in named.items()}
        mentions |= {
            (each, memory.id): Mention(each, memory.id, name) for name, each in ids.items()
        }
        ids[SPEAKER] = ids.get(memory.speaker or SPEAKER, OWNER)
        for subject, predicate, name in related:
            relations[Relation(ids[subject], predicate, ids[name], memory.id)] = None
    directory.write(tx, now)
    entities.link(tx, mentions.values(), relations)


def _keys(name: str) -> list[str]:
    key = alias_key(name)
    return [key, *hint_keys(key)]


class _Directory:
    """The stored aliases that a batch may need, and those that it adds."""

    def __init__(self, stored: Sequence[Alias]) -> None:
        self._entities = {alias.entity.id: alias.entity for alias in stored}
        self._by_key: dict[str, dict[str, bool]] = defaultdict(dict)
        for alias in stored:
            self._by_key[alias.key][alias.entity.id] = alias.exact
        self._new: set[str] = set()
        self._changed: set[str] = set()
        self._rows: list[dict[str, str | None]] = []

    def knows(self, name: str) -> bool:
        return any(self._by_key.get(alias_key(name), {}).values())

    def resolve(self, name: str, kind: EntityKind) -> str:
        key = alias_key(name)
        exact = [each for each in self._fitting(key, kind) if self._by_key[key][each.id]]
        entity = min(exact, key=lambda each: each.id, default=None)
        entity = entity or self._alike(key, kind) or self._respelt(key, kind)
        if entity is None:
            entity = Entity(new_id("ent"), name, kind)
            self._new.add(entity.id)
        better = replace(
            entity,
            name=name if len(key.split()) > len(alias_key(entity.name).split()) else entity.name,
            kind=kind if entity.kind == "thing" else entity.kind,
        )
        if better != entity:
            self._changed.add(entity.id)
        self._entities[entity.id] = better
        for row in [] if exact else entities.alias_rows(entity.id, [name]):
            if entity.id not in self._by_key[row["key"]]:
                self._by_key[row["key"]][entity.id] = row["name"] is not None
                self._rows.append(row)
        return entity.id

    def _fitting(self, key: str, kind: EntityKind) -> list[Entity]:
        """Jordan the friend is not Jordan the country."""
        found = (self._entities[each] for each in self._by_key.get(key, ()))
        return [each for each in found if kind == each.kind or "thing" in (kind, each.kind)]

    def _alike(self, key: str, kind: EntityKind) -> Entity | None:
        """ "Sarah" is "Sarah Chen", while she is the only Sarah known."""
        words = key.split()
        if len(words) == 1:
            matches = [each for each in self._fitting(key, kind) if "person" in (kind, each.kind)]
        else:
            sharing = self._fitting(words[0], kind) if kind == "person" else []
            is_alone = len(sharing) == 1
            matches = [e for e in sharing if is_alone and alias_key(e.name) == words[0]]
        return matches[0] if len(matches) == 1 else None

    def _respelt(self, key: str, kind: EntityKind) -> Entity | None:
        """ "Jon Reyes" is "John Reyes", unless it could as well be another."""
        hinted = {each.id: each for hint in hint_keys(key) for each in self._fitting(hint, kind)}
        matches = [each for each in hinted.values() if is_respelling(key, alias_key(each.name))]
        # Kirsten and Kristen may well be two people. A surname settles it.
        is_first_name = " " not in key and "person" in (kind, *(each.kind for each in matches))
        return matches[0] if len(matches) == 1 and not is_first_name else None

    def write(self, tx: Transaction, now: datetime) -> None:
        entities.insert(tx, (self._entities[each] for each in sorted(self._new)), now)
        for entity in (self._entities[each] for each in self._changed - self._new):
            entities.describe(tx, entity.id, entity.name, entity.kind)
        tx.insert(entity_aliases, self._rows)
