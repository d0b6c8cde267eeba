"""Make a user's search entries of every kind again, from the records as they stand."""

from collections.abc import Callable

from winnowed.domain.passages import Passage
from winnowed.episodes.writing import stored_passages
from winnowed.indexing.analysis import packed_meaning
from winnowed.indexing.searchable import index_passages
from winnowed.recall.rebuild import rebuild_entries
from winnowed.store import entries, integrity, payloads
from winnowed.store.transaction import Transaction, in_chunks
from winnowed.upkeep.refreshing import refresh_derived
from winnowed.upkeep.upgrading.describing import describe_all
from winnowed.workspace import Workspace

_BATCH = 64


def reindex(workspace: Workspace, *, keep_memory_vectors: bool = False) -> None:
    with workspace.write() as tx:
        entries.remove(tx, integrity.stray_entries(tx))
        integrity.mark_passages_stale(tx)
    rebuild_entries(workspace, keep_memory_vectors=keep_memory_vectors)
    describe_all(workspace)
    _index(workspace, stored_passages, by_word=True)
    _index(workspace, payloads.all_passages, by_word=False)
    refresh_derived(workspace)


def _index(
    workspace: Workspace, find: Callable[[Transaction], list[Passage]], *, by_word: bool
) -> None:
    """`by_word` also keeps each word's meaning, as the first indexing of that kind does."""
    with workspace.read() as tx:
        found = find(tx)
    meanings = {}
    for batch in in_chunks(found, _BATCH):
        encoded = workspace.encoder.encode([each.text for each in batch])
        for each, one in zip(batch, encoded, strict=True):
            meanings[each.id] = packed_meaning(each.text, one if by_word else one.pool())
    texts = {each.id: each.text for each in found}
    with workspace.write() as tx:
        # Read again under the lock: what was forgotten meanwhile must not come back.
        current = [each for each in find(tx) if texts.get(each.id) == each.text]
        index_passages(tx, current, {})
        entries.set_packed(tx, {each.id: meanings[each.id] for each in current})
