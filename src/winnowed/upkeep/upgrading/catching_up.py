"""Read again the text that waited for the multilingual model, in small steps that each commit."""

from collections.abc import Iterator

from winnowed.indexing.analysis import packed_meaning
from winnowed.store import entries, unread, waiting
from winnowed.store.index.layout import MEMORY, MESSAGE
from winnowed.upkeep.rereading import reread_session
from winnowed.upkeep.upgrading.describing import describe_memories
from winnowed.workspace import Workspace

_BATCH, _LONGEST = 32, 32_000


def catch_up(workspace: Workspace) -> Iterator[int]:
    """For one user. Yields how many entries each step looked at. Doing it twice does no harm."""
    with workspace.read() as tx:
        if (revisions := waiting.revisions(tx)) is None:
            return
    workspace.languages.load()
    foreign: dict[str, int | None] = {}
    after = ""
    while True:
        with workspace.read() as tx:
            rows = waiting.entries_since(tx, revisions.first, after, _BATCH)
        if not rows:
            break
        own = [row for row in rows if workspace.languages.is_foreign(row.text)]
        encodings = workspace.encoder.encode([row.text[:_LONGEST] for row in own])
        packed = {
            row.id: packed_meaning(row.text, each if row.by_word else each.pool())
            for row, each in zip(own, encodings, strict=True)
        }
        with workspace.write() as tx:
            # What was forgotten meanwhile must not get a vector again.
            entries.set_packed(tx, {id: packed[id] for id in waiting.unchanged(tx, own)})
        foreign |= {row.id: row.kind for row in own}
        after = rows[-1].id
        yield len(rows)
    memories = [id for id, kind in foreign.items() if kind == MEMORY]
    with workspace.write() as tx:
        unread.mark(tx, memories, is_read=False)
        places = waiting.first_places(tx, [id for id, kind in foreign.items() if kind == MESSAGE])
    describe_memories(workspace, memories)
    for session_id, position in places.items():
        yield from reread_session(workspace, session_id, position)
    with workspace.write() as tx:
        waiting.clear(tx, revisions)
