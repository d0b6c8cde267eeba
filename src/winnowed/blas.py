"""Keep NumPy's linear algebra to one thread while an operation runs.

Its idle threads spin, and take from the encoder the cores that it needs: ingest is a third slower.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from winnowed import forks

_lock = threading.Lock()
_limit = ExitStack()
_holders: list[int] = []
"""A thread's id for each operation that it is in."""


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is the whole process's, so the last operation to end puts the caller's back."""
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries().limit(limits=1))
        _holders.append(threading.get_ident())
    try:
        yield
    finally:
        with _lock:
            _holders.remove(threading.get_ident())
            if not _holders:
                _limit.close()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _drop_lost_threads(_: ExitStack) -> None:
    _holders[:] = [holder for holder in _holders if holder == threading.get_ident()]


forks.in_child(_limit, _drop_lost_threads)
