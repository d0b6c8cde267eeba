"""Dates in digits, such as 03/04/25, and what a whole file of them shows about their order."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta

from winnowed.domain.imports import DATE_ORDERS, DateOrder, date_fields
from winnowed.domain.time import utc_now

NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{4}|\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])")

_BUDDHIST_LEAD = 543
_FIRST_CHAT_YEAR = 2009
_PERSIAN_YEARS = range(1388, 1430)
_NOWRUZ_1403 = date(2024, 3, 20)


@dataclass(slots=True)
class DateOrderClues:
    order: DateOrder | None = None
    """As the user gave it, or as an earlier pass over the file found it."""
    misfits: dict[DateOrder, str] = field(default_factory=dict)
    """For each order that is ruled out, the first date that did so."""
    first: str | None = None
    """The first date whose year does not lead in four digits."""
    doubt: str | None = None
    """The first date that is another day if its first two numbers change places."""
    is_dotted: bool = False
    backward_steps: Counter[DateOrder] = field(default_factory=Counter)
    spans: dict[DateOrder, tuple[date, date]] = field(default_factory=dict)
    """The first and the latest date that each order gave."""

    @property
    def possible(self) -> list[DateOrder]:
        return [order for order in DATE_ORDERS if order not in self.misfits]

    def read(self, found: re.Match[str]) -> date:
        """Until the order is known, any that fits will do. Raises `ValueError` if none does."""
        numbers = int(found[1]), int(found[3]), int(found[4])
        if len(found[1]) == 4:
            return _gregorian(*numbers)
        readings = {order: _in_order(order, numbers, found) for order in DATE_ORDERS}
        days = {order: day for order, day in readings.items() if day}
        if not days:
            raise ValueError("no such day")
        self.first, self.is_dotted = self.first or found[0], found[2] == "."
        for order in readings.keys() - days.keys():
            self.misfits.setdefault(order, found[0])
        for order, day in days.items():
            start, latest = self.spans.get(order, (day, day))
            self.backward_steps[order] += day < latest
            self.spans[order] = (start, day)
        if len({days.get("day-first"), days.get("month-first")} - {None}) == 2:
            self.doubt = self.doubt or found[0]
        return days[self.order] if self.order in days else next(iter(days.values()))

    def likeliest(self, *, in_sequence: bool, year_may_lead: bool) -> DateOrder | None:
        """The order that the dates show. `in_sequence` says that they never run backwards."""
        usual = [order for order in self.possible if order != "year-first"]
        if "year-first" in self.possible and year_may_lead:
            # 25/03/14 and 25/03/15 are more likely two days running than a year apart.
            is_tighter = all(self._span("year-first") < self._span(order) for order in usual)
            if is_tighter and not self.backward_steps["year-first"]:
                return "year-first"
        if in_sequence:
            usual = [order for order in usual if not self.backward_steps[order]] or usual
        if len(usual) == 1 or (usual and (self.is_dotted or self.doubt is None)):
            return usual[0]
        return None

    def _span(self, order: DateOrder) -> timedelta:
        start, latest = self.spans[order]
        return abs(latest - start)


def _in_order(order: DateOrder, numbers: tuple[int, int, int], found: re.Match[str]) -> date | None:
    year_digits = len(found[1 if order == "year-first" else 4])
    try:
        day = _gregorian(**date_fields(order, numbers)) if year_digits > 1 else None
    except ValueError:
        return None
    # Any day of the month would pass for a year, so that order has to give a likely one.
    is_unlikely = day and not _FIRST_CHAT_YEAR <= day.year <= utc_now().year
    return None if order == "year-first" and is_unlikely else day


def _gregorian(year: int, month: int, day: int) -> date:
    """Phones in Thailand and Iran count the years as those countries do."""
    if year in _PERSIAN_YEARS:
        return _from_persian(year, month, day)
    chat_years = range(_FIRST_CHAT_YEAR, utc_now().year + 2)
    if (buddhist := (2500 + year if year < 100 else year) - _BUDDHIST_LEAD) in chat_years:
        year = buddhist
    elif year < 100:
        year += 2000 if year < 80 else 1900
    return date(year, month, day)


def _from_persian(year: int, month: int, day: int) -> date:
    """By the cycle of eight leap years in 33, which is exact for the years in question."""
    if not (1 <= month <= 12 and 1 <= day <= (31 if month <= 6 else 30)):
        raise ValueError("no such day")
    leap_days = (8 * year + 21) // 33 - (8 * 1403 + 21) // 33
    in_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return _NOWRUZ_1403 + timedelta(days=365 * (year - 1403) + leap_days + in_year)
