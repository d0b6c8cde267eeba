"""Messages in CSV or TSV, as programs write them and as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from winnowed.domain.limits import MAX_TEXT_CHARS
from winnowed.errors import InputError
from winnowed.transfer.importers.generic import read_records
from winnowed.transfer.importers.records import FilePass, Item
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.speakers import as_speaker, is_role

_COLUMNS = {
    "role": ("role",),
    "content": ("content", "message", "text", "body", "messagetext", "messagebody", "utterance"),
    "speaker": ("speaker", "sender", "sendername", "from", "author", "username", "user", "name"),
    "at": ("at", "timestamp", "datetime", "createdat", "createtime", "sentat", "messagedate"),
    "date": ("date", "day"),
    "time": ("time",),
    "session_id": (
        "sessionid",
        "conversationid",
        "convid",
        "chatid",
        "threadid",
        "session",
        "conversation",
    ),
    "id": ("messageid", "id"),
    "title": ("title", "conversationtitle"),
    "owner": ("owner", "isfromme"),
}
_SURE_SPEAKERS = ("speaker", "sender", "sendername", "from")
_NOT_OF_CHATS = {"confidence", "level", "loglevel", "severity", "logger", "rating", "stars"}
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 20
_SERIAL = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?|0[.,]\d{3,}|0[.,]\d")
_SERIAL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")


@dataclass(frozen=True, slots=True)
class _Layout:
    line: int
    delimiter: str
    header: list[str]
    columns: Mapping[str, int]


def recognises(lines: list[str]) -> bool:
    return _layout(lines) is not None


def read(source: SourceFile, reading: FilePass) -> Iterator[Item]:
    layout = _layout(line for _, line in source.lines())
    if layout is None:
        raise InputError("no row names the columns `role` or `speaker`, and `content`.")
    return read_records(_records(source, layout, reading), source, reading)


def _layout(lines: Iterable[str]) -> _Layout | None:
    for number, line in enumerate(islice(lines, _MOST_TITLE_ROWS), 1):
        for delimiter in (each for each in _DELIMITERS if each in line[:10_000]):
            header = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            names = [re.sub(r"\(.*\)|[\W_]", "", cell.lower()) for cell in header]
            columns = {
                field: names.index(name)
                for field, aliases in _COLUMNS.items()
                if (name := next((alias for alias in aliases if alias in names), None))
            }
            if _is_a_chat(columns, names):
                return _Layout(number, delimiter, header, columns)
    return None


def _is_a_chat(columns: Mapping[str, int], names: list[str]) -> bool:
    """A table of reviews, of memories or of log entries also has a name and a text."""
    if "content" not in columns or not _NOT_OF_CHATS.isdisjoint(names):
        return False
    is_message = names[columns["content"]].startswith(("message", "utterance"))
    is_timed = not columns.keys().isdisjoint(("at", "time", "session_id")) or (
        "date" in columns and "content" in names and "title" not in columns
    )
    is_spoken = "speaker" in columns and (
        names[columns["speaker"]] in _SURE_SPEAKERS or is_message or is_timed
    )
    return "role" in columns or is_spoken


def _records(source: SourceFile, layout: _Layout, reading: FilePass) -> Iterator[tuple[str, Any]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_TEXT_CHARS))
    lines = (f"{line}\n" for _, line in islice(source.lines(), layout.line, None))
    spaced = any(
        f"{layout.delimiter} " in line
        for _, line in islice(source.lines(), layout.line - 1, layout.line)
    )
    rows = csv.reader(
        lines, delimiter=layout.delimiter, strict=layout.delimiter != "\t", skipinitialspace=spaced
    )
    start = layout.line + 1
    try:
        for row in rows:
            where, start = f"line {start}", layout.line + rows.line_num + 1
            if not any(map(str.strip, row)) or row == layout.header:
                continue
            if any(map(str.strip, row[len(layout.header) :])):
                raise InputError(f"{where} has more cells than the header. Put its text in quotes.")
            cells = {name: row[at].strip() for name, at in layout.columns.items() if at < len(row)}
            if cells.get("content"):
                yield where, _record(cells, where)
            elif len(row) < len(layout.header) and (cells.get("role") or cells.get("speaker")):
                reading.note_damaged("row that is cut off", start - 1)
            else:
                reading.ignored["row with no text"] += 1
    except csv.Error as error:
        raise InputError(
            f"the row at line {start} is cut off, or badly quoted ({error})."
        ) from None


def _record(cells: Mapping[str, str], where: str) -> dict[str, Any]:
    record: dict[str, Any] = {
        name: cells[name] for name in ("content", "speaker", "session_id", "id") if cells.get(name)
    }
    if role := cells.get("role"):
        record["role"] = as_speaker(role)["role"] if is_role(role) else role
    elif "speaker" not in record:
        raise InputError(f"{where} has no role or speaker.")
    if cells.get("title"):
        record["metadata"] = {"title": cells["title"]}
    if cells.get("owner"):
        record["owner"] = cells["owner"].lower() in ("true", "yes", "1")
    parts = [cells["at"]] if cells.get("at") else [cells.get("date"), cells.get("time")]
    written = " ".join(map(_from_serial, filter(None, parts)))
    if _ROUNDED.fullmatch(written):
        raise InputError(f"{where}: a spreadsheet rounded the time to {written}. Save it as text.")
    if not re.fullmatch(r"\d\d?:\d\d(?::\d\d)?", written):  # A place in a recording.
        record["at"] = written
    return record


def _from_serial(cell: str) -> str:
    """A cell that lost its format holds a count of days, or a part of one."""
    if not _SERIAL.fullmatch(cell):
        return cell
    days = float(cell.replace(",", "."))
    moment = _SERIAL_EPOCH + timedelta(seconds=round(days * 86_400))
    return str(moment.time() if days < 1 else moment.date() if days.is_integer() else moment)
