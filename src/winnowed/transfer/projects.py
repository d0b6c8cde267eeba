"""Which project a working directory belongs to."""

import os
from pathlib import Path

from winnowed.domain.ids import digest
from winnowed.domain.limits import MAX_NAME_CHARS


def project_of(folder: Path) -> str:
    """The path of the folder's repository, or of the folder itself outside one.

    A path, because two repositories often share a name. Worktrees count as their main checkout.
    """
    folder = folder.resolve()
    # Dotfiles kept in a repository at home do not make everything under it one project.
    above = (one for one in (folder, *folder.parents) if one != Path.home().resolve())
    root = next((_main_checkout(one) for one in above if (one / ".git").exists()), folder)
    name = str(root)
    if len(name) <= MAX_NAME_CHARS and name.isprintable():
        return name
    return f"folder-{digest(os.fsencode(root).hex())}"


def _main_checkout(root: Path) -> Path:
    marker = root / ".git"
    if marker.is_file():
        own = root / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
        if own.parent.name == "worktrees" and own.is_dir():
            shared = own.resolve().parents[1]
            return shared.parent if shared.name == ".git" else shared
    return root
