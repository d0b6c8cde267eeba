"""The git history of a folder of notes: a commit for each batch, and rewriting it to forget."""

import shutil
import stat
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path

from dulwich.errors import ChecksumMismatch, FileFormatException, NotGitRepository
from dulwich.file import FileLocked
from dulwich.gc import garbage_collect
from dulwich.index import Index, index_entry_from_stat, index_entry_from_tree_entry
from dulwich.object_store import commit_tree_changes, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tag, Tree
from dulwich.refs import HEADREF
from dulwich.repo import Repo

from winnowed.errors import StoreError
from winnowed.notes import layout
from winnowed.notes.folder import STATE

AUTHOR = b"Winnowed <winnowed@localhost>"
_FILE = stat.S_IFREG | 0o644
_MANY_OBJECTS = 100
# Besides its objects, git keeps these records of old commits.
_CACHES = ("logs", "objects/info/commit-graphs", "objects/info/commit-graph", "ORIG_HEAD")

Keeps = Callable[[str, bytes], bool]
"""Whether a version of a note, given by path and content, may stay in history."""


def commit(root: Path, written: Mapping[str, str], reason: str) -> str | None:
    """Commit the notes that are as we wrote them, given as blob ids by path."""
    with _opened(root) as repo:
        (root / layout.GIT_MARK).touch()
        parent = repo.refs.follow(HEADREF)[1]
        tree = _tree_of(repo, parent)
        held = _files(repo, tree)
        blobs = {
            path: blob
            for path, wanted in written.items()
            if held.get(path) != wanted and (blob := _blob_if_unchanged(root / path, wanted))
        }
        gone = [
            path
            for path in held.keys() - written.keys()
            if layout.area_of(path) in layout.AREAS and not (root / path).exists()
        ]
        if not blobs and not gone:
            return None
        _add(repo, list(blobs.values()))
        changes: list[tuple[bytes, int | None, ObjectID | None]] = [
            *((path.encode(), _FILE, blob.id) for path, blob in blobs.items()),
            *((path.encode(), None, None) for path in gone),
        ]
        made = Commit()
        made.tree = commit_tree_changes(repo.object_store, tree, changes)
        made.parents = [parent] if parent else []
        made.author = made.committer = AUTHOR
        made.author_time = made.commit_time = int(time.time())
        made.author_timezone = made.commit_timezone = 0
        made.message = f"{reason}\n\n{len(blobs)} written, {len(gone)} removed.\n".encode()
        repo.object_store.add_object(made)
        index = repo.open_index()
        for path, blob in blobs.items():
            index[path.encode()] = index_entry_from_stat((root / path).lstat(), blob.id, _FILE)
        for path in gone:
            if path.encode() in index:
                del index[path.encode()]
        index.write()
        repo.refs[HEADREF] = made.id
        return made.id.decode()


def scrub(root: Path, keeps: Keeps) -> str | None:
    """Rewrite every branch and tag without the refused notes, and delete the old objects.

    Returns the new head.
    """
    with _opened(root) as repo:
        rewriter = _Rewriter(repo, keeps)
        for name, target in repo.refs.as_dict().items():
            if name not in repo.refs.get_symrefs():
                repo.refs[name] = rewriter.rewritten(target)
        index = Index(repo.index_path(), read=False)
        tip = repo.refs.follow(HEADREF)[1]
        head = _tree_of(repo, tip)
        for entry in iter_tree_contents(repo.object_store, head.id if len(head) else None):
            index[entry.path] = index_entry_from_tree_entry(entry.mode, entry.sha)
        index.write()
        garbage_collect(repo, grace_period=None)
        control = Path(repo.controldir())
    # Packs that git made come with side files, and a killed write leaves a temporary one.
    packs = control / "objects" / "pack"
    strays = [path for path in packs.iterdir() if not path.with_suffix(".idx").exists()]
    strays += [*control.glob("objects/*/*.lock"), *control.glob("objects/**/tmp_*")]
    for path in (*strays, *(control / name for name in _CACHES)):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return tip.decode() if tip else None


