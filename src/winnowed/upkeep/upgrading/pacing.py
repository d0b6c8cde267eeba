"""Sees to the upgrade of an older store while it is in use. It never fails a caller."""

import logging
import time
from collections.abc import Callable, Iterator

from winnowed import forks
from winnowed.domain.scope import Scope
from winnowed.errors import WinnowedError
from winnowed.upkeep.upgrading.due import is_due
from winnowed.workspace import Workspace

AT_FIRST_CALL = 96
"""So many of a user's memories are read before their first call, which takes about a second."""
RETRY_SECONDS = 600
log = logging.getLogger(__name__)


class Upgrader:
    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace
        self.is_due = is_due(workspace())
        """Any thread may set it. Only the worker's, in `step`, clears it."""
        self._greeted: set[Scope] = set()
        """Unguarded: two threads that greet one user only repeat each other's work."""
        self._not_before = 0.0
        self._start_afresh()
        forks.in_child(self, Upgrader._start_afresh)

    def _start_afresh(self) -> None:
        self._steps: Iterator[int] | None = None

    def before_call(self, scope: Scope) -> None:
        """The profile of most users is then whole from the start."""
        if self.is_due and (user := scope.whole_user()) not in self._greeted:
            from winnowed.upkeep.upgrading.describing import describe_unread

            self._greeted.add(user)
            try:
                sum(describe_unread(self._workspace().scoped(user), AT_FIRST_CALL))
            except WinnowedError as error:
                log.warning("The store's upgrade is put off. %s", error)

    def step(self) -> bool:
        """Whether there was anything to do. For one thread only."""
        if not self.is_due or time.monotonic() < self._not_before:
            return False
        try:
            if self._steps is None:
                from winnowed.upkeep.upgrading.steps import steps

                log.info("Upgrading the store in the background.")
                self._steps = steps(self._workspace())
            if next(self._steps, None) is None:
                self._start_afresh()
                # Cleared first, so as not to undo what another thread sets meanwhile.
                self.is_due = False
                if is_due(self._workspace()):
                    self.is_due = True
        except Exception as error:
            unexpected = not isinstance(error, WinnowedError)
            log.warning("The store's upgrade is put off. %s", error, exc_info=unexpected)
            self._start_afresh()
            self.is_due, self._not_before = True, time.monotonic() + RETRY_SECONDS
        return True
