"""Conditions that let the database pass over the rows that cannot hold some words.

They only narrow a search: the caller still tests each row that comes back.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, Text, and_, case, cast, or_, true

from winnowed.store.transaction import Condition
from winnowed.text.terms import STOP_WORDS, stem

_MOST_WORDS = 12
_MOST_PHRASES = 20
# SQLite refuses a pattern of over 50,000 bytes.
_LONGEST_WORD = 100


def holding(column: ColumnElement[Any], words: Iterable[str]) -> Condition:
    """The column has any of the words, in any letter case."""
    # SQLite folds case only in ASCII, so other scripts are asked for in each usual case.
    spellings = {
        form[:_LONGEST_WORD]
        for word in words
        for form in (
            (word,) if word.isascii() else (word, word.lower(), word.title(), word.upper())
        )
    }
    return or_(*(column.icontains(form, autoescape=True) for form in sorted(spellings)))


def holding_most(column: ColumnElement[Any], text: str, missing: int) -> Condition:
    """The column has the words of a text, however they end, with at most so many missing."""
    words = {_root(word) for word in re.findall(r"\w+", text) if word.lower() not in STOP_WORDS}
    longest = sorted(words, key=lambda word: (-len(word), word))[:_MOST_WORDS] or [text]
    if len(longest) <= missing + 1:
        return holding(column, longest)
    first, *others = (case((holding(column, [word]), 1), else_=0) for word in longest)
    # The first test is implied by the second, and cheaper.
    return and_(
        holding(column, longest[: missing + 1]), sum(others, first) >= len(longest) - missing
    )


def _root(word: str) -> str:
    """What the forms of an English word share: "stud" of "study" and "studies"."""
    shared = stem(word.lower())
    while not word.lower().startswith(shared):
        shared = shared[:-1]
    return shared if word.isascii() and len(shared) >= 3 else word


def holding_a_phrase(columns: Iterable[ColumnElement[Any]], phrases: Collection[str]) -> Condition:
    """Any of the columns has the longest word of any of the phrases."""
    # JSON may hold other letters as escapes.
    words = [max(re.findall(r"[A-Za-z\d]+", phrase), key=len, default="") for phrase in phrases]
    if len(words) > _MOST_PHRASES or not all(words):
        return true()
    return or_(*(holding(cast(column, Text), words) for column in columns))
