"""Cards, bank accounts, government numbers and phones: by checksum, by shape and by label."""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.labels import Label, is_called_phone_after, label_before
from winnowed.text.redaction.spans import MaskSpan, SensitiveClass

_ENOUGH_DIGITS = re.compile(r"\d(?:\D{0,3}\d){3}")
_NOT_DIGIT = re.compile(r"\D")
_GAP = r"[ \u00a0\u202f.\u2010-\u2013-]"
_START = r"(?<![A-Za-z\d_$€£¥])(?:(?<![A-Za-z\d][.,/-])|(?<=wa\.me/)|(?<=no\.))"
_END = r"(?![A-Za-z\d_%]|[.,:/-]\d)"

_CARD = LazyPattern(rf"""
    (?<![A-Za-z\d_])(?<!\d[.-])
    (?: \d{{12,19}}
      | \d{{4}}(?P<gap>{_GAP}{{1,3}}|[\n_/])
        (?: \d{{6}}(?P=gap)\d{{4,5}} | \d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{1,4}} )
    )(?!(?!exp|cv)[A-Za-z\d_]|[.-]\d{{3}})
""")
_ISSUER = re.compile(
    r"4\d{12}(?:\d{3}){0,2}$|(?:5[0-8]|2[2-7]|6\d|35)\d{14,17}$|3[04678]\d{12,13}$"
    r"|(?:1800|2131)\d{11}$|(?:50[123]8|5020|5893|6304|6759|676[1-3]|0604)\d{8,11}$"
)
_CODE_AFTER_EXPIRY = re.compile(r"[ ,|\n]{1,3}[01]\d[/|](?:20)?\d\d[ ,|\n]{1,3}(\d{3,4})\b")
_SORT_CODE_AND_ACCOUNT = re.compile(r"(?<![\w-])\d\d-\d\d-\d\d[ ,/]{1,3}\d{8}(?![\w-])")
_IBAN = LazyPattern(r"(?<![a-z\d])[a-z]{2}\d\d(?:[ -]?[a-z\d]){11,30}")
_NUMBER = LazyPattern(rf"""
    {_START}
    \+?(?:\(\+?\d{{1,6}}\){_GAP}?)?\d{{1,20}}
    (?:(?:{_GAP}|/|[ ]-[ ]|[ ]/[ ](?!\+|\d{{7}})|{_GAP}?\(\d{{1,4}}\){_GAP}?)\d{{1,12}}){{0,7}}
    (?:[ ]?(?:x|ext\.?[ ]?)\d{{1,6}})?
    {_END}
""")
_DOCUMENT = LazyPattern(r"(?<![a-z\d_-])(?=[a-z-]{0,8}\d)[a-z\d][a-z\d-]{6,19}(?![a-z\d_])")
_SSN = re.compile(r"(?!000)\d{3}-\d\d-\d{4}")
_NORTH_AMERICAN = re.compile(
    r"(?:(?:00)?1[ .-])?(?:\(\d{3}\)[ -]?\d{3}[ .-]|[2-9]\d\d([ .-])\d{3}\1)\d{4}(?:\D+\d+)?"
)
_TRUNK_PREFIXED = re.compile(r"\(?0[1-9]\d{0,3}\)?(?:[ ./-]\d{2,8}){1,4}|07\d{9}")
_BRACKETED_AREA = re.compile(
    r"(?:\d[ ])?\((?!19\d\d|20\d\d)\d{2,5}\)[ ]?\d{3,5}(?:[ -]\d{2,4}){1,2}"
)
_DIALLED_ABROAD = re.compile(r"00[1-9]\d{0,2}(?:[ .-]\(?\d{1,8}\)?){2,5}")
_RANGE = re.compile(r"([1-9]\d{1,4}) ?[–-] ?([1-9]\d{1,4})")
_REST_OF_NAME = re.compile(r"-[a-z]+[_-][a-z]")
_DOTTED_PHONE = re.compile(r"\d{3,4}\.\d{4}|\d\d(?:\.\d\d){3}")
_OTHER_FIGURE = LazyPattern(r"""
    (?:19|20)\d\d([./-])\d\d?\1\d\d?(?:[ ]\d\d?)? | \d\d?([./-])\d\d?\2(?:19|20)\d\d(?:[ ]\d\d?)?
  | (?:19|20)\d\d[ ]?[/–-][ ]?(?:19|20)\d\d | \d{1,3}(?:\.\d{1,3}){3} | \d+\.\d+
  | [1-9]\d{0,2}(?:[ .]000){2,} | \d{1,3}00[ ]?[–-][ ]?\d{1,3}00 | \d(?:[ .]\d)+
  | (?:19|20)\d\d[/-][0-3]\d
""")
_CALLED_NUMBER = LazyPattern(r"\b(?:number|no|code|routing|acct|bsb)\b|\#")
_UNIT = LazyPattern(r"""
    [ ]?(?:[€$£]|(?:usd|eur|gbp|dollars|euros|pounds|rows|records|users|people|times|tokens
                 |bytes|[kmg]b|ms|seconds|km|miles|steps|points|views|requests
                 |followers|subscribers|likes|downloads|files|items|lines|words|credits|coins)\b)
""")

