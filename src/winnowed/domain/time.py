"""Time as memories use it. Every datetime is aware."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo

from winnowed.domain.zones import callers_zone
from winnowed.errors import InputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
_MOST_AHEAD = timedelta(days=365)


@dataclass(frozen=True, slots=True)
class Period:
    """A half-open stretch of time, in the speaker's UTC offset."""

    start: datetime
    end: datetime


@dataclass(frozen=True, slots=True)
class Timing:
    """What a statement says about time: when it happened, and from and until when it holds."""

    occurred: Period | None = None
    valid_from: datetime | None = None
    valid_to: datetime | None = None


def utc_now() -> datetime:
    return datetime.now(UTC)


def local_now() -> datetime:
    """Now, in the caller's offset: the time of what is said or asked without one."""
    return _fixed(datetime.now(callers_zone() or UTC))


def aware(moment: datetime) -> datetime:
    """Read a time with no offset in the caller's zone, or else as UTC."""
    return moment if moment.tzinfo else _fixed(moment.replace(tzinfo=callers_zone() or UTC))


def as_local(moment: datetime, zone: tzinfo | None) -> datetime:
    """A time to show. A speaker's own offset stays, and so does a whole day, which has none."""
    is_bare = not moment.utcoffset() and moment.time() != time.min
    return moment.astimezone(zone) if zone and is_bare else moment


def _fixed(moment: datetime) -> datetime:
    """As it will be stored. Arithmetic in a zone with summer time would differ."""
    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))


def checked_time(moment: datetime) -> datetime:
    """A caller's time, with room left at both ends of the calendar for date arithmetic."""
    if not 1000 <= moment.year < 9000:
        raise InputError(f"The year {moment.year} is out of range. Check the date.")
    return aware(moment)


def checked_past(moment: datetime) -> datetime:
    """When something was said. One mistyped year would outrank all that is said until then."""
    moment = checked_time(moment)
    if moment > utc_now() + _MOST_AHEAD:
        raise InputError(
            f"{moment.date()} is more than a year from now, so nothing was said then. Check the "
            "date. To record a plan, put its date in the text."
        )
    return moment


def to_micros(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + timedelta(microseconds=micros)


def offset_seconds(moment: datetime) -> int:
    return int((moment.utcoffset() or timedelta()).total_seconds())


def in_offset(moment: datetime, seconds: int) -> datetime:
    return moment.astimezone(timezone(timedelta(seconds=seconds))) if seconds else moment
