"""Keep brains working across `os.fork`, as under gunicorn's preload or `multiprocessing`.

A child has the parent's memory, and none of its other threads or file locks. So a fork waits until
no thread is in the middle of something, and what two processes cannot share is closed or renewed.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")


class _Depth(threading.local):
    steps = 0
    operations = 0


class _Gate:
    """Counts the threads that a fork must wait for."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.inside: set[int] = set()
        self.waiting_forks = 0

    def enter(self, *, give_way: bool = True) -> None:
        with self.changed:
            while give_way and self.waiting_forks:
                self.changed.wait()
            self.inside.add(threading.get_ident())

    def leave(self) -> None:
        with self.changed:
            self.inside.discard(threading.get_ident())
            if self.waiting_forks:
                self.changed.notify_all()


_depth = _Depth()
_gate = _Gate()
_before: WeakKeyDictionary[Any, Callable[[Any], None]] = WeakKeyDictionary()
_in_child: WeakKeyDictionary[Any, Callable[[Any], None]] = WeakKeyDictionary()


def before_fork(owner: T, close: Callable[[T], None]) -> None:
    """Call `close(owner)` before each fork, when all is quiet, for as long as the owner lives."""
    with _gate.changed:
        _before[owner] = close


def in_child(owner: T, renew: Callable[[T], None]) -> None:
    """Call `renew(owner)` in each child. It must be quick, and start no thread."""
    with _gate.changed:
        _in_child[owner] = renew


@contextmanager
def operation() -> Iterator[None]:
    """Work that a fork may interrupt only where a `step` begins."""
    if not (_depth.operations or _depth.steps):
        _gate.enter()
    _depth.operations += 1
    try:
        yield
    finally:
        _depth.operations -= 1
        _leave_if_done()


@contextmanager
def step(*, awaited: bool = False) -> Iterator[None]:
    """Work that a fork waits for, such as a transaction. Take locks inside it, not around it.

    A step that another thread's operation is waiting for is `awaited`: it goes before the fork.
    """
    if not _depth.steps and (not _depth.operations or (_gate.waiting_forks and not awaited)):
        _gate.leave()
        _gate.enter(give_way=not awaited)
    _depth.steps += 1
    try:
        yield
    finally:
        _depth.steps -= 1
        _leave_if_done()


def _leave_if_done() -> None:
    if not (_depth.operations or _depth.steps):
        _gate.leave()


def _prepare() -> None:
    _gate.changed.acquire()
    _gate.waiting_forks += 1
    while _gate.inside - {threading.get_ident()}:
        _gate.changed.wait()
    for owner, close in list(_before.items()):
        close(owner)


def _resume_parent() -> None:
    _gate.waiting_forks -= 1
    _gate.changed.notify_all()
    _gate.changed.release()


def _start_child() -> None:
    global _gate
    _gate = _Gate()
    for owner, renew in list(_in_child.items()):
        renew(owner)


if hasattr(os, "register_at_fork"):
    # Handlers run latest first before a fork. These modules' own take locks that a step may need,
    # so they must be registered before ours.
    import logging  # noqa: F401

    import filelock  # noqa: F401

    os.register_at_fork(
        before=_prepare, after_in_parent=_resume_parent, after_in_child=_start_child
    )
