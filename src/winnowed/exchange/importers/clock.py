"""Times as files write them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal

from winnowed.domain.time import checked_past
from winnowed.errors import InputError

DateOrder = Literal["day-first", "month-first"]

_NUMBER = re.compile(r"\d{9,16}(?:\.\d+)?")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_HALF_DAY = re.compile(r"[\s_]*([ap])\.?\s?m\b\.?", re.IGNORECASE)
_ZONE_NAME = re.compile(r"\b(?!UTC|GMT|[AP]M)[A-Z]{1,4}T$")
_FROM_UTC = "local"
_LONGEST = 80
_MOST_SECONDS = 1e11
# Parsing against both shows whether a text gave the whole date, or left a part to the default.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


@dataclass(slots=True)
class Clock:
    """Reads times, and gathers what one file shows about the order of its days and months."""

    zone: tzinfo | None = None
    order: DateOrder | None = None
    proofs: dict[DateOrder, str] = field(default_factory=dict)
    doubt: str | None = None
    """The first date that could be read either way."""

    def read(self, value: object) -> datetime | None:
        if value is None or value == "":
            return None
        with suppress(ValueError, OverflowError, OSError):
            if isinstance(value, str) and not _NUMBER.fullmatch(value.strip()):
                return self._in_zone(self._written(value.strip()))
            if isinstance(value, str | int | float) and not isinstance(value, bool):
                return self._in_zone(_from_epoch(float(value)))
        raise InputError(
            f"bad date {str(value)[:40]!r}. Write it as ISO 8601, like 2026-03-01T09:30:00+01:00."
        )

    def _in_zone(self, moment: datetime) -> datetime:
        """A time with no offset is local. One in UTC is shown locally, so "yesterday" is right."""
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
        found = None if text[:4].isdigit() else _DAY_AND_MONTH.search(text)
        is_day_first = found is not None and self._is_day_first(found)
        first = parse(text, default=_DEFAULTS[0], dayfirst=is_day_first)
        if not found and first != parse(text, default=_DEFAULTS[1]):
            raise ValueError("the year, month or day is missing")
        return first

    def _is_day_first(self, found: re.Match[str]) -> bool:
        first, second = int(found[1]), int(found[3])
        if max(first, second) > 12:
            shown: DateOrder = "day-first" if first > 12 else "month-first"
            if self.order not in (None, shown):
                raise InputError(f"the date {found[0]!r} is not {self.order}.")
            self.proofs.setdefault(shown, found[0])
            return first > 12
        if found[2] == "." and self.order is None:
            return True  # With dots the day is first, unless another date shows otherwise.
        if first != second and self.doubt is None:
            self.doubt = found[0]
        return self.order == "day-first"


def as_written(moment: datetime) -> datetime:
    """What the file's own clock showed, which is the same wherever the file is imported."""
    return (moment.astimezone(UTC) if moment.tzname() == _FROM_UTC else moment).replace(tzinfo=None)


def _from_epoch(count: float) -> datetime:
    if not 1e8 <= count < 1e17:
        raise ValueError("not seconds, milliseconds or microseconds since 1970")
    while count >= _MOST_SECONDS:
        count /= 1000
    return datetime.fromtimestamp(count, UTC)
