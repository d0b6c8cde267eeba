"""A memory as a note, and back. Pure functions."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from textwrap import shorten
from typing import Any, get_args

from winnowed.domain.ids import digest
from winnowed.domain.memory import Memory, MemoryType
from winnowed.domain.time import checked_past
from winnowed.errors import InputError
from winnowed.notes.format import Note, Value, tidy, write_note
from winnowed.text.inert import as_markdown

PROPERTIES = "note_properties"
"""The metadata key under which a memory keeps what people added to its frontmatter."""

_OURS = frozenset(
    ("id", "type", "scope", "project", "agent", "category", "tags", "pinned", "confidence",
     "created", "modified", "observed_on", "source", "session_id", "session_date", "supersedes",
     "superseded_by", "possibly_replaces", "possibly_replaced_by", "progress", "checksum")
)  # fmt: skip
_TYPES: dict[str, MemoryType | None] = {
    **{name: name for name in get_args(MemoryType)},
    # jeffs-brain's types say whom a note concerns, so ours is then read from its text.
    **dict.fromkeys(("", "user", "project", "reference")),
    "feedback": "preference",
}


@dataclass(frozen=True, slots=True)
class Editable:
    """The parts of a note that flow back."""

    text: str
    type: MemoryType | None
    tags: tuple[str, ...]
    pinned: bool
    properties: Mapping[str, Value]

    def checksums(self) -> dict[str, str]:
        parts = asdict(self).items()
        return {name: digest(json.dumps(value, sort_keys=True))[:8] for name, value in parts}


def as_note(memory: Memory, supersedes: str | None) -> bytes:
    editable = editable_of(memory)
    head: dict[str, Any] = {
        "id": memory.id,
        "name": None,
        "description": None,
        "type": memory.type,
        "scope": "project" if memory.project else "agent" if memory.agent_id else "global",
        "project": memory.project,
        "agent": memory.agent_id,
        "category": memory.category,
        "tags": list(memory.tags),
        "pinned": memory.pinned,
        "confidence": round(memory.confidence, 2),
        "created": memory.said_at.isoformat(timespec="seconds"),
        "modified": memory.changed_at.isoformat(timespec="seconds"),
        "observed_on": memory.occurred and memory.occurred.start.date(),
        "source": memory.source,
        "session_id": memory.session_id,
        "session_date": memory.said_at.date() if memory.session_id else None,
        "progress": memory.progress,
        "supersedes": supersedes,
        # Ids alone, so that erasing one side leaves none of its words in the other's note.
        "possibly_replaced_by": [each.id for each in memory.possibly_replaced_by] or None,
        "possibly_replaces": [each.id for each in memory.possibly_replaces] or None,
        **editable.properties,
        # One for each editable part, so that a note itself shows which parts a person changed.
        "checksum": "-".join(editable.checksums().values()),
    }
    return write_note(head, as_markdown(tidy(memory.text)))


def editable_of(memory: Memory) -> Editable:
    properties = {**headings(memory.text), **added_properties(memory)}
    return Editable(tidy(memory.text), memory.type, _tags(memory.tags), memory.pinned, properties)


def editable_in(note: Note) -> Editable:
    type_name, pinned = note.text("type").lower(), note.text("pinned").lower()
    if type_name not in _TYPES:
        raise InputError(f"The type must be one of {', '.join(get_args(MemoryType))}. Correct it.")
    if pinned not in ("", "true", "yes", "false", "no"):
        raise InputError("`pinned` must be true or false. Correct it.")
    added = {name: value for name, value in note.properties.items() if name not in _OURS}
    tags = _tags(note.items("tags"))
    return Editable(note.body, _TYPES[type_name], tags, pinned in ("true", "yes"), added)


def edited_parts(note: Note, memory: Memory) -> set[str]:
    """What was changed since we wrote the note or, if it has lost its checksum, what differs."""
    found, held = editable_in(note).checksums(), editable_of(memory).checksums()
    recorded = note.text("checksum").split("-")
    base = dict(zip(held, recorded, strict=True)) if len(recorded) == len(held) else held
    return {name for name in found if found[name] not in (base[name], held[name])}


def added_properties(memory: Memory) -> dict[str, Value]:
    added = memory.metadata.get(PROPERTIES)
    return {
        name: [str(item) for item in value] if isinstance(value, list) else str(value)
        for name, value in (added.items() if isinstance(added, dict) else ())
        if name not in _OURS
    }


def headings(text: str) -> dict[str, Value]:
    """The name and description of a note that was given none."""
    opening = " ".join(text[:400].split())
    return {
        name: shorten(opening, width, placeholder="") or opening[:width]
        for name, width in (("name", 60), ("description", 200))
    }


def time_in(note: Note) -> datetime | None:
    """When the note's statement was made, by the most exact property that says so."""
    for name in ("observed_on", "session_date", "created", "modified", "timestamp"):
        try:
            return checked_past(datetime.fromisoformat(note.text(name)))
        except (ValueError, InputError):
            continue  # Such as the day of a plan, which is not when it was said.
    return None


def _tags(tags: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return tuple(sorted({tag.strip() for tag in tags} - {""}))
