"""What a person's note does to the brain. All text goes through the usual operations."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from winnowed.domain.memory import Memory
from winnowed.errors import InputError
from winnowed.notes import layout, memory_notes
from winnowed.notes.format import Note, tidy
from winnowed.notes.memory_notes import PROPERTIES, Editable
from winnowed.recall import listing
from winnowed.store import memories as stored
from winnowed.store import notes
from winnowed.upkeep import editing
from winnowed.workspace import Workspace
from winnowed.write import remembering
from winnowed.write.intake import mask_statement

SOURCE = "notes"
_HEADINGS = ("name", "description")


@dataclass(frozen=True, slots=True)
class Outcome:
    changed: bool = False
    successor: str | None = None
    """The new version that the note now shows."""
    conflict: bool = False


def add_memory(workspace: Workspace, path: str, note: Note, *, dated: bool) -> Memory:
    """Remember a new note: as of now, or if it is `dated`, as of the time that it gives."""
    found = memory_notes.editable_in(note)
    text = found.text or note.text("description")
    added = dict(found.properties)
    if note.text("checksum"):
        added = {name: value for name, value in added.items() if name not in _HEADINGS}
    elif not added.keys() & {"name", "title"}:
        added["name"] = PurePosixPath(path).stem
    tied = _tied(workspace, path, note)
    memory = remembering.remember(
        tied,
        text,
        tags=found.tags,
        type=found.type,
        source=note.text("source") or SOURCE,
        at=memory_notes.time_in(note) if dated else None,
        metadata={PROPERTIES: added} if added else None,
    )
    return editing.pin(tied, memory.id) if found.pinned and memory.status == "active" else memory


def add_statement(workspace: Workspace, text: str) -> None:
    remembering.remember(workspace, text, source=SOURCE)


def edit_memory(workspace: Workspace, shown: Memory, note: Note) -> Outcome:
    """Apply the parts of the note that were edited, to whichever version is current."""
    found, parts = memory_notes.editable_in(note), memory_notes.edited_parts(note, shown)
    if not found.text:
        raise InputError("The note has no text. Restore it, or delete the file to withdraw it.")
    if not note.properties:
        parts &= {"text"}
    current = _current_version(workspace, shown)
    if "text" in parts and shown.status != "active":
        masked = mask_statement(found.text, None, workspace.settings)[0]
        if current is None or tidy(current.text) != masked:
            _keep_both(workspace, shown, found)
            return Outcome(changed=True, conflict=True)
        parts.remove("text")
    if current is None or not parts:
        return Outcome()
    added = _added(current, found, headings_too="text" not in parts)
    updated = editing.update(
        workspace,
        current.id,
        found.text if "text" in parts else None,
        type=found.type if "type" in parts else None,
        tags=found.tags if "tags" in parts else None,
        metadata=added if "properties" in parts else None,
    )
    if "pinned" in parts:
        editing.pin(workspace, updated.id, found.pinned)
    return Outcome(changed=True, successor=updated.id if current is shown else None)


def delete_memory(workspace: Workspace, memory_id: str) -> bool:
    """A memory that has moved on since the note was written is not what the person deleted."""
    with workspace.read() as tx:
        is_active = any(row.status == "active" for row in stored.gists(tx, [memory_id]))
    if is_active:
        editing.withdraw(workspace, memory_id)
    return is_active


def _current_version(workspace: Workspace, memory: Memory) -> Memory | None:
    if memory.status == "active":
        return memory
    versions = {each.id: each for each in listing.history(workspace, memory.id)}
    while later := versions.pop(memory.superseded_by or "", None):
        memory = later
    return memory if memory.status == "active" else None


def _keep_both(workspace: Workspace, shown: Memory, found: Editable) -> None:
    """Neither side saw the other's edit, so neither replaces the other without a review."""
    settings = workspace.settings.model_copy(update={"conflicts": "flag_for_review"})
    scope = replace(workspace.scope, agent_id=shown.agent_id, project=shown.project)
    cautious = replace(
        workspace, resources=replace(workspace.resources, settings=settings), scope=scope
    )
    metadata = _added(shown, found, headings_too=False)
    remembering.remember(
        cautious, found.text, tags=found.tags, type=found.type, source=SOURCE, metadata=metadata
    )


def _added(memory: Memory, found: Editable, *, headings_too: bool) -> dict[str, object]:
    """The memory's metadata, with the properties that the person gave the note.

    Beside a new text, the name and description that we made for the old one are not theirs.
    """
    made, held = memory_notes.headings(memory.text), memory_notes.added_properties(memory)
    added = {
        name: value
        for name, value in found.properties.items()
        if name not in _HEADINGS or name in held or (headings_too and value != made[name])
    }
    others = {name: value for name, value in memory.metadata.items() if name != PROPERTIES}
    return {**others, PROPERTIES: added} if added else others


def _tied(workspace: Workspace, path: str, note: Note) -> Workspace:
    """The scope that a note's folder names. A brain that is tied itself stays tied."""
    ties: dict[str, Any] = {}
    for field, property_name, folder in zip(
        ("agent_id", "project"), ("agent", "project"), layout.ties_in(path), strict=True
    ):
        name = getattr(workspace.scope, field) or note.text(property_name) or folder
        if name and name == folder and "~" in name:
            with workspace.read() as tx:
                known = notes.memory_ties(tx, field)
            name = next((each for each in known if layout.folder_name(each) == folder), name)
        ties[field] = name
    return workspace.scoped(replace(workspace.scope, **ties))
