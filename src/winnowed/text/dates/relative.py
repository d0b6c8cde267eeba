"""Rules for dates that count from today or from another date: "last week", "a day after Easter"."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from winnowed.text.dates.absolute import holiday_options, month_options, season_options
from winnowed.text.dates.days import (
    ONE_DAY,
    ONE_WEEK,
    SATURDAY,
    Days,
    Tense,
    Unit,
    calendar_unit,
    one_day,
    shift,
    shift_working_days,
    weekday_from,
)
from winnowed.text.dates.grammar import Match, Resolver

_FREQUENCIES = ("once", "twice", "times", "time", "days", "hours")
POSSESSIVES = ("my", "our", "his", "her", "their", "your", "its")


def _nearby(match: Match) -> Days:
    return one_day(match.view.today + timedelta(days=match["NEARBY"]))


def _the_other_day(match: Match) -> Days:
    today = match.view.today
    is_week = match.says("week")
    return (
        Days(today - 4 * ONE_WEEK, today - ONE_WEEK) if is_week else Days(today - ONE_WEEK, today)
    )


def _between_counts(match: Match) -> Days | None:
    """ "3 or 4 weeks ago", "in 2-3 days"."""
    sign = 1 if match.says("in") else -1
    if sign > 0 and (match.view.tense is Tense.PAST or match.before.word in _FREQUENCIES):
        return None
    ends = sorted(shift(match.view.today, sign * n, match.unit) for n in match.values("COUNT"))
    return Days(ends[0], ends[1] + ONE_DAY)


def _end_of_day(match: Match) -> Days | None:
    return match.date if match.date.length == 1 else None


def _week_from(match: Match) -> Days | None:
    return replace(match.date, end=match.date.start + ONE_WEEK) if match.date.length == 1 else None


def count_of(match: Match) -> float:
    whole = (match.values("COUNT") or match.values("FEW") or [1])[0]
    return whole + 0.5 if match.says("half", "half a") and whole >= 1 else whole


def _counted_from(origin: date, match: Match, sign: int) -> Days:
    count, unit = count_of(match), match.unit
    if match.values("FEW") and count > 2:
        ends = sorted(shift(origin, sign * steps, unit) for steps in (2, count + 2))
        return Days(ends[0], ends[1] + ONE_DAY)
    if match.says("business", "working"):
        return one_day(shift_working_days(origin, sign * int(count)))
    day = shift(origin, sign * count, unit)
    for more, length in zip(match.values("COUNT")[1:], match.values("UNIT")[1:], strict=False):
        unit = Unit(int(length))
        day = shift(day, sign * more, unit)
    return one_day(day, slack=1 if match.values("FEW") and unit is Unit.DAY else unit // 2)


def _ago(match: Match) -> Days:
    return _counted_from(match.view.today, match, -1)


def _short_ago(match: Match) -> Days:
    unit = Unit(match["SHORT_UNIT"])
    return one_day(shift(match.view.today, -count_of(match), unit), unit // 2)


def _ahead(match: Match) -> Days | None:
    # "I built it in three days" tells how long it took.
    if match.says("in") and (match.view.tense is Tense.PAST or match.before.word in _FREQUENCIES):
        return None
    is_plan = match.view.expects_date and match.view.tense is Tense.FUTURE
    if match.says("after") and (not is_plan or match.after.word == "of"):
        return None  # "It expires after 30 days" is a rule.
    if not match.says("later"):
        return _counted_from(match.view.today, match, 1)
    # In a story, "later" counts from the date before it, and never from today.
    origin = match.view.mentioned or (None if match.view.tense is Tense.PAST else match.view.today)
    return _counted_from(origin, match, 1) if origin else None


def _earlier(match: Match) -> Days | None:
    if (match.after.is_word and not match.says("earlier")) or match.after.word == "than":
        return None  # "two days before the wedding"
    return _counted_from(match.view.mentioned or match.view.today, match, -1)


def _adjacent_day(match: Match) -> Days | None:
    origin, step = match.view.mentioned or match.view.today, 1 if match.says("after") else -1
    is_unknown = step > 0 and match.view.tense is Tense.PAST and not match.view.mentioned
    return None if match.after.is_word or is_unknown else one_day(origin + step * ONE_DAY)


def _hours_ago(match: Match) -> Days:
    days_back = round(count_of(match) * match["MINUTES"] / (24 * 60))
    return one_day(match.view.today - timedelta(days=days_back))


def _from_date(match: Match) -> Days | None:
    first = match.tokens[0].word
    if first == "a" and match.before.word[-1].isdigit():
        return None  # "$19 a month from today"
    if match.says("before", "prior", "ahead", "ago"):
        return _counted_from(match.date.start, match, -1)
    if match.unit is Unit.WEEK and match.says("the"):
        return Days(match.date.end, match.date.end + ONE_WEEK)
    if match.says("on") and (match.unit is Unit.DAY or "in" in (match.before.word, first)):
        return None  # "A week on Friday" counts from Friday; "in three days, on Friday" does not.
    origin = match.date.end - ONE_DAY if match.says("after") else match.date.start
    return _counted_from(origin, match, 1)


def _weeks_from_nearby(match: Match) -> Days | None:
    """In British English, "a week tomorrow" is eight days ahead."""
    before = match.before.word
    is_length = before in (*_FREQUENCIES, "for", "of", "been") or before[-1].isdigit()
    is_ahead = match["NEARBY"] > 0 or match.view.tense is Tense.FUTURE
    if is_length or not is_ahead or match.unit not in (Unit.WEEK, Unit.FORTNIGHT):
        return None
    return one_day(shift(_nearby(match).start, count_of(match), match.unit))


def _the_week_before(match: Match) -> Days:
    return Days(match.date.start - ONE_WEEK, match.date.start)


def _which_unit(match: Match) -> Days | None:
    today, unit, step = match.view.today, match.unit, match["WHICH"]
    if match.token("UNIT").word.endswith("s") and step == 0:
        return None
    if (match.says("the") and match.after.word == "of") or match.before.word in POSSESSIVES:
        return None  # "the last week of term", "my last day"
    is_told = match.view.tense is Tense.PAST
    is_day_before = match.says("previous", "prior") or (
        match.before.word == "back" and match.says("last", "past")
    )
    if unit is Unit.DAY and is_day_before and match.after.can_follow_date:
        return one_day((match.view.mentioned or today) - ONE_DAY)
    if is_told and match.says("the") and (step >= 0 or match.says("previous")):
        return None  # "The following year we moved" counts from a moment of the story.
    if unit is Unit.DAY:
        return None if is_told or match.says("last") else one_day(today + timedelta(days=step))
    if step < 0 and (match.says("past", "this past") or (match.says("the") and match.says("last"))):
        return Days(shift(today, -1, unit), today + ONE_DAY)
    return calendar_unit(today, unit, step)


def _twice_removed(match: Match) -> Days:
    return calendar_unit(match.view.today, match.unit, 2 if match.says("next") else -2)


def _window(match: Match) -> Days | None:
    today, step = match.view.today, match["WHICH"]
    if step == 0 or match.after.word == "of":
        return None
    edge = shift(today, step * count_of(match), match.unit)
    return Days(min(today, edge), max(today, edge) + ONE_DAY)


def _current_unit(match: Match) -> Days | None:
    """The phrase "the month" means this one only inside a phrase, as in "the end of the month"."""
    is_whole_day = match.unit is Unit.DAY and match.before.word in ("for", "back")
    is_whole_day &= match.before.word == "for" or not match.after.is_word
    if (match.is_nested and match.before.word.endswith("of")) or is_whole_day:
        return calendar_unit(match.view.today, match.unit) if match.after.can_follow_date else None
    return None


def _earlier_or_later(match: Match) -> Days | None:
    days, today = match.date, match.view.today
    if not days.start <= today < days.end:
        return days
    return Days(days.start, today + ONE_DAY) if match.says("earlier") else Days(today, days.end)


def which_of(options: Callable[[Match], list[Days]]) -> Resolver:
    """Resolve "last", "this" or "next" before something that comes round again."""

    def resolve(match: Match) -> Days | None:
        today, step, listed = match.view.today, match["WHICH"], options(match)
        if match.before.word in POSSESSIVES or match.says("same"):
            return None
        if match.says("fall", "march", "sat", "sun") and not match.after.can_follow_date:
            return None
        if step < 0:
            return [days for days in listed if days.end <= today][-1]
        if step > 0:
            return next(days for days in listed if days.start > today)
        view = match.view
        if view.tense is Tense.UNKNOWN and listed[0].length <= 2:
            view = replace(view, tense=Tense.FUTURE)
        chosen = view.choose(listed)
        return chosen and replace(chosen, floats=False)

    return resolve


def _part(match: Match) -> Days:
    return _third(match.date, match["PART"])


def _part_of_this(match: Match) -> Days:
    unit = Unit[match.tokens[-1].word.upper()]
    return _third(calendar_unit(match.view.today, unit), match["PART"])


def _end_of(match: Match) -> Days:
    return _third(calendar_unit(match.view.today, Unit(match["END_OF"])), 2)


def _third(days: Days, third: int) -> Days:
    if days.length < Unit.WEEK:
        return days
    start, end = (days.start + timedelta(days=days.length * n // 3) for n in (third, third + 1))
    return Days(start, end, days.floats)


def _nth_within(match: Match) -> Days | None:
    """Count within a date: "the second Tuesday of May", "the last week of 2020"."""
    whole, first, length, stride = match.date, match.date.start, 1, 1
    if match.says("half"):
        length = stride = (whole.length + 1) // 2
    elif match.values("WEEKDAY"):
        first, stride = weekday_from(first, match["WEEKDAY"]), 7
    elif match.says("weekend"):
        first, length, stride = weekday_from(first, SATURDAY), 2, 7
    elif match.values("UNIT"):
        length = stride = match.unit
    if not match.says("last", "final"):
        start = first + timedelta(days=(match["ORDINAL"] - 1) * stride)
    elif length == stride:
        start = whole.end - timedelta(days=length)
    else:
        start = first + timedelta(days=((whole.end - first).days - 1) // stride * stride)
    if not whole.start <= start < whole.end or whole.length <= length:
        return None
    return Days(start, min(start + timedelta(days=length), whole.end + ONE_DAY), whole.floats)


def _day_within(match: Match) -> Days | None:
    days = match.date
    is_ordinal = match.token("DAY").word.endswith(("st", "nd", "rd", "th"))
    if not match.says("of") and not (is_ordinal and match.after.can_follow_date):
        return None
    is_month = days.start.day == 1 and Unit.MONTH - 2 <= days.length <= Unit.MONTH + 1
    return (
        replace(one_day(days.start.replace(day=match["DAY"])), floats=days.floats)
        if is_month
        else None
    )


def _day_of_which_month(match: Match) -> Days | None:
    month = calendar_unit(match.view.today, Unit.MONTH, match["WHICH"])
    day = month.start.replace(day=match["ORDINAL"])
    return one_day(day) if match.after.can_follow_date and not match.tokens[-1].is_word else None


def _other_unit(match: Match) -> Days:
    step, tag = (-1, "LAST_UNIT") if match.values("LAST_UNIT") else (1, "NEXT_UNIT")
    return calendar_unit(match.view.today, Unit(match[tag]), step)


def _other_ago(match: Match) -> Days | None:
    is_marked = len(match.tokens) > 2 or match.tokens[-1].word.endswith("前")
    count, unit = (
        (match.values("COUNT") or match.values("OTHER_COUNT"))[0],
        Unit(match["OTHER_UNIT"]),
    )
    return one_day(shift(match.view.today, -count, unit), unit // 2) if is_marked else None


def _unit_of(match: Match) -> Days | None:
    return _around(match.date, match)


def _around_holiday(match: Match) -> Days | None:
    day = match.view.choose(holiday_options(match))
    return day and _around(day, match)


def _around(days: Days, match: Match) -> Days | None:
    if match.says("weekend"):
        saturday = weekday_from(days.start - 2 * ONE_DAY, SATURDAY)
        return Days(saturday, saturday + 2 * ONE_DAY, days.floats) if days.length <= 3 else None
    whole = calendar_unit(days.start, Unit.WEEK if match.says("week") else match.unit)
    return replace(whole, floats=days.floats) if days.length <= whole.length else None


_AMOUNT = "COUNT|FEW UNIT"
_TWO_AMOUNTS = "COUNT UNIT ,? and? COUNT UNIT"
_THREE_AMOUNTS = f"{_TWO_AMOUNTS} ,? and? COUNT UNIT"
RULES: tuple[tuple[str, Resolver], ...] = (
    ("the? NEARBY", _nearby),
    ("the other day|night|week", _the_other_day),
    ("COUNT -|–|to|or COUNT UNIT ago|back", _between_counts),
    ("in COUNT -|–|to|or COUNT UNIT", _between_counts),
    (f"{_AMOUNT} or so|two ago|back", _ago),
    ("eod DATE", _end_of_day),
    ("w / c DATE", _week_from),
    ("week commencing DATE", _week_from),
    (f"{_AMOUNT} ago|back", _ago),
    ("COUNT UNIT and a half ago", _ago),
    ("COUNT and a half UNIT ago", _ago),
    (f"{_TWO_AMOUNTS} ago", _ago),
    (f"{_THREE_AMOUNTS} ago", _ago),
    (f"in {_TWO_AMOUNTS}", _ahead),
    (f"in {_THREE_AMOUNTS}", _ahead),
    (f"{_TWO_AMOUNTS} later", _ahead),
    (f"{_THREE_AMOUNTS} later", _ahead),
    (f"{_AMOUNT} earlier|before|prior", _earlier),
    ("the day before|after", _adjacent_day),
    ("COUNT|FEW MINUTES ago", _hours_ago),
    (f"in about|around|exactly|another? {_AMOUNT} time?", _ahead),
    ("in COUNT more|business|working UNIT", _ahead),
    (f"after {_AMOUNT}", _ahead),
    (f"{_AMOUNT} later|hence", _ahead),
    (f"in? {_TWO_AMOUNTS} from now", _ahead),
    ("COUNT business|working UNIT from now", _ahead),
    (f"in? {_TWO_AMOUNTS} from|after|before DATE", _from_date),
    (f"in? {_THREE_AMOUNTS} from now", _ahead),
    (f"in? {_THREE_AMOUNTS} from|after|before DATE", _from_date),
    ("COUNT SHORT_UNIT ago", _short_ago),
    ("COUNT business|working UNIT from|after|before DATE", _from_date),
    (f"{_AMOUNT} prior|ahead to|of DATE", _from_date),
    (f"{_AMOUNT} from now", _ahead),
    (f"in? {_AMOUNT} from|after|following|before|since|ago|on DATE", _from_date),
    ("COUNT UNIT NEARBY", _weeks_from_nearby),
    ("the week before DATE", _the_week_before),
    ("the UNIT after|before DATE", _from_date),
    ("the? WHICH UNIT", _which_unit),
    ("the? UNIT after|before next|last", _twice_removed),
    (f"the? WHICH {_AMOUNT}", _window),
    ("the UNIT", _current_unit),
    ("earlier|later DATE", _earlier_or_later),
    ("WHICH MONTH", which_of(month_options)),
    ("the? WHICH SEASON", which_of(season_options)),
    ("the? WHICH HOLIDAY", which_of(holiday_options)),
    ("the? PART -|in? DATE", _part),
    ("the? ORDINAL|last|final UNIT|WEEKDAY|weekend|half of|in DATE", _nth_within),
    ("the? ORDINAL of DATE", _nth_within),
    ("the? DAY of|in? DATE", _day_within),
    ("WHICH month ,? the? ORDINAL", _day_of_which_month),
    ("the UNIT|weekend of DATE", _unit_of),
    ("the? HOLIDAY week|weekend", _around_holiday),
    ("END_OF", _end_of),
    ("PART week|month|quarter|year", _part_of_this),
    ("LAST_UNIT|NEXT_UNIT", _other_unit),
    ("vor|hace|há? COUNT|OTHER_COUNT OTHER_UNIT fa|назад|atrás?", _other_ago),
    ("il y a COUNT|OTHER_COUNT OTHER_UNIT", _other_ago),
)
