"""Keep a user's folder of notes and the brain in step."""

import logging
import shutil
from pathlib import Path
from typing import Literal

from winnowed.domain.notes import NotesReport
from winnowed.errors import ConfigError, WinnowedError
from winnowed.notes import layout
from winnowed.notes.folder import STATE, Folder, blob_id, open_folder
from winnowed.notes.inbound import pull
from winnowed.notes.outbound import push
from winnowed.notes.outdated import MARKED, outdated, possible_changes
from winnowed.notes.progress import SyncProgress
from winnowed.notes.remains import Remains
from winnowed.store import notes
from winnowed.upkeep.refreshing import refresh_derived
from winnowed.workspace import Workspace

Depth = Literal["follow", "scan", "thorough", "erase everything"]
"""Write what the brain changed; also look for edits; also render generated notes again."""

log = logging.getLogger(__name__)
_SPOT_CHECKS = 3


def sync(workspace: Workspace, reason: str, depth: Depth) -> NotesReport:
    return _sync(workspace, _root(workspace), reason, depth, git=workspace.settings.notes_git)


def follow(workspace: Workspace, reason: str, depth: Depth) -> None:
    """A sync that nobody asked for. Its failure must not fail a write that has been committed."""
    try:
        with workspace.read() as tx:
            has_written = notes.revision(tx) > 0
        # Asking about a user who does not exist should leave no folder behind.
        if has_written or _root(workspace).is_dir():
            _warn_of(sync(workspace, reason, depth))
    except WinnowedError as error:
        log.warning("The notes are behind the brain. %s", error)


def erase(workspace: Workspace, everything: bool) -> None:
    """Do every folder that has erasures to carry out, even if one fails."""
    with workspace.read() as tx:
        reachable = [each for each in notes.folders(tx) if Path(each.path).is_dir()]
    failures = []
    for registration in reachable:
        try:
            _erase_in(workspace, registration, everything)
        except WinnowedError as error:
            failures.append(error)
    if failures:
        failures[0].add_note("The text is gone from the store, but not yet from these notes.")
        raise failures[0]


def _erase_in(workspace: Workspace, registration: notes.Registration, everything: bool) -> None:
    root = Path(registration.path)
    with open_folder(root, workspace.settings.timeout) as folder:
        is_ours = folder.state.get("token") in (None, registration.token)
        is_due = everything or folder.state.get("erasures") != str(registration.erasures)
    if is_ours and is_due:
        depth: Depth = "erase everything" if everything else "thorough"
        _warn_of(_sync(workspace, root, "forget", depth, git=False))
    if is_ours and everything:
        shutil.rmtree(root / STATE)
    if everything or not is_ours:
        with workspace.write() as tx:
            notes.unregister(tx, registration.path)


def _root(workspace: Workspace) -> Path:
    if workspace.settings.notes is None:
        raise ConfigError("No folder of notes is set. Set `notes`, or WINNOWED_NOTES.")
    return layout.user_folder(workspace.settings.notes, workspace.scope)


def _warn_of(report: NotesReport) -> None:
    for problem in report.problems:
        log.warning("%s: %s", Path(report.folder, problem.path), problem.message)


def _sync(workspace: Workspace, root: Path, reason: str, depth: Depth, git: bool) -> NotesReport:
    workspace = workspace.scoped(workspace.scope.whole_user())
    with open_folder(root, workspace.settings.timeout) as folder:
        # Whoever is taking in edits writes the notes afterwards, so no write waits for its models.
        if depth == "follow" and folder.lock.is_claimed():
            return SyncProgress().report(str(root), None)
        batch = _begin(workspace, folder, depth)
        if depth != "follow" or batch.erasing or _shows_edits(workspace, folder):
            with folder.lock.claimed():
                batch = _begin(workspace, folder, depth)  # Another may have had its turn first.
                pull(workspace, folder, batch, adopt=depth != "erase everything")
                if batch.deleted or batch.edited:
                    with folder.unlocked():
                        refresh_derived(workspace)
        if batch.erasing:
            _drop_erased_names(workspace, folder)
        with workspace.read() as tx:
            revision, marked = notes.revision(tx), possible_changes(tx)
            batch.outdated |= outdated(tx, folder, thorough=batch.erasing or depth == "thorough")
        push(workspace, folder, batch)
        folder.state.put("revision", str(revision))
        folder.state.put(MARKED, marked)
        folder.state.save()

        commit = None
        must_scrub = batch.erasing and (root / layout.GIT_MARK).exists()
        if must_scrub or (git and (batch.written or batch.removed or depth != "follow")):
            by_hand = batch.added or batch.edited or batch.deleted or batch.conflicts
            message = f"{reason}, with edited notes" if by_hand and reason != "sync" else reason
            commit = _record(workspace, folder, message, scrub=must_scrub)
        folder.state.put("erasures", batch.erasures)
    return batch.report(str(root), commit)


def _begin(workspace: Workspace, folder: Folder, depth: Depth) -> SyncProgress:
    erasures = str(_register(workspace, folder).erasures)
    is_erasing = folder.state.get("erasures") != erasures or depth == "erase everything"
    return SyncProgress(is_erasing, erasures)


def _register(workspace: Workspace, folder: Folder) -> notes.Registration:
    """Register the folder before any text is written to it."""
    path, token = str(folder.root), folder.state.get("token")
    with workspace.read() as tx:
        known = notes.folders(tx)
    if token is not None and token not in {each.token for each in known}:
        raise ConfigError(
            f"{path} holds the notes of another brain. Set `notes` to another folder, or "
            f"delete its {STATE} folder to make these notes part of this brain."
        )
    registration = next((each for each in known if each.path == path), None)
    if registration is None:
        with workspace.write() as tx:
            registration = notes.register(tx, path)
    folder.state.put("token", registration.token)
    folder.state.save()
    return registration


def _shows_edits(workspace: Workspace, folder: Folder) -> bool:
    """Whether a note that is due to be written was edited, or the folder may have been emptied."""
    with workspace.read() as tx:
        keys = outdated(tx, folder, thorough=False)
    if keys:
        keys |= folder.state.keys("memory", _SPOT_CHECKS)
    return any(not folder.is_as_seen(note) for key in keys if (note := folder.state.by_key(key)))


def _drop_erased_names(workspace: Workspace, folder: Folder) -> None:
    """An edited note keeps its path, which has the words of a version that may now be erased."""
    remains = Remains(workspace)
    for note in folder.state.tracked():
        misnamed = note.key.startswith("memory:") and not remains.allows_path(note.path)
        if misnamed and folder.is_as_seen(note):
            folder.remove(note.path)
            folder.state.untrack(note.key)


def _record(workspace: Workspace, folder: Folder, reason: str, scrub: bool) -> str | None:
    from winnowed.notes import history

    written = {note.path: note.written for note in folder.state.tracked() if note.written}
    commit = history.commit(folder.root, written, reason)
    if not scrub:
        return commit
    remains = Remains(workspace)

    def keeps(path: str, content: bytes) -> bool:
        """Any old version of a generated note may quote what was erased, so only the last stays."""
        is_latest = written.get(path) == blob_id(content)
        if layout.area_of(path) == layout.MEMORY:
            return remains.allows_path(path) and (is_latest or remains.allows_version(content))
        return is_latest

    head = history.scrub(folder.root, keeps)
    return commit and head
