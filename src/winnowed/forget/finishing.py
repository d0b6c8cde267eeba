"""What follows an erasure's commit: copies outside the tables go, and search is made whole."""

from collections.abc import Mapping

from winnowed.indexing.analysis import packed_meaning
from winnowed.store import entries, messages
from winnowed.store.transaction import in_chunks
from winnowed.upkeep.refreshing import refresh_derived
from winnowed.upkeep.upgrading.describing import describe_memories
from winnowed.workspace import Workspace
from winnowed.write.abridging import texts_to_embed

_TEXTS_IN_A_WRITE = 200


def finish(
    workspace: Workspace, unembedded: Mapping[str, str], *, everything: bool = False
) -> None:
    """The files are cleared even if a step before fails."""
    try:
        try:
            refresh_derived(workspace)
            _embed(workspace, unembedded)
            if reworded := [id for id in unembedded if id.startswith("mem_")]:
                describe_memories(workspace, reworded)
        finally:
            workspace.resources.erase_notes(workspace, everything)
    finally:
        workspace.purge(wait=True)


def _embed(workspace: Workspace, texts: Mapping[str, str]) -> None:
    """Give vectors to the entries that were cut, unless they have changed again."""
    for ids in in_chunks(texts, _TEXTS_IN_A_WRITE):
        with workspace.read() as tx:
            read = {id: texts[id] for id in ids} | texts_to_embed(messages.by_keys(tx, ids))
        meanings = dict(zip(read, workspace.encoder.encode(list(read.values())), strict=True))
        with workspace.write() as tx:
            same = [id for id, card in entries.cards(tx, ids).items() if card.text == texts[id]]
            entries.set_packed(tx, {id: packed_meaning(read[id], meanings[id]) for id in same})
