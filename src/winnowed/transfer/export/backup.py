"""A consistent copy of a whole store, taken while others read and write it."""

from dataclasses import dataclass
from pathlib import Path

from winnowed.errors import InputError
from winnowed.scratch import scratch_folder
from winnowed.store.copying import copy_store
from winnowed.store.opening import open_database
from winnowed.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Backup:
    folder: str
    rows: int


def backup(workspace: Workspace, folder: Path) -> Backup:
    """Copy every tenant and user, as of one moment, to a new folder that is itself a store."""
    target = folder.expanduser().absolute()
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{folder} already exists. Give a new folder for the backup.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent) as scratch:
            draft = scratch / "store"
            copy = open_database(str(draft), workspace.settings.timeout)
            try:
                # The copy must not write to the original's folders of notes.
                copied = copy_store(workspace.database, copy, skip=("note_folders", "snapshots"))
            finally:
                copy.close()
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Choose another.") from None
    return Backup(str(target), sum(copied.values()))
