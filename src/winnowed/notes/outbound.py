"""Write the brain's changes to the folder, without overwriting an edit that it has not read."""

from winnowed.errors import InputError
from winnowed.notes import generated
from winnowed.notes.folder import Folder, blob_id
from winnowed.notes.progress import SyncProgress
from winnowed.notes.rendering import Rendered, render
from winnowed.store import memories
from winnowed.store.folder_state import Tracked
from winnowed.workspace import Workspace

# Many short reads, since a long one keeps erased text in the write-ahead log.
_KEYS_IN_A_READ = 500


def push(workspace: Workspace, folder: Folder, batch: SyncProgress) -> None:
    keys = sorted(batch.outdated)
    for start in range(0, len(keys), _KEYS_IN_A_READ):
        part = keys[start : start + _KEYS_IN_A_READ]
        with workspace.read() as tx:
            wanted = render(tx, folder, part)
            ended = (key.removeprefix("memory:") for key in part if key not in wanted)
            held = {f"memory:{row.id}" for row in memories.gists(tx, ended)}
        for key in part:
            tracked, note = folder.state.by_key(key), wanted.get(key)
            # Even a note that cannot be read must not outlive an erasure of what it may show.
            forced = batch.erasing and not (key.startswith("memory:") and (note or key in held))
            if tracked and (note is None or note.path != tracked.path):
                with batch.naming_problems(tracked.path):
                    _remove(folder, tracked, batch, forced)
            if note:
                with batch.naming_problems(note.path):
                    _write(folder, note, batch, forced)


def _remove(folder: Folder, tracked: Tracked, batch: SyncProgress, forced: bool) -> None:
    if not forced and (present := folder.read(tracked.path)) is not None:
        _check_seen(present, tracked)
    folder.remove(tracked.path)
    folder.state.untrack(tracked.key)
    batch.removed += 1


def _write(folder: Folder, note: Rendered, batch: SyncProgress, forced: bool) -> None:
    tracked = folder.state.by_key(note.key)
    if tracked and tracked.path != note.path:
        return
    written = blob_id(note.content)
    present = (
        None if forced and tracked and not folder.is_as_seen(tracked) else folder.read(note.path)
    )
    if present != note.content:
        if present is not None:
            _check_seen(present, tracked)
        folder.write(note.path, note.content)
        batch.written += 1
    elif tracked and tracked.written == tracked.seen == written:
        return
    lines = b"" if note.key.startswith("memory:") else generated.line_digests(note.content)
    folder.state.track(Tracked(note.key, note.path, written, written, lines=lines))


def _check_seen(present: bytes, tracked: Tracked | None) -> None:
    if tracked is None or blob_id(present) != tracked.seen:
        raise InputError("The note has an edit that is not in the brain yet. Sync again.")
