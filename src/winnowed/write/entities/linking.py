"""Resolve names to entities: by alias, then by likeness. Two entities beat one wrong merge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from winnowed.domain.attributes import VALUE_KINDS
from winnowed.domain.entities import OWNER, Entity, EntityKind, Mention, Relation
from winnowed.domain.findings import Candidate
from winnowed.domain.ids import new_id
from winnowed.domain.lessons import is_lesson
from winnowed.domain.memory import Memory
from winnowed.indexing.names import aliases_for
from winnowed.store import entities
from winnowed.store.entities import Alias, AliasKey
from winnowed.store.transaction import Transaction
from winnowed.text.aliases import alias_key, hint_keys
from winnowed.text.roles import ROLES, may_share_bearer, role_of
from winnowed.text.spelling import is_respelling
from winnowed.write.entities.relating import SPEAKER, relations_in

Role = tuple[str, str]
"""To whom, and what."""
_BEINGS = ("person", "animal")
# One sentence often does not show whether Biscuit is a dog, or Studio 12 a firm.
_CONFUSED = ({*_BEINGS}, {"place", "organisation"})


def link_entities(
    tx: Transaction, stated: Sequence[tuple[Memory, Candidate]], now: datetime
) -> None:
    """Record the names and relations in new memories, given each with its candidate."""
    names = {name for _, found in stated for name in (*found.names, *found.borrowed)}
    names |= {memory.speaker for memory, _ in stated if memory.speaker}
    if not names:
        return
    aliases = entities.aliases(tx, {key for name in names for key in _keys(name)})
    beings = {each.entity.id for each in aliases if each.entity.kind in _BEINGS}
    directory = _Directory(aliases, entities.roles_of(tx, beings))
    mentions: dict[tuple[str, str], Mention] = {}
    relations: dict[Relation, None] = {}
    replacing = [m for m, found in stated if found.names and found.attribute in VALUE_KINDS]
    replaced = entities.replaced_by(tx, [each for each in replacing if each.lineage != each.id])
    for memory, found in stated:
        named: dict[str, EntityKind] = {n: "thing" for n in found.borrowed if directory.knows(n)}
        named |= found.names
        related = relations_in(found, list(named))
        ids = {SPEAKER: OWNER}
        if is_lesson(memory):
            related = []  # The agent that found it out is nobody in the graph.
        elif memory.speaker:
            ids[SPEAKER] = ids[memory.speaker] = directory.resolve(memory.speaker, "person")
        roles = {name: (ids[SPEAKER], role) for name, role in _roles_told(found, related)}
        for name, kind in named.items():
            ids[name] = ids.get(name) or directory.resolve(name, kind, roles.get(name))
        mentions |= {
            (each, memory.id): Mention(each, memory.id, name) for name, each in ids.items() if name
        }
        for subject, predicate, name in related:
            if ids[subject] != ids[name]:
                relations[Relation(ids[subject], predicate, ids[name], memory.id)] = None
        earlier = [
            *(r for id, r in replaced if id == memory.id),
            *_of_batch(stated, memory, relations),
        ]
        for old in earlier:
            relations |= dict.fromkeys(_succeeding(old, memory, found, ids))
    directory.write(tx, now)
    entities.link(tx, mentions.values(), relations)


def _of_batch(
    stated: Sequence[tuple[Memory, Candidate]], later: Memory, relations: Iterable[Relation]
) -> list[Relation]:
    """Those that it replaced, and that are not yet stored."""
    if later.lineage == later.id:
        return []
    ids = {m.id for m, _ in stated if (m.superseded_by, m.ending) == (later.id, "changed")}
    return [each for each in relations if each.memory_id in ids]


def _succeeding(
    old: Relation, memory: Memory, found: Candidate, ids: Mapping[str, str]
) -> list[Relation]:
    """ "I left Halden for Corvo": the new value is the one name that is not the old value."""
    if old.predicate != found.attribute or found.denies or found.form in ("plan", "task"):
        return []
    kind = VALUE_KINDS.get(old.predicate)
    values = {ids[name] for name, its_kind in found.names.items() if its_kind == kind}
    values -= {old.subject_id, old.object_id}
    if len(values) != 1:
        return []
    return [Relation(old.subject_id, old.predicate, values.pop(), memory.id)]


def _roles_told(
    found: Candidate, related: Iterable[tuple[str, str, str]]
) -> Iterator[tuple[str, str]]:
    """What names are to the speaker. Anyone may be read as a friend, so that must be said."""
    for subject, role, name in related:
        if subject == SPEAKER and role in ROLES:
            is_guess = role == "friend" and role not in map(role_of, found.statement.split())
            yield from () if is_guess else [(name, role)]


def _fullness(name: str) -> tuple[int, bool]:
    return len(alias_key(name).split()), not name.islower()


def _keys(name: str) -> list[str]:
    key = alias_key(name)
    return [key, *hint_keys(key)]


class _Directory:
    """The stored aliases that a batch may need, and those that it adds."""

    def __init__(self, stored: Sequence[Alias], roles: Iterable[tuple[str, str, str]]) -> None:
        self._roles: dict[str, set[Role]] = defaultdict(set)
        for subject_id, predicate, entity_id in roles:
            if predicate in ROLES:
                self._roles[entity_id].add((subject_id, predicate))
        self._entities = {alias.entity.id: alias.entity for alias in stored}
        self._by_key: dict[str, dict[str, bool]] = defaultdict(dict)
        for alias in stored:
            self._by_key[alias.key][alias.entity.id] = alias.exact
        self._new: set[str] = set()
        self._changed: set[str] = set()
        self._rows: list[AliasKey] = []

    def knows(self, name: str) -> bool:
        return any(self._by_key.get(alias_key(name), {}).values())

    def resolve(self, name: str, kind: EntityKind, role: Role | None = None) -> str:
        key = alias_key(name)
        entity = self._bearer(key, kind, role) or self._alike(key, kind, role)
        entity = entity or self._respelt(key, kind)
        if entity is None:
            entity = Entity(new_id("ent"), name, kind)
            self._new.add(entity.id)
        better = replace(
            entity,
            name=max(entity.name, name, key=_fullness),
            kind=kind if entity.kind == "thing" else entity.kind,
        )
        if better != entity:
            self._changed.add(entity.id)
        self._entities[entity.id] = better
        if role:
            self._roles[entity.id].add(role)
        for row in [] if entity.id in self._by_key[key] else aliases_for(entity.id, [name]):
            if entity.id not in self._by_key[row.key]:
                self._by_key[row.key][entity.id] = row.name is not None
                self._rows.append(row)
        return entity.id

    def _fitting(self, key: str, kind: EntityKind) -> list[Entity]:
        """Jordan the friend is not Jordan the country. A longer name is seldom of two kinds."""
        found = (self._entities[each] for each in self._by_key.get(key, ()))
        return [
            each
            for each in found
            if " " in key
            or "thing" in (kind, each.kind)
            or any({kind, each.kind} <= pair for pair in _CONFUSED)
        ]

    def _fits(self, entity: Entity, role: Role | None) -> bool | None:
        """Whether what it is known to be agrees with this role. None if nothing shows."""
        known = [what for whose, what in self._roles[entity.id] if role and whose == role[0]]
        return any(may_share_bearer(role[1], each) for each in known) if role and known else None

    def _bearer(self, key: str, kind: EntityKind, role: Role | None) -> Entity | None:
        """One who has been called just that. Of those who share a first name, the role tells."""
        fitting = sorted(self._fitting(key, kind), key=lambda each: each.id)
        exact = [each for each in fitting if self._by_key[key][each.id]]
        if " " not in key:
            agreeing = [each for each in (*exact, *fitting) if self._fits(each, role)]
            exact = agreeing or [each for each in exact if self._fits(each, role) is None]
        return next(iter(exact), None)

    def _alike(self, key: str, kind: EntityKind, role: Role | None) -> Entity | None:
        """ "Sarah" is "Sarah Chen", while she is the only Sarah whom it could be."""
        first, *rest = key.split()
        sharing = [e for e in self._fitting(first, kind) if self._fits(e, role) is not False]
        if not rest:
            matches = [each for each in sharing if "person" in (kind, each.kind)]
            return matches[0] if len(matches) == 1 else None
        if kind != "person" or len(sharing) != 1 or any(map(str.isdigit, key)):
            return None
        # Nobody gives their own sister's surname, so it takes the same role to show that it is her.
        (short,) = sharing
        is_same = not self._roles[short.id] or self._fits(short, role)
        return short if is_same and alias_key(short.name) == first else None

    def _respelt(self, key: str, kind: EntityKind) -> Entity | None:
        """ "Jon Reyes" is "John Reyes", unless it could as well be another."""
        hinted = {each.id: each for hint in hint_keys(key) for each in self._fitting(hint, kind)}
        named = ((each, alias_key(each.name)) for each in hinted.values())
        matches = [each for each, other in named if other != key and is_respelling(key, other)]
        # Kirsten and Kristen may well be two people. A surname settles it.
        is_first_name = " " not in key and "person" in (kind, *(each.kind for each in matches))
        return matches[0] if len(matches) == 1 and not is_first_name else None

    def write(self, tx: Transaction, now: datetime) -> None:
        entities.insert(tx, (self._entities[each] for each in sorted(self._new)), now)
        for entity in (self._entities[each] for each in self._changed - self._new):
            entities.describe(tx, entity.id, entity.name, entity.kind)
        entities.add_aliases(tx, self._rows)
