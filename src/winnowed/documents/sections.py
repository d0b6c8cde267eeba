"""Read a document's text as sections that follow its own structure."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from winnowed.domain.documents import MAX_DOCUMENT_CHARS, MAX_PAGES
from winnowed.domain.limits import MAX_NESTING
from winnowed.errors import InputError, LimitError

CHUNK_CHARS = 1_000
MAX_DRAWING_STEPS = 5_000_000
"""Pages can share one drawing, so a small PDF could take hours to read."""
_BREAKS = (r"\n\s*\n", r"\n", r"(?<=[.!?])\s+|(?<=[。！？])", r"\s+")


@dataclass(frozen=True, slots=True)
class Section:
    path: tuple[str, ...]
    """The headings above it, its page, or its keys."""
    text: str


class Outline:
    """Gathers text under nested headings."""

    def __init__(self) -> None:
        self.sections: list[Section] = []
        self._open: list[tuple[int, str]] = []
        self._bare = False

    def heading(self, level: int, title: str) -> None:
        if self._open and level <= self._open[-1][0]:
            self.close()
        self._open = [*(each for each in self._open if each[0] < level), (level, title)]
        self._bare = True

    def text(self, text: str) -> None:
        if text.strip():
            path = tuple(title for _, title in self._open if title)
            self.sections.append(Section(path, text.strip("\n")))
            self._bare = False

    def close(self) -> list[Section]:
        """End the open heading. One with nothing under it is kept as text."""
        if self._bare:
            self.text(self._open[-1][1])
        return self.sections


def markdown_sections(text: str) -> list[Section]:
    from markdown_it import MarkdownIt

    outline = Outline()
    # Front matter would otherwise be read as a rule and an underlined heading.
    if front := re.match(r"--- *\n((?:[\w -][^\n]*\n){1,200}?)--- *\n", text):
        outline.text(front[1])
        text = text[front.end() :]
    lines, start = text.split("\n"), 0
    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            outline.text("\n".join(lines[start : token.map[0]]))
            outline.heading(int(token.tag[1]), tokens[place + 1].content)
            start = token.map[1]
    outline.text("\n".join(lines[start:]))
    return outline.close()


def read_json(text: str) -> Any:
    try:
        value = json.loads(text, parse_float=str)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise InputError(
            f"This is not valid JSON: {error}. Fix it, or ingest it as text."
        ) from None
    level, depth = [value], 0
    while level := [child for each in level for _, child in _members(each)]:
        if (depth := depth + 1) > MAX_NESTING:
            raise _too_deep()
    return value


def json_sections(value: Any, path: tuple[str, ...] = ()) -> Iterator[Section]:
    """`key.path: value` lines. Small members share a section, and large ones get their own."""
    small: list[str] = []
    for key, member in _members(value) or [("", value)]:
        lines, size = [], 0
        for line in _leaves(member, key):
            lines.append(line)
            if (size := size + len(line)) > CHUNK_CHARS:
                break
        if size > CHUNK_CHARS and _members(member):
            yield from json_sections(member, (*path, key))
        else:
            small.append("\n".join(lines))
    if small:
        yield Section(path, "\n\n".join(small))


class _TooIntricate(BaseException):
    """Not an `Exception`, which pypdf would catch inside a form and carry on."""


def pdf_sections(content: bytes) -> tuple[str, list[Section]]:
    """A PDF's title, and a section for each page."""
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError, PyPdfError

    sections, size, steps = [], 0, count(1)

    def count_step(*_: object) -> None:
        if next(steps) > MAX_DRAWING_STEPS:
            raise _TooIntricate

    try:
        reader = PdfReader(io.BytesIO(content))
        if len(reader.pages) > MAX_PAGES:
            raise LimitError(f"A PDF may have {MAX_PAGES:,} pages. Split it.")
        for number, page in enumerate(reader.pages, 1):
            text = page.extract_text(visitor_operand_before=count_step)
            sections.append(Section((f"page {number}",), text))
            check_length(size := size + len(sections[-1].text))
        title = reader.metadata.title if reader.metadata else None
    except _TooIntricate:
        raise LimitError(
            f"A PDF may have {MAX_DRAWING_STEPS:,} drawing steps. Split it, or save it as text."
        ) from None
    except (FileNotDecryptedError, DependencyError) as error:
        raise InputError(f"The PDF is encrypted ({error}). Ingest a decrypted copy.") from error
    # On a damaged file, pypdf raises built-in errors as well as its own.
    except (PyPdfError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"The PDF cannot be read: {error}. Export it again.") from error
    return str(title or ""), sections


def check_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARS:
        raise LimitError(f"A document may hold {MAX_DOCUMENT_CHARS:,} characters. Split it.")


def pieces(text: str, level: int = 0) -> Iterator[str]:
    """Cut text to size at paragraphs, or failing that at lines, sentences or words."""
    if len(text) <= CHUNK_CHARS:
        if text.strip():
            yield text.strip("\n").rstrip()
    elif level == len(_BREAKS):
        yield from (text[at : at + CHUNK_CHARS] for at in range(0, len(text), CHUNK_CHARS))
    else:
        start = last = 0
        for cut in (*(found.end() for found in re.finditer(_BREAKS[level], text)), len(text)):
            if cut - start > CHUNK_CHARS and last > start:
                yield from pieces(text[start:last], level + 1)
                start = last
            last = cut
        yield from pieces(text[start:], level + 1)


def _members(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, dict):
        return list(value.items())
    return [(f"[{n}]", item) for n, item in enumerate(value)] if isinstance(value, list) else []


def _leaves(value: Any, path: str) -> Iterator[str]:
    if members := _members(value):
        for key, member in members:
            yield from _leaves(member, f"{path}{'' if key.startswith('[') else '.'}{key}")
    else:
        text = value if isinstance(value, str) else json.dumps(value)
        yield f"{path}: {text}" if path else text


def _too_deep() -> LimitError:
    return LimitError(f"The JSON is nested more than {MAX_NESTING} levels deep. Flatten it.")
