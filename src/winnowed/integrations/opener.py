"""A brain that is opened on first use, for processes that must answer before they have loaded."""

import threading
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from winnowed.brain import Brain


class Opener:
    """Call it for the brain. If opening fails, the next call tries again."""

    def __init__(self, store: str | None, **options: Any) -> None:
        self._store, self._options = store, options
        self._lock = threading.Lock()
        self._brain: Brain | None = None

    def __call__(self) -> "Brain":
        with self._lock:
            if self._brain is None:
                from winnowed.brain import Brain
                from winnowed.config import users_zone, waits_when_serving

                self._brain = Brain(
                    self._store,
                    timezone=users_zone(),
                    wait_for_multilingual=waits_when_serving(),
                    **self._options,
                )
            return self._brain

    def warm_up(self) -> None:
        """Open the store, and load its index and the models: first those that recall needs."""
        brain = self()
        from winnowed.api.embedded import Engine

        brain.recall("warm up", limit=1)
        if isinstance(brain.backend, Engine):
            brain.backend.workspace(brain.scope).load_models()

    def close(self) -> None:
        with self._lock:
            if self._brain is not None:
                self._brain.close()
