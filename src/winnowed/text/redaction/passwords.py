"""Passwords, passphrases and codes as people say them in a sentence."""

import re
from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.names import is_variable
from winnowed.text.redaction.shapes import (
    is_made_of_words,
    is_mixed,
    is_placeholder,
    is_product,
    is_reference,
    is_verdict,
    looks_like_password,
    trimmed,
)
from winnowed.text.redaction.spans import MaskSpan
from winnowed.text.redaction.talk import FUNCTION_WORDS, is_talk

_CUES = (
    *("pas", "pw", "psw", "p/w", "code", "phrase", "log", "sign", "cred", "ssh", "lock", "get in"),
    *("secr", "key", "token", "mnemonic", "answer", "maiden", "wifi", "wi-fi", "user", "p:"),
    *("contrase", "senha", "kennwort", "wachtwoord", "mdp", "lösenord", "hasło", "şifre"),
    *("words", "salasana", "kata sandi", "парол", "密码", "密碼", "パスワード", "비밀번호"),
)
_NOUN = r"""
    (?P<phrase>pass[ -]?phrase|(?:seed|recovery|secret|backup)[ ](?:phrase|words)|mnemonic
      | master[ ]password|phrase[ ]secrète)
  | (?P<word>pas{1,3}[ ]?(?:words?|wrod|owrd|wrd|wd|ord|worde)|pword|ps?wd?|p/w|pass[ ]?code
      | (?:wi-?fi|wpa2?|network)[ ](?:key|code|pass)
      | (?:backup|recovery)[ ]codes?
      | (?:security|secret)[ ]answer|answer[ ]to[ ]\w{1,4}[ ](?:security|secret)[ ]question
      | mother['’]?s[ ]maiden[ ]name|\w{0,12}passwort|kennwort|wachtwoord
      | contraseña|mot[ ]de[ ]passe|mdp|senha|пароль|lösenord(?:et)?|hasło|şifrem?|salasana(?:ni)?
      | kata[ ]sandi)
  | (?P<weak>pass|login|credentials?|creds)
  | (?P<key>(?:api|access|secret|licen[cs]e|product|recovery|encryption)[ ]?key|token|secret)
"""
_PASSWORD = LazyPattern(rf"(?<![\w\[-])(?<!/etc/)(?:{_NOUN})(?![\w\]-])")
_LINK = LazyPattern(r"""
    (?: [ ](?:for|to|on|of|at|in|from|i|we|you|they|that|there|here|now|still|just|has|had|got
            |für|von|de|del|du|para|pour|do|da|от)\b(?:[ ][^\s,;:=]{1,40}){0,7}?
      | [ ]\w{1,20}[ ](?:gave|sent|told|set|made|chose|generated)(?:[ ]for)?(?:[ ](?:me|us))?
      | [ ]\([^)\n]{1,40}\) | ,[^,.\n]{1,40}, )??
    (?: [ ]{0,3}(?::|[ ]=|->|→|[ ][-–—][ ])(?![=:/])
      | ['’]s[ ] | ,[ ](?:which[ ]is|it['’]?s)[ ] | [?.][ ](?:it['’]?s|it[ ]is)[ ]
      | [ ](?:is|was|are|be|remains|becomes|reads|ist|lautet|es|est|c['’]est|é|è|är|er|jest)\b:?
        (?:[ ](?:now|still|just|simply|currently|actually|literally|always)|,[ ][a-z ]{1,30},)?
        (?:[ ](?:set|changed|reset)[ ]to\b)?
      | [ ](?:might|may|should|would|could|must|will|used[ ]to)[ ]be\b
      | (?P<change>(?:[ ](?:set|changed|reset|updated))?[ ](?:to|as)\b)
    )[ ]{0,3}\n{0,2}[ ]{0,3}
""")
_CHANGE_VERB = LazyPattern(r"\b(?:chang|set|reset|updat|switch|rotat)\w*[^.\n]{0,40}$")
_QUOTED = LazyPattern(r"""(?:["“„«`]|\*\*|['‘])(?P<value>[^\n]{1,200}?)(?:["”“»`'’]|\*\*)(?!\w)""")
_TOKEN = re.compile(r"[^\s]{1,200}")
_PLAIN_WORDS = re.compile(r"[^\W_][\w'’-]{0,40}(?: [^\W_][\w'’-]{0,40}){0,24}")
_AFTERTHOUGHT = re.compile(
    r" (?:and|but|so|if|which|because|for|btw|by the way|now|please|lol|ok|until|though|in case"
    r"|unless|yesterday|today|last|this|with|without|all (?:lower|one)\w*|no spaces)\b",
    re.IGNORECASE,
)
_HEDGES = ("think", "believe", "guess", "hope", "suppose")
_VALUE = r"""["'`]?(?P<value>[^\s"'`]{4,100})"""
_LOGIN = r"""(?:log(?:ged|ging|s)?[ -]?(?:in|on)(?:to)?|sign(?:ed|ing|s)?[ -]?in(?:to)?|ssh
              |get[ ]in(?:to)?|unlock\w{0,3}|authenticat\w{1,3}|wi-?fi)"""