# Shapes distinctive enough to need no label, with the python-stdnum module that checks each.
_NATIONAL_NUMBERS = (
    (LazyPattern(r"\b\d{3}\.\d{3}\.\d{3}-\d\d\b"), "br.cpf"),
    (LazyPattern(r"\b\d{8}-?[A-Z]\b", 0), "es.dni"),
    (LazyPattern(r"\b[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]\b", 0), "it.codicefiscale"),
    (LazyPattern(r"(?<!\d)\d{6}(?:19|20)\d{9}[\dX](?!\d)", 0), "cn.ric"),
    (LazyPattern(r"\b[12](?:[ ]\d\d){3}(?:[ ]\d{3}){2}[ ]\d\d\b"), "fr.nir"),
    (LazyPattern(r"\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b", 0), None),  # UK National Insurance
)
DIGITS_FOR: dict[SensitiveClass, range] = {
    "card": range(12, 20),
    "bank": range(6, 27),
    "government": range(6, 19),
    "phone": range(7, 20),
}


def find_numbers(text: str) -> Iterator[MaskSpan]:
    if not _ENOUGH_DIGITS.search(text):
        return
    yield from _ibans(text)
    yield from (MaskSpan(*found.span(), "bank") for found in _SORT_CODE_AND_ACCOUNT.finditer(text))
    yield from _national_numbers(text)
    yield from _cards(text)
    for found in _NUMBER.compiled.finditer(text):
        if len(found[0]) >= 6 and (kind := _classify_number(text, found)):
            yield MaskSpan(*found.span(), kind)
    for found in _DOCUMENT.compiled.finditer(text):
        has_letters_and_digits = 4 <= len(_digits(found[0])) < len(found[0].replace("-", ""))
        if has_letters_and_digits and label_before(text, found.start()) == "government":
            yield MaskSpan(*found.span(), "government")


def _digits(text: str) -> str:
    return _NOT_DIGIT.sub("", text)


def _passes(check: str, number: str) -> bool:
    return bool(import_module(f"stdnum.{check}").is_valid(number))


def is_card_number(digits: str) -> bool:
    return _ISSUER.match(digits) is not None and _passes("luhn", digits)


def _cards(text: str) -> Iterator[MaskSpan]:
    for found in _CARD.compiled.finditer(text):
        digits, label = _digits(found[0]), label_before(text, found.start())
        is_grouped = found["gap"] is not None
        # Behind "order" and the like, only a number that is also written as a card counts.
        if label == "card" or (is_card_number(digits) and (label != "harmless" or is_grouped)):
            yield MaskSpan(*found.span(), "card")
            if code := _CODE_AFTER_EXPIRY.match(text, found.end()):
                yield MaskSpan(*code.span(1), "card")


