"""Values that stand apart from their name: in a block, a record or a file with fixed columns."""

import re
from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern
from winnowed.text.redaction.names import CUES, NAME_KEYS, VALUE_KEYS, class_of_name, fits_class
from winnowed.text.redaction.shapes import is_mixed, is_reference, looks_like_password
from winnowed.text.redaction.spans import MaskSpan, SensitiveClass
from winnowed.text.redaction.talk import is_talk

_LINES = re.MULTILINE | re.VERBOSE
# Tools put a number or a path before each line of a file, and a diff puts a sign.
_MARGIN = r"(?:[ ]{0,8}\d{1,6}[\t→:|-]|[\w./-]{1,200}[:-]\d{1,6}[:-]|\+)?+"
_LINE = LazyPattern(rf"{_MARGIN}(?P<indent>[ \t]*+)(?P<content>[^\n]*)\n?", _LINES)

# `password: |`, or just `password:`, with the value on the lines below.
_BLOCK = LazyPattern(
    rf"""^{_MARGIN}(?P<indent>[ \t]*+(?:-[ ])?)["']?(?P<name>[\w.-]{{2,80}}+)["']?:[ ]*+
         (?:!\w+[ ])?(?P<style>[|>][+\-\d]{{0,2}})?[ ]*+(?:\#[^\n]*+)?\r?\n""",
    _LINES,
)
_HEADING = LazyPattern(
    rf"""^{_MARGIN}(?:\#{{1,6}}[ ]++(?P<hashed>[^\n]{{3,80}}+)
           |(?:[-*][ ])?\*\*(?P<bold>[^\n*]{{3,80}}+)\*\*:?[ \r]*+
           |(?P<ruled>\w[^\n]{{2,80}}+)\n[=-]{{3,}}+\r?
           |(?P<plain>\w[\w ]{{2,60}}+):[ \r]*+)\n""",
    _LINES,
)
_QUALIFIER = re.compile(r"\s*\([^()]*\)|\s+(?:for|of|on|to)\s.*")
_HEREDOC = LazyPattern(
    r"""(?<![\w.-])(?P<name>[\w.-]{2,80}+)[ ]*+=[ ]*+
        (?:<<[-~]?(?P<end>\w{1,20}+)|(?P<quotes>"{3}|'{3}))
        \r?\n(?P<value>(?s:.){1,4000}?)\r?\n[ \t]*+(?:(?P=end)|(?P=quotes))""",
    _LINES,
)
# Terraform's `variable "db_password" {`, and JSON's `"db_password": {`.
_NAMED_BLOCK = LazyPattern(
    r"""(?:["']|\bvariable[ ])(?P<name>[\w./-]{2,80}+)["']?[ ]*+[:=]?[ ]*+\{"""
)
_BLOCK_BODY = LazyPattern(r"(?:[^{}]|\{[^{}]{0,400}+\}){0,1500}+")
_RECORD = LazyPattern(r"\{[^{}]{1,2000}+\}|<\w[^<>]{1,2000}+>")
_QUOTED = r"""["']?[ ]*+[:=][ ]*+(?P<quote>["'])(?P<value>(?:(?!(?P=quote))[^\n]){1,500}+)"""
_NAME_FIELD = LazyPattern(rf"(?:{'|'.join(NAME_KEYS)}){_QUOTED}")
_VALUE_FIELD = LazyPattern(rf"(?:{'|'.join(VALUE_KEYS)}){_QUOTED}")
# The name and the value are neighbours: two XML elements, two cells, or a YAML item's two fields.
_NEIGHBOURS = (
    LazyPattern(r"""<(?:name|key)>(?P<name>[^<>\n]{2,80}+)</\w++>\s{0,80}+
                    <(?:value|string)>(?P<value>[^<>\n]{1,500}+)"""),
    LazyPattern(r"""-[ ]value:[ ]["']?(?P<value>[^\s"']{1,500}+)["']?\s{1,80}+
                    (?:name|key):[ ]["']?(?P<name>[\w.-]{2,80}+)"""),
)
_ROW = LazyPattern(r"""\|[ *`]{0,40}+(?P<name>\w[\w .-]{1,60}+)[ *`]{0,80}+
                       (?=\|[ `]{0,80}+(?P<value>[^\s|`]{1,200}+)[ `]{0,80}+\|)""")
# host:port:database:user:password
_PGPASS = LazyPattern(
    r"""(?:^\+?|(?<=["'`:→\s]))(?P<host>[A-Za-z*/][\w./*-]{0,200}+|\d+(?:\.\d+){3})
         :(?P<port>\d{4,5}|\*):[A-Za-z_*][\w*-]{0,63}+:[A-Za-z_*][\w.@*-]{0,63}+
         :(?P<value>(?:[^\s:\\"'`]|\\[:\\]){1,200}+)(?=["'`]|[ \r]*+$|[ ])""",
    _LINES,
)
_PORT = re.compile(r":(?:\d{4,5}|\*):[A-Za-z_*]")
_SOURCE_FILE = re.compile(r".*\.(?:[a-z]|py|go|[jt]sx?|rs|rb|java|cpp|md|txt|log|ya?ml|json)")
_NETRC = LazyPattern(r"\blogin\s++\S{1,200}+\s++password[ ]++(?P<value>\S{1,200}+)", re.VERBOSE)
_SETTING = re.compile(r"[A-Za-z_]{3,}=[^=]")
_DECORATION = " \t\r`*\"'>-"
_LINES_UNDER_HEADING = 4


