"""Dates in English text, resolved against the time and offset at which it was said."""

from winnowed.text.dates.days import Tense
from winnowed.text.dates.mentions import DateMention, find_dates
from winnowed.text.dates.statements import date_statement
from winnowed.text.dates.tense import Marked, Tenses

__all__ = ["DateMention", "Marked", "Tense", "Tenses", "date_statement", "find_dates"]