def _ibans(text: str) -> Iterator[MaskSpan]:
    position = 0
    while found := _IBAN.compiled.search(text, position):
        position = found.start() + 4
        length = _iban_length(found[0][:2].upper())
        if length is None or len(_digits(found[0])) < 8:
            continue
        # The pattern may have run on into the next words.
        ends = [word.end() for word in re.finditer(r"[^ -]+", found[0]) if word.end() >= 15]
        end = next((end for end in ends if _is_iban(found[0][:end], length)), None)
        if end is None and label_before(text, found.start()) == "bank":
            end = max((end for end in ends if found[0][end - 1].isdigit()), default=None)
        if end is not None:
            position = found.start() + end
            yield MaskSpan(found.start(), position, "bank")


@lru_cache(maxsize=1024)
def _iban_length(country: str) -> int | None:
    """From the registry's layout of a country's accounts, which reads like "4!a6!n8!n"."""
    from stdnum import numdb

    layout = numdb.get("iban").info(country)[0][1].get("bban")
    return 4 + sum(map(int, re.findall(r"\d+", layout))) if layout else None


def _is_iban(candidate: str, length: int) -> bool:
    compact = candidate.replace(" ", "").replace("-", "").upper()
    return len(compact) == length and _passes("iso7064.mod_97_10", compact[4:] + compact[:4])


def _national_numbers(text: str) -> Iterator[MaskSpan]:
    for pattern, check in _NATIONAL_NUMBERS:
        for found in pattern.compiled.finditer(text):
            is_valid = check is None or _passes(check, found[0])
            if is_valid and label_before(text, found.start()) != "harmless":
                yield MaskSpan(*found.span(), "government")


def _classify_number(text: str, found: re.Match[str]) -> SensitiveClass | None:
    number = found[0]
    count = len(_digits(number))
    if count < 6 or _UNIT.compiled.match(text, found.end()):
        return None
    label: Label | None = label_before(text, found.start())
    is_dotted_phone = label == "phone" and _DOTTED_PHONE.fullmatch(number)
    if _OTHER_FIGURE.compiled.fullmatch(number) and not is_dotted_phone:
        return None
    if _is_range(number) or (number.isdigit() and _is_in_name(text, found)):
        return None
    is_amount = number.isdigit() and (count < 7 or number.endswith("0000"))
    if is_amount and not _CALLED_NUMBER.compiled.search(
        text, max(0, found.start() - 24), found.start()
    ):
        return None
    if label == "government" and count in DIGITS_FOR[label]:
        return "phone" if _NORTH_AMERICAN.fullmatch(number) else label
    if _SSN.fullmatch(number) and label not in ("harmless", "phone", "bank"):
        return "government"
    if number.startswith(("+", "(+")) and _is_international_phone(number):
        return "phone"
    if label != "harmless" and label is not None and count in DIGITS_FOR.get(label, ()):
        return label
    if count in DIGITS_FOR["phone"] and is_called_phone_after(text, found.end()):
        return "phone"
    return "phone" if label != "harmless" and _is_written_as_phone(number, count) else None


def _is_range(number: str) -> bool:
    """Of lines or pages, as in "319-336"."""
    found = _RANGE.fullmatch(number)
    return found is not None and 0 < int(found[2]) - int(found[1]) < min(int(found[1]), 1000)


def _is_in_name(text: str, found: re.Match[str]) -> bool:
    """Whether digits open a name, as in "20260210-fix-help", or are an offset in a hex dump."""
    opens_name = _REST_OF_NAME.match(text, found.end()) is not None
    return opens_name or (found[0].startswith("000") and text.startswith(":", found.end()))


def _is_written_as_phone(number: str, count: int) -> bool:
    if _NORTH_AMERICAN.fullmatch(number) or (count >= 8 and _BRACKETED_AREA.fullmatch(number)):
        return True
    if _DIALLED_ABROAD.fullmatch(number):
        return _is_international_phone(f"+{number[2:]}")
    return 10 <= count <= 12 and _TRUNK_PREFIXED.fullmatch(number) is not None


def _is_international_phone(number: str) -> bool:
    import phonenumbers

    return phonenumbers.is_possible_number_string(number, phonenumbers.UNKNOWN_REGION)
