"""Who may touch a folder of notes, among threads and processes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from winnowed import locks


class FolderLock:
    """The lock guards the files and their record, and is let go while a model runs.

    The claim is the turn to take in edits, so that each is taken in once. Only another sync that
    is to read the folder waits for it.
    """

    def __init__(self, directory: Path, timeout: float) -> None:
        self._lock = FileLock(directory / "lock", timeout=timeout)
        self._claim = FileLock(directory / "claim", timeout=timeout)
        self._held = ExitStack()

    def __enter__(self) -> Self:
        self._held.enter_context(self._lock)
        self._held.enter_context(locks.holding("the lock of a folder of notes"))
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    @contextmanager
    def released(self) -> Iterator[None]:
        self._held.close()
        try:
            yield
        finally:
            self.__enter__()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with ExitStack() as turn:
            # The claim's holder needs the lock to finish.
            with self.released():
                turn.enter_context(self._claim)
            yield

    def is_claimed(self) -> bool:
        try:
            with self._claim.acquire(timeout=0):
                return False
        except Timeout:
            return True
