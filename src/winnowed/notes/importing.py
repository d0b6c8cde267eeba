"""Import a jeffs-brain folder, or the notes of another brain."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from winnowed.domain.ids import digest
from winnowed.domain.notes import NotesImport
from winnowed.domain.time import utc_now
from winnowed.errors import InputError
from winnowed.notes import edits, files, layout, memory_notes
from winnowed.notes.folder import read_file
from winnowed.notes.format import Note, read_loose_note, read_note
from winnowed.notes.progress import SyncProgress
from winnowed.store import notes
from winnowed.workspace import Workspace
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.ledger import Ledger

_DOCUMENT_AREAS = (layout.WIKI, layout.RAW, "episodes", "reflections")
_UNDATED = datetime.max.replace(tzinfo=UTC)


def import_folder(workspace: Workspace, folder: Path) -> NotesImport:
    root = folder.expanduser()
    if not any((root / area).is_dir() for area in (layout.MEMORY, *_DOCUMENT_AREAS)):
        raise InputError(
            f"{root} has no memory/, wiki/ or raw/ folder. Give one brain's folder, such as "
            "$JB_HOME/default."
        )
    batch = SyncProgress()
    try:
        memories, known = _import_memories(workspace, _memory_notes(root, batch), batch)
        documents = 0
        for area in _DOCUMENT_AREAS:
            for path, _ in layout.notes_under(root, area):
                with batch.naming_problems(path):
                    name = f"{root.resolve().name}/{path}"
                    status = files.store_document(workspace, name, read_file(root / path))
                    documents += status in ("created", "updated")
                    known += status == "unchanged"
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}. Correct that and import again; "
            "what is already in is skipped."
        ) from error
    return NotesImport(
        memories=memories, documents=documents, skipped=known, problems=batch.named_problems()
    )


def _memory_notes(root: Path, batch: SyncProgress) -> dict[str, Note]:
    found = {}
    for path, _ in layout.notes_under(root, layout.MEMORY):
        with batch.naming_problems(path):
            content = read_file(root / path)
            loose = read_loose_note(content)
            # Only our own notes have a checksum, and only they are sure to be YAML.
            found[path] = read_note(content) if loose.text("checksum") else loose
    return found


def _import_memories(
    workspace: Workspace, found: Mapping[str, Note], batch: SyncProgress
) -> tuple[int, int]:
    """Oldest first, so that later notes replace earlier ones. Counts the new and the known."""
    with workspace.read() as tx:
        held = notes.imported(tx)
    stored, known = {}, 0
    for path in sorted(found, key=lambda path: memory_notes.time_in(found[path]) or _UNDATED):
        note, scope = found[path], workspace.scope
        mark = digest(path, note.body, note.text("description"), scope.agent_id, scope.project)
        if mark in held:
            known += 1
        elif note.body or note.text("description"):
            with batch.naming_problems(path):
                stored[path] = edits.add_memory(workspace, path, note, dated=True).id
                with workspace.write() as tx:
                    notes.mark_imported(tx, mark)
    links = [
        (stored[old], stored[new])
        for old, new in _replacements(found)
        if {old, new} <= stored.keys()
    ]
    _supersede(workspace, links)
    return len(stored), known


def _supersede(workspace: Workspace, links: Sequence[tuple[str, str]]) -> None:
    """Follow the links that reconciliation has not found by itself."""
    for old_id, new_id in links:
        with workspace.write() as tx:
            ledger = Ledger(tx, utc_now())
            ledger.load((old_id, new_id), sources=True)
            if old_id in ledger and new_id in ledger:
                old, new = ledger.get(old_id), ledger.get(new_id)
                if old.status == "active" and old.lineage != new.lineage:
                    moves.supersede(ledger, old_id, new_id, ledger.begin("supersede"))
                    ledger.write()


def _replacements(found: Mapping[str, Note]) -> list[tuple[str, str]]:
    """Pairs of paths. A note names the one beside it that it replaces or is replaced by."""

    def beside(path: str, name: str) -> str:
        return f"{path.rpartition('/')[0]}/{PurePosixPath(name).name.removesuffix('.md')}.md"

    pairs = set()
    for path, note in found.items():
        pairs |= {(beside(path, name), path) for name in note.items("supersedes")}
        pairs |= {(path, beside(path, name)) for name in note.items("superseded_by")}
    return sorted((old, new) for old, new in pairs if old != new)
