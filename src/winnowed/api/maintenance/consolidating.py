"""`consolidate`: the erasures that are due, and then the compaction."""

from dataclasses import replace
from datetime import datetime

from winnowed.domain.time import utc_now
from winnowed.domain.upkeep import Consolidation
from winnowed.forget.due import erase_due
from winnowed.upkeep.consolidation import compact
from winnowed.workspace import Workspace


def consolidate(
    workspace: Workspace, dry_run: bool = False, now: datetime | None = None
) -> Consolidation:
    """Merge duplicates, settle or queue contradictions, expire, archive, promote and make pages.

    All of that is one change, which `undo` takes back. It also erases for good what was withdrawn
    over seven days ago, and messages older than `message_days`: a future `now` does not bring
    that forward. A dry run changes nothing.
    """
    due = erase_due(workspace, now, dry_run=dry_run)
    done = compact(workspace, now or utc_now(), dry_run=dry_run)
    return replace(
        done,
        changed=done.changed or bool(due.withdrawals or due.messages),
        erased_withdrawals=due.withdrawals,
        erased_messages=due.messages,
    )
