"""The second pass of an import: send the brain what the first pass found readable."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

from winnowed.domain.imports import Origin, Part, Receipt
from winnowed.domain.limits import MAX_NAME_CHARS
from winnowed.errors import InputError
from winnowed.transfer.destination import Destination
from winnowed.transfer.export.restoring import restore_file
from winnowed.transfer.importers.formats import OWN_EXPORT
from winnowed.transfer.importers.records import (
    BATCH_CHARS,
    BATCH_MESSAGES,
    Failure,
    ImportedConversation,
    ImportedMemory,
    RawMessage,
    size_of,
)
from winnowed.transfer.importers.sessions import fingerprint
from winnowed.transfer.placing import Placed, SessionPlacer
from winnowed.transfer.projects import project_of
from winnowed.transfer.report import ImportReport
from winnowed.transfer.survey import ImportSurvey, ReadableFile

_MARK = "import_id"
"""The metadata key by which an imported statement is known again."""
_WINDOW_CHARS = 50_000_000
"""So much is held at a time, to be sent newest first."""
_PARTS_IN_A_CALL = 50

Held = tuple[ReadableFile, ImportedConversation]


@dataclass(slots=True, kw_only=True)
class Delivery:
    brain: Destination
    origin: Origin
    report: ImportReport
    zone: tzinfo | None
    me: set[str]
    knows_me: bool
    """Whether the user said which speakers they are, if any."""
    knows_zone: bool
    is_local: bool
    """Whether the folders that a transcript names are this machine's."""
    tell: Callable[[int], None]
    earlier: set[str] = field(default_factory=set)
    """The imports that this one continues or mends."""
    sessions: set[str] = field(default_factory=set)
    done: int = 0
    held_statements: set[object] | None = None

    def send_all(self, found: ImportSurvey) -> None:
        placer = SessionPlacer(self.brain)
        for window in self._windows(found):
            placed = placer.place_all([(f.source.name, c, f.times.date_order) for f, c in window])
            self._send_window(
                [(file, each) for (file, _), each in zip(window, placed, strict=True)]
            )
        self.report.conversations = len(self.sessions)

    def _windows(self, found: ImportSurvey) -> Iterator[list[Held]]:
        """Gather conversations. Statements and restored records are sent as they come."""
        window: list[Held] = []
        size = 0
        for file in found.files:
            if file.format == OWN_EXPORT:
                for added in restore_file(self.brain, file.source):
                    self.report.restored += added
                    self._advance(added)
                continue
            for item in file.items(self.zone):
                if isinstance(item, ImportedMemory):
                    self._send_statement(file, item, is_shared_dump=len(found.users) > 1)
                elif isinstance(item, ImportedConversation) and item.messages:
                    window.append((file, item))
                    size += sum(map(size_of, item.messages))
                if size >= _WINDOW_CHARS:
                    yield window
                    window, size = [], 0
        yield window

    def _send_window(self, window: Sequence[tuple[ReadableFile, Placed]]) -> None:
        ends: dict[str, float] = {}
        for _, placed in window:
            id = placed.conversation.session_id
            ends[id] = max(ends.get(id, 0), _end_of(placed.conversation))
        waiting: list[tuple[Failure, Part]] = []
        messages: list[RawMessage] = []
        size = 0
        # The sort is stable, so the pieces of one session stay in order.
        for file, placed in sorted(window, key=lambda each: -ends[each[1].conversation.session_id]):
            for batch in placed.conversation.batches():
                more = sum(map(size_of, batch))
                is_full = len(messages) + len(batch) > BATCH_MESSAGES or size + more > BATCH_CHARS
                if waiting and (is_full or len(waiting) == _PARTS_IN_A_CALL):
                    self._send(waiting, messages)
                    waiting, messages, size = [], [], 0
                part = self._part(file, placed, len(batch))
                waiting.append((Failure(file.source.name, placed.conversation.name, ""), part))
                messages += map(self._with_owner, batch)
                size += more
        if waiting:
            self._send(waiting, messages)

    def _part(self, file: ReadableFile, placed: Placed, size: int) -> Part:
        item = placed.conversation
        speakers = item.undecided_speakers() if self.knows_me else ()
        return Part(
            session_id=item.session_id,
            size=size,
            at=item.at,
            metadata=item.metadata,
            project=self._project(item.directory) if item.directory else None,
            times=file.times,
            owners={name: name.casefold() in self.me for name in speakers},
            mends_zone=self.knows_zone,
            former_order=placed.former_order,
        )

    def _send(self, waiting: Sequence[tuple[Failure, Part]], messages: list[RawMessage]) -> None:
        parts = [asdict(part) for _, part in waiting]
        receipts = self.brain.import_messages(asdict(self.origin), parts, messages)
        for (where, part), receipt in zip(waiting, receipts, strict=True):
            if receipt.error:
                self.report.failures.append(Failure(where.file, where.conversation, receipt.error))
            else:
                self.sessions.add(part.session_id)
                self._count(receipt)
        self._advance(len(messages))

    def _count(self, receipt: Receipt) -> None:
        self.report.stored += receipt.stored
        self.report.skipped += receipt.skipped
        self.report.mended += receipt.mended
        self.report.masked = sorted({*self.report.masked, *receipt.masked})
        self.earlier.update(receipt.earlier)

    def _advance(self, count: int) -> None:
        self.done += count
        self.tell(self.done)

    def _project(self, directory: str) -> str:
        """The project that the coding-agent hooks would give the same session."""
        with suppress(OSError):  # A name that no folder here could have.
            if self.is_local and Path(directory).is_absolute() and Path(directory).is_dir():
                return project_of(Path(directory))
        return directory[-MAX_NAME_CHARS:]

    def _with_owner(self, message: Mapping[str, Any]) -> RawMessage:
        if message.get("owner") is not None or not message.get("name"):
            return dict(message)
        is_me = str(message["name"]).casefold() in self.me
        return {**message, "owner": is_me if is_me or self.knows_me else None}

    def _send_statement(
        self, file: ReadableFile, item: ImportedMemory, *, is_shared_dump: bool
    ) -> None:
        self._advance(1)
        if is_shared_dump and str(item.user).casefold() not in self.me:
            reason = "memory of another user"
            self.report.ignored[reason] = self.report.ignored.get(reason, 0) + 1
            return
        if self.held_statements is None:
            held = self.brain.memories(status=None)
            self.held_statements = {memory.metadata.get(_MARK) for memory in held}
        at = item.at and (item.at if item.at.tzinfo is self.zone else item.at.astimezone(UTC))
        mark = fingerprint({"content": item.text, "at": at})
        if mark in self.held_statements:
            self.report.skipped += 1
            return
        labels = {"tags": item.tags, "source": "mem0", "metadata": {**item.metadata, _MARK: mark}}
        try:
            receipt = self.brain.import_statement(
                asdict(self.origin), item.text, agent=item.agent, at=item.at, **labels
            )
        except InputError as error:
            self.report.failures.append(Failure(file.source.name, f"#{self.done}", str(error)))
        else:
            self.held_statements.add(mark)
            self._count(receipt)


def _end_of(conversation: ImportedConversation) -> float:
    times = (message.get("at") for message in reversed(conversation.messages))
    last: datetime | None = next(filter(None, times), conversation.at)
    return last.timestamp() if last else 0