def find_in_layouts(text: str, lowered: str) -> Iterator[MaskSpan]:
    if _PORT.search(text):
        for found in _PGPASS.compiled.finditer(text):
            if not _SOURCE_FILE.fullmatch(found["host"]):
                yield from _checked(found, "password")
    if not any(cue in lowered for cue in CUES):
        return
    if "machine " in text:
        for found in _NETRC.compiled.finditer(text):
            yield from _checked(found, "password")
    if "\n" in text:
        yield from _in_blocks(text)
        yield from _under_headings(text)
        for found in _HEREDOC.compiled.finditer(text):
            yield from _checked(found, class_of_name(found["name"]))
    for pattern in _NEIGHBOURS:
        for found in pattern.compiled.finditer(text):
            yield from _checked(found, class_of_name(found["name"]))
    for found in _ROW.compiled.finditer(text):
        if (kind := class_of_name(found["name"])) and _is_lone_value(found["value"], kind):
            yield from _checked(found, kind)
    if any(key in lowered for key in VALUE_KEYS):
        yield from _in_records(text)


def _checked(found: re.Match[str], kind: SensitiveClass | None) -> Iterator[MaskSpan]:
    value = found["value"].strip()
    if kind and fits_class(value, kind) and not is_reference(value):
        start = found.start("value") + found["value"].index(value)
        yield MaskSpan(start, start + len(value), kind)


def _lines_from(text: str, position: int) -> Iterator[re.Match[str]]:
    while position < len(text) and (line := _LINE.compiled.match(text, position)):
        position = line.end()
        yield line


def _in_blocks(text: str) -> Iterator[MaskSpan]:
    covered = 0
    for key in _BLOCK.compiled.finditer(text):
        kind = class_of_name(key["name"]) if key.start() >= covered else None
        for line in _lines_from(text, key.end()) if kind else ():
            value = line["content"].rstrip()
            if kind is None or (value and len(line["indent"]) <= len(key["indent"])):
                break
            # Without `|`, what follows is more often a mapping, or a line of Python.
            if not key["style"] and not _is_lone_value(value.strip("\"'"), kind):
                break
            covered = line.end()
            if fits_class(value, kind) and not is_reference(value):
                yield MaskSpan(line.start("content"), line.start("content") + len(value), kind)


def _under_headings(text: str) -> Iterator[MaskSpan]:
    for heading in _HEADING.compiled.finditer(text):
        title = heading[heading.lastgroup or "plain"]
        kind = class_of_name(_QUALIFIER.sub("", title))
        lines = _lines_from(text, heading.end()) if kind else ()
        for _, line in zip(range(_LINES_UNDER_HEADING), lines, strict=False):
            value = line["content"].strip(_DECORATION)
            if not value or line["content"].startswith(("```", "~~~")):
                continue
            if kind and (_is_lone_value(value, kind) or (kind == "password" and _is_words(value))):
                start = line.start("content") + line["content"].index(value)
                yield MaskSpan(start, start + len(value), kind)
            break


def _is_words(value: str) -> bool:
    """One word, or a string of them that is no sentence."""
    words = value.replace("-", " ").split()
    is_plain = value.islower() and all(word.isalpha() and not is_talk(word) for word in words)
    return is_plain and value.count(" ") != 1


def _is_lone_value(value: str, kind: SensitiveClass) -> bool:
    if kind not in ("password", "secret"):
        return fits_class(value, kind) and not any(w.isalpha() for w in value.split())
    is_code = " " in value or value.endswith((":", ",", ")")) or _SETTING.match(value)
    if is_code or not looks_like_password(value):
        return False
    is_long = len(value) >= 16 and any(map(str.isdigit, value))
    return fits_class(value, kind) and (is_mixed(value) or value.isdigit() or is_long)


def _in_records(text: str) -> Iterator[MaskSpan]:
    named = [
        (kind, *body.span())
        for block in _NAMED_BLOCK.compiled.finditer(text)
        if (kind := class_of_name(block["name"]))
        and (body := _BLOCK_BODY.compiled.match(text, block.end()))
    ]
    for record in _RECORD.compiled.finditer(text):
        names = (found["value"] for found in _NAME_FIELD.compiled.finditer(text, *record.span()))
        if kind := next(filter(None, map(class_of_name, names)), None):
            named.append((kind, *record.span()))
    for kind, start, end in named:
        for found in _VALUE_FIELD.compiled.finditer(text, start, end):
            if kind != "secret" or found["value"].count(" ") < 2:
                yield from _checked(found, kind)
