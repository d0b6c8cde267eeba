"""Passwords that no wording points at: a made-up token in a sentence about getting in."""

import re
from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.labels import label_before
from winnowed.text.redaction.shapes import (
    is_mixed,
    is_product,
    looks_invented,
    looks_like_password,
    trimmed,
)
from winnowed.text.redaction.spans import MaskSpan

_CUE = LazyPattern(r"""
    (?P<noun>
      (?<![\w\[-])(?<!/etc/)
      (?: pas{1,3}[ ]?(?:w[oardse]{1,4}|ord|code|phrase)|pword|ps?wd?|p/w|creds|login
        | credentials?|\w{0,12}passwor[td](?:et)?|kennwort|wachtwoord|contrase[ñn]a|mot[ ]de[ ]passe
        | mdp|senha|palavra-passe|parol[aă]|парол\w{1,2}|lösenord\w{0,2}|adgangskoden?|hasł[oa]
        | heslo|jelsz\w{1,4}|lozink\w|[şs]ifre\w{0,3}|salasan\w{1,3}|kata[ ]sandi|mật[ ]khẩu
        | κωδικ\w{1,2}|ה?סיסמ[הא]|كلمة[ ](?:ال)?(?:مرور|سر)|رمز[ ]عبور )(?![\w\]-])
      | 密码|密碼|口令|パスワード|비밀번호|비번|รหัสผ่าน|पासवर्ड )
  | \b(?: log(?:ged|ging|s)?[ -]?(?:in|on)(?:to)?|sign(?:ed|ing|s)?[ -]?in(?:to)?|locked[ ]out
        | unlock\w{0,3}|wi-?fi|wlan|hotspot|ssid|clave|authenticat\w{1,3}|chpasswd|sqlplus
        | net[ ]use|smbclient|identified[ ]by|\w{0,12}(?:connect(?:ion)?|credentials?)(?=\() )\b
""")
_BOUNDARY = re.compile(r"\n|[.?!] (?!It|The new|New|Now|Try)|。")
# In code, only a string can be a password; in prose, any word that is not part of an expression.
_TOKEN = re.compile(
    r"""(?<=["'])[^\s"'`]{8,64}(?=["'])"""
    r"""|(?<![!#-&)-_a-~])(?!\*)(?=\S{8})"""
    r"""(?!\S{0,64}(?:\w[.;,]\w|[=(\[{<]))[!#-&(-_a-~]{8,64}(?![!#-&(-_a-~])"""
)
_MARK = re.compile(r"[\d!@#$%^&*]")
# So much like a password that the word may stand in an earlier sentence.
_SIGN_THEN_DIGIT = re.compile(r"[!@#$%^&*]\d|\d[!@#$%^&*]")
_ACCOUNT = re.compile(r"[A-Za-z_][\w-]*[:/](?=[^/]+$)")
_BEFORE_NAME = LazyPattern(r"""
    \b(?:user[ _]?(?:name|id)?|in[ ]as|ssid|network|host|server|called|named
        |for|on|to|my|the|of|our)
    ["']?(?:[ ]is|[ ]?[:=])?[ ]?["']?$
""")
_CHANGED_TO = re.compile(r"(?:from \S+|changed \w+|reset \w+) to $")
_REACH = 90


def find_by_surroundings(text: str) -> Iterator[MaskSpan]:
    for found in _TOKEN.finditer(text) if _MARK.search(text) else ():
        if not _MARK.search(found[0]):
            continue
        account = _ACCOUNT.match(found[0])
        start = found.start() + (account.end() if account else 0)
        token = trimmed(text[start : found.end()])
        if len(token) >= 8 and is_mixed(token) and _is_password(text, start, token):
            yield MaskSpan(start, start + len(token), "password")


def _sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    first = max(0, start - _REACH)
    for boundary in _BOUNDARY.finditer(text, first, start):
        first = boundary.end()
    last = _BOUNDARY.search(text, end, end + _REACH)
    return first, last.start() if last else end + _REACH


def _is_password(text: str, start: int, token: str) -> bool:
    """After the word "password", less is needed to tell one from the name of a user or product."""
    cues = list(_CUE.compiled.finditer(text, *_sentence_around(text, start, start + len(token))))
    if not cues and _SIGN_THEN_DIGIT.search(token) and looks_invented(token):
        earlier = _CUE.compiled.finditer(text, max(0, start - 2 * _REACH), start)
        cues = [cue for cue in earlier if cue["noun"]]
    if not cues or not looks_like_password(token) or label_before(text, start) == "harmless":
        return False
    is_quoted = text.endswith(("'", '"'), 0, start)
    is_named = any(cue["noun"] and cue.end() <= start for cue in cues)
    if is_named and not (is_quoted or is_product(token)):
        return True
    lead = _BEFORE_NAME.compiled.search(text, max(0, start - 16), start)
    is_changed = _CHANGED_TO.search(text, max(0, start - 80), start) is not None
    return looks_invented(token) and (lead is None or is_changed)
