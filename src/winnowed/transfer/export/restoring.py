"""Read Winnowed's own export back in."""

from collections.abc import Iterator

from winnowed.errors import ConflictError, InputError
from winnowed.transfer.destination import Destination
from winnowed.transfer.export.operations import PAGE_CHARS, PAGE_RECORDS
from winnowed.transfer.export.records import FORMAT, VERSION, Record, from_record
from winnowed.transfer.importers.json_stream import parse_line
from winnowed.transfer.importers.sources import SourceFile


def check_file(source: SourceFile) -> int:
    """Read an export to its end, and return how many records it has."""
    return sum(map(len, _pages(source)))


def restore_file(brain: Destination, source: SourceFile) -> Iterator[int]:
    """Restore an export that was checked, and yield how many records each step added.

    The user must have nothing that the export lacks: they are new, or an earlier restore was
    interrupted. Two histories would not merge into a true one.
    """
    held = brain.match_records([], count=True).held
    if held:
        pages = [(len(page), brain.match_records(page).matched) for page in _pages(source)]
        size, matched = sum(size for size, _ in pages), sum(matched for _, matched in pages)
        if matched == size < held:
            return
        if matched < held:
            raise ConflictError(
                f"{source.name}: the user {brain.scope.user_id!r} already has other data. "
                "Restore into a new store, or under another name with --user."
            )
    for page in _pages(source):
        known = brain.match_records(page).matched if held else 0
        yield brain.restore_records(page) - known
    brain.finish_restore()


def _pages(source: SourceFile) -> Iterator[list[Record]]:
    page: list[Record] = []
    size = 0
    for record, length in _records(source):
        if page and (len(page) == PAGE_RECORDS or size + length > PAGE_CHARS):
            yield page
            page, size = [], 0
        page.append(record)
        size += length
    if page:
        yield page


def _records(source: SourceFile) -> Iterator[tuple[Record, int]]:
    count, stated = 0, None
    for number, line in source.lines():
        if not line.strip():
            continue
        if not isinstance(record := parse_line(line), dict) or stated is not None:
            raise InputError(f"line {number} is cut off, or is not a record of the export.")
        if record.get("format") == FORMAT:
            if record.get("version") != VERSION:
                raise InputError(
                    f"it is in export format {record.get('version')}, and this Winnowed reads "
                    f"format {VERSION}. Upgrade Winnowed."
                )
        elif record.get("end") == FORMAT:
            stated = record.get("records")
        else:
            try:
                from_record(record)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            count += 1
            yield record, len(line)
    if stated != count:
        raise InputError("it is cut off, or lines were added or removed. Export it again.")
