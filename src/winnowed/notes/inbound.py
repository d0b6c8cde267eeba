"""Find what people did to the folder, and carry it into the brain."""

from dataclasses import replace

from winnowed.errors import InputError
from winnowed.notes import edits, files, generated, layout, memory_notes
from winnowed.notes.folder import Folder, blob_id
from winnowed.notes.format import id_in, read_note
from winnowed.notes.progress import SyncProgress
from winnowed.notes.rendering import OWN_FILE
from winnowed.store import memories, notes
from winnowed.store.folder_state import Tracked
from winnowed.workspace import Workspace

_FEW_DELETIONS = 4


def pull(workspace: Workspace, folder: Folder, batch: SyncProgress, *, adopt: bool) -> None:
    """Without `adopt`, only find where our notes have gone, so that they can be erased."""
    _Puller(workspace, folder, batch, adopt).run()


class _Puller:
    def __init__(
        self, workspace: Workspace, folder: Folder, batch: SyncProgress, adopt: bool
    ) -> None:
        self._workspace, self._folder, self._batch, self._adopt = workspace, folder, batch, adopt
        self._stamps = folder.scan()
        self._tracked = {note.path: note for note in folder.state.tracked()}
        self._missing = {n.key: n for path, n in self._tracked.items() if path not in self._stamps}

    def run(self) -> None:
        for path, stamp in self._stamps.items():
            known = self._tracked.get(path)
            if known is None or not stamp or stamp != known.stamp:
                with self._batch.naming_problems(path):
                    self._read(path, stamp, known)
        self._follow_deletions("memory", "memory notes")
        self._follow_deletions("file", "documents")
        for key in self._missing:
            self._folder.state.untrack(key)
        self._batch.outdated.update(key for key in self._missing if not key.startswith("file:"))

    def _read(self, path: str, stamp: str, known: Tracked | None) -> None:
        content = self._folder.read(path)
        if content is None:
            return
        if known and blob_id(content) == known.seen:
            if stamp != known.stamp:
                self._folder.state.track(replace(known, stamp=stamp))
        elif layout.area_of(path) == layout.MEMORY:
            self._read_memory_note(path, content, known)
        elif known and not known.key.startswith("file:"):
            self._read_generated(known, content)
        elif generated.is_intact(content):
            # It was moved or copied. It holds nothing of its own, and is made again in its place.
            self._folder.remove(path)
        elif generated.is_sealed(content):
            raise InputError(
                "This is an edited copy of a generated note. Move your text to a note in memory/, "
                "or delete the `generated` line to keep it as a document."
            )
        elif self._adopt:
            self._read_document(path, content, known)

    def _read_document(self, path: str, content: bytes, known: Tracked | None) -> None:
        with self._folder.unlocked():
            status = files.store_document(self._workspace, OWN_FILE + path, content)
        if status:
            self._folder.state.track(Tracked(f"file:{path}", path, seen=blob_id(content)))
            (self._batch.edited if known else self._batch.added).append(path)

    def _read_memory_note(self, path: str, content: bytes, known: Tracked | None) -> None:
        named = known.key.removeprefix("memory:") if known else id_in(content) or ""
        key = f"memory:{named}"
        with self._workspace.read() as tx:
            memory = next(iter(memories.by_ids(tx, [named])), None)
            # When a whole user goes, so does the record of which ids were theirs.
            was_ours = bool(named) and (not self._adopt or notes.had_entry(tx, named))
        if known is None and (moved := self._missing.pop(key, None)):
            self._folder.state.track(known := replace(moved, path=path, stamp=""))
        if memory is None and (known or was_ours):
            self._folder.remove(path)
            self._batch.outdated.add(key)
            return
        if not self._adopt:
            return
        original = None if known else self._folder.state.by_key(key)
        if memory and not known and not original:
            self._folder.state.track(known := Tracked(key, path))
        note = read_note(content)
        if known and memory:
            with self._folder.unlocked():
                outcome = edits.edit_memory(self._workspace, memory, note)
            self._accept(known, content)
            if outcome.successor:
                self._bind(outcome.successor, path, content)
            if outcome.changed:
                (self._batch.conflicts if outcome.conflict else self._batch.edited).append(path)
        elif original and memory and "text" not in memory_notes.edited_parts(note, memory):
            raise InputError(f"This is a copy of {original.path}. Change its text, or delete it.")
        elif note.text("superseded_by"):
            raise InputError(
                "A new note cannot be superseded already. Use `winnowed notes import`."
            )
        elif note.body or (note.text("description") and not original):
            with self._folder.unlocked():
                added = edits.add_memory(self._workspace, path, note, dated=original is None)
            if added.status != "active":
                raise InputError("A later memory has replaced this one. Delete the note.")
            self._bind(added.id, path, content)
            self._batch.added.append(path)

    def _read_generated(self, known: Tracked, content: bytes) -> None:
        if self._adopt and not generated.is_intact(content):
            found = generated.additions(content, known.lines)
            if self._batch.erasing and found.replaces_ours:
                raise InputError("Reworded lines were dropped, as they may quote forgotten text.")
            for statement in found.statements:
                with self._folder.unlocked():
                    edits.add_statement(self._workspace, statement)
            if found.statements:
                self._batch.edited.append(known.path)
        self._accept(known, content)

    def _accept(self, known: Tracked, content: bytes) -> None:
        """The brain now holds all that this content says, so it may be overwritten."""
        self._folder.state.track(replace(known, seen=blob_id(content), stamp=""))
        self._batch.outdated.add(known.key)

    def _bind(self, memory_id: str, path: str, content: bytes) -> None:
        key = f"memory:{memory_id}"
        other = self._folder.state.by_key(key)
        if other and other.path != path and not self._missing.pop(key, None):
            self._folder.remove(path)
        else:
            self._folder.state.track(Tracked(key, path, seen=blob_id(content)))
        self._batch.outdated.add(key)

    def _follow_deletions(self, kind: str, plural: str) -> None:
        gone = [note for key, note in self._missing.items() if key.startswith(f"{kind}:")]
        if not gone or not self._adopt:
            return
        if self._looks_lost(gone, len(self._folder.state.keys(kind))):
            self._batch.problems[layout.area_of(gone[0].path)] = (
                f"{len(gone)} {plural} vanished at once, which looks like an accident, so the "
                "brain has kept them. Delete fewer at a time, or use `winnowed forget`."
            )
            return
        for note in gone:
            if kind == "memory":
                deleted = edits.delete_memory(self._workspace, note.key.removeprefix("memory:"))
            else:
                deleted = files.delete_document(self._workspace, OWN_FILE + note.path)
            if deleted:
                self._batch.deleted.append(note.path)

    def _looks_lost(self, gone: list[Tracked], total: int) -> bool:
        if len(gone) == total:
            return total > 1 or not (self._folder.root / gone[0].path).parent.is_dir()
        return len(gone) > max(_FEW_DELETIONS, total // 2)
