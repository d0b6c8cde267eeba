"""Split text into the tagged tokens that the date grammar reads."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from winnowed.text.dates.languages import HAN_AND_KANA, UNSPACED_WORDS
from winnowed.text.dates.vocabulary import (
    CONNECTIVES,
    MEASURES,
    PHRASE_STARTS,
    TAGS,
    TIMES_OF_DAY,
    TRIGGERS,
    Tags,
)
from winnowed.text.patterns import LazyPattern

_LETTERS = re.compile(r"[^\W\d_]+")
_DIGIT_OR_UNSPACED = re.compile(f"[0-9{HAN_AND_KANA}]")
_TOKEN = LazyPattern(
    r"""
      (?P<stamp>\d{4}-\d\d-\d\d)(?:T\d\d:\d\d[\d:.+Z-]*|(?!\d))
    | (?P<figure>[$€£¥#v]\d+(?:[.,/-]\d+)* | \d+(?:[.:]\d+){3,} | \d\d?:\d\d(?::\d\d)?
                | \d+(?:,\d{3})+(?:\.\d+)?(?!\d) | \d+(?:\.\d+)?%)
    | (?P<numeric>\d{1,4}(?P<mark>[/.\\_–-]|[ ][/–-][ ]|\.[ ](?=\d\d?\.[ ]\d))
                 \d\d?(?P=mark)\d{1,4}(?!\d|[/.-]\d)
                 | (?:19|20)\d\d[01]\d[0-3]\d\b
                 | (?<![a-z]/)\d\d?/\d{1,4}(?!\d|/(?!['’]\d)))
    | (?P<decade>(?:19|20|['’])?\d0['’]?s\b)
    | (?P<short_year>['’]\d\d\b)
    | (?!TEXTED)(?P<number>\d+(?:\.\d+)?)(?P<suffix>(?:st|nd|rd|th)(?![a-z]))?
    | (?P<word>q[1-4]\b | TEXTED | UNSPACED | [HAN] | [^\W\d_HAN]+(?:['’][a-zé]+|(?<=s)['’])?)
    | \S | \n
    """.replace("UNSPACED", "|".join(UNSPACED_WORDS))
    .replace("HAN", HAN_AND_KANA)
    .replace("TEXTED", r"(?:b4|2(?:day|dy|nite|night|morrow|moro|moz|mrw))\b")
)
_SHORT_FORMS = {"wknd": "weekend", "wkend": "weekend", "b4": "before", "nxt": "next", "lst": "last"}
_OFTEN_MISSPELT = [
    word
    for word, tags in TAGS.items()
    if word.isalpha() and len(word) > 5 and tags.keys() & {"MONTH", "WEEKDAY", "NEARBY"}
]
_NEAR_ENOUGH, _LONGEST_TIME = 0.84, 40
_APOSTROPHES = str.maketrans("", "", "'’")


@dataclass(frozen=True, slots=True)
class Token:
    """`word` is in lower case, without apostrophes; `written` is as it stands in the text."""

    word: str
    written: str
    start: int
    end: int
    tags: Tags

    @property
    def is_word(self) -> bool:
        return self.word[:1].isalpha()

    @property
    def can_follow_date(self) -> bool:
        return not self.is_word or self.word in CONNECTIVES

    @property
    def can_follow_named_day(self) -> bool:
        """A day that its month or name makes plain may also run into a time of day."""
        return self.can_follow_date or self.word in TIMES_OF_DAY or "DAY" in self.tags


EDGE = Token("\n", "", 0, 0, {})


def may_hold_date(text: str) -> bool:
    if _DIGIT_OR_UNSPACED.search(text):
        return True
    words = _LETTERS.findall(text.lower().replace("'", "").replace("’", ""))
    return not TRIGGERS.isdisjoint(words)


def respelt(time: str) -> str:
    """Mend "wendesday" and "septmber". Only for words that are known to tell a time."""

    def mended(found: re.Match[str]) -> str:
        word = found[0].lower()
        close = [] if word in TAGS else get_close_matches(word, _OFTEN_MISSPELT, 1, _NEAR_ENOUGH)
        return close[0] if close else found[0]

    return _LETTERS.sub(mended, time) if len(time) <= _LONGEST_TIME else time


def tokenize(text: str) -> list[Token]:
    tokens = _join_phrases([_token(found) for found in _TOKEN.compiled.finditer(text)], text)
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else EDGE
        if token.tags and _is_something_else(token, following):
            kept = {"COUNT": token.tags["COUNT"]} if "COUNT" in token.tags else {}
            tokens[index] = Token(token.word, token.written, token.start, token.end, kept)
    return tokens


def _token(found: re.Match[str]) -> Token:
    word = (found["stamp"] or found[0]).lower().translate(_APOSTROPHES) or "'"
    word = _SHORT_FORMS.get(word, word)
    return Token(word, found[0], *found.span(), _tags(found, word))


def _tags(found: re.Match[str], word: str) -> Tags:
    if found["word"]:
        return TAGS.get(word, {})
    if found["stamp"] or found["numeric"]:
        return {"NUMERIC": 0}
    if found["decade"]:
        return {"DECADE": int(word[:-1])}
    if found["short_year"]:
        return {"SHORT_YEAR": int(word), "YY": int(word)}
    digits = found["number"]
    if not digits or len(digits) > 5:
        return {}
    value = float(digits)
    tags = {"ORDINAL" if found["suffix"] else "COUNT": value}
    if "." in digits:
        tags["DOTTED"] = value
    if len(digits) <= 2 and 1 <= value <= 31:
        tags["DAY"] = value
    if digits.isdigit() and not found["suffix"]:
        if len(digits) == 2:
            tags["YY"] = value
        elif len(digits) == 4 and 1000 <= value <= 2199:
            tags["YEAR" if value >= 1500 else "OLD_YEAR"] = value
    return tags


def _join_phrases(tokens: list[Token], text: str) -> list[Token]:
    """Make one token of "twenty-first", "a couple of" and "St. Patrick's Day"."""
    joined, index = [], 0
    while index < len(tokens):
        best, phrase, cursor = tokens[index], tokens[index].word, index + 1
        start, index = best.start, index + 1
        while phrase in PHRASE_STARTS and cursor < len(tokens):
            token, cursor = tokens[cursor], cursor + 1
            is_joiner = token.word == "-" or (token.word == "." and phrase.endswith(("st", "jr")))
            if is_joiner and tokens[cursor - 2].is_word:
                continue
            phrase = f"{phrase} {token.word}"
            if phrase in TAGS:
                best = Token(phrase, text[start : token.end], start, token.end, TAGS[phrase])
                index = cursor
        joined.append(best)
    return joined


def _is_something_else(token: Token, following: Token) -> bool:
    """The verb "may", and numbers that measure something, are no part of a date."""
    if token.written == "may":
        return not (following.can_follow_date or "ORDINAL" in following.tags)
    if "COUNT" in token.tags or "NUMERIC" in token.tags:
        is_glued = following.start == token.end and following.is_word and following.word.isascii()
        if is_glued and "MONTH" not in following.tags:
            return True
        is_plural_unit = "UNIT" in following.tags and following.word.endswith("s")
        return following.word in MEASURES or is_plural_unit or "MINUTES" in following.tags
    return False
