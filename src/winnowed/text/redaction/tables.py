"""Cells that the heading of their column gives away, in CSV, tab-separated text and Markdown."""

import re
from collections.abc import Iterator

from winnowed.text.redaction.names import class_of_name, fits_class
from winnowed.text.redaction.shapes import is_reference, looks_like_password
from winnowed.text.redaction.spans import MaskSpan, SensitiveClass
from winnowed.text.redaction.talk import is_talk

_LINE = re.compile(r"[^\n]+")
_HEADING = re.compile(r"""[ "|*]*[A-Za-z][\w .#"*-]{0,40}(?P<mark>[,;\t|])[\w .#"*,;\t|-]{1,400}""")
_PADDING = ' "`*\r'


def find_cells(text: str) -> Iterator[MaskSpan]:
    if "\n" not in text:
        return
    mark = ""
    columns: list[SensitiveClass | None] = []
    for line in _LINE.finditer(text):
        cells = line[0].split(mark) if any(columns) else []
        if cells and len(cells) == len(columns):
            yield from _sensitive(cells, columns, line.start())
        elif heading := _HEADING.fullmatch(line[0].rstrip()):
            mark = heading["mark"]
            names = line[0].split(mark)
            is_prose = any(len(name.split()) > 3 for name in names) or line[0].endswith(",")
            columns = [] if is_prose else [class_of_name(name) for name in names]
        else:
            columns = []


def _sensitive(
    cells: list[str], columns: list[SensitiveClass | None], at: int
) -> Iterator[MaskSpan]:
    for cell, kind in zip(cells, columns, strict=True):
        value = cell.strip(_PADDING)
        if kind and _is_value(value, kind):
            start = at + cell.index(value)
            yield MaskSpan(start, start + len(value), kind)
        at += len(cell) + 1


def _is_value(cell: str, kind: SensitiveClass) -> bool:
    """A table may also compare things, with "Password" as a heading and remarks below it."""
    if not fits_class(cell, kind) or is_reference(cell):
        return False
    if kind not in ("password", "secret"):
        return not any(word.isalpha() and len(word) > 4 for word in cell.split())
    is_plain = kind == "password" and cell.isalpha() and cell.islower() and not is_talk(cell)
    return " " not in cell and (looks_like_password(cell) or (is_plain and len(cell) > 5))
