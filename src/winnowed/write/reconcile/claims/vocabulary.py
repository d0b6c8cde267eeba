"""The word lists in `lexicon/`, and the closed classes of words."""

import re
from pathlib import Path

_LEXICON = Path(__file__).with_name("lexicon")


def entries(name: str) -> list[tuple[str, str]]:
    """The `left = right` entries of a lexicon file. An indented line continues the one before."""
    text = re.sub(r"\n +", " ", (_LEXICON / f"{name}.txt").read_text(encoding="utf-8"))
    parts = (line.partition("=") for line in text.splitlines() if line and line[0] != "#")
    return [(left.strip(), right) for left, _, right in parts]


_WORDS = {name: listed.split() for name, listed in entries("words")}


def words(*classes: str) -> frozenset[str]:
    return frozenset(word for name in classes for word in _WORDS[name])


FIRST_PERSON = words("first_person")
POSSESSIVE = words("possessive")
SELF = FIRST_PERSON | POSSESSIVE | words("self")
COPULAS = words("copula")
AUXILIARIES = COPULAS | words("auxiliary")
JOINERS = words("joiner")
CONDITIONS = words("condition")
PREPOSITIONS = CONDITIONS | words("preposition")
FUNCTION_WORDS = SELF | AUXILIARIES | PREPOSITIONS | words("filler")
# They place a statement in time, and say nothing of what it claims.
RELATIVE_TIME = words("relative_time")
TIME_UNITS = words("time_unit")
MONTHS = words("month")
PAST_FORMS = words("past_form")
TITLES = words("title")
VERBS = words("verb")

NUMBER_WORDS = dict(zip(_WORDS["number"], [*range(1, 20), *range(20, 100, 10)], strict=True))
MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 1000, "grand": 1000, "million": 10**6}

CONTRACTIONS = {
    "im": "i am",
    "ive": "i have",
    "weve": "we have",
    "cannot": "can not",
    "can't": "can not",
    "cant": "can not",
    "won't": "will not",
    "wont": "will not",
    "dont": "do not",
    "doesnt": "does not",
    "didnt": "did not",
    "isnt": "is not",
    "arent": "are not",
    "havent": "have not",
    "let's": "we",
    "it's": "it is",
    "that's": "that is",
    "he's": "he is",
    "she's": "she is",
    "there's": "there is",
    "name's": "name is",
    "$": "dollar",
    "€": "euro",
    "£": "pound",
    "%": "percent",
    "&": "and",
    "w": "with",
    "u": "you",
}
ENDINGS = {
    "n't": "not",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
    "'s": "'s",
}
