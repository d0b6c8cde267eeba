"""Rules for dates that name their place in the calendar: "14 June 2019", "in May", "Easter"."""

from dataclasses import replace
from datetime import date

from winnowed.text.dates.days import Days, Tense, Viewpoint, months_from, one_day
from winnowed.text.dates.grammar import Match, Resolver
from winnowed.text.dates.holidays import HOLIDAYS
from winnowed.text.dates.vocabulary import PREPOSITIONS
from winnowed.text.patterns import word_set

_HOLIDAYS = tuple(HOLIDAYS.values())
_NEVER_NAMES = word_set("january february july september october november december")
_BEFORE_YEAR = PREPOSITIONS - {"on", "about", "over", "for"}
_BEFORE_HOLIDAY = word_set("at celebrate celebrated spend spent is was whens happy merry")
_LEAP_YEAR_REACH = 8
_YEARS_AHEAD = 20


def is_placed(match: Match) -> bool:
    """Whether a word that could be a name or a noun stands where only a time can."""
    return match.is_nested or match.view.is_anchored or match.before.word in PREPOSITIONS


def full_year(two_digits: int, view: Viewpoint) -> int:
    latest = view.today.year + _YEARS_AHEAD
    return latest - (latest - two_digits) % 100


def _year_of(match: Match) -> int | None:
    short = match.values("YY") + match.values("SHORT_YEAR")
    if short:
        return full_year(int(short[0]), match.view)
    full = match.values("YEAR") + match.values("OLD_YEAR")
    return int(full[0]) if full else None


def in_some_year(month: int, day: int, view: Viewpoint) -> Days | None:
    reach = _LEAP_YEAR_REACH if (month, day) == (2, 29) else 1
    return view.choose(view.yearly(lambda year: one_day(date(year, month, day)), reach))


def _day_of_month(match: Match) -> Days | None:
    year, day = _year_of(match), match.token("DAY")
    if year is not None:
        # In "rent goes up to 2100 July 1" the number is a sum.
        is_sum = "YEAR" in match.tokens[0].tags and year > match.view.today.year + _YEARS_AHEAD
        return None if is_sum else one_day(date(year, match["MONTH"], match["DAY"]))
    is_plain = match.says("of") or (day.word.endswith("th") and match.after.can_follow_named_day)
    if day.is_word and not (is_plain or match.after.can_follow_date):
        return None  # "in May one thing changed"
    if day.word in ("one", "second") and match.tokens[0] is day and not match.says("of"):
        return None
    return in_some_year(match["MONTH"], match["DAY"], match.view)


def _in_an_old_year(match: Match) -> Days | None:
    """In "15 June 1215" the last number is a year; in "15 June, 1200" it is more likely noon."""
    is_past = match.view.tense is Tense.PAST or match.token("OLD_YEAR").is_word
    is_round = match["OLD_YEAR"] % 100 in (0, 30) and not match.token("OLD_YEAR").is_word
    return (
        _day_of_month(match) if is_past and not is_round and match.after.can_follow_date else None
    )


def _which_day(match: Match) -> Days | None:
    return on_that_side(match, match["MONTH"], match["DAY"])


def on_that_side(match: Match, month: int, day: int) -> Days | None:
    """Read "next 16 November" and "last May 3rd" as the nearest such day on that side."""
    tense = {-1: Tense.PAST, 1: Tense.FUTURE}.get(match["WHICH"], match.view.tense)
    if not match.after.can_follow_date:
        return None
    days = in_some_year(month, day, replace(match.view, tense=tense, is_anchored=True))
    return days and replace(days, floats=False)


def _days_of_month(match: Match) -> Days | None:
    first, last = map(int, match.values("DAY"))
    found = in_some_year(match["MONTH"], last, match.view) if first < last else None
    return found and Days(found.start.replace(day=first), found.end, floats=True)


def _bare_days(match: Match) -> Days | None:
    """ "The 12th-20th", where the second day may lie in the next month."""
    first, last = map(int, match.values("DAY"))
    start = match.view.choose(match.view.monthly(first)) if match.view.is_marked else None
    onward = start and Viewpoint(start.start, Tense.FUTURE, is_anchored=True)
    end = onward and onward.choose(onward.monthly(last))
    return Days(start.start, end.end, floats=True) if start and end else None


