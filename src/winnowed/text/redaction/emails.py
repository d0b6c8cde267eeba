"""E-mail addresses, plain or spelled out."""

from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern, word_set
from winnowed.text.redaction.spans import MaskSpan

# Letters of scripts that put spaces between words; elsewhere an address ends with its ASCII.
_LETTER = r"a-z\d\u00c0-\u024f\u0370-\u052f"
_ADDRESS = LazyPattern(rf"""
    (?<![{_LETTER}_.%+-])(?P<local>[{_LETTER}_.%+-]{{1,64}}(?:'[{_LETTER}_.+-]{{1,32}})?)
    (?:@|[ ]@[ ]|%40|\\@|[ ]?[\[({{<_]at[\])}}>_][ ]?)
    (?:[{_LETTER}-]{{1,63}}(?:\.|[ ]?[\[({{<](?:dot|\.)[\])}}>][ ]?)){{1,8}}
    (?P<top>[a-z]{{2,24}})(?![a-z\d])
""")
_SPOKEN = LazyPattern(r"""
    (?<![\w.])[\w.]{1,40}(?:[ ](?:dot|underscore|dash|hyphen)[ ]\w{1,30}){0,3}
    (?:[ ](?:at|arroba|arobase|chiocciola)[ ]|[ ]?@[ ]?)
    (?: [\w-]{2,40}(?:[ ]dot[ ]\w{2,30})?[ ](?:dot|punto|ponto|point|punkt)[ ]
        (?:com|org|net|edu|gov|io|es|it|[cdfnu][aehklr])
      | (?P<provider>gmail|hotmail|outlook|yahoo|icloud|proton(?:mail)?|gmx)(?:\.[a-z]{2,3}){0,2}
    )\b
""")
_NO_WORD = LazyPattern(r"\w*(?:[\d_]|\.\w|[ ]?@|[ ](?:dot|underscore)[ ])")
_AT_PROVIDER = LazyPattern(r"""
    \b(?:gmail|hotmail|yahoo|icloud|protonmail)(?:[ ](?:address|id))?(?:[ ]is[ ]|['’]s[ ]|:[ ])
    (?P<local>[a-z]{2,30}[\d._][\w.]{0,30}\w)(?![\w@%])
""")
_SPOKEN_CUES = (
    *(" dot ", " punto ", " ponto ", "arobase", " punkt "),
    *("gmail", "hotmail", "outlook", "yahoo", "icloud", "proton", "gmx"),
)
_FILE_TYPES = frozenset({"png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "service"})
_COMMON_ENDINGS = word_set("com org net edu gov io uk de fr es it nl ca au in br jp cn ru")


def find_emails(text: str, lowered: str) -> Iterator[MaskSpan]:
    if any(sign in lowered for sign in ("@", "%40", "at]", "at)", "at}", "at>", "_at_")):
        for found in _ADDRESS.compiled.finditer(text):
            top = found["top"].lower()
            # With spaces it may be a product of matrices: "x @ self.weights".
            is_address = top in _COMMON_ENDINGS if " @ " in found[0] else top not in _FILE_TYPES
            if is_address and not _is_login(text, *found.span()):
                yield MaskSpan(*found.span(), "email")
    if any(cue in lowered for cue in _SPOKEN_CUES):
        for found in _AT_PROVIDER.compiled.finditer(text):
            yield MaskSpan(*found.span("local"), "email")
        for found in _SPOKEN.compiled.finditer(text):
            # "ana92 at gmail" is an address, and "I work at yahoo" is not.
            if not found["provider"] or _NO_WORD.compiled.match(found[0]):
                yield MaskSpan(*found.span(), "email")


_BEFORE_LOGIN = LazyPattern(r"(?:://[^\s/]*|\b(?:ssh|scp|sftp)[ ](?:-\w[ ]\S+[ ])*)$")


def _is_login(text: str, start: int, end: int) -> bool:
    """Whether this is user@host in a URL, an ssh command or a git remote."""
    if text.startswith("git@", start, end):
        return True
    return _BEFORE_LOGIN.compiled.search(text, max(0, start - 200), start) is not None
