"""One user's folder of notes, and its record of what was last written there.

The record lives in the folder. A folder that is lost therefore loses its record too, and is
written afresh instead of being read as a request to delete everything.
"""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import Timeout

from winnowed import forks
from winnowed.errors import InputError, LimitError, StoreError
from winnowed.notes import layout
from winnowed.notes.locking import FolderLock
from winnowed.store.folder_state import FolderState, Tracked, open_state

STATE = ".winnowed"
MAX_NOTE_BYTES = 64_000_000

_SETTLED_NS = 2_000_000_000


class Folder:
    def __init__(self, root: Path, state: FolderState, lock: FolderLock) -> None:
        self.root = root
        self.state = state
        self.lock = lock

    @contextmanager
    def unlocked(self) -> Iterator[None]:
        """For work that runs models, by whoever has claimed the edits."""
        self.state.save()
        with self.lock.released():
            yield

    def is_as_seen(self, note: Tracked) -> bool:
        try:
            content = self.read(note.path)
        except InputError:
            return False
        return content is not None and blob_id(content) == note.seen

    def scan(self) -> dict[str, str]:
        """The path and stamp of every note."""
        found = (note for area in layout.AREAS for note in layout.notes_under(self.root, area))
        return {path: _stamp(status) for path, status in found}

    def read(self, path: str) -> bytes | None:
        try:
            return read_file(self._inside(path))
        except FileNotFoundError:
            return None

    def write(self, path: str, content: bytes) -> None:
        target, draft = self._inside(path), self.root / STATE / "draft"
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.write_bytes(content)
        draft.replace(target)

    def remove(self, path: str) -> None:
        target = self._inside(path)
        target.unlink(missing_ok=True)
        # A project's or agent's folder has its name. It stays if anything else is in it.
        if layout.ties_in(path) != (None, None):
            with suppress(OSError):
                target.parent.rmdir()

    def _inside(self, path: str) -> Path:
        target = self.root / path
        if layout.area_of(path) not in layout.AREAS or target.parent.resolve() != target.parent:
            raise InputError("A link leads this note out of its folder. Use a real folder.")
        return target


@contextmanager
def open_folder(root: Path, timeout: float) -> Iterator[Folder]:
    """Hold the folder against other threads and processes. Its record is saved on success."""
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        root = root.resolve()
        (root / STATE).mkdir(exist_ok=True)
        if not (ignore := root / STATE / ".gitignore").exists():
            ignore.write_text("*\n")
        with (
            forks.step(),
            FolderLock(root / STATE, timeout) as lock,
            open_state(root / STATE) as state,
        ):
            (root / STATE / "draft").unlink(missing_ok=True)
            yield Folder(root, state, lock)
    except Timeout as error:
        raise StoreError(f"Another process has held the notes in {root} too long.") from error
    except OSError as error:
        raise StoreError(
            f"Cannot keep notes in {root}: {error.strerror or error}. Check the folder's "
            "permissions and free space, then run `winnowed notes sync`."
        ) from error


def read_file(path: Path) -> bytes:
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("This is a link or a device, which is never read. Use a real file.")
    if status.st_size > MAX_NOTE_BYTES:
        raise LimitError(f"A note may hold {MAX_NOTE_BYTES:,} bytes. Split it.")
    try:
        return path.read_bytes()
    except PermissionError as error:
        raise InputError("The note cannot be read. Check its permissions.") from error


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


def _stamp(status: os.stat_result) -> str:
    """Empty for a file so new that a further edit might leave its time unchanged."""
    settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if settled else ""
