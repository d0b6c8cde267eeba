"""Write a user's data to a file, from a local store or a server."""

import csv
import io
import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal
from unicodedata import category

from pydantic_core import to_json

from winnowed.domain.memory import Memory
from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, InputError
from winnowed.text.inert import escaped_json, without_controls
from winnowed.transfer.destination import Destination
from winnowed.transfer.export.files import write_whole
from winnowed.transfer.export.records import Record, export_lines

ExportFormat = Literal["jsonl", "csv"]

_ATTEMPTS = 4
_COLUMNS = (
    *("id", "text", "type", "status", "category", "tags", "confidence", "speaker", "said_at"),
    *("valid_from", "valid_to", "superseded_by", "session_id", "agent_id", "project", "source"),
    "metadata",
)
_STARTS_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "﹦", "﹢", "﹣", "﹫")


def export_path(
    brain: Destination, path: str | os.PathLike[str], *, format: ExportFormat | None = None
) -> int:
    """Write everything as JSON Lines, or the memories as CSV. Returns the number of records."""
    target = Path(path).expanduser()
    chosen: str = format or ("csv" if target.suffix.lower() == ".csv" else "jsonl")
    if chosen == "csv":
        return write_whole(target, csv_lines(brain.memories(status=None))) - 1
    if chosen != "jsonl":
        raise InputError(f"The format is jsonl or csv, not {format!r}.")
    if not brain.settings.store.startswith(("http://", "https://")):
        return brain.export_snapshot(os.fspath(target))
    for _ in range(_ATTEMPTS - 1):
        try:
            return _download(brain, target)
        except ConflictError:
            continue
    return _download(brain, target)


def _download(brain: Destination, target: Path) -> int:
    return write_whole(target, export_lines(_paged(brain), brain.scope.user_id, utc_now())) - 2


def _paged(brain: Destination) -> Iterator[Record]:
    first = page = brain.export_page()
    while page.records:
        yield from page.records
        page = brain.export_page(page.records[-1])
        if page.revision != first.revision:
            raise ConflictError(
                "This user's memory kept changing during the export. Pause what writes to it, "
                "or export on the server, straight from its database."
            )


def csv_lines(memories: Iterable[Memory]) -> Iterator[bytes]:
    # Without the byte order mark, Excel reads UTF-8 as a local code page.
    yield _csv_line((*_COLUMNS, "occurred_start", "occurred_end")).encode("utf-8-sig")
    for memory in memories:
        period = (memory.occurred.start, memory.occurred.end) if memory.occurred else (None, None)
        values = (*(getattr(memory, column) for column in _COLUMNS), *period)
        yield _csv_line(map(_cell, values)).encode()


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()


def _cell(value: object) -> str:
    """A value as text that no spreadsheet runs as a formula."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, dict):
        return escaped_json(to_json(value).decode()) if value else ""
    text = ", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    # A spreadsheet may skip spaces, and whatever else it cannot show.
    first = next((char for char in text if category(char)[0] not in "CMZ"), "")
    is_formula = first in _STARTS_FORMULA or text.startswith(("\t", "\r", "\n"))
    text = without_controls(text)
    return f"'{text}" if is_formula else text
