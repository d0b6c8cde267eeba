"""Rules for dates written in digits alone, which could also be versions, fractions or scores."""

import re
from datetime import date

from winnowed.text.dates.absolute import full_year, in_some_year, on_that_side
from winnowed.text.dates.days import Days, months_from, one_day
from winnowed.text.dates.grammar import Match, Resolver
from winnowed.text.patterns import word_set

_BEFORE_SHORT_DATE = word_set("on by until till til since from due starting before through next")
_FRACTIONS = word_set("1/2 1/3 2/3 1/4 3/4")
_SHORT_DATE = re.compile(r"\d\d?/\d\d?")
_BEFORE_VERSION = word_set("version release build v ver ip score ratio rated")


def _is_introduced(match: Match) -> bool:
    is_expected = match.view.expects_date and match.after.can_follow_date
    return match.before.word in _BEFORE_SHORT_DATE or match.is_nested or is_expected


def _numeric(match: Match) -> Days | None:
    """Digits alone. With slashes or dashes the month comes first, if it can; with dots, the day."""
    written = match.token("NUMERIC").word.replace(" ", "").replace("\\", "/").replace("–", "-")
    parts = re.split(r"[/._-]", written)
    numbers = [int(part) for part in parts]
    if match.before.word in _BEFORE_VERSION or match.before.word in ("=", "@"):
        return None
    is_introduced = _is_introduced(match)
    if written.isdigit():
        is_dated = is_introduced or match.before.word == "_"
        return one_day(date.fromisoformat(written)) if is_dated else None
    if len(parts[0]) == 4:
        is_version = "." in written and len(written) < len("2024.01.02") and not is_introduced
        if is_version or numbers[0] < 1500:
            return None
        return one_day(date(numbers[0], *_month_first(*numbers[1:])))
    first, second = numbers[:2]
    if len(parts) == 2 and len(parts[1]) == 4:
        return months_from(second, first) if 1900 < second < 2100 else None
    month, day = (second, first) if first > 12 or ("." in written and second <= 12) else numbers[:2]
    if len(parts) == 2:
        stands_alone = match.before.word == match.after.word == "\n"
        is_fraction = written == "24/7" or match.after.word == "of"
        is_fraction |= written in _FRACTIONS and match.before.word in ("back", "left", "leave")
        is_date = (is_introduced or stands_alone) and not is_fraction
        return in_some_year(month, day, match.view) if is_date else None
    if len(parts[2]) == 4:
        return one_day(date(numbers[2], month, day)) if 1500 <= numbers[2] < 2200 else None
    is_padded = len(written) == len("01.02.24")
    if len(parts[2]) == 2 and ("/" in written or (is_introduced and (is_padded or "-" in written))):
        return one_day(date(full_year(numbers[2], match.view), month, day))
    return None


def _two_numbers(match: Match) -> Days | None:
    """Most often "4-22" is a range and "22.04" a version. After a weekday, each is a date."""
    numbers = re.findall(r"\d+", " ".join(token.word for token in match.tokens))
    if len(numbers) != 2:
        return None
    first, second = map(int, numbers)
    is_after_weekday = bool(match.values("WEEKDAY"))
    is_unequal = match.says("-") and max(first, second) > 12
    is_clear = match.before.word == "on" and (is_unequal or match.view.expects_date)
    is_clear |= is_unequal and match.view.expects_date and match.before.word not in ("for", "of")
    if not (is_after_weekday or is_clear) or not match.after.can_follow_date:
        return None
    orders = [(month, day) for month, day in ((first, second), (second, first)) if month <= 12]
    for month, day in orders:
        days = in_some_year(month, day, match.view)
        if days and (not is_after_weekday or days.start.weekday() == match["WEEKDAY"]):
            return days
    return None


def _spaced_digits(match: Match) -> Days | None:
    if "YEAR" not in match.tokens[0].tags and not _is_introduced(match):
        return None
    return one_day(date(match["YEAR"], *_month_first(*map(int, match.values("DAY")))))


def _with_year(match: Match) -> Days | None:
    parts = match.token("NUMERIC").word.split("/")
    if len(parts) != 2 or not match.after.can_follow_date:
        return None
    year = match["YEAR"] if match.values("YEAR") else full_year(match["SHORT_YEAR"], match.view)
    return one_day(date(year, *_month_first(*map(int, parts))))


def _which_short_date(match: Match) -> Days | None:
    written = match.token("NUMERIC").word
    if not _SHORT_DATE.fullmatch(written) or written in _FRACTIONS or match.after.word == "of":
        return None
    return on_that_side(match, *_month_first(*map(int, written.split("/"))))


def _month_first(first: int, second: int) -> tuple[int, int]:
    return (second, first) if first > 12 else (first, second)


RULES: tuple[tuple[str, Resolver], ...] = (
    ("NUMERIC", _numeric),
    ("DAY - DAY", _two_numbers),
    ("WHICH? WEEKDAY ,? DAY - DAY", _two_numbers),
    ("WHICH? WEEKDAY ,? DOTTED|NUMERIC", _two_numbers),
    ("YEAR DAY DAY", _spaced_digits),
    ("DAY DAY YEAR", _spaced_digits),
    ("NUMERIC ,|/? YEAR|SHORT_YEAR", _with_year),
    ("WHICH NUMERIC", _which_short_date),
    ("DOTTED", _two_numbers),
)
