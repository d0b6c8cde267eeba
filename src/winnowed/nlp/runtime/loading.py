"""Each model is loaded once in a process, and loading one holds up no user of another."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from winnowed import forks, locks

Loaded = TypeVar("Loaded")


class _Shelf:
    def __init__(self) -> None:
        self.loaded: dict[Hashable, Any] = {}
        self.drop_locks()
        forks.in_child(self, _Shelf.drop_locks)

    def drop_locks(self) -> None:
        self.locks: dict[Hashable, threading.Lock] = {}


_shelf = _Shelf()


def once(key: Hashable, load: Callable[[], Loaded]) -> Loaded:
    if key not in _shelf.loaded:
        locks.require_none()
        with _shelf.locks.setdefault(key, threading.Lock()):
            if key not in _shelf.loaded:
                _shelf.loaded[key] = load()
    found: Loaded = _shelf.loaded[key]
    return found
