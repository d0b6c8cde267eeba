"""Entities, and the typed relations between them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

EntityKind = Literal["person", "animal", "place", "organisation", "thing"]

OWNER = "owner"
"""The id of the entity that is the user."""


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    name: str
    kind: EntityKind = "thing"
    aliases: tuple[str, ...] = ()
    mentions: int = 0
    """How many active memories name it. Only listings fill this in."""


@dataclass(frozen=True, slots=True)
class Relation:
    """The subject's `predicate` is the object: Sarah's manager is Tom."""

    subject_id: str
    predicate: str
    object_id: str
    memory_id: str
    standing: Literal["present", "possibly_past", "past"] = "present"
    """It is possibly past where a later statement may have changed it."""
    until: datetime | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    entity_id: str
    memory_id: str
    name: str
    """The name as that memory gives it."""


@dataclass(frozen=True, slots=True)
class Graph:
    entities: tuple[Entity, ...]
    relations: tuple[Relation, ...]
    """Those that hold now."""
    past_relations: tuple[Relation, ...] = ()
    past_entities: tuple[Entity, ...] = ()
    """The ends of past relations that are not among `entities`."""
