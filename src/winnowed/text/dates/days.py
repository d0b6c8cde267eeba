"""Arithmetic on whole calendar days."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum, IntEnum

from dateutil.relativedelta import relativedelta

ONE_DAY = timedelta(days=1)
ONE_WEEK = timedelta(weeks=1)
SATURDAY = 5
_NEARLY_A_YEAR = timedelta(days=335)
"""Nobody names a day this far off without its year, whatever the tense seems to be."""


class Tense(Enum):
    PAST = "past"
    FUTURE = "future"
    UNKNOWN = "unknown"


class Unit(IntEnum):
    """Each unit's value is its rough length in days."""

    DAY = 1
    WEEK = 7
    FORTNIGHT = 14
    MONTH = 30
    QUARTER = 91
    YEAR = 365
    DECADE = 3650


_MONTHS_IN = {Unit.MONTH: 1, Unit.QUARTER: 3, Unit.YEAR: 12, Unit.DECADE: 120}


@dataclass(frozen=True, slots=True)
class Days:
    """A half-open run of days. It floats if its words fit many, as "Friday" and "in May" do."""

    start: date
    end: date
    floats: bool = False
    slack: int = 0

    @property
    def length(self) -> int:
        return (self.end - self.start).days


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """The day from which words are read. An anchored one is another date in the same phrase."""

    today: date
    tense: Tense
    is_anchored: bool = False
    mentioned: date | None = None
    """The last single day that the text named."""
    expects_date: bool = False
    """The words just before speak of a time to come or go, so "6/22" is no fraction."""
    is_marked: bool = False
    """The reader took these words for a time, so "sat" is no verb."""

    def choose(self, options: Iterable[Days]) -> Days | None:
        """Of runs in calendar order, the one that the tense points to, or else the nearest."""
        listed = list(options)
        past = [days for days in listed if days.start <= self.today][-1:]
        future = [days for days in listed if days.end > self.today][:1]
        allowed = {Tense.PAST: past, Tense.FUTURE: future}.get(self.tense, future + past)
        chosen = min(allowed, key=lambda days: abs(days.start - self.today), default=None)
        if self.tense is Tense.UNKNOWN and past and past == future:
            chosen = past[0]
        is_far = chosen and chosen.length == 1 and abs(chosen.start - self.today) > _NEARLY_A_YEAR
        if is_far and not self.is_anchored:
            chosen = min(listed, key=lambda days: abs(days.start - self.today))
        return chosen and replace(chosen, floats=True)

    def yearly(self, in_year: Callable[[int], Days], reach: int = 1) -> list[Days]:
        return _existing(in_year, range(self.today.year - reach, self.today.year + reach + 1))

    def monthly(self, day: int, reach: int = 2) -> list[Days]:
        def in_month(ahead: int) -> Days:
            return one_day(shift(self.today.replace(day=1), ahead, Unit.MONTH).replace(day=day))

        return _existing(in_month, range(-reach, reach + 1))


def _existing(build: Callable[[int], Days], steps: range) -> list[Days]:
    options = []
    for step in steps:
        with suppress(ValueError):  # Not every year has 29 February, nor every month a 31st.
            options.append(build(step))
    return options


def one_day(day: date, slack: int = 0) -> Days:
    return Days(day, day + ONE_DAY, slack=slack)


def shift(day: date, count: float, unit: Unit) -> date:
    if unit in _MONTHS_IN:
        months, part = divmod(count * _MONTHS_IN[unit], 1)
        return day + relativedelta(months=int(months), days=round(part * Unit.MONTH))
    return day + timedelta(days=round(count * unit))


def shift_working_days(day: date, count: int) -> date:
    step = ONE_DAY if count > 0 else -ONE_DAY
    weeks, rest = divmod(abs(count) - 1, 5)
    day += 7 * weeks * step
    for _ in range(rest + 1):
        day += step
        while day.weekday() >= SATURDAY:
            day += step
    return day


def months_from(year: int, month: int, count: int = 1) -> Days:
    start = date(year, month, 1)
    return Days(start, shift(start, count, Unit.MONTH))


def calendar_unit(day: date, unit: Unit, ahead: int = 0) -> Days:
    """The week (from Monday), month, quarter, year or decade around a day, or a later one."""
    if unit in _MONTHS_IN:
        size = _MONTHS_IN[unit]
        year, month = divmod((day.year * 12 + day.month - 1) // size * size, 12)
        start = date(year, month + 1, 1)
    else:
        start = day if unit is Unit.DAY else day - timedelta(days=day.weekday())
    return Days(shift(start, ahead, unit), shift(start, ahead + 1, unit))


def weekday_from(day: date, weekday: int) -> date:
    """The first such weekday on or after a day."""
    return day + timedelta(days=(weekday - day.weekday()) % 7)
