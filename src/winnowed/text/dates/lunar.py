"""Feasts that follow the moon, by arithmetic."""

from datetime import date, timedelta
from math import radians, sin

_ISLAMIC_EPOCH = date(622, 7, 18).toordinal()
# Counted so that the Hebrew new year's days are ordinals of `date`.
_HEBREW_EPOCH = -1_373_427
_PASSOVER_TO_NEW_YEAR = 163
_LUNAR_MONTH = 29.530588861
_FIRST_NEW_MOON_OF_2000 = date(2000, 1, 6).toordinal() + 0.5968


def islamic_day(year: int, month: int, day: int) -> date:
    """Its first time in a year, by the tabular calendar. Sighting the moon may move it a day."""
    start, earlier = date(year, 1, 1).toordinal(), (year - 622) * 33 // 32
    in_year = (59 * (month - 1) + 1) // 2 + day - 1
    days = (
        _ISLAMIC_EPOCH + (number - 1) * 354 + (3 + 11 * number) // 30 + in_year
        for number in range(earlier - 10, earlier + 5)
    )
    return date.fromordinal(next(ordinal for ordinal in days if ordinal >= start))


def passover(year: int) -> date:
    """The first whole day, counted back from the next new year."""
    before, this, after = (_days_to_new_year(year + 3761 + step) for step in (-1, 0, 1))
    delay = 2 if after - this == 356 else 1 if this - before == 382 else 0
    return date.fromordinal(_HEBREW_EPOCH + this + delay - _PASSOVER_TO_NEW_YEAR)


def hanukkah(year: int) -> date:
    """The first whole day. In a long year, the month before it has a day more."""
    is_long = (passover(year + 1) - passover(year)).days % 10 == 5
    return passover(year) + timedelta(days=_PASSOVER_TO_NEW_YEAR + 83 + is_long)


def lunar_new_year(year: int) -> date:
    return _new_moon_from(date(year, 1, 21), hours_east=8)


def diwali(year: int) -> date:
    """The last evening in India before the new moon."""
    return _new_moon_from(date(year, 10, 17), hours_east=5.5 - 18)


def _new_moon_from(day: date, hours_east: float) -> date:
    """By the largest terms of the moon's phases (Meeus, Astronomical Algorithms, chapter 49)."""
    number = (day.toordinal() - _FIRST_NEW_MOON_OF_2000) // _LUNAR_MONTH
    while True:
        sun, moon = radians(2.5534 + 29.1053567 * number), radians(201.5643 + 385.81693528 * number)
        error = -0.4072 * sin(moon) + 0.1724 * sin(sun) + 0.0161 * sin(2 * moon)
        moment = _FIRST_NEW_MOON_OF_2000 + number * _LUNAR_MONTH + error + hours_east / 24
        if moment >= day.toordinal():
            return date.fromordinal(int(moment))
        number += 1


def _days_to_new_year(hebrew_year: int) -> int:
    months = (235 * hebrew_year - 234) // 19
    days = 29 * months + (12_084 + 13_753 * months) // 25_920
    return days + ((3 * (days + 1)) % 7 < 3)
