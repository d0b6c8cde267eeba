"""Logs compressed with Zstandard, as Codex leaves each session that is a week old."""

import io
import sys
from pathlib import Path
from typing import Any

from winnowed.errors import InputError, LimitError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Decompressed(io.RawIOBase):
    """A file's unpacked bytes, up to a limit: the format need not say how many there are."""

    def __init__(self, path: Path, most_bytes: int) -> None:
        self._file = zstd.ZstdFile(path)
        self._most_bytes = most_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._file.readinto(buffer)
        except zstd.ZstdError as error:
            raise InputError(f"it cannot be unpacked ({error}).") from None
        if self._file.tell() > self._most_bytes:
            raise LimitError(
                f"it unpacks to over {self._most_bytes:,} bytes. If you trust it, unpack it first."
            )
        return count

    def close(self) -> None:
        if not self.closed and hasattr(self, "_file"):
            self._file.close()
        super().close()
