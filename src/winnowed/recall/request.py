"""What a caller asks of recall, and which rows that lets it see."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, TypedDict

import numpy as np
from pydantic import Field

from winnowed.domain.hits import Effort, Fusion, Kind, RetrieverName
from winnowed.domain.memory import MemoryType
from winnowed.domain.scope import Scope
from winnowed.domain.time import to_micros
from winnowed.domain.where import compile_where
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Mask
from winnowed.store.index.layout import KINDS, MEMORY, STATUSES, TYPES, Flag

ABSTAIN_BELOW, WARY_BELOW = 0.3, 0.7
_USUAL_DEPTH = 40
_WITHDRAWN = STATUSES.index("withdrawn")


class Options(TypedDict, total=False):
    """The keywords that `recall`, `explain` and `context` share."""

    session_id: str | None
    exclude_session: str | None
    kinds: Sequence[Kind] | None
    types: Sequence[MemoryType] | None
    tags: Sequence[str] | None
    where: Mapping[str, Any] | None
    agents: Sequence[str] | None
    sessions: Sequence[str] | None
    since: datetime | None
    until: datetime | None
    as_of: datetime | None
    now: datetime | None
    spaces: Annotated[Sequence[str], Field(default=(), max_length=16)]
    effort: Annotated[Effort, Field(default="normal")]
    abstain: Annotated[bool, Field(default=True)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    query: str
    limit: int
    now: datetime
    session_id: str | None = None
    exclude_session: str | None = None
    kinds: Sequence[Kind] | None = None
    types: Sequence[MemoryType] | None = None
    tags: Sequence[str] | None = None
    where: Mapping[str, Any] | None = None
    agents: Sequence[str] | None = None
    sessions: Sequence[str] | None = None
    since: datetime | None = None
    until: datetime | None = None
    as_of: datetime | None = None
    spaces: Sequence[str] = ()
    effort: Effort = "normal"
    fusion: Fusion = "learned"
    without: Sequence[RetrieverName] = ()
    abstain: bool = True
    by_use: bool = False
    """Return all that is likely to be needed, and no more, as a context block does."""
    is_wary: bool = False
    """Nobody asked for the result, so a near miss costs more than a silence."""

    @property
    def least_chance(self) -> float:
        """That anything answers the query, below which nothing is returned."""
        return (WARY_BELOW if self.is_wary else ABSTAIN_BELOW) * self.abstain

    @property
    def depth(self) -> int:
        """How many hits the retrievers look for."""
        return min(self.limit, _USUAL_DEPTH) if self.by_use else self.limit


def seen_rows(index: ScopeIndex, scope: Scope, as_of: datetime | None) -> Mask:
    """The rows that may count as evidence, whether or not they may be returned."""
    seen: Mask = index.visible(scope) & (index["status"] != _WITHDRAWN)
    if as_of:
        moment = to_micros(as_of)
        had_happened = (index["type"] == TYPES.index("event")) & (index["start"] <= moment)
        seen &= (index["valid_from"] <= moment) | had_happened
    return seen


def wanted_rows(index: ScopeIndex, request: Request, seen: Mask) -> Mask:
    """The seen rows that pass the caller's filters."""
    wanted = seen.copy()
    for column, names, asked in (("kind", KINDS, request.kinds), ("type", TYPES, request.types)):
        if asked is not None:
            among = np.zeros(len(index), np.bool_)
            for name in asked:
                among |= index[column] == names.index(name)
            wanted &= among
    if request.tags or request.agents is not None:
        wanted &= _with_facets(index, request)
    if request.where:
        wanted &= _said_under(index, request.where, seen)
    if request.sessions is not None:
        codes = [code for name in request.sessions if (code := index.sessions.code_of.get(name))]
        wanted &= _with_memories_citing(index, np.isin(index["session"], codes), seen)
    if excluded := index.sessions.code_of.get(request.exclude_session):
        wanted &= (index["session"] != excluded) | (index["kind"] == MEMORY)
    if request.since or request.until:
        wanted &= _in_dates(index, request.since, request.until)
    return wanted


def _with_facets(index: ScopeIndex, request: Request) -> Mask:
    tags, agents = set(request.tags or ()), request.agents
    return index.with_facets(
        json.dumps([sorted(tags), agents]),
        lambda facets: tags.issubset(facets.tags) and (agents is None or facets.agent_id in agents),
    )


def _said_under(index: ScopeIndex, where: Mapping[str, Any], seen: Mask) -> Mask:
    matches = compile_where(where)
    name = json.dumps(where, default=repr)
    passing = index.with_facets(name, lambda facets: matches(facets.metadata))
    return _with_memories_citing(index, passing, seen)


def _with_memories_citing(index: ScopeIndex, passing: Mask, seen: Mask) -> Mask:
    """A memory also passes a filter by any message that said it."""
    citing, cited = index.citations
    passing = passing.copy()
    passing[citing[passing[cited] & seen[cited]]] = True
    return passing


def _in_dates(index: ScopeIndex, since: datetime | None, until: datetime | None) -> Mask:
    """Said in the range or, for an event with a date, happened in it."""
    first = to_micros(since) if since else -(2**62)
    end = to_micros(until) if until else 2**62
    dated = (index["type"] == TYPES.index("event")) & (index["flags"] & Flag.DATED > 0)
    inside: Mask = (index["at"] >= first) & (index["at"] < end)
    inside |= dated & (index["end"] > first) & (index["start"] < end)
    return inside
