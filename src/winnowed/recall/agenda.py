"""What is open, and what is coming."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from winnowed.domain.agenda import Agenda, AgendaItem, EarlierPlan
from winnowed.domain.memory import Memory
from winnowed.domain.rivalry import later_first
from winnowed.domain.time import Period, local_now
from winnowed.store import agenda as stored
from winnowed.store import memories
from winnowed.workspace import Workspace


def agenda(
    workspace: Workspace,
    *,
    now: datetime | None = None,
    limit: Annotated[int, Field(ge=1, le=1_000)] = 50,
    everyone: bool = False,
) -> Agenda:
    """The user's open tasks and coming plans, at most `limit` of each.

    A task stays open past its date. A plan whose date is before `now` is left out. `everyone`
    adds other people's.
    """
    now = now or local_now()
    with workspace.read() as tx:
        groups = stored.open_ids(tx, now, everyone=everyone)
        still_open, coming = (memories.by_ids(tx, ids[:limit]) for ids in groups)
        moved = defaultdict(list)
        for version in stored.moved_versions(tx, {m.lineage for m in (*still_open, *coming)}):
            moved[version.lineage].append(version)
    return Agenda(
        open=tuple(_item(each, moved[each.lineage], now) for each in later_first(still_open)),
        coming=tuple(_item(each, moved[each.lineage], now) for each in later_first(coming)),
        omitted=sum(len(ids[limit:]) for ids in groups),
    )


def _item(memory: Memory, moved: Sequence[Memory], now: datetime) -> AgendaItem:
    # "Until Friday" gives an end and no date of its own.
    end = memory.valid_to
    when = memory.occurred or (Period(end - timedelta(days=1), end) if end else None)
    latest_first = sorted(moved, key=lambda each: each.said_at, reverse=True)
    return AgendaItem(
        id=memory.id,
        text=memory.text,
        form="task" if memory.form == "task" else "plan",
        when=when,
        overdue=when is not None and when.end <= now,
        at=memory.last_said_at,
        hedged=memory.hedged,
        session_id=memory.sources[0].session_id if memory.sources else memory.session_id,
        message_ids=memory.message_ids,
        moved_from=tuple(EarlierPlan(each.id, each.text, each.occurred) for each in latest_first),
        possibly_replaces=memory.possibly_replaces,
        possibly_replaced_by=memory.possibly_replaced_by,
    )
