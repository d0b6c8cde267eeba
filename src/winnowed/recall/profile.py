"""The profile in full, with each value's source and history."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from winnowed.domain.memory import Memory
from winnowed.domain.profile import EarlierValue, Profile, ProfileEntry
from winnowed.domain.time import local_now
from winnowed.recall.portrait import Portrait
from winnowed.recall.request import Request
from winnowed.store import memories
from winnowed.store.rivals import Rivals
from winnowed.workspace import Workspace

_MOST_EARLIER = 10


def profile(
    workspace: Workspace,
    *,
    limit: Annotated[int, Field(ge=1, le=200)] = 10,
    now: datetime | None = None,
    as_of: datetime | None = None,
) -> Profile:
    """Who the user is now, by their own statements: each present value, with its earlier ones.

    An attribute that has several values gives its latest `limit`, apart from instructions and
    allergies. `now` says which dated changes have come about. `as_of` asks who they were then.
    """
    request = Request(query="", limit=limit, now=now or local_now(), as_of=as_of)
    with workspace.read() as tx:
        index = workspace.index(tx)
        with index.lock:
            portrait = Portrait(tx, index, request)
            chosen = [
                (line, [index.ids[row] for row in (line.row, *earlier)])
                for line, earlier in portrait.with_earlier(portrait.lines(limit), _MOST_EARLIER)
            ]
            beside = {line: portrait.rivals_of(line) for line, _ in chosen}
        stored = memories.as_stored(tx, {id for _, ids in chosen for id in ids})
        found = {each.memory.id: each.memory for each in stored}
        values = [found[ids[0]] for _, ids in chosen if ids[0] in found]
        found |= {memory.id: memory for memory in memories.with_sources(tx, values)}
    sections = defaultdict(list)
    for line, (id, *earlier_ids) in chosen:
        if id in found:
            earlier = [found[each] for each in earlier_ids if each in found]
            sections[line.section].append(_entry(found[id], line.attribute, beside[line], earlier))
    fields: dict[str, Any] = {name: tuple(entries) for name, entries in sections.items()}
    return Profile(**fields, omitted=portrait.omitted)


def _entry(
    memory: Memory, attribute: str | None, beside: Rivals, earlier: Sequence[Memory]
) -> ProfileEntry:
    return ProfileEntry(
        id=memory.id,
        attribute=attribute,
        text=memory.text,
        at=memory.last_said_at,
        since=memory.valid_from,
        session_id=memory.sources[0].session_id if memory.sources else memory.session_id,
        message_ids=memory.message_ids,
        source=memory.source,
        hedged=memory.hedged,
        earlier=tuple(EarlierValue(m.id, m.text, m.valid_from, m.valid_to) for m in earlier),
        **beside.as_fields(),
    )
