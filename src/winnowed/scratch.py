"""Temporary folders that do not outlive the next start, even if their process is killed.

Each has a ticket that names it, and that its process keeps locked. A ticket that can be locked
belongs to a process that is gone.
"""

import logging
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

_PREFIX = ".winnowed-"
log = logging.getLogger(__name__)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A new folder for its owner alone. The default parent is the system's temporary folder."""
    name = secrets.token_hex(8)
    folder = (parent or Path(tempfile.gettempdir())).absolute() / f"{_PREFIX}{name}"
    ticket = _usable_desk() / f"{name}.ticket"
    with _holding(ticket):
        try:
            ticket.write_bytes(os.fsencode(folder))
            folder.mkdir(mode=0o700)
            yield folder
        finally:
            _remove(folder, ticket)


def sweep() -> None:
    """Delete what killed processes have left."""
    for desk in filter(_is_private, _desks()):
        for ticket in desk.glob("*.ticket"):
            try:
                with _holding(ticket):
                    _remove(Path(os.fsdecode(ticket.read_bytes())), ticket)
            except (Timeout, FileNotFoundError):
                continue  # Its process is at work, or has just finished.
            except OSError as error:
                log.warning("Cannot delete the temporary folder named in %s: %s", ticket, error)


@contextmanager
def _holding(ticket: Path) -> Iterator[None]:
    lock = ticket.with_suffix(".lock")
    try:
        with FileLock(lock, timeout=0, thread_local=False):
            yield
    finally:
        if not ticket.exists():
            lock.unlink(missing_ok=True)


def _remove(folder: Path, ticket: Path) -> None:
    if folder.name == f"{_PREFIX}{ticket.stem}" and folder.is_dir():
        shutil.rmtree(folder)
    ticket.unlink(missing_ok=True)


def _desks() -> Iterator[Path]:
    """Where tickets are kept. The first outlasts a reboot; the second is for a read-only home."""
    yield user_state_path("winnowed") / "scratch"
    yield Path(tempfile.gettempdir(), f"winnowed-scratch-{_user_id()}")


def _usable_desk() -> Path:
    for desk in _desks():
        try:
            desk.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError:
            continue
        if _is_private(desk) and os.access(desk, os.W_OK):
            return desk
    raise PermissionError(0, "neither the home folder nor the temporary folder can be written")


def _is_private(desk: Path) -> bool:
    try:
        status = desk.lstat()
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == _user_id()


def _user_id() -> int:
    return os.getuid() if hasattr(os, "getuid") else 0
