"""Find the few memories that a statement may bear on. Similarity only nominates."""

from datetime import datetime
from typing import Protocol

import numpy as np

from winnowed.domain.entities import OWNER
from winnowed.domain.findings import Candidate, Directive, Vector
from winnowed.domain.scope import Scope
from winnowed.domain.time import to_micros
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Mask, Rows, best
from winnowed.store.index.layout import STATUSES
from winnowed.text.terms import terms

SHORTLIST = 6
_BY_WORDS, _FOR_A_REQUEST = 3, 14
_STANDING = [STATUSES.index(status) for status in ("active", "archived", "expired")]
_WITHDRAWN = STATUSES.index("withdrawn")
_SHARED_WORDS = 0.35


def stored_near(
    index: ScopeIndex, scope: Scope, candidate: Candidate, withdrawn: bool
) -> dict[str, Vector | None]:
    """Ids of memories that held when it was said or later, with their topics if they have any."""
    meaning = candidate.statement, candidate.vector, candidate.topic
    return near_to(index, scope, *meaning, candidate.at, withdrawn)


def near_to(
    index: ScopeIndex,
    scope: Scope,
    statement: str,
    vector: Vector,
    topic: Vector,
    at: datetime,
    withdrawn: bool = False,
) -> dict[str, Vector | None]:
    with index.lock:
        rows = index.topics.rows
        possible = _held(index, rows, at, withdrawn) & index.visible(scope)[rows]
        if not possible.any():
            return {}
        cosines = np.where(possible, index.topics.cosines(topic), -1)
        found = [int(rows[each]) for each in best(cosines, SHORTLIST) if cosines[each] > 0.1]
        alike = index.similar_memories(vector, terms(statement), _BY_WORDS, scope)
        worded = np.array([index.row_of[memory_id] for memory_id, _ in alike], np.intp)
        found += worded[_held(index, worded, at, withdrawn)].tolist()
        return {
            index.ids[row]: None if row in index.topics.unread else index.topics.of(row)
            for row in found
        }


def _held(index: ScopeIndex, rows: Rows, since: datetime, withdrawn: bool) -> Mask:
    status = index["status"][rows]
    held: Mask = np.isin(status, _STANDING) | (index["valid_to"][rows] > to_micros(since))
    return np.where(status == _WITHDRAWN, withdrawn, held)


def stored_named(index: ScopeIndex, scope: Scope, directive: Directive, topic: Vector) -> list[str]:
    """Ids of memories, of any status, that a request to forget may be about."""
    with index.lock:
        rows = index.topics.rows
        cosines = np.where(index.visible(scope)[rows], index.topics.cosines(topic), -1)
        ids = [index.ids[rows[at]] for at in best(cosines, SHORTLIST) if cosines[at] > 0.1]
        alike = index.similar_memories(
            directive.vector, terms(directive.text), _FOR_A_REQUEST, scope
        )
    return list(dict.fromkeys([*(memory_id for memory_id, _ in alike), *ids]))


class Spoken(Protocol):
    @property
    def speaker(self) -> str | None: ...

    @property
    def subject(self) -> str | None: ...


def may_meet(one: Spoken, other: Spoken) -> bool:
    """Each speaker's "I" is another person, so two speakers meet only over a third."""
    return one.speaker == other.speaker or all(
        each.subject not in (None, each.speaker or OWNER) for each in (one, other)
    )


def nearness(one: str, its_topic: Vector, other: str, their_topic: Vector) -> float:
    first, second = set(terms(one)), set(terms(other))
    shared = len(first & second) / max(min(len(first), len(second)), 2)
    return float(its_topic @ their_topic) + _SHARED_WORDS * shared
