"""Write a file that is either whole or absent, and that only its owner can read."""

import os
from collections.abc import Iterable
from pathlib import Path

from winnowed.errors import InputError
from winnowed.scratch import scratch_folder


def write_whole(path: Path, lines: Iterable[bytes]) -> int:
    """Returns how many lines were written."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Give the name of a file to write.")
    try:
        with scratch_folder(path.parent) as folder:
            draft = folder / "draft"
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                count = sum(1 for line in lines if file.write(line))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    return count
