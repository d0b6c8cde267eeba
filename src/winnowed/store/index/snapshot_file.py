"""Named arrays in one file, which is written once and then mapped.

The arrays come first, each with room to grow; then their table as JSON, its length and a mark.
Summing gigabytes takes seconds, so that is spared for a file whose time of change is still the
one that its writer gave it.
"""

import errno
import json
import mmap
import os
import shutil
import sys
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Growing
from winnowed.store.index.layout import TRAITS
from winnowed.store.index.saved import Loaded, Saving

LAYOUT = f"3 {sys.byteorder} {np.dtype(np.intp).str} {TRAITS.descr}"
"""Raise the number when anything changes in what an index saves."""
MAPS = os.name != "nt"
"""Windows cannot delete a file that any process has mapped, so there it is read whole."""
FREE_BYTES = 256 << 20
"""A snapshot leaves the database at least this much of the disk."""
_PIECE = 4 << 20
_MARK = b"winnowed index"
_LENGTH_BYTES, _ALIGNMENT, _ROOM_SHARE = 8, 64, 8


class UnusableError(Exception):
    """The file is not the whole snapshot that was asked for."""


@dataclass(frozen=True, slots=True)
class Source:
    """The file behind loaded arrays, as it was then."""

    path: Path
    status: os.stat_result
    untouched: list[NDArray[Any]]

    def touch_pages(self) -> None:
        """Read one piece of the file, ahead of the searches that would wait for it."""
        self.untouched.pop()[:: mmap.PAGESIZE].max()

    def was_written_over(self) -> bool:
        """A mapping outlives a file that is deleted or replaced, but shows any change within it."""
        try:
            now, then = self.path.stat(), self.status
        except FileNotFoundError:
            return False
        is_changed = (now.st_size, now.st_mtime_ns) != (then.st_size, then.st_mtime_ns)
        return is_changed and os.path.samestat(now, then)


def write(file: BinaryIO, path: Path, id: str, saving: Saving) -> None:
    table = {}
    for name, blocks in saving:
        start, rows, checksum = file.tell(), 0, 0
        for block in blocks:
            if shutil.disk_usage(path.parent).free < FREE_BYTES + block.nbytes:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            raw = np.ascontiguousarray(block).reshape(-1).view(np.uint8).data
            file.write(raw)
            rows, checksum = rows + len(block), zlib.crc32(raw, checksum)
        # What is skipped takes no space, where the file system allows holes.
        room = rows // _ROOM_SHARE
        end = file.tell() + (file.tell() - start) // max(rows, 1) * room
        file.seek(end + -end % _ALIGNMENT)
        shape = [rows + room, *block.shape[1:]]
        table[name] = [start, block.dtype.str, shape, rows, checksum]
    # In the past, so that no later change has the same time, and even, for coarse file systems.
    seal = int(time.time()) // 2 * 2 - 4
    text = json.dumps({"layout": LAYOUT, "id": id, "seal": seal, "arrays": table}).encode()
    file.write(text + _ending(text))
    file.flush()
    os.fsync(file.fileno())
    if MAPS:
        os.utime(file.fileno(), (seal, seal))


def check(path: Path, id: str) -> None:
    """Raise unless all of its bytes are as they were written."""
    with path.open("rb") as file:
        _compare_sums(file, _header(file, id)["arrays"])


def load(path: Path, id: str) -> tuple[Loaded, Source]:
    """Changes to the arrays stay in this process."""
    with path.open("rb") as file:
        header = _header(file, id)
        if (status := os.fstat(file.fileno())).st_mtime != header["seal"]:
            _compare_sums(file, header["arrays"])
            if MAPS and status.st_uid == os.geteuid() and os.access(path, os.W_OK):
                os.utime(file.fileno(), (header["seal"], header["seal"]))
                status = os.fstat(file.fileno())
        file.seek(0)
        held: Any = (
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            if MAPS
            else np.fromfile(file, np.uint8)
        )
    arrays = {
        name: Growing.over(np.ndarray(shape, dtype, held, start), rows)
        for name, (start, dtype, shape, rows, _) in header["arrays"].items()
    }
    raw = [each.values.reshape(-1).view(np.uint8) for each in arrays.values() if MAPS]
    pieces = [each[at : at + _PIECE] for each in raw for at in range(0, len(each), _PIECE)]
    return Loaded(arrays), Source(path, status, pieces)


def _ending(text: bytes) -> bytes:
    return (len(text) << 32 | zlib.crc32(text)).to_bytes(_LENGTH_BYTES) + _MARK


def _header(file: BinaryIO, id: str) -> dict[str, Any]:
    end = max(file.seek(0, os.SEEK_END) - _LENGTH_BYTES - len(_MARK), 0)
    file.seek(end)
    ending = file.read()
    length = int.from_bytes(ending[:_LENGTH_BYTES]) >> 32
    if not ending.endswith(_MARK) or length > end:
        raise UnusableError("it is cut short")
    file.seek(end - length)
    if _ending(text := file.read(length)) != ending:
        raise UnusableError("it is damaged")
    header: dict[str, Any] = json.loads(text)
    if (header.get("layout"), header.get("id")) != (LAYOUT, id):
        raise UnusableError("it belongs to another release or store")
    return header


def _compare_sums(file: BinaryIO, table: dict[str, Any]) -> None:
    for start, dtype, shape, rows, checksum in table.values():
        file.seek(start)
        left, found = rows * int(np.prod(shape[1:])) * np.dtype(dtype).itemsize, 0
        while left and (piece := file.read(min(left, _PIECE))):
            left, found = left - len(piece), zlib.crc32(piece, found)
        if found != checksum:
            raise UnusableError("it is damaged")
