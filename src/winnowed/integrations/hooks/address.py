"""Where the local process listens. Imported on every prompt, so it uses little."""

import hashlib
import os
import stat
import sys
from collections.abc import Sequence

# Of the variables that set the process up, these can differ from one call to the next.
_PER_CALL = {"WINNOWED_PROJECT"}


def address(arguments: Sequence[str]) -> str:
    """The stem of the socket, lock and log. Each installation and configuration has its own."""
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    # A socket's path may have about a hundred bytes.
    if len(os.fsencode(base)) > 60:
        base = "/tmp"
    settings = sorted(
        (name, value)
        for name, value in os.environ.items()
        if name in ("HOME", "TZ") or (name.startswith("WINNOWED_") and name not in _PER_CALL)
    )
    identity = ascii([sys.executable, __file__, arguments, settings]).encode()
    folder = _private(f"{base}/winnowed-{os.getuid()}")
    return f"{folder}/{hashlib.blake2b(identity, digest_size=8).hexdigest()}"


def _private(folder: str) -> str:
    os.makedirs(folder, mode=0o700, exist_ok=True)  # noqa: PTH103 (pathlib is slow to import)
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not a folder that only you can open. Remove it")
    return folder
