"""Times as files write them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from winnowed.domain.imports import Anchor
from winnowed.domain.time import checked_past
from winnowed.errors import InputError
from winnowed.transfer.importers.days import NUMERIC_DATE, DateOrderClues

_NUMBER = re.compile(r"\d{9,16}(?:\.\d+)?")
_HALF_DAY = re.compile(r"[\s_]*([ap])\.?\s?m\b\.?", re.IGNORECASE)
_ZONE_NAME = re.compile(r"\b(?!UTC|GMT|[AP]M)[A-Z]{1,4}T$")
# dateutil would read "UTC+2" as POSIX does, as two hours west.
_OFFSET = re.compile(r"\(?\b(?:UTC|GMT) ?([+-])(\d\d?)(?::?(\d\d))?\)?")
_FROM_UTC = "local"
_LONGEST = 80
_MOST_SECONDS = 1e11
# Parsing against both shows whether a text gave the whole date, or left a part to the default.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


@dataclass(slots=True)
class Clock:
    """Reads times, and gathers what one file shows about how they are written."""

    zone: tzinfo | None = None
    days: DateOrderClues = field(default_factory=DateOrderClues)
    anchors: set[Anchor] = field(default_factory=set)

    @property
    def anchor(self) -> Anchor:
        """A file that mixes kinds of time cannot be moved to another zone as a whole."""
        return next(iter(self.anchors)) if len(self.anchors) == 1 else "offset"

    def read(self, value: object) -> datetime | None:
        if value is None or value == "":
            return None
        with suppress(ValueError, OverflowError, OSError):
            if isinstance(value, datetime):
                return self._in_zone(value)
            if isinstance(value, str) and not _NUMBER.fullmatch(value.strip()):
                return self._in_zone(self._written(" ".join(value.split())))
            if isinstance(value, str | int | float) and not isinstance(value, bool):
                return self._in_zone(_from_epoch(float(value)))
        raise InputError(
            f"bad date {str(value)[:40]!r}. Write it as ISO 8601, like 2026-03-01T09:30:00+01:00."
        )

    def _in_zone(self, moment: datetime) -> datetime:
        """A time with no offset is local. One in UTC is shown locally, so "yesterday" is right."""
        self.anchors.add(
            "local" if not moment.tzinfo else "offset" if moment.utcoffset() else "utc"
        )
        if self.zone and moment.tzinfo is None:
            moment = moment.replace(tzinfo=self.zone)
        moment = checked_past(moment)
        if not self.zone or moment.tzinfo is self.zone or moment.utcoffset():
            return moment
        offset = moment.astimezone(self.zone).utcoffset() or timedelta()
        return moment.astimezone(timezone(offset, _FROM_UTC))

    def _written(self, text: str) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if len(text) > _LONGEST or _ZONE_NAME.search(text):
            raise ValueError("too long, or in a zone whose name several places share")
        from dateutil.parser import parse

        text = _HALF_DAY.sub(r" \1m", text)
        text = _OFFSET.sub(lambda at: f" {at[1]}{at[2]:0>2}:{at[3] or '00'}", text)
        if found := NUMERIC_DATE.search(text):
            text = f"{text[: found.start()]}{self.days.read(found)}{text[found.end() :]}"
        first = parse(text, default=_DEFAULTS[0])
        if not found and first != parse(text, default=_DEFAULTS[1]):
            raise ValueError("the year, month or day is missing")
        return first


def as_written(moment: datetime) -> datetime:
    """What the file's own clock showed, which is the same wherever the file is imported."""
    return (moment.astimezone(UTC) if moment.tzname() == _FROM_UTC else moment).replace(tzinfo=None)


def _from_epoch(count: float) -> datetime:
    if not 1e8 <= count < 1e17:
        raise ValueError("not seconds, milliseconds or microseconds since 1970")
    while count >= _MOST_SECONDS:
        count /= 1000
    return datetime.fromtimestamp(count, UTC)
