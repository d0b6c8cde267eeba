"""A brain as a folder of Markdown notes. The rest of this package loads on first use."""

from pathlib import Path

from winnowed.domain.notes import NotesImport, NotesReport
from winnowed.store import notes
from winnowed.workspace import Workspace


def sync_notes(workspace: Workspace) -> NotesReport:
    """Take in the notes that were added, edited or deleted, then bring the folder up to date."""
    from winnowed.notes.syncing import sync

    return sync(workspace, "sync", "thorough")


def import_notes(workspace: Workspace, folder: Path) -> NotesImport:
    """Import a jeffs-brain folder, or another brain's notes. The folder is only read."""
    from winnowed.notes.importing import import_folder

    return import_folder(workspace, folder)


def keep_in_step(workspace: Workspace, reason: str, *, first: bool = False) -> None:
    """Follow a write or, the first time that a user is seen, look for edits too."""
    from winnowed.notes.syncing import follow

    follow(workspace, reason, "scan" if first else "follow")


def erase_notes(workspace: Workspace, everything: bool = False) -> None:
    """Clear what has been erased out of each folder that mirrors the user, and its git history.

    A folder that has carried out every erasure so far is left as it is.
    """
    with workspace.read() as tx:
        if not notes.folders(tx):
            return
    from winnowed.notes.syncing import erase

    erase(workspace, everything)