def _with_short_year(match: Match) -> Days | None:
    """In "5 Jan 19" the last number is a year only if nothing that it could count follows."""
    is_last = match.after.can_follow_date and match.after.word not in ("-", "–", "to")
    return _day_of_month(match) if is_last else None


def _year_in_the_middle(match: Match) -> Days | None:
    is_day = match.says("-", "/") or match.token("DAY").word.endswith(("st", "nd", "rd", "th"))
    return _day_of_month(match) if is_day and not match.after.is_word else None


def _in_another_language(match: Match) -> Days | None:
    month = int((match.values("OTHER_MONTH") or match.values("MONTH") or match.values("DAY"))[0])
    days = match.values("DAY")[1 if match.says("月") else 0 :]
    if (year := _year_of(match)) is None:
        return in_some_year(month, int(days[0]), match.view)
    return one_day(date(year, month, int(days[0]))) if days else months_from(year, month)


def _month(match: Match) -> Days | None:
    if (year := _year_of(match)) is not None:
        return months_from(year, match["MONTH"])
    name = match.token("MONTH")
    has_surname = match.after.written.istitle() and not match.after.can_follow_date
    is_dated_next = "WHICH" in match.after.tags or "YEAR" in match.after.tags
    is_placed_name = is_placed(match) and match.before.word not in ("about", "on")
    if name.word not in _NEVER_NAMES and (has_surname or not (is_placed_name or is_dated_next)):
        return None
    if "DAY" in match.after.tags and not match.after.is_word:
        return None  # A day that this month does not have.
    return match.view.choose(month_options(match))


def month_options(match: Match) -> list[Days]:
    return match.view.yearly(lambda year: months_from(year, match["MONTH"]))


def season_options(match: Match) -> list[Days]:
    return match.view.yearly(lambda year: months_from(year, match["SEASON"], 3), reach=2)


def holiday_options(match: Match) -> list[Days]:
    return match.view.yearly(lambda year: one_day(_HOLIDAYS[match["HOLIDAY"]](year)))


def _season(match: Match) -> Days | None:
    if (year := _year_of(match)) is not None:
        return months_from(year, match["SEASON"], 3)
    # "I swim in summer" is a habit, and "in Spring Boot" is no season.
    is_habit = match.before.word in ("in", "during", "for", "of", "on", "about")
    is_one_season = match.says("the") and match.view.tense is not Tense.UNKNOWN
    if not is_placed(match) or not match.after.can_follow_date or (is_habit and not is_one_season):
        return None
    return match.view.choose(season_options(match))


def _holiday(match: Match) -> Days | None:
    if (year := _year_of(match)) is not None:
        return one_day(_HOLIDAYS[match["HOLIDAY"]](year))
    name = match.token("HOLIDAY").word
    is_only_a_day = name.endswith(("day", "eve")) or "YEAR" in match.after.tags
    is_time = is_placed(match) or match.view.expects_date or match.before.word in _BEFORE_HOLIDAY
    if is_only_a_day or (is_time and match.after.can_follow_named_day):
        return match.view.choose(holiday_options(match))
    return None


def _year(match: Match) -> Days | None:
    year = _year_of(match) or 0
    starts_range = match.after.word in ("-", "–") and match.before.word != "-"
    is_introduced = match.before.word in _BEFORE_YEAR or match.says("year") or starts_range
    is_plausible = 1900 <= year <= match.view.today.year + 50 and year != 2048
    if match.before.word in ("of", "by", "around", "from") and year == 2000:
        is_plausible = match.after.can_follow_date and match.before.word == "from"
    if match.view.is_anchored or ((is_introduced or match.is_nested) and is_plausible):
        return months_from(year, 1, 12)
    return None


def _quarter(match: Match) -> Days | None:
    number = int((match.values("QUARTER") or match.values("ORDINAL"))[0])
    if not (is_placed(match) or match.after.word == "of" or "YEAR" in match.after.tags):
        return None
    return match.view.choose(match.view.yearly(lambda year: months_from(year, number * 3 - 2, 3)))


