"""What a single token looks like: a credential, or something that only stands for one."""

import re
from itertools import pairwise

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.spans import MASK

_PLACEHOLDER = LazyPattern(r"""
    \$\{.* | \$\(.* | (?-i:\$[A-Z_][A-Z_\d]*|\$[a-z_]+) | %\w+% | %\(?\w*\)?s | \{\{.* | \{\w*\}
  | <[^>]*>? | [*x•._#?…-]+ | \[[a-z ]*\]? | (?:your|my|the)[_-][a-z_-]+
  | \w+_(?:your_\w+|x{4,}) | \w+[_-]here | \w*-?\.\.\.
  | none|null|nil|true|false|undefined|redacted|todo|tbd|n/a|str|string|int|bool|bytes
  | secretstr|disabled|enabled|unset
""")
_CODE = LazyPattern(r"""
    \$?[a-z_][a-z_.]*\d{0,2}[a-z_.]*[(\[].* | !(?:ref|sub|getatt|secret|vault)
  | [a-z_]+(?:\.[a-z_]+)+ | \w+://.* | [~.]{0,2}/[a-z_./-]+\d*
  | (?-i:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+) | [\w.+-]+@[\w-]+\.[a-z.]+
""")
_TECHNICAL = LazyPattern(r"""
    1password|oauth\d?(?:\.\d|-[a-z]+)?|auth0|2fa|fido2|u2f|wpa\d(?:-\w+)?|argon2\w*|pbkdf2\S*|base\d\d
  | (?:sha|aes|rsa|md|hs|rs|es|utf|tls|ssl|ed|x\.?|ipv|ec|s|k)-?\d+(?:[.-]\w+)?s?|v?\d+(?:\.\d+)+
  | keepass\w*|lastpass|nordpass|github|gitlab|linkedin|iphone\d*|ipad|macos|icloud|yubikey\d?
  | \d+\+?-?(?:char\w*|digits?|bits?|bytes?|days?|words?|factor|step|st|nd|rd|th|[ap]m|x)
  | win(?:dows)?1[01]|(?:office|microsoft|[mo])365|python[23]|\d{4}-\d\d-\d\d|\d\d?[:/]\d\d\S*
  | \(?\d+\.\d+(?:[mµn]?s|[kmg]i?b)|\d{4}-\d\d-\d\dT\d\d\S*
""")
_UNUSUAL = re.compile(r"\d|[!@#$%^&*+=~|]|[a-z][A-Z]")
_CAMEL_CASE = re.compile(r"[A-Z]?[a-z]++(?:_?[A-Z]++[a-z]*+)++")
_NAME_PART = re.compile(r"[A-Z][a-z]{2,}|[a-z]{3,}|(?:SHA|AES|UTF|MD|V)\d{1,3}(?=[A-Z_]|$)")
_CLOSING = ".,;:?)\"'`”’"
# Names in code and of products that hold digits: "Base64Encoder", "OAuth2Client", "PlayStation5".
_TECHNICAL_PART = LazyPattern(r"""
    base\d\d|oauth|auth0|[us]?int\d|float\d|utf-?\d|sha-?\d|md5|aes\d|x509|ipv\d|ec2|i18n|2fa|log4
  | (?-i:S3|V\d|[a-z]2[A-Z])|psycopg|sqlite|python|ubuntu|windows|server|office|station|galaxy|pixel
  | (?-i:^Test(?:[A-Z][a-z]+){2}|^Test\w+_)|macbook|error|exception|\dghz|-5g
""")


def is_placeholder(value: str) -> bool:
    """A mask, a template's blank or a type name: nothing to hide."""
    return not value or MASK.match(value) is not None or _matches(_PLACEHOLDER, value)


def is_reference(value: str) -> bool:
    """Code, a path or a variable's name, which says where a secret is and not what."""
    return _matches(_CODE, value)


def looks_like_password(token: str) -> bool:
    """Whether a token is no ordinary word, name of a technology or reference."""
    if len(token) < 4 or not _UNUSUAL.search(token):
        return False
    return not (is_placeholder(token) or is_reference(token) or _matches(_TECHNICAL, token))


def is_mixed(token: str) -> bool:
    """Without the noun right before it, a product name or a port must not pass for a password."""
    has_letter = any(map(str.isalpha, token))
    has_mark = any(char.isdigit() or char in "!@#$%^&*" for char in token.removesuffix("!"))
    return len(token) >= 6 and has_letter and has_mark and "/" not in token


def is_verdict(label: str, token: str) -> bool:
    """Whether this is a test runner's "PASS: TestLogin"."""
    is_name = "test" in token.lower() or "/" in token or not looks_invented(token)
    return label == "PASS" and is_name and not token.isdigit()


def is_identifier(token: str) -> bool:
    """Words in camel case, with nothing that a password would add."""
    return _CAMEL_CASE.fullmatch(token) is not None


def is_made_of_words(token: str) -> bool:
    """As a function's name is, and a random key is not."""
    words = _NAME_PART.findall(token)
    return token.isidentifier() and len(words) >= 3 and sum(map(len, words)) >= 0.7 * len(token)


def is_product(token: str) -> bool:
    return token.replace("_", "").isalnum() and _TECHNICAL_PART.compiled.search(token) is not None


def looks_invented(token: str) -> bool:
    """Whether a token mixes words, digits and signs as people do when a site makes them."""
    has_digit = any(map(str.isdigit, token))
    has_sign = any(char in "!@#$%^&*" for char in token[1:].removesuffix("!"))
    has_cases = token.lower() != token != token.upper()
    has_word = re.search(r"[a-z]{3}|[a-z]\d[a-z]", token) is not None
    is_name = is_product(token) or re.search(r"^[\da-f-]+$|[A-Z\d]-[a-z]+$", token)
    is_disguised = re.search(r"[a-z][0134][a-z]{2}", token) is not None
    return has_word and not is_name and has_digit + has_sign + (has_cases or is_disguised) >= 2


def trimmed(token: str) -> str:
    """Without the punctuation of the sentence around it."""
    return token.rstrip(_CLOSING).partition("**")[0].rstrip(_CLOSING)


def looks_random(token: str) -> bool:
    """Whether capitals, small letters and digits alternate as no identifier's do."""
    kinds = [(char.isupper(), char.isdigit()) for char in token if char.isalnum()]
    changes = sum(first != second for first, second in pairwise(kinds))
    return len(set(kinds)) == 3 and changes >= 0.42 * len(kinds)


def _matches(pattern: LazyPattern, value: str) -> bool:
    return len(value) <= 200 and pattern.compiled.fullmatch(value) is not None
