"""Runs operations in this process, against SQLite or Postgres."""

from collections.abc import Mapping
from typing import Any

from winnowed import config, forks
from winnowed.api.operation import Operation
from winnowed.blas import single_threaded_blas
from winnowed.config import Settings
from winnowed.conversations.jobs.worker import Worker
from winnowed.domain.scope import Scope
from winnowed.errors import ConfigError, StoreError
from winnowed.nlp.languages import Languages
from winnowed.notes import erase_notes, keep_in_step
from winnowed.store import encoders
from winnowed.store.database import Database
from winnowed.store.index import IndexCache, Keeper
from winnowed.store.opening import open_database
from winnowed.upkeep.upgrading.pacing import Upgrader
from winnowed.workspace import EncoderChangedError, Resources, Workspace


class Engine:
    @forks.operation()
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._closed = False
        self._notes_read: set[Scope] = set()
        """Unguarded: two threads that meet one user at once only scan the folder twice."""
        database = open_database(settings.store, settings.timeout)
        try:
            encoder_name = _agree_on_encoder(database, settings.encoder)
        except BaseException:
            database.close()
            raise
        self.worker = Worker(database, settings, self._work, self._upgrade_a_little)
        indexes = IndexCache(settings.index_entries, database.folder)
        self.resources = Resources(
            settings,
            database,
            indexes,
            Keeper(database, indexes, settings.snapshot_entries),
            encoder_name,
            self._wake_worker,
            self._look_for_chores,
            erase_notes,
        )
        self.upgrader = Upgrader(lambda: self.workspace(Scope()))
        if settings.background and (self.upgrader.is_due or self.worker.has_work()):
            self.worker.wake()
        if settings.multilingual == "ahead":
            self.workspace(Scope()).languages.fetch_ahead()

    def workspace(self, scope: Scope) -> Workspace:
        languages = Languages(self.settings, self._look_for_chores)
        return Workspace(self.resources, scope, self.resources.encoder_name, languages)

    def call(self, operation: Operation, scope: Scope, arguments: Mapping[str, Any]) -> Any:
        """Run an operation on arguments that it has checked."""
        return self.run(operation, self.workspace(scope), arguments)

    @forks.operation()
    @single_threaded_blas()
    def run(self, operation: Operation, workspace: Workspace, arguments: Mapping[str, Any]) -> Any:
        if self._closed:
            raise StoreError("This brain is closed. Open a new one.")
        if self.worker.lost_thread:
            self._wake_worker()
        self.upgrader.before_call(workspace.scope)
        try:
            return self._run(operation, workspace, arguments)
        except EncoderChangedError:
            if operation.writes:
                raise
            return self._run(operation, workspace.renewed(), arguments)

    def _run(self, operation: Operation, workspace: Workspace, arguments: Mapping[str, Any]) -> Any:
        if operation.syncs_notes or not self.settings.notes:
            return _perform(operation, workspace, arguments)
        if (user := workspace.scope.whole_user()) not in self._notes_read:
            self._notes_read.add(user)
            self._update_notes(workspace, "open", first=True)
        result = _perform(operation, workspace, arguments)
        if operation.has_written(result):
            self._update_notes(workspace, operation.name)
        return result

    def close(self) -> None:
        self._closed = True
        self.worker.stop()
        self.resources.keeper.close()
        self.resources.database.close()

    @single_threaded_blas()
    def _work(self, scope: Scope, job_id: str) -> None:
        from winnowed.conversations.deriving import work_job

        work_job(self.workspace(scope), job_id)
        self._update_notes(self.workspace(scope), "extract")

    @forks.operation()
    def _upgrade_a_little(self) -> bool:
        if not self.upgrader.is_due:
            return False
        with single_threaded_blas():
            return self.upgrader.step()

    def _update_notes(self, workspace: Workspace, reason: str, *, first: bool = False) -> None:
        if self.settings.notes:
            keep_in_step(workspace, reason, first=first)

    def _look_for_chores(self) -> None:
        if not self._closed:
            self.upgrader.is_due = True
            self._wake_worker()

    def _wake_worker(self) -> None:
        if self.settings.background:
            self.worker.wake()


def _perform(operation: Operation, workspace: Workspace, arguments: Mapping[str, Any]) -> Any:
    result = operation.function(workspace, **arguments)
    if operation.refreshes:
        from winnowed.upkeep.refreshing import refresh_derived

        refresh_derived(workspace)
    return result


def _agree_on_encoder(database: Database, asked: str | None) -> str:
    """Vectors from two encoders cannot be compared, so a store has one until it is converted."""
    with database.connect() as connection:
        recorded = encoders.recorded(connection)
    stored = recorded.present
    is_newly_chosen = asked == stored and asked in config.FORMER_ENCODERS and not recorded.is_chosen
    if stored is None or is_newly_chosen:
        with database.connect(write=True) as connection:
            encoders.hold_writers(connection)
            stored = encoders.recorded(connection).present or asked or config.DEFAULT_ENCODER
            if asked in (None, stored):
                encoders.record(connection, stored, is_chosen=asked is not None)
    if asked not in (None, stored):
        raise ConfigError(
            f"{database.name} was embedded with {stored}, not {asked}. Leave the encoder unset, "
            f"or convert the store with `winnowed reembed {asked}`."
        )
    return stored
