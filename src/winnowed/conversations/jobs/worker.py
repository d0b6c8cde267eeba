"""Takes due jobs from the store and works them, on a thread or in the foreground."""

import logging
import threading
from collections.abc import Callable

from winnowed import forks
from winnowed.config import Settings
from winnowed.conversations.jobs.retries import MAX_ATTEMPTS, lease_end, record_failure
from winnowed.domain.scope import Scope
from winnowed.domain.time import utc_now
from winnowed.errors import StoreError, WinnowedError
from winnowed.store import jobs
from winnowed.store.database import Database

POLL_SECONDS = 0.5
log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        work: Callable[[Scope, str], None],
        chore: Callable[[], bool] = lambda: False,
    ) -> None:
        """A `chore` is a little work for when no job is due. It returns whether there was any."""
        self._chore = chore
        self._database, self._settings, self._work = database, settings, work
        self._stopped = threading.Event()
        self._start_afresh()
        forks.in_child(self, Worker._lose_thread)
        self.lost_thread = False
        """Whether it was running when this process was forked, and has not been woken since."""

    def _lose_thread(self) -> None:
        self.lost_thread |= self._thread is not None
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._woken = threading.Event()
        self._starting = threading.Lock()
        """Guards `_thread`, so that there is one, and none starts after `stop`, which joins it."""
        self._thread: threading.Thread | None = None

    def has_work(self) -> bool:
        """Whether any job is open, even one that is leased or backing off."""
        with self._database.connect() as connection:
            return jobs.earliest_due(connection) is not None

    def wake(self) -> None:
        """Look for jobs now, on the background thread, which starts on first need."""
        self._woken.set()
        with self._starting:
            self.lost_thread = False
            if self._thread is None and not self._stopped.is_set():
                self._thread = threading.Thread(target=self.run, name="winnowed-jobs", daemon=True)
                self._thread.start()

    def ask_to_stop(self) -> None:
        self._stopped.set()

    def stop(self) -> None:
        """Finish the job in hand. The rest stay queued in the store."""
        with self._starting:
            self.ask_to_stop()
        self._woken.set()
        if self._thread is not None:
            self._thread.join()

    def run(self, *, until_idle: bool = False) -> int:
        """Work jobs until stopped, or until none is open. Returns how many were tried."""
        tried, last_fault = 0, None
        while not self._stopped.is_set():
            self._woken.clear()
            try:
                worked, last_fault = self._work_next(), None
                if worked:
                    tried += 1
                    continue
                if until_idle and not self.has_work():
                    break
                if not until_idle and self._chore():
                    continue
            except StoreError as error:
                if until_idle:
                    raise
                if str(error) != last_fault:
                    log.warning("Cannot reach the job queue; will keep trying. %s", error)
                last_fault = str(error)
            self._woken.wait(POLL_SECONDS)
        return tried

    def work_due(self) -> int:
        """Work the jobs that are due now, without waiting for leases or back-off."""
        return sum(iter(self._work_next, False))

    @forks.operation()
    def _work_next(self) -> bool:
        with self._database.connect() as connection:
            due = jobs.earliest_due(connection)
        if due is None or due > utc_now():
            return False
        with self._database.connect(write=True) as connection:
            job = jobs.claim(connection, utc_now(), lease_end(self._settings))
        if job is None:
            return False
        owner = Scope(job.tenant, job.user_id)
        try:
            if job.attempts >= 2 * MAX_ATTEMPTS:
                raise WinnowedError("Every worker that took this job died before it finished.")
            self._work(jobs.scope_of(job), job.id)
        except Exception as error:
            unexpected = not isinstance(error, WinnowedError)
            log.warning("Job %s failed: %s", job.id, type(error).__name__, exc_info=unexpected)
            record_failure(self._database, owner, job.id, error)
        return True
