"""What an import did."""

from dataclasses import dataclass, field

from winnowed.transfer.importers.records import Failure


@dataclass(slots=True, kw_only=True)
class ImportReport:
    id: str | None = None
    """For `undo_import` and `redo_import`. None if no import holds the file's messages."""
    formats: dict[str, int] = field(default_factory=dict)
    """How many files of each format were read."""
    found: int = 0
    """Messages, statements and records that could be read."""
    conversations: int = 0
    stored: int = 0
    """Messages that were new."""
    skipped: int = 0
    """Messages that were already stored, empty, or system prompts."""
    mended: int = 0
    """Stored messages whose speaker or time was corrected."""
    unread: int = 0
    """Messages that are found by keyword, and that the models have yet to read."""
    memories: int = 0
    """Memories that were made or reinforced."""
    restored: int = 0
    """Records brought in from Winnowed's own export."""
    masked: list[str] = field(default_factory=list)
    speakers: dict[str, int] = field(default_factory=dict)
    """Messages by each named person."""
    me: list[str] = field(default_factory=list)
    """Those of the speakers who were taken to be the user."""
    assumed: list[str] = field(default_factory=list)
    """What the files left open, such as the order of their dates, and how it was taken."""
    ignored: dict[str, int] = field(default_factory=dict)
    """Records that are left out on purpose, by reason."""
    unknown: dict[str, int] = field(default_factory=dict)
    damaged: dict[str, int] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
