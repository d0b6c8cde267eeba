"""Rules for days of the week and weekends: "next Friday", "two weekends ago", "Tue 13th"."""

from dataclasses import replace
from datetime import timedelta

from winnowed.text.dates.absolute import is_placed
from winnowed.text.dates.days import (
    ONE_DAY,
    ONE_WEEK,
    SATURDAY,
    Days,
    Tense,
    Unit,
    calendar_unit,
    one_day,
    weekday_from,
)
from winnowed.text.dates.grammar import Match, Resolver
from winnowed.text.dates.relative import POSSESSIVES, count_of, which_of


def _weekly(match: Match, weekday: int, length: int) -> list[Days]:
    first = weekday_from(match.view.today - 2 * ONE_WEEK, weekday)
    starts = [first + step * ONE_WEEK for step in range(5)]
    return [Days(start, start + timedelta(days=length)) for start in starts]


def _weekday(match: Match) -> Days | None:
    view = match.view
    is_abbreviated = not (match.token("WEEKDAY").word.endswith("day") or view.is_marked)
    is_expected = view.expects_date and match.token("WEEKDAY").written.istitle()
    if is_abbreviated and not ((is_placed(match) or is_expected) and match.after.can_follow_date):
        return None
    options = _weekly(match, match["WEEKDAY"], 1)
    if not view.is_anchored:
        options = [days for days in options if days.start != view.today]
    return (view if view.tense is Tense.PAST else replace(view, tense=Tense.FUTURE)).choose(options)


def _weekend(match: Match) -> Days | None:
    if match.before.word not in ("over", "at", "for", "during", "on", "until", "since", "of"):
        return None
    is_habit = match.view.tense is Tense.UNKNOWN and match.before.word in ("at", "on")
    return None if is_habit else match.view.choose(_weekly(match, SATURDAY, 2))


def _which_weekly(match: Match) -> Days | None:
    """Take "next Friday" to be in next week; "this coming Friday" is the first to come."""
    weekday, length = (match["WEEKDAY"], 1) if match.values("WEEKDAY") else (SATURDAY, 2)
    if match.says("next", "previous", "following") and match.before.word not in POSSESSIVES:
        week = calendar_unit(match.view.today, Unit.WEEK, match["WHICH"])
        start = weekday_from(week.start, weekday)
        return Days(start, start + timedelta(days=length))
    return which_of(lambda found: _weekly(found, weekday, length))(match)


def _weekday_gone(match: Match) -> Days | None:
    """ "Thursday last", and the one before it: "a week last Thursday", "Thursday week ago"."""
    if not match.after.can_follow_date:
        return None
    weeks = 2 if match.says("week") else 1
    return one_day(weekday_from(match.view.today - weeks * ONE_WEEK, match["WEEKDAY"]))


def _weekends_ago(match: Match) -> Days:
    latest = weekday_from(match.view.today - ONE_WEEK - ONE_DAY, SATURDAY)
    start = latest - (int(count_of(match)) - 1) * ONE_WEEK
    return Days(start, start + 2 * ONE_DAY)


def _named_weekday(match: Match) -> Days | None:
    """A weekday before a date only repeats it, but before a longer stretch it picks a day."""
    days = match.date
    if days.length == 1 and not days.slack:
        is_range = match.says("-") and days.floats and days.start.weekday() != match["WEEKDAY"]
        return None if is_range else days
    if days.length == Unit.WEEK or days.slack == Unit.WEEK // 2:
        week = calendar_unit(days.start + timedelta(days=days.length // 2), Unit.WEEK)
        return one_day(weekday_from(week.start, match["WEEKDAY"]))
    return None


def _weekday_and_day(match: Match) -> Days | None:
    if not match.after.can_follow_date or match.after.word in ("-", "–", "to"):
        return None
    options = match.view.monthly(match["DAY"], reach=14)
    return match.view.choose(days for days in options if days.start.weekday() == match["WEEKDAY"])


def _weekday_beside(match: Match) -> Days:
    origin = match.date.start - ONE_WEEK if match.says("before") else match.date.end
    return one_day(weekday_from(origin, match["WEEKDAY"]))


def _weekday_after_next(match: Match) -> Days:
    week = calendar_unit(match.view.today, Unit.WEEK, 2 if match.says("next") else -2)
    return one_day(weekday_from(week.start, match["WEEKDAY"]))


def _counted_weekday(match: Match) -> Days:
    today, weeks = match.view.today, int(count_of(match))
    if match.says("ago", "back"):
        return one_day(weekday_from(today - weeks * ONE_WEEK, match["WEEKDAYS"]))
    return one_day(weekday_from(today + ONE_DAY, match["WEEKDAYS"]) + (weeks - 1) * ONE_WEEK)


def _nth_weekday(match: Match) -> Days | None:
    """With no month named, "the second Sunday" is the next one that is second in its month."""
    if not match.view.expects_date or match.after.word in ("of", "in", "after"):
        return None
    weeks = range(-14, 15)
    days = (weekday_from(match.view.today + n * ONE_WEEK, match["WEEKDAY"]) for n in weeks)
    return match.view.choose(one_day(day) for day in days if (day.day + 6) // 7 == match["ORDINAL"])


def _week_after_day(match: Match) -> Days | None:
    """In British English, "Friday week" and "tomorrow week" are seven days after that day."""
    if not match.after.can_follow_date or match.after.word == "of":
        return None
    if match.view.tense is not Tense.FUTURE or match.before.word in ("for", "of", "been", "is"):
        return None
    today = match.view.today
    if match.values("NEARBY"):
        return one_day(today + match["NEARBY"] * ONE_DAY + ONE_WEEK)
    return one_day(weekday_from(today + ONE_DAY, match["WEEKDAY"]) + ONE_WEEK)


RULES: tuple[tuple[str, Resolver], ...] = (
    ("COUNT|FEW weekends ago", _weekends_ago),
    ("WEEKDAY", _weekday),
    ("the weekend", _weekend),
    ("the? WHICH WEEKDAY|weekend", _which_weekly),
    ("WHICH? WEEKDAY .? ,|(|)|of|-|in? DATE", _named_weekday),
    ("WHICH? WEEKDAY ,? the? DAY", _weekday_and_day),
    ("the? WEEKDAY after|before DATE", _weekday_beside),
    ("the? WEEKDAY after|before next|last", _weekday_after_next),
    ("COUNT WEEKDAYS ago|back", _counted_weekday),
    ("COUNT WEEKDAYS from now|today", _counted_weekday),
    ("the? ORDINAL WEEKDAY", _nth_weekday),
    ("NEARBY|WEEKDAY week", _week_after_day),
    ("WEEKDAY last|gone", _weekday_gone),
    ("a week last WEEKDAY", _weekday_gone),
    ("WEEKDAY week ago", _weekday_gone),
)
