"""The journal of changes of state. It holds statuses, times and ids, and never text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import and_, bindparam, func, select

from winnowed.domain.reviews import Change, ChangeKind
from winnowed.errors import NotFoundError
from winnowed.store.schema.memories import change_steps, changes, withdrawals
from winnowed.store.transaction import Transaction, equal_to, in_chunks, in_scope

StepKind = Literal["state", "added", "cited", "lent", "hidden", "queued"]

_WITHDRAWN_SINCE = select(withdrawals).where(
    *in_scope(withdrawals), withdrawals.c.at > bindparam("since", type_=withdrawals.c.at.type)
)


@dataclass(frozen=True, slots=True)
class Step:
    change_id: str
    kind: StepKind
    record_id: str
    """A message key for "hidden", a review's id for "queued", and otherwise a memory's id."""
    before: Mapping[str, Any] = field(default_factory=dict)
    after: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Withdrawal:
    fingerprint: str
    change_id: str
    at: datetime
    """Statements of the claim from before this time stay out."""
    agent_id: str | None = None
    project: str | None = None


@dataclass(frozen=True, slots=True)
class Touch:
    """A step on a memory, with its change."""

    change_id: str
    kind: ChangeKind
    at: datetime
    is_undone: bool
    step: StepKind
    after: Mapping[str, Any]


def record(tx: Transaction, new: Sequence[Change], steps: Sequence[Step]) -> None:
    """Write changes and steps. A step may also extend a change that is already stored."""
    ties = {"agent_id": tx.scope.agent_id, "project": tx.scope.project}
    tx.insert(changes, ({"id": each.id, "kind": each.kind, "at": each.at, **ties} for each in new))
    fresh = {change.id for change in new}
    first = max(
        (_next_position(tx, each) for each in {s.change_id for s in steps} - fresh), default=0
    )
    rows = (
        {"position": position, **{name: getattr(step, name) for name in Step.__slots__}}
        for position, step in enumerate(steps, first)
    )
    tx.insert(change_steps, rows)


def _next_position(tx: Transaction, change_id: str) -> int:
    query = tx.select(change_steps, func.max(change_steps.c.position))
    return int(tx.rows(query.where(change_steps.c.change_id == change_id))[0][0] or 0) + 1


def find(
    tx: Transaction,
    *,
    id: str | None = None,
    kind: ChangeKind | None = None,
    memory_id: str | None = None,
    standing_only: bool = False,
    limit: int | None = None,
) -> list[Change]:
    """The visible changes that have all that is given, newest first."""
    query = tx.select(changes).where(*tx.visible(changes), *equal_to(changes, id=id, kind=kind))
    if memory_id:
        steps = tx.select(change_steps, change_steps.c.change_id)
        query = query.where(changes.c.id.in_(steps.where(change_steps.c.record_id == memory_id)))
    if standing_only:
        query = query.where(changes.c.undone_at.is_(None))
    return [
        Change(
            id=row.id,
            kind=row.kind,
            at=row.at,
            undone_at=row.undone_at,
            memory_ids=_memory_ids(steps_of(tx, row.id)),
        )
        for row in tx.rows(query.order_by(changes.c.id.desc()).limit(limit))
    ]


def _memory_ids(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(s.record_id for s in steps if s.kind in ("state", "added", "cited")))


def get(tx: Transaction, change_id: str) -> Change:
    for change in find(tx, id=change_id):
        return change
    raise NotFoundError(f"No change has the id {change_id!r} here. List the changes to find it.")


def on_memories(tx: Transaction, memory_ids: Iterable[str]) -> defaultdict[str, list[Touch]]:
    of_change = and_(*tx.mine(changes), changes.c.id == change_steps.c.change_id)
    columns = (
        *changes.c["id", "kind", "at"],
        changes.c.undone_at.is_not(None),
        *change_steps.c["kind", "after"],
    )
    query = tx.select(change_steps, change_steps.c.record_id, *columns).join(changes, of_change)
    found: defaultdict[str, list[Touch]] = defaultdict(list)
    for chunk in in_chunks(memory_ids):
        for memory_id, *fields in tx.rows(query.where(change_steps.c.record_id.in_(chunk))):
            found[memory_id].append(Touch(*fields))
    return found


def steps_of(tx: Transaction, change_id: str) -> list[Step]:
    query = tx.select(change_steps, *(change_steps.c[name] for name in Step.__slots__))
    query = query.where(change_steps.c.change_id == change_id).order_by(change_steps.c.position)
    return [Step(*row) for row in tx.rows(query)]


def mark_undone(tx: Transaction, change_id: str, now: datetime) -> None:
    tx.update(changes, changes.c.id == change_id, undone_at=now)
    tx.delete(withdrawals, withdrawals.c.change_id == change_id)


def hidden_messages(tx: Transaction, before: datetime) -> list[str]:
    """The keys of the messages that withdrawals from before this time still hide."""
    query = _standing_hides(tx).where(changes.c.at < before)
    return [row.record_id for row in tx.rows(query)]


def still_hidden(tx: Transaction, keys: Sequence[str]) -> set[str]:
    """Those of the messages that some change which has not been undone hides."""
    query = _standing_hides(tx).where(change_steps.c.record_id.in_(keys))
    return {row.record_id for row in tx.rows(query)}


def _standing_hides(tx: Transaction) -> Any:
    of_change = and_(*tx.mine(changes), changes.c.id == change_steps.c.change_id)
    query = tx.select(change_steps, change_steps.c.record_id).join(changes, of_change).distinct()
    return query.where(change_steps.c.kind == "hidden", changes.c.undone_at.is_(None))


def hiding(tx: Transaction, message_key: str) -> str | None:
    """The id of a standing change that hides this message."""
    query = _standing_hides(tx).add_columns(changes.c.id)
    rows = tx.rows(query.where(change_steps.c.record_id == message_key).limit(1))
    return rows[0].id if rows else None


def add_withdrawals(tx: Transaction, new: Iterable[Withdrawal]) -> None:
    distinct = {(each.fingerprint, each.change_id): each for each in new}
    rows = (
        {name: getattr(each, name) for name in Withdrawal.__slots__} for each in distinct.values()
    )
    tx.insert(withdrawals, rows)


def add_fingerprint(
    tx: Transaction, change_id: str, fingerprint: str, agent_id: str | None, project: str | None
) -> None:
    """Let a stored withdrawal be known by another fingerprint too."""
    known = tx.rows(tx.select(withdrawals).where(withdrawals.c.change_id == change_id))
    if known and all(row.fingerprint != fingerprint for row in known):
        add_withdrawals(tx, [Withdrawal(fingerprint, change_id, known[0].at, agent_id, project)])


def withdrawals_since(tx: Transaction, since: datetime) -> list[Withdrawal]:
    return [
        Withdrawal(row.fingerprint, row.change_id, row.at, row.agent_id, row.project)
        for row in tx.rows(_WITHDRAWN_SINCE, since=since)
    ]
