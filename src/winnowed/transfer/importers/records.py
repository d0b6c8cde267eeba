"""What every reader yields, whatever the format."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from winnowed.errors import InputError
from winnowed.transfer.importers.clock import Clock

RawMessage = dict[str, Any]
"""A message as `extract` takes it."""

BATCH_MESSAGES = 500
BATCH_CHARS = 1_000_000
_MOST_LINES_NAMED = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportedConversation:
    """A session's messages. A very long session comes as several of these, in order."""

    session_id: str
    name: str
    messages: list[RawMessage]
    at: datetime | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    directory: str | None = None
    """Where a coding agent was working."""

    def batches(self) -> Iterator[list[RawMessage]]:
        """The messages in parts small enough for one request, and for progress to show."""
        batch: list[RawMessage] = []
        size = 0
        for message in self.messages:
            length = size_of(message)
            if batch and (len(batch) == BATCH_MESSAGES or size + length > BATCH_CHARS):
                yield batch
                batch, size = [], 0
            batch.append(message)
            size += length
        if batch:
            yield batch

    def undecided_speakers(self) -> list[str]:
        """The name on each message that may or may not be the user's."""
        people = (m for m in self.messages if m["role"] == "user" and m.get("owner") is None)
        return [message["name"] for message in people if message.get("name")]


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportedMemory:
    """A memory that another system had already extracted."""

    text: str
    at: datetime | None
    user: str | None
    agent: str | None = None
    tags: tuple[str, ...]
    metadata: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Failure:
    """A conversation that could not be read or, with no name, a whole file."""

    file: str
    conversation: str | None
    cause: str

    def __str__(self) -> str:
        where = f", conversation {self.conversation!r}" if self.conversation else ""
        return f"{self.file}{where}: {self.cause}"


Item = ImportedConversation | ImportedMemory | Failure


@dataclass(slots=True)
class FilePass:
    """One pass over one file: how to read its times, and the records that were left out."""

    clock: Clock = field(default_factory=Clock)
    ignored: Counter[str] = field(default_factory=Counter)
    unknown: Counter[str] = field(default_factory=Counter)
    damaged: Counter[str] = field(default_factory=Counter)
    in_sequence: bool = False
    """Whether the format keeps its messages in order of time."""
    year_may_lead: bool = False

    def time(self, value: object) -> datetime | None:
        """A time in an app's export. A bad one is counted, and does not cost the message."""
        try:
            return self.clock.read(value)
        except InputError:
            self.damaged["bad time"] += 1
            return None

    def note_damaged(self, fault: str, line: int) -> None:
        named = sum(known.startswith(f"{fault} at line") for known in self.damaged)
        self.damaged[f"{fault} at line {line}" if named < _MOST_LINES_NAMED else fault] += 1

    def note_unknown(self, kind: object) -> None:
        self.unknown["no type" if kind is None else str(kind)[:40]] += 1


def size_of(message: RawMessage) -> int:
    return len(str(message.get("content"))) + len(str(message.get("tool_calls", "")))


def mapping(value: object) -> Mapping[str, Any]:
    """An optional part of a record, as empty where it is null or of another type."""
    return value if isinstance(value, dict) else {}


def listing(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return str(value) if isinstance(value, str | int) else ""


def text_blocks(content: object, *types: str) -> list[str]:
    """The texts of content that is a string, or a list of typed blocks."""
    if isinstance(content, str):
        return [content]
    blocks = (mapping(block) for block in listing(content))
    return [string(block.get("text")) for block in blocks if block.get("type") in types]
