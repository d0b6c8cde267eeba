"""Values that the name of their field gives away: env files, JSON, YAML, code and metadata."""

import re
from collections.abc import Iterator
from functools import lru_cache

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.shapes import (
    is_identifier,
    is_placeholder,
    is_reference,
    is_verdict,
    looks_like_password,
)
from winnowed.text.redaction.spans import MaskSpan, SensitiveClass

_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|[\W_]+")
# Matched against the end of a name, so "password_policy" and "max_tokens" say nothing.
_NAMES: tuple[tuple[SensitiveClass, str], ...] = (
    (
        "password",
        r"\w*pass(?:word|wd|phrase|code)s?|(?:store|key|db|user|admin|root|master)?(?:pass|pwd|pw)"
        r"|psk|pin(?: code)?|mnemonic",
    ),
    (
        "secret",
        r"\w*secret|(?<!page )(?<!next )(?<!eos )(?<!pad )(?<!bos )\w*token|credentials?|auth"
        r"|authorization|cookie|secret key base|\w+ salt"
        r"|(?:api|access|secret|private|signing|encryption"
        r"|master|account|license|licence|auth|app|client|service|subscription|ssh) ?keys?",
    ),
    ("card", r"(?:credit|debit) ?card(?: number)?|(?:card|cc) ?(?:number|num|no)|cvv2?|cvc"),
    ("bank", r"iban|(?:account|routing) (?:number|no)|bank account|sort code"),
    (
        "government",
        r"ssn|(?:social security|passport|drivers? licen[cs]e)(?: number| no)?|(?:tax|national) id",
    ),
    ("phone", r"(?:(?:tele)?phone|mobile|fax)(?: number| no)?|tel"),
)
_ASSIGNMENT = LazyPattern(r"""
    (?<![\w.-])(?P<name>[\w.-]{2,80})(?P<quoted_name>\\?["']\]?)?
    (?P<sign>[ \t]{0,20}(?::=|=>|:[ ]?str[ ]=|=(?!=)|:(?!:)|>(?=[^<\s]{1,200}</))[ \t]{0,20}
      (?:(?<=:[ ])(?:&[a-z_-]{1,40}|!![a-z]{1,20})[ ](?=\S))?)
""")
# The name is itself a value: define("DB_PASS", "x"), or "name: DB_PASS" above "value: x".
_PAIR = LazyPattern(r"""
    (?: \b(?:name|key)["']?[ ]?[:=][ ]?["']?(?P<name>[\w.-]{2,80})["']?,?\s{1,40}
        ["']?value["']?[ ]?[:=][ ]?
      | \([ ]?["']\#?(?P<argument>[\w.-]{2,80})["'],[ ]?(?=["'](?:[^"'\n]{1,200})["'][ ]?\))
      | \b(?:ENV|setx?|setenv|config[ ]set|configure[ ]set)[ ]
        (?P<variable>\w{1,40}[_.:][\w.]{1,40})[ ]
      | (?<!\S)--?(?P<option>[a-z][\w-]{2,40})[ ](?!-)
    )""")
_VALUE = LazyPattern(r"""
    \\?"(?P<double>(?:[^"\\\n]|\\[^"\n]|\\"(?![,}\s]|$)){0,4000})\\?"
  | '(?P<single>[^'\n]{0,4000})' | `(?P<ticked>[^`\n]{0,4000})`
  | ["']?(?P<bare>(?:(?![&;][\w ]{1,30}=|</)[^\s"'`]){1,4000})
""")
NAME_KEYS, VALUE_KEYS = ("name", "key", "label"), ("value", "default")
"""How the fields end in a record that gives a setting's name and its value apart."""
_LONGEST_REREAD = 100
CUES = ("pass", "pw", "psk", "pin", "secret", "token", "key", "auth", "credential", "cv", "salt")


@lru_cache(maxsize=1024)
def class_of_name(name: str) -> SensitiveClass | None:
    """The class of what a field with this name holds, such as `DB_PASSWORD` or `apiKey`."""
    words = _WORD_BREAK.sub(" ", name[-80:]).lower().strip(" 0123456789")
    for kind, pattern in _NAMES:
        if re.search(rf"\b(?:{pattern})(?: (?:value|prod|dev|live|test|staging))?$", words):
            return kind
    return "secret" if name.isupper() and name.endswith("_KEY") else None


def fits_class(value: str, kind: SensitiveClass) -> bool:
    """Whether the value of a sensitive field is the thing itself, not a flag or a blank."""
    if is_placeholder(value):
        return False
    if kind == "secret":
        return len(value) >= 6
    return kind == "password" or sum(map(str.isdigit, value)) >= 3


def find_assignments(text: str, lowered: str) -> Iterator[MaskSpan]:
    if any(cue in lowered for cue in CUES):
        yield from _assigned(text)
        yield from _paired(text)


def _paired(text: str) -> Iterator[MaskSpan]:
    for found in _PAIR.compiled.finditer(text):
        kind = class_of_name(found[found.lastgroup or "name"])
        if kind and (value := _VALUE.compiled.match(text, found.end(), found.end() + 500)):
            group = value.lastgroup or "bare"
            content = value[group]
            is_literal = found["name"] or looks_like_password(content)
            if is_literal and fits_class(content, kind) and not is_reference(content):
                yield MaskSpan(*value.span(group), kind)


def _assigned(text: str) -> Iterator[MaskSpan]:
    covered = 0
    for found in _ASSIGNMENT.compiled.finditer(text):
        kind = class_of_name(found["name"]) if found.start() >= covered else None
        if kind and (value := _VALUE.compiled.match(text, found.end())):
            group = value.lastgroup or "bare"
            content = value[group].rstrip(",;.)}") if group == "bare" else value[group]
            if fits_class(content, kind) and (group != "bare" or _is_literal(found, content)):
                covered = value.start(group) + len(content)
                yield MaskSpan(value.start(group), covered, kind)
            elif len(content) > _LONGEST_REREAD:
                covered = value.end()


def is_variable(name: str, sign: str, value: str, text: str, end: int) -> bool:
    """Tell code, as in `Token: sessionToken,`, from a password in camel case."""
    if not is_identifier(value):
        return False
    ends_field = sign.strip() in (":", "=") and text.startswith((",", ";", ")"), end)
    is_renamed = sign == " = " and name.lower() in value.lower()
    return ":=" in sign or ((ends_field or is_renamed) and class_of_name(value) is not None)


def _is_literal(assignment: re.Match[str], value: str) -> bool:
    """Tell `DB_PASS=swordfish` from `token = next_token` and "the secret: practise daily"."""
    name, sign = assignment["name"], assignment["sign"]
    if is_reference(value) or value.startswith(("{", "[", "/", "|")):
        return False
    if "=" not in sign and is_verdict(name, value):
        return False
    if is_variable(name, sign, value, assignment.string, assignment.end() + len(value)):
        return False
    if name.lower() in ("pass", "pin", "pwd", "auth", "cookie", "authorization"):
        return looks_like_password(value)
    if looks_like_password(value) or (name.isupper() and "=" in sign):
        return True
    is_named = class_of_name(value) is not None and value.lower() != "secret"
    is_setting = sign in ("=", ">") or (":" in sign and not name.isalpha())
    return is_setting and not is_named
