"""Correct who said an import's messages and when, and have the models read them again.

The stored messages are changed in place, so what was forgotten of them stays forgotten.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime

from winnowed.domain.imports import Timekeeping, reordered
from winnowed.domain.messages import Message
from winnowed.domain.time import checked_past
from winnowed.domain.zones import zone_named
from winnowed.errors import InputError
from winnowed.forget.imports import erase_drawn
from winnowed.indexing.searchable import index_messages
from winnowed.store import entries, imports, jobs, messages
from winnowed.store.jobs import StoredJob
from winnowed.store.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Correction:
    """For the messages of one job."""

    job: StoredJob
    was: Timekeeping
    now: Timekeeping
    owners: Mapping[str, bool] = field(default_factory=dict)


def mend(
    tx: Transaction, corrections: Sequence[Correction], *, always: bool = False
) -> tuple[dict[str, int], dict[str, str] | None]:
    """Returns how many messages changed in each session and, if any did, what `finish` needs."""
    changed: list[Message] = []
    reread: list[Message] = []
    for each in corrections:
        job = each.job
        if each.now != imports.times_of(job):
            jobs.change(tx, job.id, timekeeping=asdict(each.now))
        if not always and not each.owners and each.was == each.now:
            continue
        before = messages.between(tx, job.session_id, job.start, job.stop)
        after = [_corrected(message, each) for message in before]
        moved = [new for old, new in zip(before, after, strict=True) if _differs(old, new)]
        changed += moved
        if moved or always:
            reread += [message for message in after if message.visibility == "visible"]
            queued = {"status": "queued", "attempts": 0, "error": None, "due_at": turn_of(after)}
            jobs.change(tx, job.id, cursor=job.start, generation=job.generation + 1, **queued)
    if not changed and not reread:
        return {}, None
    forgotten = messages.forgotten_keys(tx, (message.key for message in changed))
    unembedded = erase_drawn(tx, reread)
    imports.mend_messages(tx, changed)
    messages.mark_forgotten(tx, forgotten)
    indexed = entries.cards(tx, (message.key for message in reread))
    index_messages(tx, (message for message in reread if message.key in indexed), {})
    counts: dict[str, int] = {}
    for message in changed:
        counts[message.session_id] = counts.get(message.session_id, 0) + 1
    return counts, unembedded


def turn_of(said: Sequence[Message]) -> datetime:
    """When an import's job is due. The oldest is read first, so "forget that" finds its target."""
    return min(said[0].at, datetime.now(UTC))


def _differs(old: Message, new: Message) -> bool:
    return (old.owner, old.at, old.at.utcoffset()) != (new.owner, new.at, new.at.utcoffset())


def _corrected(message: Message, correction: Correction) -> Message:
    is_named = message.role == "user" and message.name is not None
    owner = correction.owners.get(message.name or "", message.owner) if is_named else message.owner
    return replace(message, owner=owner, at=_retimed(message.at, correction.was, correction.now))


def _retimed(at: datetime, was: Timekeeping, now: Timekeeping) -> datetime:
    moment: datetime | None = at
    if was.date_order and now.date_order:
        moment = reordered(at, was.date_order, now.date_order)
    if moment is None:
        raise InputError(f"The date that was read as {at.date()} cannot be {now.date_order}.")
    if now.anchor != "offset" and (moment != at or now.zone != was.zone):
        zone = zone_named(now.zone) or UTC
        moment = moment.replace(tzinfo=zone) if now.anchor == "local" else moment.astimezone(zone)
    return checked_past(moment)