# Places where a token is a password if it looks like one.
_PLACES = (
    LazyPattern(rf"""(?<!\S){_VALUE}['"`]?[ ](?:is|as)[ ](?:\w{{1,20}}[ ]){{1,3}}
                     pass(?:word|code|phrase)(?![ ]man)\b"""),
    LazyPattern(rf"""\b{_LOGIN}\b[^.\n]{{0,70}}?[ ](?:with|using)[ ]
                     (?:\S{{1,60}}[ ](?:and|/)[ ])?{_VALUE}"""),
    LazyPattern(rf"""\b(?:{_LOGIN}|cred(?:ential)?s|user(?:name)?|password)\b[^.\n/]{{0,50}}?
                     [ ][\w.@-]{{2,60}}(?:[ ]/[ ]|[/:]){_VALUE}"""),
    LazyPattern(rf"\bu:[ ]?\S{{1,60}}[\s,/]{{1,3}}p:[ ]?{_VALUE}"),
    LazyPattern(r"(?:密码|密碼|パスワード|비밀번호)[是为為はが는:： ]{0,4}(?P<value>[!-~]{4,100})"),
)  # fmt: skip
_NEXT_CODE = LazyPattern(r"[,;\s]{1,4}(?:and[ ])?(?P<value>(?=[a-z-]{0,20}\d)[a-z\d-]{4,40})\b")
_WORD = r"(?P<value>[^\W\d_]{4,40})"
# Places where even an ordinary word is a password.
_WORD_PLACES = (
    LazyPattern(rf"""\b(?:use[ds]?|using|chose|picked|set)[ ]{_WORD}[ ]as[ ](?:my|our|the)[ ]
                     (?:\w{{1,20}}[ ])?password\b
                     (?![ ](?:man|vault|stor|gen|hash|field|safe|app|tool))"""),
    LazyPattern(rf"""(?:^|[.,!?][ ]){_WORD}[ ]is[ ](?:my|our|the)[ ](?:\w{{1,20}}[ ])?
                     password(?![ ]\w)"""),
    LazyPattern(rf"""\b(?:user(?:name)?|login):?[ ](?!and|or\b)\S{{1,60}}[ ](?:and[ ])?
                     pass(?:word)?[ ]{_WORD}(?![ ]?\w)"""),
    LazyPattern(rf"""\b(?:g?mail|email|account|admin|root|login|laptop|router|steam|discord)
                     [ ]pass[ ]is[ ]{_WORD}(?![ ]?\w)"""),
)
# Wallets use 12 to 24 words of three to eight letters.
_SEED_WORDS = LazyPattern(r"\b[a-z]{3,8}(?:[ ][a-z]{3,8}\b){11,23}", 0)


