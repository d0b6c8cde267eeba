"""PINs, door codes, one-time codes and the digits on the back of a card."""

from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.dictation import DICTATED
from winnowed.text.redaction.spans import MaskSpan

_LOCK = r"""(?:door|gate|alarm|garage|safe|lock|lock[ ]?box|key[ ]?(?:safe|box)|locker|padlock
             |keypad|building|voicemail|phone|ipad|sim)"""
_NOUN = rf"""
      (?P<card>cv[vc]2?|csc|(?:card[ ])?sec(?:urity)?[ ]code
        | (?:digits|code|numbers?)[ ]on[ ]the[ ]back
        | prüf(?:ziffer|nummer)|sicherheitscode|cryptogramme|c[óo]digo[ ]de[ ]segur\w{{4,5}})
    | (?<!gpio[ ])pin(?![ ]code[ ]of)(?:-?code)?|m-?pin|puk|t?otp|pass[ ]?code|combination|combo
    | (?:(?!phone){_LOCK}|entry|access|unlock|verification|2fa|mfa|two-factor|one[ -]time
        |auth\w{{0,12}}|login|sign-in|sms|backup|recovery)[ ]codes?
    | keypad | {_LOCK}[ ](?:is[ ])?(?:open|unlock|disarm)\w{{0,2}}[ ]with
    | code(?=[ ](?:for|to|on)[ ](?:\w{{1,20}}[ ]){{1,3}}{_LOCK}\b)
    | code(?=[ ](?:\w{{1,20}}[ ]){{0,2}}(?:texted|sent|emailed)\b)
    | (?:last|final)[ ](?:four|4)(?:[ ]digits)?[ ]of[ ]\w{{1,5}}[ ](?:ssn|social(?:[ ]security)?)
    | geheimzahl|t[üu]rcode|digicode
    | code[ ](?:secret|confidentiel|de[ ](?:(?:la|ma)[ ])?(?:carte|porte)(?:[ ]bleue)?)
    | clave|nip|пин(?:-код)?
"""
_VALUE = rf"""(?P<value>\d{{3,8}}(?:[ -]\d{{3,6}}){{0,3}}[\#*]?|\d\d?(?:[ -]\d\d?){{2,7}}
                      |\d\d[ ]\d\d(?![ ]and[ ]\d)|[a-z]\d{{3,6}}[a-z]?|{DICTATED})
             (?![\w%]|[.,/-]\d|[ ](?:lines|[cm]m|calories|error|edition|dollars|euros|times)\b)"""
_NAMED_BEFORE = LazyPattern(rf"""
    (?<![\w\[])(?:{_NOUN})\b
    (?:[ ](?:number|code|no\b\.?))?
    (?:(?:[ ](?:for|to|on|of|at|they|you|i|we|from)(?:[ ][a-z'’]{{1,20}}){{1,5}}?)?
       (?:[ ](?:is|was|are|to|from|is[ ](?:now|still)|ist|lautet|es|est|é|è)\b|['’]s|[ ]?:|[ ]-)?)?
    [ :=\#*"']{{1,4}}{_VALUE}(?:[ ](?:to|or)[ ](?P<other>\d{{4,8}})\b)?
""")
_NAMED_AFTER = LazyPattern(rf"""
    (?<![\w.,-]){_VALUE}[ ](?:is|was|as)[ ](?:my|the|your|our|her|his)[ ](?:\w{{1,20}}[ ]){{0,2}}
    (?:{_NOUN})\b
""")
_BY_ITS_USE = (
    LazyPattern(rf"""\b(?:code[ ]is|enter|type|punch[ ]in|key[ ]in|press|use)[ ]{_VALUE}
                     [ ](?:for|on|at|into|to[ ](?:open|unlock))
                     [ ](?:\w{{1,20}}[ ]){{1,2}}{_LOCK}\b"""),
    LazyPattern(rf"""\b(?:unlock|open|disarm)[ ](?:\w{{1,20}}[ ]){{1,2}}{_LOCK},?
                     [ ](?:use|enter|type|press|with|it['’]?s)[ ]{_VALUE}"""),
)
# However the sentence runs on, a bare number soon after one of these is the code.
_NEARBY = LazyPattern(rf"""
    \b(?: (?:my|the|her|his|your|our|atm|card|new|old)[ ]pin(?![ ]?code|[ ]\d\d?\b)
        | pass[ ]?code|otp|2fa|verification[ ]code|{_LOCK}[ ]code
        | (?:alarm|keypad|lock[ ]?box|padlock)\b[^.\n]{{0,20}}?(?:punch|type|enter|key) )\b
    (?:(?!\b(?:port|error|line|issue|version|order|flight|room|about|costs?|paid)\b)[^.?!\n]){{0,40}}?
    (?<![\w$€£\#.:/-])(?P<value>(?!(?:19|20)\d\d\b)\d{{4,8}}|\d{{3}}[ ]\d{{3}})
    (?![\w%]|[.,:/ -]\d|[ ](?!then|and|or|but|as|is)[a-z]+s\b)
""")
_UNSPACED = LazyPattern(r"""
    (?:验证码|驗證碼|暗証番号|認証コード|인증번호)[是为為はが는: ：]{0,4}(?P<value>\d{4,8})
""")
_CUES = (
    *("pin", "code", "cv", "csc", "puk", "otp", "comb", "key", "back", "open", "lock", "disarm"),
    *("2fa", "alarm", "prüf", "cryptog", "digo"),
    *("last", "final", "geheim", "clave", "nip", "пин", "证码", "證碼", "番号", "コード", "번호"),
)


def find_codes(text: str, lowered: str) -> Iterator[MaskSpan]:
    if any(cue in lowered for cue in _CUES):
        for pattern in (_NAMED_BEFORE, _NAMED_AFTER, *_BY_ITS_USE, _NEARBY, _UNSPACED):
            for found in pattern.compiled.finditer(text):
                groups = found.groupdict()
                for name in filter(groups.get, ("value", "other")):
                    yield MaskSpan(*found.span(name), "card" if groups.get("card") else "password")
