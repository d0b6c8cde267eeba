"""A date and a time as a phone prints them, in any language and with any digits."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, time

from winnowed.transfer.importers.days import NUMERIC_DATE, DateOrderClues
from winnowed.transfer.importers.locales import hour_of_day, words_in

DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufeff"
_UNMARKED = dict.fromkeys(map(ord, DIRECTION_MARKS))
_TIME = re.compile(r"(?<!\d)(\d\d?)(?:[:.]| h )(\d\d)(?:(?:[:.]| min )(\d\d)(?: s)?)?(?!\d)")
_IDEOGRAPHIC_DATE = re.compile(r"(?<!\d)(\d{1,4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_MOST_WORDS = 5


@dataclass(frozen=True, slots=True)
class Stamp:
    date: re.Match[str]
    time: re.Match[str]
    words: tuple[str, ...]

    @property
    def year_may_lead(self) -> bool:
        """Locales that write 25/03/14 for 2025 put no comma after it."""
        return not self.date.string[self.date.end() :].startswith(",")

    def moment(self, days: DateOrderClues) -> datetime:
        """With no zone. Raises `ValueError` if it is no time at all."""
        day = days.read(self.date)
        hour, minute, second = (int(part or 0) for part in self.time.groups())
        if (hour_of := hour_of_day(hour, self.words)) is None:
            raise ValueError("unknown words beside the time")
        return datetime.combine(day, time(hour_of, minute, second))


def unmarked(text: str) -> str:
    return text.translate(_UNMARKED)


def plain(text: str) -> str:
    """With ordinary digits, spaces and signs."""
    if text.isascii():
        return text
    spaced = re.sub(r"\s", " ", unmarked(text)).replace("：", ":")
    text = re.sub(r"(?![0-9])\d", lambda digit: str(unicodedata.digit(digit[0])), spaced)
    return _IDEOGRAPHIC_DATE.sub(r"\1/\2/\3 ", text)


def stamp_in(written: str) -> Stamp | None:
    """If the text is one date and one time, with no more than a few words beside them."""
    text = " ".join(plain(written).split())
    # In "21.30.05, 14.03.2025" the time looks like a date too.
    dates = sorted(NUMERIC_DATE.finditer(text), key=lambda date: max(map(len, date.groups())) < 4)
    for date in dates[:1]:
        rest = f"{text[: date.start()]} {text[date.end() :]}"
        if clock := _TIME.search(rest):
            words = words_in(f"{rest[: clock.start()]} {rest[clock.end() :]}")
            if len(words) <= _MOST_WORDS and not any(map(str.isdigit, "".join(words))):
                return Stamp(date, clock, words)
    return None
