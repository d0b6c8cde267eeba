"""The caller's time zone, in which "now", "tomorrow" and a time with no offset are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from winnowed.errors import InputError

ZONE_HEADER = "X-Winnowed-Timezone"
_zone: ContextVar[tzinfo | None] = ContextVar("zone", default=None)


def zone_named(name: str | None) -> tzinfo | None:
    if name is None:
        return None
    try:
        is_offset = name.startswith(("+", "-"))
        return datetime.strptime(name, "%z").tzinfo if is_offset else ZoneInfo(name)
    except (ValueError, OSError, ZoneInfoNotFoundError):
        raise InputError(
            f"Unknown time zone {name[:60]!r}. Write Europe/Lisbon, or +01:00."
        ) from None


def callers_zone() -> tzinfo | None:
    return _zone.get()


@contextmanager
def calling_from(name: str | None) -> Iterator[None]:
    """Set the zone for one call, on this thread or task."""
    token = _zone.set(zone_named(name))
    try:
        yield
    finally:
        _zone.reset(token)
