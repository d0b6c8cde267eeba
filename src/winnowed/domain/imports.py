"""Imports: what each brought, and how its files' times were read, so that it can be mended."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, get_args

DateOrder = Literal["day-first", "month-first", "year-first"]
DATE_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
Anchor = Literal["local", "utc", "offset"]
"""A file's times name no zone, are in UTC, or state their own offsets."""

_FIELDS: dict[DateOrder, tuple[str, str, str]] = {
    "day-first": ("day", "month", "year"),
    "month-first": ("month", "day", "year"),
    "year-first": ("year", "month", "day"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Timekeeping:
    anchor: Anchor = "offset"
    zone: str | None = None
    date_order: DateOrder | None = None
    """None where the dates leave no room for one, as in ISO 8601."""
    orders: tuple[DateOrder, ...] = ()
    """Those that the dates themselves allow, if there are several."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Import:
    id: str
    name: str
    """The file's. It is empty once something in it has been forgotten."""
    formats: tuple[str, ...]
    status: Literal["reading", "done", "failed"]
    """While it is `reading`, its messages are found by keyword, and memories are still to come."""
    created_at: datetime
    conversations: int
    messages: int
    unread: int
    """Messages that the models have yet to read."""
    memories: int
    speakers: Mapping[str, int]
    """Messages by each named person."""
    me: tuple[str, ...]
    timezone: str | None
    """None if its times state their own offsets."""
    date_order: DateOrder | None
    """None unless its dates can be read in another order too."""
    error: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    """What a client tells of an import, with each batch."""

    id: str
    name: str
    formats: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """The next `size` messages of a batch, which are of one session."""

    session_id: str
    size: int
    at: datetime | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    project: str | None = None
    times: Timekeeping = Timekeeping()
    owners: Mapping[str, bool] = field(default_factory=dict)
    """Which speakers the user said they are. The session's earlier messages are mended to fit."""
    mends_zone: bool = False
    """Whether the user named the zone, as opposed to being in it."""
    former_order: DateOrder | None = None
    """How the session's dates were read, if the store has no record of that."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Receipt:
    """What became of a part or a statement."""

    stored: int = 0
    skipped: int = 0
    mended: int = 0
    masked: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    """The imports that had stored messages of its session."""
    error: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldSession:
    """Enough of a stored session to tell whether a file's conversation is the same one."""

    id: str
    opened_at: datetime
    date_order: DateOrder | None
    message_ids: tuple[str, ...]


def date_fields(order: DateOrder, numbers: tuple[int, int, int]) -> dict[str, int]:
    return dict(zip(_FIELDS[order], numbers, strict=True))


def reordered(moment: datetime, was: DateOrder, now: DateOrder) -> datetime | None:
    """The time that the same digits give in another order, if they give one."""
    if was == now:
        return moment
    written = {"day": moment.day, "month": moment.month, "year": moment.year % 100}
    first, second, third = (written[name] for name in _FIELDS[was])
    read = date_fields(now, (first, second, third))
    try:
        return moment.replace(moment.year // 100 * 100 + read["year"], read["month"], read["day"])
    except ValueError:
        return None