def _decade(match: Match) -> Days | None:
    year = match["DECADE"]
    if year < 100:
        if (not match.says("the") and not match.is_nested) or year < 50:
            return None  # "in my 30s", "a 30s timeout"
        year += 1900
    return months_from(year, 1, 120) if is_placed(match) else None


def _bare_day(match: Match) -> Days | None:
    day = match.tokens[-1]
    number = int(day.tags["ORDINAL" if "ORDINAL" in day.tags else "DAY"])
    if number < 1:
        return None  # "the 0th element"
    if "ORDINAL" in day.tags:
        is_clear = match.view.expects_date and match.before.word in ("on", "by", "until", "for")
        is_clear |= match.before.word == "back" and match.view.tense is Tense.FUTURE
        is_rank = day.is_word and not is_clear and (number < 4 or not is_placed(match))
        is_rank |= not match.says("the") and not is_clear
    else:
        is_rank = day.is_word or match.before.word not in ("on", "for") or match.after.is_word
    if is_rank or match.after.word == "of" or not match.after.can_follow_date:
        return None
    return match.view.choose(match.view.monthly(number))


RULES: tuple[tuple[str, Resolver], ...] = (
    ("MONTH .|-|/? the? DAY", _day_of_month),
    ("MONTH .|-|/? the? DAY ,|-|/|.|of? YEAR|SHORT_YEAR", _day_of_month),
    ("MONTH -|/ DAY -|/ YY", _day_of_month),
    ("MONTH .? the? DAY ,? OLD_YEAR", _in_an_old_year),
    ("the? DAY of? MONTH ,? OLD_YEAR", _in_an_old_year),
    ("WHICH MONTH .? the? DAY", _which_day),
    ("WHICH DAY of? MONTH", _which_day),
    ("MONTH -|/? YEAR -|/|,? the? DAY", _year_in_the_middle),
    ("the? DAY day? of|-|/|.? MONTH", _day_of_month),
    ("the? DAY day? of|-|/|.? MONTH .? ,|-|/|of? YEAR|SHORT_YEAR", _day_of_month),
    ("DAY -|/ MONTH -|/ YY", _day_of_month),
    ("YEAR -|/|,|.? MONTH -|/|.? DAY", _day_of_month),
    ("YEAR -|/|. DAY -|/|. MONTH", _day_of_month),
    ("DAY -|/ YEAR -|/ MONTH", _day_of_month),
    ("MONTH .? DAY -|–|to|through|and the? DAY", _days_of_month),
    ("the? DAY -|–|to|through|and|until the? DAY of? MONTH", _days_of_month),
    ("the DAY -|–|to|through the? DAY", _bare_days),
    ("the? DAY of? MONTH .|,? YY", _with_short_year),
    ("MONTH .? DAY , YY", _with_short_year),
    ("DAY .|de|er? OTHER_MONTH", _in_another_language),
    ("DAY .|de|er? OTHER_MONTH de|del? YEAR", _in_another_language),
    ("im|en|em|seit|desde|depuis OTHER_MONTH de|del? YEAR", _in_another_language),
    ("DAY 月 DAY 日|号", _in_another_language),
    ("YEAR 年 DAY 月 DAY 日|号", _in_another_language),
    ("YEAR 年 DAY 月", _in_another_language),
    ("MONTH", _month),
    ("MONTH .? ,|of|-|/? YEAR|SHORT_YEAR", _month),
    ("the? SEASON", _season),
    ("the? SEASON of? YEAR|SHORT_YEAR", _season),
    ("the? HOLIDAY", _holiday),
    ("YEAR HOLIDAY", _holiday),
    ("YEAR|SHORT_YEAR", _year),
    ("the? year YEAR", _year),
    ("QUARTER", _quarter),
    ("the? ORDINAL quarter", _quarter),
    ("the? DECADE", _decade),
    ("the ORDINAL|DAY", _bare_day),
    ("ORDINAL", _bare_day),
)
