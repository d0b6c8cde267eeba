"""The second pass of an import: send the brain what the first pass found readable."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any

from winnowed.domain.limits import MAX_NAME_CHARS
from winnowed.errors import InputError
from winnowed.exchange.destination import Destination
from winnowed.exchange.export.restoring import restore_file
from winnowed.exchange.importers.clock import Clock
from winnowed.exchange.importers.formats import OWN_EXPORT
from winnowed.exchange.importers.records import Conversation, Failure, Reading, Statement
from winnowed.exchange.importers.sessions import fingerprint
from winnowed.exchange.projects import project_of
from winnowed.exchange.survey import Survey, checked_items

_MARK = "import_id"
"""The metadata key by which an imported statement is known again."""


@dataclass(slots=True, kw_only=True)
class ImportReport:
    formats: dict[str, int] = field(default_factory=dict)
    """How many files of each format were read."""
    found: int = 0
    """Messages, statements and records that could be read."""
    conversations: int = 0
    stored: int = 0
    """Messages that were new."""
    skipped: int = 0
    """Messages that were already stored, empty, or system prompts."""
    memories: int = 0
    """Memories that were made or reinforced."""
    restored: int = 0
    """Records brought in from Winnowed's own export."""
    masked: list[str] = field(default_factory=list)
    speakers: dict[str, int] = field(default_factory=dict)
    """Messages by each named person."""
    me: list[str] = field(default_factory=list)
    """Those of the speakers who were taken to be the user."""
    ignored: dict[str, int] = field(default_factory=dict)
    """Records that are left out on purpose, by reason."""
    unknown: dict[str, int] = field(default_factory=dict)
    damaged: dict[str, int] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


@dataclass(slots=True)
class Delivery:
    brain: Destination
    report: ImportReport
    me: set[str]
    is_local: bool
    """Whether the folders that a transcript names are this machine's."""
    sessions: set[str] = field(default_factory=set)
    memories: set[str] = field(default_factory=set)
    done: int = 0
    held_statements: set[object] | None = None

    def send_all(self, found: Survey, zone: tzinfo | None, tell: Callable[[int], None]) -> None:
        for file in found.files:
            if file.format == OWN_EXPORT:
                for added in restore_file(self.brain, file.source):
                    self.report.restored += added
                    self.done += added
                    tell(self.done)
                continue
            reading = Reading(Clock(zone, file.date_order))
            for item in checked_items(file.source, file.format, reading):
                try:
                    if isinstance(item, Conversation):
                        self._send_conversation(item, tell)
                    elif isinstance(item, Statement):
                        self._send_statement(item, zone, is_shared_dump=len(found.users) > 1)
                        tell(self.done)
                except InputError as error:
                    name = item.name if isinstance(item, Conversation) else f"#{self.done}"
                    self.report.failures.append(Failure(file.source.name, name, str(error)))
        self.report.conversations, self.report.memories = len(self.sessions), len(self.memories)

    def _send_conversation(self, item: Conversation, tell: Callable[[int], None]) -> None:
        brain = self.brain
        if item.directory and brain.scope.project is None:
            brain = brain.scoped(project=self._project(item.directory))
        for batch in item.batches():
            messages = [self._with_owner(message) for message in batch]
            job = brain.extract(
                messages, session_id=item.session_id, at=item.at, metadata=item.metadata
            )
            self.sessions.add(item.session_id)
            self.memories.update(memory.id for memory in job.memories)
            self.report.stored += job.stored
            self.report.skipped += job.skipped
            self.report.masked = sorted({*self.report.masked, *job.masked})
            self.done += len(batch)
            tell(self.done)

    def _project(self, directory: str) -> str:
        """The project that the coding-agent hooks would give the same session."""
        with suppress(OSError):  # A name that no folder here could have.
            if self.is_local and Path(directory).is_dir():
                return project_of(Path(directory))
        return directory[-MAX_NAME_CHARS:]

    def _with_owner(self, message: Mapping[str, Any]) -> Mapping[str, Any]:
        is_me = str(message.get("name") or "").casefold() in self.me
        return {"owner": True, **message} if is_me else message

    def _send_statement(
        self, item: Statement, zone: tzinfo | None, *, is_shared_dump: bool
    ) -> None:
        self.done += 1
        if is_shared_dump and str(item.user).casefold() not in self.me:
            reason = "memory of another user"
            self.report.ignored[reason] = self.report.ignored.get(reason, 0) + 1
            return
        if self.held_statements is None:
            held = self.brain.memories(status=None)
            self.held_statements = {memory.metadata.get(_MARK) for memory in held}
        at = item.at and (item.at if item.at.tzinfo is zone else item.at.astimezone(UTC))
        mark = fingerprint({"content": item.text, "at": at})
        if mark in self.held_statements:
            self.report.skipped += 1
            return
        metadata = {**item.metadata, _MARK: mark}
        # One agent's memories were not another's there, and are not here.
        agent = self.brain.scope.agent_id or item.agent
        memory = self.brain.scoped(agent_id=agent).remember(
            item.text, tags=item.tags, source="mem0", at=item.at, metadata=metadata
        )
        self.held_statements.add(mark)
        self.memories.add(memory.id)
        self.report.stored += 1
