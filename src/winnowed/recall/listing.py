"""Fetch and list memories, with no query."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from winnowed.domain.memory import Memory, MemoryType, Status
from winnowed.domain.paging import Count
from winnowed.domain.rivalry import later_first
from winnowed.domain.where import compile_where
from winnowed.store import memories as stored
from winnowed.store import memory_lists
from winnowed.text.sought import sought_words
from winnowed.workspace import Workspace


def get(workspace: Workspace, id: str) -> Memory:
    """One memory, of any status."""
    with workspace.read() as tx:
        return stored.get(tx, id)


def history(workspace: Workspace, id: str) -> list[Memory]:
    """Every version of a memory, oldest first."""
    with workspace.read() as tx:
        versions = stored.in_lineage(tx, stored.get(tx, id).lineage)
    return sorted(versions, key=lambda v: (v.valid_from, not v.superseded_by, v.last_said_at, v.id))


def memories(
    workspace: Workspace,
    status: Status | None = "active",
    *,
    type: MemoryType | None = None,
    category: str | None = None,
    tags: Sequence[str] | None = None,
    session_id: str | None = None,
    where: Mapping[str, Any] | None = None,
    contains: str | None = None,
    search_tags: bool = False,
    pinned: bool | None = None,
    flagged: bool | None = None,
    as_of: datetime | None = None,
    newest_first: bool = False,
    after: str | None = None,
    limit: Count | None = None,
) -> list[Memory]:
    """Memories in the order they were recorded. `status=None` gives every status.

    Each must have all the `tags`. `session_id` and `where`, a filter on metadata as in `recall`,
    hold for any time that it was said. `as_of` gives those that held then, whatever became of them.
    With `search_tags`, the words of `contains` may be in its tags as well as its text.
    For the next page, pass the id of the last one as `after`. In a list that is not paged, a
    possible change comes just before the memory that it may replace.
    """
    wanted = memory_lists.Selection(
        status=status,
        as_of=as_of,
        type=type,
        category=category,
        pinned=pinned,
        flagged=flagged,
        session_id=session_id,
        after=after,
        newest_first=newest_first,
    )
    sought = sought_words(contains)
    matches = compile_where(where) if where else None
    with workspace.read() as tx:
        if sought.words or tags or matches:
            most = None if matches else limit
            ids = memory_lists.ids_matching(tx, wanted, sought, tags or (), most, search_tags)
            if matches:
                ids = list(islice(memory_lists.ids_said_under(tx, ids, matches), limit))
            found = stored.by_ids(tx, ids)
        else:
            found = memory_lists.selected(tx, wanted, limit)
    return later_first(found) if limit is None and after is None else found
