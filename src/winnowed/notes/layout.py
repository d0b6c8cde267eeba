"""Where notes go. Every name made here is one safe path segment on any file system."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from winnowed.domain.ids import digest
from winnowed.domain.scope import DEFAULT_TENANT, Scope
from winnowed.text.terms import fold

MEMORY, WIKI, RAW = AREAS = ("memory", "wiki", "raw")
GIT_MARK = ".git/winnowed"
"""Shows that we have committed to this history, and so must rewrite it to forget."""

_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,47}")
_SLUG_CHARS = 48


def slug(text: str) -> str:
    words = "-".join(re.findall(r"[^\W_]+", fold(text[: 4 * _SLUG_CHARS])))
    if len(words) > _SLUG_CHARS:
        words = words[: _SLUG_CHARS + 1].rpartition("-")[0] or words[:_SLUG_CHARS]
    return words or "note"


def folder_name(name: str) -> str:
    """A plain name as it is. Any other gets a digest, so that no two names share a folder."""
    return name if _PLAIN.fullmatch(name) else f"{slug(name)[:24]}~{digest(name)}"


def user_folder(root: Path, scope: Scope) -> Path:
    tenant = "" if scope.tenant == DEFAULT_TENANT else f"@{folder_name(scope.tenant)}"
    return root.expanduser().resolve() / (folder_name(scope.user_id) + tenant)


def note_path(folder: str, title: str, key: str) -> str:
    return f"{folder}/{slug(title)}-{suffix(key)}.md"


def suffix(key: str) -> str:
    return digest(key)[:10]


def suffix_in(path: str) -> str | None:
    """Shows whose words a path was made from. None for a name that a person chose."""
    found = re.search(r"-([0-9a-f]{10})\.md$", path)
    return found[1] if found else None


def memory_folder(agent_id: str | None, project: str | None) -> str:
    if project:
        return f"{MEMORY}/project/{folder_name(project)}"
    return f"{MEMORY}/agent/{folder_name(agent_id)}" if agent_id else f"{MEMORY}/global"


def ties_in(path: str) -> tuple[str | None, str | None]:
    """The agent's and the project's folder names in a memory note's path."""
    match path.split("/"):
        case [_, "agent", name, _, *_]:
            return name, None
        case [_, "project", name, _, *_]:
            return None, name
    return None, None


def area_of(path: str) -> str:
    return path.partition("/")[0]


def notes_under(root: Path, area: str) -> Iterator[tuple[str, os.stat_result]]:
    """The notes in one area, without indexes, hidden files or anything behind a link."""
    folder = root / area
    if folder.is_symlink() or not folder.is_dir():
        return
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        name, path = entry.name, f"{area}/{entry.name}"
        if name.startswith(".") or not name.isprintable():
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from notes_under(root, path)
        elif name.endswith(".md") and not name.startswith("_") and name != "MEMORY.md":
            yield path, entry.stat(follow_symlinks=False)
