"""Find each date in a text, and the part that it plays there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from winnowed.domain.time import Period, aware
from winnowed.text.dates.days import ONE_DAY, Days, Tense, Unit, Viewpoint, one_day
from winnowed.text.dates.grammar import token_at
from winnowed.text.dates.phrases import Phrase, PhraseReader
from winnowed.text.dates.tense import Tenses, words_before
from winnowed.text.dates.tokens import Token, may_hold_date, tokenize

Role = Literal["at", "since", "until"]

_SINCE = ("since", "starting", "beginning", "effective", "as of", "as from")
_UNTIL = ("until", "till", "til", "through", "thru", "up to")
_HEDGES = ("about", "around", "roughly", "approximately", "least", "at", "in", "on", "from")
_HABITS = ("every", "each")
# Leaves room to convert any result to UTC and to count a decade from it.
_CALENDAR = range(1000, 9900)


@dataclass(frozen=True, slots=True)
class DateMention:
    """A date in a text. `slack` is how far off a rounded one ("two years ago") may be."""

    start: int
    end: int
    period: Period
    role: Role = "at"
    slack: timedelta = timedelta()
    is_range: bool = False
    may_recur: bool = False
    """A bare weekday or day of the month, which as often tells of a habit."""


def find_dates(text: str, reference: datetime, tense: Tense = Tense.UNKNOWN) -> list[DateMention]:
    """The dates in a text, in order, as whole days in the offset of `reference`.

    `tense` holds where the words around a date give none.
    """
    return list(mentions_in(tokenize(text), aware(reference), tense)) if may_hold_date(text) else []


def mentions_in(
    tokens: Sequence[Token], reference: datetime, tenses: Tenses | Tense
) -> Iterator[DateMention]:
    if reference.year not in _CALENDAR:
        return
    reader, view = PhraseReader(tokens, tenses), Viewpoint(reference.date(), Tense.UNKNOWN)
    position = 0
    while position < len(tokens):
        phrase = reader.phrase_at(position, view)
        if phrase is None:
            position += 1
            continue
        reading = phrase.reading
        position = reading.end
        view = replace(view, mentioned=reading.days.start if reading.days.length == 1 else None)
        if _is_one_occasion(tokens, phrase):
            role, days = _role(tokens, phrase, view.today)
            yield DateMention(
                tokens[reading.start].start,
                tokens[reading.end - 1].end,
                Period(midnight(days.start, reference), midnight(days.end, reference)),
                role,
                timedelta(days=days.slack),
                phrase.is_range,
                _may_recur(tokens, phrase),
            )


def midnight(day: date, reference: datetime) -> datetime:
    return datetime.combine(day, time(), reference.tzinfo)


def _is_one_occasion(tokens: Sequence[Token], phrase: Phrase) -> bool:
    """Habits ("every Monday", "Monday to Friday") and birthdays with no year name no one time."""
    reading = phrase.reading
    if reading.days.start.year not in _CALENDAR or reading.days.end.year not in _CALENDAR:
        return False
    lead = words_before(tokens, reading.start)
    if any(word in _HABITS for word in lead[:1]):
        return False
    if phrase.is_range:
        is_working_week = tokens[reading.start].word in ("monday", "mon") and (
            reading.end - reading.start == 3 and "WEEKDAY" in tokens[reading.end - 1].tags
        )
        return not is_working_week
    if not reading.days.floats:
        return True
    is_habit = any(word in (*_HABITS, "usually", "always", "weekly") for word in lead[:6])
    return not is_habit and not ("born" in lead[:2] and lead[-1] == "i")


def _may_recur(tokens: Sequence[Token], phrase: Phrase) -> bool:
    said = tokens[phrase.reading.start : phrase.reading.end]
    is_day = "WEEKDAY" in said[-1].tags or "ORDINAL" in said[-1].tags
    return phrase.reading.days.floats and is_day and not any("MONTH" in t.tags for t in said)


def _role(tokens: Sequence[Token], phrase: Phrase, today: date) -> tuple[Role, Days]:
    start, days = phrase.reading.start, phrase.reading.days
    if phrase.is_range:
        return "at", days
    lead = [token_at(tokens, start - back).word for back in (3, 2, 1)]
    nearest = lead[-1]
    if nearest in _HEDGES and lead[-2] != "as":
        lead.pop()
    markers = (lead[-1], " ".join(lead[-2:]))
    is_onward = token_at(tokens, phrase.reading.end).word in ("on", "onward", "onwards")
    if any(marker in _SINCE for marker in markers):
        return "since", days
    if nearest == "from" and (is_onward or days.start > today):
        return "since", days
    has_arrived = nearest == "through" and days.end <= today  # "It came through Tuesday."
    if any(marker in _UNTIL for marker in markers) and not has_arrived:
        return "until", days
    if days.length >= Unit.MONTH - 2 and days.start <= today:
        if nearest == "before":
            return "until", one_day(days.start - ONE_DAY)
        if nearest == "after":
            return "since", one_day(days.end)
    return "at", days
