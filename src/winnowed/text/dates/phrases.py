"""Whole date phrases: one date set inside another, and ranges of two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from winnowed.text.dates import absolute, digits, relative, weekdays
from winnowed.text.dates.days import (
    ONE_DAY,
    Days,
    Tense,
    Unit,
    Viewpoint,
    one_day,
    weekday_from,
)
from winnowed.text.dates.grammar import Grammar, Parsed, longest_reading, token_at
from winnowed.text.dates.tense import Tenses, tense_at
from winnowed.text.dates.tokens import Token
from winnowed.text.dates.vocabulary import BEFORE_DATES

_GRAMMAR = Grammar(absolute.RULES, digits.RULES, relative.RULES, weekdays.RULES)
_JOINERS = (",", "of", "in", "on")
_RANGE_WORDS = ("to", "-", "–", "—", "through", "thru", "until", "till")


@dataclass(frozen=True, slots=True)
class Phrase:
    reading: Parsed
    is_range: bool = False


def _is_weekday(tokens: Sequence[Token], reading: Parsed) -> bool:
    return reading.end == reading.start + 1 and "WEEKDAY" in tokens[reading.start].tags


class PhraseReader:
    def __init__(self, tokens: Sequence[Token], tenses: Tenses | Tense) -> None:
        self._tokens, self._tenses = tokens, tenses
        self._readings: dict[tuple[int, Viewpoint, int], Parsed | None] = {}

    def phrase_at(self, start: int, view: Viewpoint) -> Phrase | None:
        """The longest date phrase that begins at a token, in the tense of its clause."""
        if not _GRAMMAR.rules_at(self._tokens, start):
            return None
        self._readings.clear()
        token, tenses = self._tokens[start], self._tenses
        is_marked = isinstance(tenses, Tenses) and tenses.marks(token.start, token.end)
        view = replace(
            view,
            tense=tense_at(self._tokens, start, tenses),
            expects_date=is_marked or self._expects_date(start),
            is_marked=is_marked,
        )
        first = self._narrowed(start, view, 0)
        if first is None:
            return None
        whole = self._range(first, view)
        return Phrase(whole or first, is_range=whole is not None)

    def _expects_date(self, position: int) -> bool:
        return any(token_at(self._tokens, position - n).word in BEFORE_DATES for n in (1, 2, 3))

    def _single(self, start: int, view: Viewpoint, depth: int) -> Parsed | None:
        key = (start, view, depth)
        if key not in self._readings:
            rules = _GRAMMAR.rules_at(self._tokens, start)
            self._readings[key] = longest_reading(
                rules, self._tokens, start, view, depth, self._single
            )
        return self._readings[key]

    def _narrowed(self, start: int, view: Viewpoint, depth: int) -> Parsed | None:
        """Read "3 March last year" and "next week on Tuesday" as the part within the whole."""
        first = self._single(start, view, depth)
        if first is None:
            return None
        position = first.end
        while position < first.end + 2 and token_at(self._tokens, position).word in _JOINERS:
            position += 1
        second = self._single(position, view, 1)
        if second is None:
            return first
        part, whole = sorted((first, second), key=lambda reading: reading.days.length)
        if first.days.length == 1 and _is_weekday(self._tokens, second):
            return Parsed(start, second.end, self._on_weekday(first, second))
        if not part.days.floats or part.days.length == whole.days.length:
            return first
        inside = self._single(part.start, Viewpoint(whole.days.start, Tense.FUTURE, True), 1)
        if inside is None or inside.days.start >= whole.days.end:
            return first
        return Parsed(start, second.end, replace(inside.days, floats=whole.days.floats))

    def _on_weekday(self, day: Parsed, weekday: Parsed) -> Days:
        """A count is rough, so "in two months, on Tuesday" moves on to the next Tuesday.

        A count of days or weeks moves to the nearest.
        """
        if not any("UNIT" in token.tags for token in self._tokens[day.start : day.end]):
            return day.days
        earliest = day.days.start - (0 if day.days.slack > Unit.WEEK else 3) * ONE_DAY
        return one_day(weekday_from(earliest, weekday.days.start.weekday()))

    def _range(self, first: Parsed, view: Viewpoint) -> Parsed | None:
        joiner = token_at(self._tokens, first.end).word
        opener = token_at(self._tokens, first.start - 1).word
        if joiner not in _RANGE_WORDS and (opener, joiner) != ("between", "and"):
            return None
        after_first = Viewpoint(first.days.start, Tense.FUTURE, is_anchored=True)
        last = self._narrowed(first.end + 1, view, 1)
        if last is None:
            return None
        opening: Parsed | None = first
        if last.days.floats and (not first.days.floats or view.tense is Tense.PAST):
            last = self._narrowed(last.start, after_first, 1)
        elif first.days.floats:
            # The end fixes the start, so a stretch that is under way is not put off by a year.
            before_last = Viewpoint(last.days.end - ONE_DAY, Tense.PAST, is_anchored=True)
            opening = self._narrowed(first.start, before_last, 1)
        if opening is None or last is None or last.days.end <= opening.days.start:
            return None
        return Parsed(first.start, last.end, Days(opening.days.start, last.days.end))
