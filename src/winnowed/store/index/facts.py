"""Where each memory of an index belongs in the profile. It is read on first need."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, select

from winnowed.domain.attributes import ONE_VALUED, VALUE_KINDS
from winnowed.domain.profile import Section, place_of
from winnowed.store.index.arrays import Codes, Growing, Mask
from winnowed.store.index.ids import Ids
from winnowed.store.schema.entities import entities, mentions
from winnowed.store.schema.memories import memories
from winnowed.store.transaction import Transaction, in_chunks, in_scope

Place = tuple[Section, str | None]

_PLACING = ("attribute", "category", "type", "form")
_ALL = select(*memories.c["id", "lineage", *_PLACING, "authority", "hedged", "ending"]).where(
    *in_scope(memories)
)
_IDS = bindparam("ids", expanding=True, type_=memories.c.id.type)
_SOME = _ALL.where(memories.c.id.in_(_IDS))
_KINDS_NAMED = select(mentions.c.memory_id, entities.c.kind).where(
    *in_scope(mentions),
    *in_scope(entities),
    mentions.c.memory_id.in_(_IDS),
    entities.c.id == mentions.c.entity_id,
)
_NAMED = {name: kind for name, kind in VALUE_KINDS.items() if name in ONE_VALUED}
_MANY = 5_000


class Trait(IntEnum):
    STATED = 1 << 0
    HEDGED = 1 << 1
    STATE = 1 << 2
    """It holds, or instructs."""
    EVENT = 1 << 3
    PLAN = 1 << 4
    ENDED = 1 << 5
    """Something changed or ended it."""
    EDITED = 1 << 6
    NAMES_VALUE = 1 << 7
    """It names what could be its attribute's one value, such as a place for a home."""


_OF_FORM = {"state": Trait.STATE, "rule": Trait.STATE, "event": Trait.EVENT, "plan": Trait.PLAN}
_OF_ENDING = {"changed": Trait.ENDED, "ended": Trait.ENDED, "edited": Trait.EDITED}


class Facts:
    """Columns by the index's rows. A memory that changes gets a new row, so none goes stale."""

    def __init__(self) -> None:
        self.places = Codes[Place]()
        self._lineages = Codes[str]()
        self._columns = {name: Growing(np.int32) for name in ("place", "lineage", "traits")}

    def __getitem__(self, column: str) -> NDArray[np.int32]:
        """`place` and `lineage` are codes, which are 0 for a row that was not read."""
        return self._columns[column].values

    def has(self, trait: int) -> Mask:
        return self["traits"] & int(trait) > 0

    def read(self, tx: Transaction, ids: Ids, wanted: Mask) -> None:
        """Take in the wanted rows that are new. `ids` are those of all the index's rows."""
        for column in self._columns.values():
            column.extend(np.zeros(len(ids) - len(column.values)))
        unread = {ids[row]: row for row in np.flatnonzero(wanted & (self["place"] == 0)).tolist()}
        if len(unread) > _MANY:
            found = [row for row in tx.rows(_ALL) if row[0] in unread]
        else:
            found = [row for chunk in in_chunks(unread) for row in tx.rows(_SOME, ids=chunk)]
        rows = [unread[each[0]] for each in found]
        self["place"][rows] = self.places.encode([place_of(*each[2:6]) for each in found])
        self["lineage"][rows] = self._lineages.encode([each[1] for each in found])
        self["traits"][rows] = [_traits(each) for each in found]
        wanted_kinds = {each[0]: _NAMED[each[2]] for each in found if each[2] in _NAMED}
        for chunk in in_chunks(wanted_kinds):
            for id, kind in tx.rows(_KINDS_NAMED, ids=chunk):
                if kind == wanted_kinds[id]:
                    self["traits"][unread[id]] |= Trait.NAMES_VALUE.value


def _traits(row: Sequence[Any]) -> int:
    *_, type, form, authority, hedged, ending = row
    kind = _OF_FORM.get("event" if (type, form) == ("event", "state") else form, 0)
    stated = Trait.STATED * (authority == "stated") | Trait.HEDGED * bool(hedged)
    return int(kind | stated | _OF_ENDING.get(ending, 0))
