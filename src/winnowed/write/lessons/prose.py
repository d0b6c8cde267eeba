"""The sentences of an agent's Markdown, without its code, tables and headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from winnowed.text.sentences import sentences

_READ_CHARS = 12_000
_FENCE = re.compile(r"^[ \t]*```[^\n]*\n(.*?)(?:^[ \t]*```|\Z)", re.MULTILINE | re.DOTALL)
_INLINE = re.compile(r"`[^`\n]{1,200}`|(?<=\w)\.(?=\w)")
_HEADING = re.compile(r"\s*(?:#{1,6} +(.+)|\*\*([^*]+)\*\*:?)\s*$")
_MARKER = re.compile(r"\s*(?:[-*+•>]|\d{1,2}[.)])\s+(?:\[[ x]\] )?")
_LONGEST_QUOTED_CODE, _LONGEST_HEADING = 100, 30


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    text: str
    heading: str = ""
    """A short heading directly above it, such as "Root cause"."""
    is_item: bool = False

    @property
    def as_read(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text


def sentences_of(text: str) -> list[Sentence]:
    text = text[:_READ_CHARS]
    found: list[Sentence] = []
    position = 0
    for fence in _FENCE.finditer(text):
        found += _in_prose(text, position, fence.start())
        code, position = fence[1].strip(), fence.end()
        # "Run it with:" needs the command that follows.
        is_short = "\n" not in code and 0 < len(code) <= _LONGEST_QUOTED_CODE
        if found and is_short and found[-1].text.endswith(":"):
            last = found.pop()
            found.append(Sentence(last.start, position, f"{last.text} `{code}`", last.heading))
    return found + list(_in_prose(text, position, len(text)))


def _in_prose(text: str, start: int, end: int) -> Iterator[Sentence]:
    heading = ""
    for line in re.finditer(r"[^\n]+", text[start:end]):
        if title := _HEADING.match(line[0]):
            heading = (title[1] or title[2]).strip("*: ")
            if not heading.endswith("."):
                continue
        marker = _MARKER.match(line[0])
        words = line[0][marker.end() :] if marker else line[0]
        if words.lstrip().startswith("|") or not any(map(str.isalpha, words)):
            continue
        offset = start + line.end() - len(words)
        # A full stop inside code ends nothing.
        hidden = _INLINE.sub(lambda code: "X" * len(code[0]), words).replace(".** ", ".   ")
        for first, last in sentences(hidden):
            plain = " ".join(words[first:last].replace("**", "").split())
            above = heading if len(heading) <= _LONGEST_HEADING and not title else ""
            yield Sentence(offset + first, offset + last, plain, above, is_item=bool(marker))
            heading = ""
