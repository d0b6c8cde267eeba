"""What a file that is no chat is likely to be, so that its refusal can say what to do."""

import re
from collections.abc import Sequence

from winnowed.transfer.importers.sources import SourceFile

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|ERR|SEVERE|CRITICAL|FATAL|LOG)"
_LOG_LABEL = re.compile(rf"(?:^|[\W_]){_LEVEL}(?:$|[\W_])|(?i:^{_LEVEL}$)|\[\d+\]")
_MODULE = re.compile(r"[a-z]+[._][a-z._]+")
_MACHINES_STAMP = re.compile(
    r"(?:\[?\d{4}-\d\d-\d\d[T ]|\d\d[/.-]\d\d[/.-]\d{4} )\d\d:\d\d:\d\d(?!:)"
)
_PERSONAL = re.compile(r"(?i)\b(?:i|im|me|my|we|our|you|your|u|hi|hey|hello|thanks)\b|[?!？！¿]")
_FEWEST_LOG_LINES = 3
_IMPERSONAL_SHARE = 0.8
_LOG_LINE = re.compile(
    rf"^\W?\w{{0,3}} ?\d[\d:/.,TZ +-]{{6,40}}.{{0,40}}?\b{_LEVEL}\b|^\W?{_LEVEL}\b"
)
_MAIL_HEADER = re.compile(
    r"(?:From|To|Cc|Subject|Date|Sent|Received|Return-Path|Delivered-To|Message-ID|MIME-Version):",
    re.IGNORECASE,
)
_OPENINGS = {
    "BEGIN:VCALENDAR": "a calendar",
    "BEGIN:VCARD": "a list of contacts",
    "%PDF-": "a PDF",
    "<!DOCTYPE HTML": "a web page",
    "<HTML": "a web page",
    "<?XML": "an XML file",
    "{\\RTF": "a word processor's file",
    "TRACEBACK (MOST RECENT": "a log",
}
_SUFFIXES = {
    "an e-mail": (".eml", ".mbox"),
    "a file of settings": (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".env"),
    "source code": (".py", ".js", ".ts", ".go", ".rs", ".java", ".c", ".css", ".sh", ".sql"),
}
_AS_A_DOCUMENT = "To store it as a document, use `winnowed ingest`."


def is_personal(text: str) -> bool:
    return _PERSONAL.search(text) is not None


def is_log_label(label: str, line: str) -> bool:
    """A label such as "app.db" has the shape of a person's handle, so its line decides."""
    return bool(_LOG_LABEL.search(label) or (_MODULE.fullmatch(label) and not is_personal(line)))


def is_log_line(line: str) -> bool:
    """It has a level, or a time to the second and no sign of a person."""
    is_impersonal = line.isascii() and not is_personal(line) and "assistant:" not in line.lower()
    return bool(_LOG_LINE.match(line) or (is_impersonal and _MACHINES_STAMP.match(line)))


def _is_a_log(lines: Sequence[str]) -> bool:
    if 2 * sum(_LOG_LINE.match(line) is not None for line in lines) > len(lines):
        return True
    logged = sum(map(is_log_line, lines))
    return logged >= _FEWEST_LOG_LINES and logged > _IMPERSONAL_SHARE * len(lines)


def sure_kind(source: SourceFile, lines: Sequence[str]) -> str | None:
    """A kind that no chat could be taken for."""
    opening = lines[0].lstrip().upper() if lines else ""
    for start, kind in _OPENINGS.items():
        if opening.startswith(start):
            return kind
    fields = {found[0].lower() for line in lines[:40] if (found := _MAIL_HEADER.match(line))}
    is_mail = _MAIL_HEADER.match(opening) or opening.startswith(
        ("FROM ", "X-", "---", "BEGIN FORW")
    )
    if is_mail and "from:" in fields and len(fields) > 1:
        return "an e-mail"
    if _is_a_log(lines):
        return "a log"
    suffix = source.path.suffix.lower()
    return next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


def refusal(source: SourceFile, lines: Sequence[str], formats: Sequence[str]) -> str:
    suffix, text = source.path.suffix.lower(), "\n".join(lines)
    if not lines:
        return "it is empty."
    if kind := sure_kind(source, lines) or ("a log" if suffix == ".log" else None):
        return f"it looks like {kind}, not a chat. {_AS_A_DOCUMENT}"
    if suffix in (".csv", ".tsv"):
        return (
            "it is a table, but no row names the columns of a chat: `role` or `speaker`, and "
            f"`content`. Rename them. {_AS_A_DOCUMENT}"
        )
    if re.search(r"(?:Claude|ChatGPT)\b.{0,12}can make mistakes", text):
        return (
            "it looks like a copied chat page, but nothing in it says who spoke. Put `User:` and "
            "`Assistant:` before the turns, or import the site's own export."
        )
    is_json = text.lstrip().startswith(("{", "[{", "[\n"))
    forcing = "" if is_json else " If it is a chat of `Name: text` lines, give --format transcript."
    return (
        f"it looks like {'other data' if is_json else 'a document'}, and is in none of the known "
        f"formats of chat ({', '.join(formats)}). {_AS_A_DOCUMENT}{forcing}"
    )
