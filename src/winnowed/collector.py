"""Keep the garbage collector from running while modules are imported."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """All that an import makes stays alive, so a search for cycles would only cost time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # This moves them to the oldest generation, where they would end after three searches.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
