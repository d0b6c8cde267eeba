"""Follow a transcript of Claude Code's or Codex's as it grows, reading each line once."""

from collections.abc import Iterator
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import IO, Any

from winnowed.errors import InputError, LimitError
from winnowed.transfer.importers.claude_code import ClaudeCodeLog
from winnowed.transfer.importers.clock import Clock
from winnowed.transfer.importers.codex import CodexLog
from winnowed.transfer.importers.json_stream import parse_line
from winnowed.transfer.importers.records import FilePass, ImportedConversation
from winnowed.transfer.importers.sources import MAX_RECORD_CHARS


class GrowingTranscript:
    def __init__(self, path: Path, zone: tzinfo | None) -> None:
        self.path, self._zone = path, zone
        self._start_again()

    def _start_again(self) -> None:
        self._log: ClaudeCodeLog | CodexLog | None = None
        self._end, self._last_line = 0, b""

    def conversations(self) -> list[ImportedConversation]:
        """All of them so far. A message is the same object each time, unless the file is new."""
        try:
            with self.path.open("rb") as file:
                file.seek(self._end - len(self._last_line))
                if file.read(len(self._last_line)) != self._last_line:
                    self._start_again()
                for record in self._new_records(file):
                    if self._log is None:
                        kind = CodexLog if record.get("type") == "session_meta" else ClaudeCodeLog
                        self._log = kind(self.path, FilePass(Clock(self._zone)))
                    self._log.take(record)
        except OSError as error:
            raise InputError(f"{self.path}: it cannot be read: {error.strerror}.") from None
        return list(self._log.conversations()) if self._log else []

    def _new_records(self, file: IO[bytes]) -> Iterator[dict[str, Any]]:
        file.seek(self._end)
        for line in iter(partial(file.readline, MAX_RECORD_CHARS), b""):
            if len(line) == MAX_RECORD_CHARS:
                raise LimitError(f"{self.path}: a line is over {MAX_RECORD_CHARS:,} bytes.")
            record = parse_line(line.decode("utf-8-sig", "replace"))
            if record is None and not line.endswith(b"\n"):
                return  # It is still being written.
            self._end, self._last_line = self._end + len(line), line
            if isinstance(record, dict):
                yield record
