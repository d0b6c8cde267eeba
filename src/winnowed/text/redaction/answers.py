"""A bare value that answers a question for it: "What is your PIN?" "4821"."""

import re
from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.labels import label_before
from winnowed.text.redaction.shapes import is_placeholder, looks_like_password
from winnowed.text.redaction.spans import MaskSpan, SensitiveClass
from winnowed.text.redaction.talk import is_talk

_LONGEST_ANSWER = 200
_REQUEST = LazyPattern(r"""
    \b(?:what(?:['’]?s|[ ]is|[ ]was|[ ]are)|give|tell|provide|enter|send|share|confirm|type|paste
        |need|have|read)\b[^.?!\n]{0,80}
""")
_PASSWORD = LazyPattern(r"""
    \b(?:pass[ ]?(?:word|code|phrase)|pin|(?:seed|recovery)[ ]phrase|maiden[ ]name|cv[vc]
        |(?:security|verification|door|access|one-time|2fa)[ ]code)\b
    (?![ ](?:manager|polic|reset|field|hash|length|rule|requirement|strength))
""")
_LEAD_IN = LazyPattern(
    r"(?:(?:sure|ok|okay|yes|yeah|oh|um|it['’]?s|it[ ]is|try|use)\b[\s,.:]*){0,3}"
)
_DIGITS = re.compile(r"\+?\d[\d ().-]{4,30}\d")
_TOKEN = re.compile(r"""[^\s"'`]*[^\s"'`.,;:?]""")
_REPLIES = ("thanks", "thank", "sorry", "nope", "dunno", "idk", "hmm", "wait", "forgot", "done")


def find_answers(text: str, question: str) -> Iterator[MaskSpan]:
    kind = _class_asked_for(question[-300:]) if question and len(text) <= _LONGEST_ANSWER else None
    if kind in ("password", "secret"):
        yield from (MaskSpan(*span, kind) for span in _credentials(text, kind == "password"))
    elif kind:
        yield from (MaskSpan(*found.span(), kind) for found in _DIGITS.finditer(text))


def _class_asked_for(question: str) -> SensitiveClass | None:
    for request in reversed(list(_REQUEST.compiled.finditer(question))):
        if _PASSWORD.compiled.search(request[0]):
            return "password"
        if label := label_before(question, request.end()):
            return None if label == "harmless" else label
    return None


def _credentials(text: str, may_be_words: bool) -> list[tuple[int, int]]:
    lead_in = _LEAD_IN.compiled.match(text)
    tokens = list(_TOKEN.finditer(text, lead_in.end() if lead_in else 0))
    if unusual := [token.span() for token in tokens if looks_like_password(token[0])]:
        return unusual
    words = [token[0].lower().rstrip("!") for token in tokens]
    is_remark = any(is_talk(word) or is_placeholder(word) or word in _REPLIES for word in words)
    is_value = may_be_words and tokens and not is_remark and not text.endswith("?")
    return [(tokens[0].start(), tokens[-1].end())] if is_value else []
