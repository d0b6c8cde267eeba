"""Everything that an operation works with, for one scope."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from winnowed import forks
from winnowed.config import OWN_ENCODER, Settings
from winnowed.domain.scope import Scope
from winnowed.errors import ConflictError, ModelError
from winnowed.indexing.analysis import packed_meaning
from winnowed.locks import ModelUnderLockError
from winnowed.nlp import checker, judge, teller
from winnowed.nlp.deberta import load_model, upper_files
from winnowed.nlp.encoders import encoder_named
from winnowed.nlp.languages import Languages
from winnowed.nlp.runtime.encoder import Encoder
from winnowed.nlp.runtime.reranker import Reranker, load_reranker
from winnowed.store import encoders, entries, waiting
from winnowed.store.database import Database
from winnowed.store.transaction import Transaction

if TYPE_CHECKING:
    from winnowed.nlp.reader import Reader
    from winnowed.store.index import IndexCache, Keeper, ScopeIndex

R = TypeVar("R")

MOST_TRIES = 12
"""At a write for which other writers keep raising new questions."""
_LONGEST_EMBEDDED = 32_000
log = logging.getLogger(__name__)


class EncoderChangedError(ConflictError):
    """A query was encoded just before the store changed its encoder. The engine asks again."""


@dataclass(slots=True)
class Resources:
    """What all the scopes of one engine share."""

    settings: Settings
    database: Database
    indexes: "IndexCache"
    keeper: "Keeper"
    encoder_name: str
    """The store's, as last seen by any thread. It may be stale, so writes and searches check it."""
    wake_worker: Callable[[], None]
    look_for_chores: Callable[[], None]
    erase_notes: "Callable[[Workspace, bool], None]"
    """Clears what was erased, or everything, out of the folders of notes."""


@dataclass(frozen=True, slots=True)
class Workspace:
    resources: Resources
    scope: Scope
    encoder_name: str
    """One operation keeps to one encoder, even if the store is converted under it."""
    languages: Languages

    @property
    def settings(self) -> Settings:
        return self.resources.settings

    @property
    def database(self) -> Database:
        return self.resources.database

    @property
    def encoder(self) -> Encoder:
        return self.load_encoder(self.encoder_name)

    def load_encoder(self, name: str) -> Encoder:
        return self.languages.routed(encoder_named(name, self.settings))

    @property
    def reader_base(self) -> Encoder:
        """The encoder that the reader builds on: the store's own, where that is the default."""
        return self.encoder if self.encoder.has_trunk else self.load_encoder(OWN_ENCODER)

    @property
    def reader(self) -> "Reader":
        from winnowed.nlp.reader import load_reader

        return load_reader(cache=self.settings.model_cache, threads=self.settings.threads)

    @property
    def teller(self) -> teller.Teller:
        return teller.Teller(load_model(self.settings, teller.WEIGHTS))

    @property
    def checker(self) -> checker.Checker:
        return checker.Checker(load_model(self.settings, checker.WEIGHTS))

    @property
    def reranker(self) -> Reranker:
        settings = self.settings
        return load_reranker(
            settings.reranker, cache=settings.model_cache, threads=settings.threads
        )

    def load_models(self) -> None:
        """Fetch and convert them ahead, and load those that every write needs."""
        with forks.step():
            self.encoder.encode_query("ready")
            _ = self.reader_base, self.reader.layers(), load_model(self.settings, judge.WEIGHTS)
            for trained in (teller.WEIGHTS, checker.WEIGHTS, None):
                upper_files(self.settings, trained)
            self.languages.load()

    def read(self) -> AbstractContextManager[Transaction]:
        return self.database.read(self.scope)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """A transaction that holds the user's write lock. Run models before it, not in it."""
        with self.database.write(self.scope) as tx:
            stored = encoders.in_use(tx)
            yield tx
            # The store changed its encoder after this write's vectors were made.
            is_overtaken = tx.is_open and stored not in (None, self.encoder_name)
            owes_vectors = is_overtaken and encoders.drop_just_written(tx)
            if self.languages.met_unread and tx.is_open:
                waiting.mark(tx)
            has_grown = tx.is_open and self.resources.keeper.note_write(tx)
        if has_grown:
            self.resources.keeper.request(self.scope)
        if stored and is_overtaken:
            self.resources.encoder_name = stored
            if owes_vectors:
                replace(self, encoder_name=stored).embed_owed()
        if self.languages.met_unread and self.languages.is_at_hand():
            self.languages.look_again()

    def commit(
        self, work: Callable[[Transaction], R], rehearse: Callable[[Transaction], object]
    ) -> R:
        """Do `work` in a write, with answers that the models gave before it.

        Where it needs one more, it is rolled back and tried again, after `rehearse` has asked for
        what is missing in a transaction that only reads.
        """
        for _ in range(MOST_TRIES):
            try:
                with self.write() as tx:
                    return work(tx)
            except ModelUnderLockError as error:
                unanswered = error
            with self.read() as tx:
                rehearse(tx)
        raise ConflictError(
            "Other writers kept changing what this depends on, so nothing was done. Try again."
        ) from unanswered

    def index(self, tx: Transaction | None = None) -> "ScopeIndex":
        """The user's search index, caught up with all that has been committed."""
        with nullcontext(tx) if tx else self.read() as reading:
            index = self.resources.indexes.current(reading)
        self.resources.keeper.note_search(self.scope, index)
        return index

    def purge(self, *, wait: bool = False) -> None:
        """After an erasure, clear it out of the store's files."""
        try:
            self.resources.keeper.purge(self.scope)
        finally:
            self.database.purge(wait=wait)

    def check_encoder(self, index: "ScopeIndex") -> None:
        """Before a query's vector meets the index. Hold its lock."""
        if index.encoder not in (None, self.encoder_name):
            self.resources.encoder_name = index.encoder or self.encoder_name
            raise EncoderChangedError(f"The store now uses {index.encoder}. Try again.")

    def renewed(self) -> "Workspace":
        return replace(self, encoder_name=self.resources.encoder_name)

    def embed_owed(self) -> None:
        """Give vectors to the entries that lost theirs to a change of encoder.

        Their write is committed, so a missing model does not fail it.
        """
        while True:
            with self.read() as tx:
                if not (rows := encoders.owed(tx)):
                    return
            try:
                encodings = self.encoder.encode([row.text[:_LONGEST_EMBEDDED] for row in rows])
            except ModelError as error:
                log.warning("Until `winnowed doctor`, some text is found only by words. %s", error)
                return
            packed = {
                row.id: packed_meaning(row.text, each if row.by_word else each.pool())
                for row, each in zip(rows, encodings, strict=True)
            }
            with self.write() as tx:
                entries.set_packed(tx, {id: packed[id] for id in waiting.unchanged(tx, rows)})

    def scoped(self, scope: Scope) -> "Workspace":
        return replace(self, scope=scope)
