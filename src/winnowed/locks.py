"""No model is run, loaded or fetched under a lock that others queue for.

Those locks are a write transaction, a search index's and a folder of notes'. Each is held inside
`holding`, and every way to a model begins with `require_none`.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class ModelUnderLockError(RuntimeError):
    """`Workspace.commit` leaves the lock and asks the model. Anywhere else this is a bug."""


class _Held(threading.local):
    def __init__(self) -> None:
        self.names: list[str] = []


_held = _Held()


@contextmanager
def holding(name: str) -> Iterator[None]:
    names = _held.names
    names.append(name)
    try:
        yield
    finally:
        names.remove(name)


def require_none() -> None:
    if _held.names:
        raise ModelUnderLockError(f"A model was asked for under {_held.names[-1]}.")


class SharedLock:
    """A re-entrant lock between threads, under which no model runs."""

    def __init__(self, name: str) -> None:
        self._name, self._lock = name, threading.RLock()

    def __enter__(self) -> None:
        self._lock.acquire()
        _held.names.append(self._name)

    def __exit__(self, *_: object) -> None:
        _held.names.remove(self._name)
        self._lock.release()