class _Rewriter:
    def __init__(self, repo: Repo, keeps: Keeps) -> None:
        self._objects, self._keeps = repo.object_store, keeps
        self._commits: dict[ObjectID, ObjectID] = {}
        self._entries: dict[tuple[str, ObjectID], ObjectID | None] = {}

    def rewritten(self, target: ObjectID) -> ObjectID:
        found = self._objects[target]
        if isinstance(found, Tag):
            found.object = (found.object[0], self.rewritten(found.object[1]))
            self._objects.add_object(found)
            return found.id
        if not isinstance(found, Commit):
            return target
        for old in self._parents_first(found):
            old_id, parents = old.id, [self._commits[parent] for parent in old.parents]
            tree = self._entry("", old.tree, stat.S_IFDIR) or self._stored(Tree())
            if (tree, parents) != (old.tree, old.parents):
                old.tree, old.parents, old.gpgsig = tree, parents, None
            self._commits[old_id] = self._stored(old)
        return self._commits[target]

    def _parents_first(self, tip: Commit) -> list[Commit]:
        found, waiting = {}, [tip.id]
        while waiting:
            if (name := waiting.pop()) not in found and name not in self._commits:
                found[name] = ancestor = self._objects[name]
                waiting += ancestor.parents if isinstance(ancestor, Commit) else ()
        commits = {name: each for name, each in found.items() if isinstance(each, Commit)}
        order = TopologicalSorter({name: each.parents for name, each in commits.items()})
        return [commits[name] for name in order.static_order() if name in commits]

    def _entry(self, path: str, name: ObjectID, mode: int) -> ObjectID | None:
        """What takes the place of a file or folder. Those outside the notes are left alone."""
        is_note = stat.S_ISREG(mode) and path.endswith(".md")
        if path and not (layout.area_of(path) in layout.AREAS and (is_note or stat.S_ISDIR(mode))):
            return name
        if (path, name) not in self._entries:
            found = self._objects[name]
            if isinstance(found, Tree):
                self._entries[path, name] = self._tree(path, found)
            else:
                self._entries[path, name] = (
                    name if self._keeps(path, found.as_raw_string()) else None
                )
        return self._entries[path, name]

    def _tree(self, path: str, old: Tree) -> ObjectID | None:
        new = Tree()
        for child, mode, name in old.iteritems():
            inner = f"{path}/{child.decode(errors='replace')}".lstrip("/")
            if kept := self._entry(inner, name, mode):
                new.add(child, mode, kept)
        return self._stored(new) if len(new) else None

    def _stored(self, made: ShaFile) -> ObjectID:
        if made.id not in self._objects:
            self._objects.add_object(made)
        return made.id


@contextmanager
def _opened(root: Path) -> Iterator[Repo]:
    try:
        if not (root / ".git").exists():
            _create(root)
        # If the mark is still there, we were killed while at work, and the locks are our own.
        if (at_work := root / STATE / "in-git").exists():
            for lock in (root / ".git").rglob("*.lock"):
                lock.unlink()
        at_work.touch()
        try:
            with Repo(root) as repo:
                yield repo
        finally:
            at_work.unlink()
    except FileLocked as error:
        raise StoreError(
            f"Git is busy in {root}. If no git command is running, delete {error.lockfilename!r}. "
            "Then run `winnowed notes sync`."
        ) from error
    except (NotGitRepository, FileFormatException, ChecksumMismatch, KeyError) as error:
        raise StoreError(
            f"The git history in {root} is damaged. Repair it, or delete its .git folder to start "
            "a new one. Then run `winnowed notes sync`."
        ) from error


def _create(root: Path) -> None:
    """Make it aside and move it into place, so that a kill cannot leave half a repository."""
    draft = root / STATE / "repository"
    shutil.rmtree(draft, ignore_errors=True)
    Repo.init(draft, mkdir=True, default_branch=b"main").close()
    (draft / ".git").rename(root / ".git")
    draft.rmdir()


def _tree_of(repo: Repo, name: ObjectID | None) -> Tree:
    found = repo[name] if name else None
    tree = repo[found.tree] if isinstance(found, Commit) else None
    return tree if isinstance(tree, Tree) else Tree()


def _files(repo: Repo, tree: Tree) -> dict[str, str]:
    entries = iter_tree_contents(repo.object_store, tree.id if len(tree) else None)
    return {entry.path.decode(errors="replace"): entry.sha.decode() for entry in entries}


def _blob_if_unchanged(path: Path, wanted: str) -> Blob | None:
    """An edit that the brain has not read yet may hold a secret, so it is never committed."""
    blob = Blob.from_string(path.read_bytes()) if path.is_file() else None
    return blob if blob is not None and blob.id.decode() == wanted else None


def _add(repo: Repo, blobs: list[Blob]) -> None:
    if len(blobs) > _MANY_OBJECTS:
        repo.object_store.add_objects([(blob, None) for blob in blobs])
    else:
        for blob in blobs:
            repo.object_store.add_object(blob)
