"""Keys and tokens that show by their format, their place in a command or their randomness."""

import re
from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.labels import label_before
from winnowed.text.redaction.shapes import (
    is_made_of_words,
    is_placeholder,
    is_reference,
    looks_random,
)
from winnowed.text.redaction.spans import MaskSpan, SensitiveClass

_LONG_TOKEN = re.compile(r"(?<![A-Za-z\d_+/-])[A-Za-z\d_+/-]{12,}={0,2}")
_VENDOR_KEY = LazyPattern(
    r"""
    (?:(?<![A-Za-z\d])|(?<=%[0-3][\dA-Fa-f]))(?:
      (?:sk|rk)[-_](?=[A-Za-z_-]{0,80}\d|live|test|ant|proj)[\w-]{12,}
    | (?:gh[pousr]|github_pat|whsec|shp(?:at|ss|ca)|dop_v1|lin_api|gsk|sbp|ntn|lsv2)_\w{16,}
    | (?:hf|npm|r8)_[A-Za-z\d]{24,}
    | (?:glpat|glrt|xox[a-z]|xapp|pypi|xai|pplx|tvly|GOCSPX)-(?=[A-Za-z_-]{0,80}\d)[\w-]{12,}
    | (?:AKIA|ASIA)[A-Z\d]{16} | AIza[\w-]{30,} | (?:ya29|hvs)\.[\w.-]{20,} | dapi[a-f\d]{32}
    | SG\.[\w-]{16,}\.[\w-]{16,} | AGE-SECRET-KEY-1\w{20,} | \d{8,10}:AA[\w-]{30,}
    | (?<![_-])eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]* | \$(?:2[aby]|argon2id?|[56y])\$[\w$./+=,]{20,}
    | (?<=hooks\.slack\.com/services/)[\w/]{16,} | (?<=/api/webhooks/)\d+/[\w-]{20,}
    )""",
    re.VERBOSE | re.ASCII,
)
# A block that was cut off is masked as far as its body goes.
_PRIVATE_KEY = LazyPattern(r"""
    -----BEGIN[ A-Z\d]{0,30}PRIVATE[ ]KEY(?:[ ]BLOCK)?-----
    (?: (?:(?!-----)[\s\S])*+-----END[ A-Z\d]{0,50}-----
      | (?:(?:\s|\\n)++(?:[\w+/=]{12,}|[\w+/]+=+))* )
""")
_QUOTED_OR_BARE = r"""["']?(?P<value>(?<=")[^"\n]{1,200}|(?<=')[^'\n]{1,200}|[^\s"'`-][^\s"'`]*)"""
_SECOND_ARGUMENT = r"""\([^,()\n]{1,80},[ ]?["'](?P<value>[^"'\n]{1,200})"""

