"""Numbers given a digit at a time, as in a transcript of a call: "five five five, oh one two"."""

import re
from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.labels import label_before
from winnowed.text.redaction.numbers import DIGITS_FOR, is_card_number
from winnowed.text.redaction.spans import MaskSpan, SensitiveClass

_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {name: str(digit) for digit, name in enumerate(_NAMES)} | {"oh": "0", "nought": "0"}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_DIGIT = rf"(?:(?:{'|'.join(_REPEATS)})[ ])?(?:{'|'.join(_DIGITS)}|\d)(?![\w%]|[.,/:]\d)"
DICTATED = rf"{_DIGIT}(?:(?:,?[ ]{{1,2}}|-|[ ](?:-|dash)[ ]){_DIGIT}){{2,29}}"
_RUN = LazyPattern(rf"(?<![\w.]){DICTATED}")
_WORD = re.compile(r"\w+")
_PHONE_LENGTHS = range(9, 14)


def find_dictated(text: str) -> Iterator[MaskSpan]:
    for found in _RUN.compiled.finditer(text):
        if kind := _classify(text, found):
            yield MaskSpan(*found.span(), kind)


def _classify(text: str, found: re.Match[str]) -> SensitiveClass | None:
    digits = _digits(found[0])
    if len(digits) < 6 or digits in "0123456789 9876543210":
        return None
    if is_card_number(digits):
        return "card"
    label = label_before(text, found.start())
    if label and label != "harmless":
        return label if len(digits) in DIGITS_FOR.get(label, ()) else None
    # Figures with gaps are usually a list, but nobody spells out ten digits except to dictate.
    is_spoken = found[0][0].isalpha()
    return "phone" if is_spoken and not label and len(digits) in _PHONE_LENGTHS else None


def _digits(run: str) -> str:
    digits, times = "", 1
    for word in _WORD.findall(run.lower()):
        if word.isdigit() or word in _DIGITS:
            digits += _DIGITS.get(word, word) * times
        times = _REPEATS.get(word, 1)
    return digits
