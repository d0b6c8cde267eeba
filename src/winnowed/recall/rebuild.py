"""Make search entries again from the records that they index."""

from collections.abc import Mapping

from winnowed.indexing.searchable import index_memories, index_messages
from winnowed.nlp.runtime.encoder import Encoder, Encoding
from winnowed.store import entries, integrity, memories, messages
from winnowed.store.transaction import in_chunks
from winnowed.workspace import Workspace
from winnowed.write.abridging import texts_to_embed

_BATCH = 200


def rebuild_entries(workspace: Workspace, *, keep_memory_vectors: bool = False) -> int:
    """Index the user's messages and memories again, and drop entries whose record is gone.

    Returns how many entries were written. Episodes, artifacts and documents are left as they are.
    """
    workspace = workspace.scoped(workspace.scope.whole_user())
    with workspace.read() as tx:
        keys, ids = integrity.indexable_messages(tx), memories.all_ids(tx)
    for batch in in_chunks(keys, _BATCH):
        _rebuild_messages(workspace, batch)
    for batch in in_chunks(ids, _BATCH):
        _rebuild_memories(workspace, batch, keep_memory_vectors)
    with workspace.write() as tx:
        entries.remove(tx, integrity.entries_of_the_erased(tx))
        entries.reset_indexes(tx)
    return len(keys) + len(ids)


def _rebuild_messages(workspace: Workspace, keys: list[str]) -> None:
    with workspace.read() as tx:
        texts = texts_to_embed(messages.by_keys(tx, keys))
    encodings = _encode(workspace.encoder, texts)
    with workspace.write() as tx:
        # Read again under the lock: what was forgotten meanwhile must not come back.
        current = messages.by_keys(tx, keys)
        index_messages(tx, current, encodings)
        entries.set_hidden(tx, [said.key for said in current if said.visibility != "visible"], True)


def _rebuild_memories(workspace: Workspace, ids: list[str], keep_vectors: bool) -> None:
    with workspace.read() as tx:
        kept = entries.packed_meanings(tx, ids) if keep_vectors else {}
        texts = {each.id: each.text for each in memories.by_ids(tx, ids) if each.id not in kept}
    encodings = _encode(workspace.encoder, texts)
    with workspace.write() as tx:
        index_memories(tx, memories.by_ids(tx, ids), encodings)


def _encode(encoder: Encoder, texts: Mapping[str, str]) -> dict[str, Encoding]:
    return dict(zip(texts, encoder.encode(list(texts.values())), strict=True))
