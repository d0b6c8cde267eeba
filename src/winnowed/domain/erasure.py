"""What `forget` will do, or has done."""

from dataclasses import dataclass
from typing import Literal

RecordKind = Literal["memory", "message", "episode", "artifact", "document", "payload"]
Action = Literal["erase", "cut", "keep"]
"""The record goes; it stays and loses some words or labels; it is left as it is."""
Link = Literal["named", "source", "drawn", "version", "echo", "copy", "mention", "whole"]
"""How a record is tied to what was named."""

UNASKED: tuple[Link, ...] = ("version", "copy", "mention", "whole")
"""These reach records that a caller may not have had in mind."""


@dataclass(frozen=True, slots=True)
class Affected:
    kind: RecordKind
    id: str
    action: Action
    link: Link
    text: str
    """The start of the words concerned. Empty once they are erased, or out of the scope's sight."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Erasure:
    memories: int
    messages: int
    """Messages that lose some or all of their text."""
    dry_run: bool = False
    records: tuple[Affected, ...] = ()
    unlisted: int = 0
    """How many more records are affected than are listed."""
    unsure: tuple[Affected, ...] = ()
    """These may be about it too, and stay. To erase them, pass their ids as `include`."""
    exceeds: bool = False
    """Whether more goes than was named, with its own sources, wordings and echoes."""
    elsewhere: int = 0
    """Memories and messages that name it under other agents or projects, and stay."""
    digest: str = ""
    """Pass it as `confirm`, to erase only if the plan is still this one."""