def find_passwords(text: str, lowered: str) -> Iterator[MaskSpan]:
    if any(cue in lowered for cue in ("seed", "wallet", "metamask", "ledger", "trezor")):
        for found in _SEED_WORDS.compiled.finditer(text):
            if sum(word in FUNCTION_WORDS for word in found[0].split()) <= 1:
                yield MaskSpan(*found.span(), "password")
    if not any(cue in lowered for cue in _CUES):
        return
    for noun in _PASSWORD.compiled.finditer(text):
        if span := _value_after(text, noun):
            yield MaskSpan(*span, "secret" if noun["key"] else "password")
            yield from _rest_of_list(text, span[1]) if noun[0].endswith("codes") else ()
    for place in _PLACES:
        for found in place.compiled.finditer(text):
            token = trimmed(found["value"])
            if looks_like_password(token) and is_mixed(token) and not is_product(token):
                yield MaskSpan(found.start("value"), found.start("value") + len(token), "password")
    for place in _WORD_PLACES:
        for found in place.compiled.finditer(text):
            if not is_talk(found["value"].lower()):
                yield MaskSpan(*found.span("value"), "password")


def _rest_of_list(text: str, position: int) -> Iterator[MaskSpan]:
    while found := _NEXT_CODE.compiled.match(text, position):
        position = found.end()
        yield MaskSpan(*found.span("value"), "password")


def _value_after(text: str, noun: re.Match[str]) -> tuple[int, int] | None:
    link = _LINK.compiled.match(text, noun.end())
    if link is None and not text.startswith(" ", noun.end()):
        return None
    start = link.end() if link else noun.end() + 1
    is_password = bool(noun["word"] or noun["phrase"])
    if (quoted := _QUOTED.compiled.match(text, start)) and (is_password or link):
        value = quoted["value"]
        is_named = is_placeholder(value) or is_reference(value)
        if not is_named and (is_password or (looks_like_password(value) and is_mixed(value))):
            return quoted.span("value")
        return None
    found = _TOKEN.match(text, start)
    token = trimmed(found[0]) if found else ""
    if is_placeholder(token) or is_reference(token) or is_verdict(noun[0], token):
        return None
    if link and is_variable(noun[0], link[0], token, text, start + len(token)):
        return None
    is_stated = link is not None and is_password and _states_value(text, noun, link)
    if looks_like_password(token.removesuffix("!")) and not (is_stated and noun["phrase"]):
        is_code = is_made_of_words(token) and is_product(token)
        is_digits = is_password and token.isdigit()
        is_clear = is_stated or (is_mixed(token) and not is_code) or is_digits
        return (start, start + len(token)) if is_clear else None
    return _plain_value(text, start, len(token), bool(noun["phrase"])) if is_stated else None


def _states_value(text: str, noun: re.Match[str], link: re.Match[str]) -> bool:
    """Saying "changed my password to X" gives it; "sent my password to Dana" does not."""
    is_command = noun[0] == "pwd" and text[link.end() : link.end() + 1].isupper()
    if (
        is_command
        or noun[0].lower() == "passwords"
        or (" = " in link[0] and not text.startswith(" ", noun.start() - 1))
    ):
        return False
    if link["change"] is None or len(link["change"]) > len(" to"):
        return True
    return _CHANGE_VERB.compiled.search(text, max(0, noun.start() - 50), noun.start()) is not None


def _plain_value(
    text: str, start: int, token_length: int, is_phrase: bool
) -> tuple[int, int] | None:
    """Ordinary words after "the password is": the password, or a remark about it?"""
    clause = _PLAIN_WORDS.match(text, start)
    if clause is None:
        return None
    afterthought = _AFTERTHOUGHT.search(clause[0])
    value = clause[0][: afterthought.start()] if afterthought else clause[0]
    words = value.lower().split()
    remarks = sum(map(is_talk, words))
    is_word_string = len(words) >= 3 and not FUNCTION_WORDS.intersection(words) and remarks <= 1
    is_long_phrase = is_phrase and len(words) >= 4 and remarks <= len(words) // 2
    is_sentence = is_phrase and words[0] == "i" and len(words) > 3 and words[1] not in _HEDGES
    if is_word_string or is_sentence or (is_long_phrase and not is_talk(words[0], articles=False)):
        return start, start + max(len(value), token_length)
    if is_talk(words[0]) or len(value) < 3:
        return None
    has_remark = len(words) > 1 and is_talk(words[1])
    return start, start + (token_length if has_remark else max(len(value), token_length))
