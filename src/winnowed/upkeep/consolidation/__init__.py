"""Compact a brain: merge, settle, expire, archive and promote."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import get_args

from winnowed.domain.ids import new_id
from winnowed.domain.pages import Subject
from winnowed.domain.reviews import Change
from winnowed.domain.time import utc_now
from winnowed.domain.upkeep import Consolidation, Step, StepKind
from winnowed.store import changes, consolidation, entities, pages
from winnowed.store.transaction import Transaction
from winnowed.text.aliases import alias_key
from winnowed.upkeep.consolidation.survey import take_survey
from winnowed.upkeep.consolidation.sweep import Sweep
from winnowed.upkeep.refreshing import refresh_derived
from winnowed.workspace import Workspace

MEMORIES_FOR_A_PAGE = 3
MOST_TOPICS = 200
_LISTED_STEPS = 1_000


def compact(workspace: Workspace, now: datetime, *, dry_run: bool) -> Consolidation:
    """All of it is one change, which `undo` takes back."""
    survey = take_survey(workspace)
    change = Change(id=new_id("chg"), kind="consolidate", at=utc_now())

    def swept(tx: Transaction) -> Sweep:
        sweep = Sweep(tx, survey, workspace.settings, change.id)
        sweep.run(now)
        return sweep

    def write(tx: Transaction) -> tuple[Sweep, set[Subject], str | None]:
        sweep = swept(tx)
        new_pages = _missing_pages(tx)
        change_id = change.id if (sweep.steps or new_pages) and not dry_run else None
        if change_id:
            changes.record(tx, [change], [])
            pages.add(tx, new_pages, change_id)
        if dry_run:
            tx.roll_back()
        else:
            consolidation.mark_examined(tx, survey.unexamined, change_id)
        return sweep, new_pages, change_id

    sweep, new_pages, change_id = workspace.commit(write, swept)
    counts = Counter(step.kind for step in sweep.steps)
    if counts["superseded"] and not dry_run:
        refresh_derived(workspace)
    return Consolidation(
        dry_run=dry_run,
        changed=bool(sweep.steps or new_pages),
        change_id=change_id,
        examined=len(survey.unexamined),
        merged=counts["merged"],
        superseded=counts["superseded"],
        queued=counts["queued"],
        expired=counts["expired"],
        archived=counts["archived"],
        promoted=counts["promoted"],
        pages=len(new_pages),
        steps=_first_of_each_kind(sweep.steps),
    )


def _missing_pages(tx: Transaction) -> set[Subject]:
    sizes = pages.sizes(tx)
    wanted = {subject for subject, size in sizes.items() if size >= MEMORIES_FOR_A_PAGE}
    topics = sorted((s for s in wanted if s.kind == "topic"), key=lambda s: (-sizes[s], s))
    # Names become tags too, and an entity needs only the one page.
    names = {alias.key for alias in entities.aliases(tx, {alias_key(s.name) for s in topics})}
    chosen = [topic for topic in topics if alias_key(topic.name) not in names][:MOST_TOPICS]
    return wanted.difference(topics).union(chosen).difference(pages.subjects(tx))


def _first_of_each_kind(steps: Sequence[Step]) -> tuple[Step, ...]:
    by_kind = ([step for step in steps if step.kind == kind] for kind in get_args(StepKind))
    return tuple(step for listed in by_kind for step in listed[:_LISTED_STEPS])
