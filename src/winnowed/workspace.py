"""Everything that an operation works with, for one scope."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from winnowed.config import DEFAULT_ENCODER, Settings
from winnowed.domain.scope import Scope
from winnowed.errors import ConfigError
from winnowed.models.encoder import Encoder, load_encoder
from winnowed.store.database import Database, stored_encoder
from winnowed.store.transaction import Transaction

if TYPE_CHECKING:
    from winnowed.nlp.judge import Judge
    from winnowed.nlp.reader import Reader
    from winnowed.store.index import IndexCache, ScopeIndex


@dataclass(slots=True)
class Resources:
    """What all the scopes of one engine share."""

    settings: Settings
    database: Database
    indexes: "IndexCache"
    encoder_name: str
    wake_worker: Callable[[], None]


@dataclass(frozen=True, slots=True)
class Workspace:
    resources: Resources
    scope: Scope

    @property
    def settings(self) -> Settings:
        return self.resources.settings

    @property
    def database(self) -> Database:
        return self.resources.database

    @property
    def encoder(self) -> Encoder:
        name, settings = self.resources.encoder_name, self.settings
        return load_encoder(name, cache=settings.model_cache, threads=settings.threads)

    @property
    def reader_base(self) -> Encoder:
        """The encoder that the reader builds on: the store's own, where that is the default."""
        settings = self.settings
        if self.encoder.has_trunk:
            return self.encoder
        base = load_encoder(
            settings.reader_base, cache=settings.model_cache, threads=settings.threads
        )
        if not base.has_trunk:
            raise ConfigError(f"`reader_base` must be a copy of {DEFAULT_ENCODER}. Unset it.")
        return base

    @property
    def reader(self) -> "Reader":
        from winnowed.nlp.reader import load_reader

        return load_reader(cache=self.settings.model_cache, threads=self.settings.threads)

    @property
    def judge(self) -> "Judge":
        from winnowed.nlp.judge import load_judge

        settings = self.settings
        return load_judge(settings.judge_base, cache=settings.model_cache, threads=settings.threads)

    def read(self) -> AbstractContextManager[Transaction]:
        return self.database.read(self.scope)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction that holds the user's write lock. Run models before it, not in it."""
        with self.database.write(self.scope) as tx:
            if (stored := stored_encoder(tx.connection)) != self.resources.encoder_name:
                raise ConfigError(
                    f"The store was embedded anew with {stored} while this brain was open. "
                    "Open it again."
                )
            yield tx

    def index(self, tx: Transaction | None = None) -> "ScopeIndex":
        """The user's search index, caught up with all that has been committed."""
        if tx is not None:
            return self.resources.indexes.current(tx)
        with self.read() as reading:
            return self.resources.indexes.current(reading)

    def scoped(self, scope: Scope) -> "Workspace":
        return replace(self, scope=scope)
