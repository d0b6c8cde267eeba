"""Text in which each turn begins with a header and may run on over several lines."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from winnowed.domain.limits import MAX_TEXT_CHARS
from winnowed.errors import LimitError
from winnowed.transfer.importers.records import FilePass
from winnowed.transfer.importers.sources import SourceFile

H = TypeVar("H")


class UnreadableHeaderError(Exception):
    """The line begins a turn, but whose cannot be told."""


@dataclass(frozen=True, slots=True)
class HeadedTurn(Generic[H]):
    header: H
    text: str
    line: int


def turns(
    source: SourceFile,
    reading: FilePass,
    split: Callable[[str], tuple[H, str] | None],
    opening: H | None = None,
) -> Iterator[HeadedTurn[H]]:
    """`split` gives a line's header and its remainder. `opening` is that of any text before one."""
    header, start, size = opening, 1, 0
    body: list[str] = []
    is_lost = False
    for number, line in source.lines():
        try:
            found, is_unreadable = split(line), False
        except UnreadableHeaderError:
            found, is_unreadable = None, True
            reading.note_damaged("unreadable header", number)
        if found or is_unreadable:
            if header is not None:
                yield HeadedTurn(header, "\n".join(body).strip(), start)
            header, rest = found or (None, "")
            body, start, size, is_lost = [rest], number, len(line), is_unreadable
        elif header is not None:
            body.append(line)
            size += len(line) + 1
        elif line.strip() and is_lost:
            reading.damaged["line after an unreadable header"] += 1
        elif line.strip():
            reading.ignored["line before the first message"] += 1
        if size > MAX_TEXT_CHARS:
            raise LimitError(f"the message at line {number} is over {MAX_TEXT_CHARS:,} characters.")
    if header is not None:
        yield HeadedTurn(header, "\n".join(body).strip(), start)
