"""The ways that one memory acts on another. Each is a few edits to the ledger."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from winnowed.domain.memory import Ending, Memory
from winnowed.domain.scoring import repetition_credit
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.verdicts import Relation

# "From tomorrow" is as good as now. A later start leaves the old memory active until it expires.
_IMMINENT = timedelta(days=2)
_SITTING = timedelta(days=1)
_ENDINGS: dict[Relation, Ending] = {"ends": "ended", "done": "done"}


def reinforce(ledger: Ledger, memory_id: str, repeat: Memory, change: str | None = None) -> None:
    """Count `repeat` as the same memory said again. One message never counts twice."""
    memory = ledger.get(memory_id)
    cited = {source.message_key for source in memory.sources}
    if repeat.sources:
        is_news = any(source.message_key not in cited for source in repeat.sources)
    else:
        is_news = repeat.said_at not in (memory.said_at, memory.last_said_at)
    repetitions = memory.repetitions + (1 + repeat.repetitions if is_news else 0)
    base = max(each.confidence - repetition_credit(each.repetitions) for each in (memory, repeat))
    ledger.cite(memory_id, repeat.sources, change)
    ledger.amend(
        memory_id,
        change,
        repetitions=repetitions,
        hedged=memory.hedged and repeat.hedged,
        confidence=min(1.0, base + repetition_credit(repetitions)),
        said_at=min(memory.said_at, repeat.said_at),
        last_said_at=max(memory.last_said_at, repeat.last_said_at),
        valid_from=min(memory.valid_from, repeat.valid_from),
    )


def absorb(ledger: Ledger, keeper_id: str, other_id: str, change: str) -> None:
    """Make `other` an earlier version of a memory that says all that it says, and maybe more."""
    keeper, other = ledger.get(keeper_id), ledger.get(other_id)
    reinforce(ledger, keeper_id, other, change)
    # The keeper stands for both from the start, so the other was never the one that held.
    _retire(ledger, other, keeper, change, other.valid_from)
    ledger.amend(keeper_id, change, pinned=keeper.pinned or other.pinned)


def displace(ledger: Ledger, old_id: str, new_id: str, relation: Relation, change: str) -> None:
    if relation == "corrects":
        correct(ledger, old_id, new_id, change)
    else:
        supersede(ledger, old_id, new_id, change, _ENDINGS.get(relation, "changed"))


def supersede(
    ledger: Ledger, old_id: str, new_id: str, change: str, ending: Ending = "changed"
) -> None:
    """End the old memory where the new one starts."""
    old, new = ledger.get(old_id), ledger.get(new_id)
    # It cannot have ended before it was last said to hold, unless both were told in one sitting.
    is_one_account = new.said_at - old.last_said_at < _SITTING and old.valid_from < new.valid_from
    held_until = old.valid_from if is_one_account else min(old.last_said_at, new.said_at)
    boundary = max(new.valid_from, held_until, old.valid_from)
    if old.valid_to and not old.superseded_by:
        boundary = min(boundary, max(old.valid_to, new.valid_from))
    ledger.amend(new_id, change, valid_from=max(new.valid_from, min(boundary, new.said_at)))
    ledger.amend(old_id, change, ending=ending)
    if old.progress:
        _follow_plan(ledger, old, new, ending, change)
    # A plan that is moved is out of date at once, whenever it is now to be.
    if new.valid_from > new.said_at + _IMMINENT and old.form not in ("plan", "task"):
        ledger.amend(old_id, change, valid_to=boundary)
        _join_lineages(ledger, old, new, change)
    else:
        _retire(ledger, old, new, change, min(boundary, new.said_at))


def _follow_plan(ledger: Ledger, plan: Memory, news: Memory, ending: Ending, change: str) -> None:
    """News of a new date is the plan from now on. News that it is off leaves nothing to do."""
    if ending == "changed" and news.occurred and news.occurred.end > news.said_at:
        if not news.progress:
            ledger.amend(news.id, change, form="task" if plan.form == "task" else "plan")
    elif news.progress and (ending == "ended" or (ending == "done" and news.form == "task")):
        ledger.amend(news.id, change, form="past")


def end(ledger: Ledger, memory_id: str, at: datetime, ending: Ending, change: str) -> None:
    """It held until `at`, and nothing takes its place."""
    memory = ledger.get(memory_id)
    ledger.amend(
        memory_id,
        change,
        status="expired",
        ending=ending,
        valid_from=min(memory.valid_from, at),
        valid_to=min(memory.valid_to or at, at),
    )


def correct(ledger: Ledger, old_id: str, new_id: str, change: str) -> None:
    """The old memory was never true, and the new one takes its place in time."""
    old, new = ledger.get(old_id), ledger.get(new_id)
    for earlier in _predecessors(ledger, old):
        ledger.amend(earlier.id, change, superseded_by=new_id)
    ledger.amend(new_id, change, valid_from=min(old.valid_from, new.valid_from))
    _retire(ledger, old, new, change, new.said_at)
    ledger.amend(old_id, change, status="retracted")


def reword(ledger: Ledger, old_id: str, new_id: str, change: str) -> None:
    """An edit: the new version stands for the old from the start."""
    old, new = ledger.get(old_id), ledger.get(new_id)
    for earlier in _predecessors(ledger, old):
        if earlier.valid_to != earlier.valid_from:
            ledger.amend(earlier.id, change, superseded_by=new_id)
            if earlier.valid_to == old.valid_from and earlier.valid_from < new.valid_from:
                ledger.amend(earlier.id, change, valid_to=new.valid_from)
    _retire(ledger, old, new, change, old.valid_from)
    ledger.amend(old_id, change, ending="edited")


def retract(ledger: Ledger, memory_id: str, at: datetime, change: str) -> None:
    """The memory was never true, so what it replaced holds again."""
    memory = ledger.get(memory_id)
    restore_predecessors(ledger, memory, change)
    ledger.amend(memory_id, change, status="retracted", valid_to=max(at, memory.valid_from))


def restore_predecessors(ledger: Ledger, memory: Memory, change: str) -> list[Memory]:
    """What it replaced, but not the wording that an edit mended."""
    replaced = (each for each in _predecessors(ledger, memory) if each.status == "superseded")
    restored = [each for each in replaced if each.ending != "edited"]
    for earlier in restored:
        if memory.status == "superseded":
            ledger.amend(
                earlier.id, change, superseded_by=memory.superseded_by, valid_to=memory.valid_to
            )
        else:
            ledger.amend(
                earlier.id, change, status="active", superseded_by=None, valid_to=None, ending=None
            )
    return restored


def _predecessors(ledger: Ledger, memory: Memory) -> Iterable[Memory]:
    return [each for each in ledger.versions(memory.lineage) if each.superseded_by == memory.id]


def _retire(ledger: Ledger, old: Memory, new: Memory, change: str, until: datetime) -> None:
    ledger.amend(old.id, change, status="superseded", superseded_by=new.id, valid_to=until)
    _join_lineages(ledger, old, new, change)


def _join_lineages(ledger: Ledger, first: Memory, second: Memory, change: str) -> None:
    kept, dropped = sorted((ledger.peek(first.id).lineage, ledger.peek(second.id).lineage))
    if kept != dropped:
        for version in ledger.versions(dropped):
            ledger.amend(version.id, change, lineage=kept)
