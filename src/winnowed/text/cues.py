"""Surface signs, in English, of what kind of thing a text says. They only weigh on rank."""

import re
from functools import cache

from winnowed.text.patterns import word_set
from winnowed.text.terms import STOP_WORDS, fold

_PATTERNS = {
    "first_person": r"(?i)\b(?:i|my|we|our|me)\b",
    "possession": r"(?i)^\W*(?:my|our)\b",
    "number": r"(?i)\d|\b(?:once|twice|two|three|four|five|six|seven|eight|nine|ten|dozen)\b",
    "past": (
        r"(?i)\b(?:i|we)(?:['’]ve| have)?(?: (?:just|recently|finally|also|even|actually))* "
        r"(?:\w+[^e\W]ed|went|got|had|took|bought|made|saw|met|did|been|began|found|won|lost|ran)\b"
    ),
    "hedged": r"(?i)\b(?:if (?:i|we)|might|maybe|perhaps|(?:i|we) wish|one day|some ?day)\b",
    "ends_in_question": r"[?？][^\w.!]{0,8}(?:\[[^\[\]]{0,300}\])?\s{0,8}$",
    "capitalised": r"\b[^\W\d_a-z][^\W_]+",
}
_SENTENCE_ENDS = '.!?:\n"“*-'
_CALENDAR = word_set(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday"""
)
_MOST_NAMES = 32


def has_cue(cue: str, text: str) -> bool:
    return _pattern(cue).search(text) is not None


def is_calendar_word(word: str) -> bool:
    return word in _CALENDAR


def names_in(text: str, *, opening: bool) -> list[str]:
    """Capitalised words, folded. One that opens a sentence counts only if `opening` is set."""
    names: dict[str, None] = {}
    for found in _pattern("capitalised").finditer(text):
        before = text[max(0, found.start() - 4) : found.start()].rstrip(" ")
        opens = not before or before[-1] in _SENTENCE_ENDS
        if found[0][0].isupper() and (
            opening or not opens or text.startswith(("'s", "’s"), found.end())
        ):
            name = fold(found[0])
            if name not in STOP_WORDS and name not in _CALENDAR:
                names[name] = None
                if len(names) == _MOST_NAMES:
                    break
    return list(names)


@cache
def _pattern(cue: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[cue])