# Each rule runs only on texts that hold its cue.
_PLACES: tuple[tuple[str, SensitiveClass, LazyPattern], ...] = (
    ("://", "password", LazyPattern(r"://[^\s:/@]{0,100}:(?!\d+/)(?P<value>[^\s/]{1,200})@")),
    ("://", "secret", LazyPattern(r"://(?P<value>(?=[a-z]{0,40}\d)[a-z\d]{20,200})@")),
    ("requirepass", "password", LazyPattern(rf"requirepass[ ]{_QUOTED_OR_BARE}")),
    (
        "net user",
        "password",
        LazyPattern(r"net[ ]user[ ]\S{1,60}[ ](?P<value>[^\s/]{4,100})[ ]/"),
    ),
    (
        "htpasswd",
        "password",
        LazyPattern(rf"htpasswd[ ]-\w{{0,3}}b\w{{0,3}}(?:[ ]\S{{1,200}}){{2}}[ ]{_QUOTED_OR_BARE}"),
    ),
    ("bearer", "secret", LazyPattern(r"bearer[ ]+(?P<value>(?=[a-z._-]{0,40}\d)[\w.~+/=-]{6,})")),
    (
        "authorization",
        "secret",
        LazyPattern(r"""authorization["']?[ ]?[:=][ ]*["']?
                        (?:basic|bearer|token|bot|apikey)[ ]+(?P<value>[\w.~+/=:-]{6,})"""),
    ),
    ("cookie:", "secret", LazyPattern(r"""cookie:[ ]*(?P<value>[\w.-]{1,60}=[^\n"']+)""")),
    ("sig", "secret", LazyPattern(r"[?&](?:x-\w+-)?sig(?:nature)?=(?P<value>[\w%+/=-]{12,})")),
    ("--pass", "password", LazyPattern(rf"--pass(?:word|wd|phrase)?[ ]{_QUOTED_OR_BARE}")),
    (
        "--",
        "secret",
        LazyPattern(rf"--(?:\w{{1,12}}-)?(?:token|secret|api-key)[ ]{_QUOTED_OR_BARE}"),
    ),
    (
        " -",
        "password",
        LazyPattern(
            rf"""\b(?: (?:mysql|mariadb)\w{{0,5}}[ ][^\n]{{0,100}}?(?<=[ ])-p
                     | (?:sshpass|docker[ ]login|mongo\w{{0,7}})[^\n]{{0,100}}?[ ]-p[ ]?
                     | (?:7za?|rar|unrar)[ ][^\n]{{0,100}}?(?<=[ ])-p
                     | redis-cli[^\n]{{0,100}}?[ ]-a[ ]
                     | (?:sqlcmd|mosquitto_\w+|unzip|zip)[ ][^\n]{{0,100}}?(?<=[ ])-P[ ]
                     | ldap[a-z]{{3,6}}[ ][^\n]{{0,200}}?(?<=[ ])-w[ ]
                     | curl[^\n]{{0,200}}?[ ](?:-u|--user)[ ]["']?[^\s:]{{1,64}}:
                   ){_QUOTED_OR_BARE}""",
            re.VERBOSE,
        ),
    ),
    ("sudo -s", "password", LazyPattern(rf"echo[ ]{_QUOTED_OR_BARE}[\"']?[ ]?\|[ ]?sudo[ ]-S")),
    ("securestring", "password", LazyPattern(rf"-SecureString[ ](?:-String[ ])?{_QUOTED_OR_BARE}")),
    ("auth", "password", LazyPattern(rf"auth[ ]?=?[ ]?{_SECOND_ARGUMENT}")),
    (".login(", "password", LazyPattern(rf"\.login{_SECOND_ARGUMENT}")),
    ("identified", "password", LazyPattern(r"""identified[ ]by[ ]["'](?P<value>[^"'\n]{1,200})""")),
    ("sqlplus", "password", LazyPattern(r"sqlplus[ ](?:-\w[ ])?\w{1,40}/(?P<value>[^\s@]{1,100})")),
    (
        "client",
        "secret",
        LazyPattern(
            r"""client[\w =.]{0,60}\(["'](?P<value>(?=[a-z]{0,20}\d)[a-z\d]{24,200})["']"""
        ),
    ),
)
_HARMLESS_PREFIX = re.compile(r"sha\d+-|AAAA[BCE]|[a-z]{2,8}_[A-Za-z\d]+$")
_WORDS_AND_NUMBERS = re.compile(r"(?:(?:[A-Za-z]+\d{0,2}|\d{1,4})(?:[_/-]|$))+")
_NAMED_AFTER = LazyPattern(r"""["'`]?[ ](?:is|as)[ ](?:\w+[ ]){1,3}(?:key|token|secret)\b""")
_PATH = re.compile(r"(?:[a-z]{3,}/)+[a-z\d_-]+$")
_DATED = re.compile(r"(?:19|20)\d\d-[01]\d-[0-3]\d")
_LONGEST_KEY, _LONGEST_NAME = 512, 80


def find_keys(text: str, lowered: str) -> Iterator[MaskSpan]:
    if "private key" in lowered:
        for found in _PRIVATE_KEY.compiled.finditer(text):
            yield MaskSpan(*found.span(), "secret")
    for cue, kind, pattern in _PLACES:
        if cue in lowered:
            for found in pattern.compiled.finditer(text):
                if not is_placeholder(found["value"]):
                    yield MaskSpan(*found.span("value"), kind)
    tokens = list(_LONG_TOKEN.finditer(text))
    if tokens or "eyJ" in text:
        for found in _VENDOR_KEY.compiled.finditer(text):
            yield MaskSpan(*found.span(), "secret")
    for token in tokens:
        if _is_key(text, token):
            yield MaskSpan(*token.span(), "secret")


def _is_key(text: str, found: re.Match[str]) -> bool:
    token, start = found[0], found.start()
    if token.isalpha() or len(token) > _LONGEST_KEY or is_reference(token):
        return False
    if is_made_of_words(token) and not token.islower():
        return False
    is_worded = _WORDS_AND_NUMBERS.fullmatch(token) is not None
    if is_worded and not (len(token) >= 16 and sum(map(str.isdigit, token)) >= 100 // len(token)):
        return False
    is_in_address = token.startswith("/") or text[max(0, start - 1) : start] in (".", ",")
    if is_in_address:
        return False
    label = label_before(text, start)
    is_called_key = label == "secret" and label_before(text, start, _field_start(text, start))
    if is_called_key or _NAMED_AFTER.compiled.match(text, found.end()):
        is_path = "/" in token and (is_worded or _PATH.match(token))
        return any(map(str.isdigit, token)) and not (is_path or _DATED.match(token))
    if label == "harmless" or _HARMLESS_PREFIX.match(token):
        return False
    return len(token) >= 32 and looks_random(token)


def _field_start(text: str, position: int) -> int:
    """A value with a name of its own on its line takes no label from the lines above."""
    line = text.rfind("\n", max(0, position - _LONGEST_NAME), position) + 1
    return line if line and text[line:position].rstrip(" \t\"'").endswith((":", "=")) else 0
