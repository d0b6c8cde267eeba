"""JSON and JSON Lines, read a record at a time."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import IO, Any

import ijson

from winnowed.domain.limits import MAX_NESTING
from winnowed.errors import InputError, LimitError
from winnowed.transfer.importers.records import FilePass
from winnowed.transfer.importers.sources import MAX_RECORD_CHARS, SourceFile

END = object()
"""Stands for the value of a streamed array or object, once all that was in it has come."""

_Event = tuple[str, Any]
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
_LONGEST_ESCAPE = 12
_CHUNK_CHARS = 1 << 18
_OUTLINE_EVENTS = 4_000
_OUTLINE_LINES = 50
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_TOO_MANY_DIGITS = b"0" * 640  # The lowest limit that Python can be given.


class _NumberGuard:
    """ijson's C parser ends the process on an integer with more digits than Python converts."""

    def __init__(self) -> None:
        self._in_string = False
        self._last_digits = b""

    def check(self, chunk: bytes) -> None:
        text = self._last_digits + chunk.translate(_DIGITS_TO_ZERO)
        *closed, rest = text.replace(b"\\\\", b"__").replace(b'\\"', b"__").split(_TOO_MANY_DIGITS)
        for before in closed:
            self._pass(before)
            if not self._in_string:
                raise LimitError(f"a number in it has {len(_TOO_MANY_DIGITS)} digits or more.")
        self._pass(rest)
        self._last_digits = rest[len(rest.rstrip(b"0")) :]

    def _pass(self, text: bytes) -> None:
        self._in_string ^= text.count(b'"') % 2 == 1


class _Feed:
    """Gives text to the parser, and stops a record that would not fit in memory."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._numbers = _NumberGuard()
        self.unyielded = 0

    def read(self, size: int) -> bytes:
        text = self._stream.read(size)
        self.unyielded += len(text)
        if self.unyielded > MAX_RECORD_CHARS:
            raise LimitError(f"one record in it is over {MAX_RECORD_CHARS:,} characters.")
        for _ in range(1000):
            if "\\" not in text[-_LONGEST_ESCAPE:]:
                break
            text += self._stream.read(_LONGEST_ESCAPE)
        # Apps cut text in the middle of an emoji, and the parser refuses the half that is left.
        chunk = _ESCAPE.sub(lambda found: r"\ufffd" if found[1] else found[0], text).encode()
        self._numbers.check(chunk)
        return chunk


def walk(source: SourceFile, streamed: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Yield each value with its path, as in "chats.item.name", entering only `streamed` paths."""
    with source.text() as stream:
        feed = _Feed(stream)
        events = _events(feed)
        for first in events:
            for found in _walk(first, events, "", streamed):
                feed.unyielded = 0
                yield found


def _events(feed: _Feed) -> Iterator[_Event]:
    try:
        yield from ijson.basic_parse(feed, multiple_values=True, buf_size=_CHUNK_CHARS)
    except (ijson.JSONError, ArithmeticError) as error:
        detail = error.args[0]
        cause = detail.decode(errors="replace") if isinstance(detail, bytes) else str(detail)
        if "premature EOF" in cause:
            raise InputError("it is cut off in the middle. Export or download it again.") from None
        # Only the first line: the rest quotes the file, which may hold secrets.
        raise InputError(f"it is not valid JSON ({cause.splitlines()[0].rstrip('.')}).") from None


def _walk(
    first: _Event, events: Iterator[_Event], path: str, streamed: Collection[str]
) -> Iterator[tuple[str, Any]]:
    if path not in streamed or first[0] not in ("start_map", "start_array"):
        yield path, _build(first, events, 0)
        return
    for event in events:
        if event[0] in ("end_map", "end_array"):
            break
        key, start = (event[1], next(events)) if event[0] == "map_key" else ("item", event)
        yield from _walk(start, events, f"{path}.{key}" if path else key, streamed)
    yield path, END


def _build(first: _Event, events: Iterator[_Event], depth: int) -> Any:
    kind, value = first
    if kind not in ("start_map", "start_array"):
        return float(value) if isinstance(value, Decimal) else value
    if depth >= MAX_NESTING:
        raise LimitError(f"it is nested more than {MAX_NESTING} levels deep.")
    if kind == "start_map":
        built = {}
        while (event := next(events))[0] != "end_map":
            built[event[1]] = _build(next(events), events, depth + 1)
        return built
    items = []
    while (event := next(events))[0] != "end_array":
        items.append(_build(event, events, depth + 1))
    return items


def items(source: SourceFile) -> Iterator[Any]:
    """The items of a file that is an array, or else its top-level values."""
    streamed = ("",) if _is_array(source) else ()
    return (value for _, value in walk(source, streamed) if value is not END)


def _is_array(source: SourceFile) -> bool:
    with source.text("replace") as stream:
        return stream.read(1_000).lstrip().startswith("[")


def log_records(source: SourceFile, reading: FilePass) -> Iterator[dict[str, Any]]:
    """The objects of a log that may still be growing. A line that is not one is counted."""
    # The last line may stop inside a character.
    lines = (parse_line(line) for _, line in source.lines("replace") if line.strip())
    for record in items(source) if _is_array(source) else lines:
        if isinstance(record, dict):
            yield record
        else:
            reading.damaged["line that is cut off or not a JSON object"] += 1


def parse_line(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def outline(source: SourceFile) -> set[str]:
    """The key paths near the start of a file, by which its format is told.

    Arrays add nothing to a path, and a short `type` or `format` is listed too, as "type=user".
    """
    paths: set[str] = set()
    keys: list[str] = []
    # Whatever is wrong with the file, its reader will say.
    with source.text() as stream, suppress(InputError):
        for kind, value in islice(_events(_Feed(stream)), _OUTLINE_EVENTS):
            if kind == "start_map":
                keys.append("")
            elif kind == "end_map":
                keys.pop()
            elif kind == "map_key":
                keys[-1] = value[:40]
                paths.add(".".join(keys[:4]))
            elif kind == "string" and keys in (["type"], ["format"]):
                paths.add(f"{keys[0]}={value[:40]}")
    if source.path.suffix == ".jsonl":  # A damaged line must not hide the rest of a log.
        for _, line in islice(source.lines(), _OUTLINE_LINES):
            if isinstance(record := parse_line(line), dict):
                paths.update(record)
    return paths
