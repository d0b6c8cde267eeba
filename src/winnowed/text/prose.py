"""The sentences of an agent's Markdown, without its code, tables and headings."""

import re
from collections.abc import Iterator, Sequence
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
    """That of its section, such as "Root cause"."""
    is_item: bool = False

    @property
    def setting(self) -> str:
        """Where it stands, which says much of what it is."""
        return f"{self.heading[:_LONGEST_HEADING]}{' •' if self.is_item else ''}"


def sentences_of(text: str) -> list[Sentence]:
    text = text[:_READ_CHARS]
    found: list[Sentence] = []
    position = 0
    for fence in _FENCE.finditer(text):
        found += _in_prose(text, position, fence.start(), found)
        code, position = fence[1].strip(), fence.end()
        # "Run it with:" needs the command that follows.
        is_short = "\n" not in code and 0 < len(code) <= _LONGEST_QUOTED_CODE
        if found and is_short and found[-1].text.endswith(":"):
            last = found.pop()
            found.append(Sentence(last.start, position, f"{last.text} `{code}`", last.heading))
    return found + list(_in_prose(text, position, len(text), found))


def _in_prose(text: str, start: int, end: int, before: Sequence[Sentence]) -> Iterator[Sentence]:
    heading = before[-1].heading if before else ""
    for line in re.finditer(r"[^\n]+", text[start:end]):
        if title := _HEADING.match(line[0]):
            named = (title[1] or title[2]).strip("*: ")
            if not named.endswith("."):
                heading = named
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
            yield Sentence(offset + first, offset + last, plain, heading, is_item=bool(marker))
