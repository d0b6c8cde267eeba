"""Give stored memories what the reader finds in them. Their words and standing stay as they are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from winnowed.domain.entities import OWNER
from winnowed.domain.findings import Candidate
from winnowed.domain.memory import Ending, Form, Memory
from winnowed.domain.scoring import STATED_DIRECTLY
from winnowed.domain.time import utc_now
from winnowed.indexing.searchable import index_memories
from winnowed.store import changes, entities, memories, unread
from winnowed.store.transaction import Transaction, in_chunks
from winnowed.workspace import Workspace
from winnowed.write.entities import link_entities
from winnowed.write.extraction import describe
from winnowed.write.reconcile.withdrawing import fingerprint

_BATCH = 16


def describe_all(workspace: Workspace) -> None:
    """Every memory of the user's that lacks its topic, attribute or form."""
    with workspace.read() as tx:
        ids = dict.fromkeys([*unread.ids(tx), *unread.without_topics(tx)])
    describe_memories(workspace, ids)


def describe_memories(workspace: Workspace, ids: Iterable[str]) -> None:
    for batch in in_chunks(ids, _BATCH):
        _describe(workspace, batch)


def describe_unread(workspace: Workspace, limit: int | None = None) -> Iterator[int]:
    """Yields the size of each batch, once it is written."""
    with workspace.read() as tx:
        ids = unread.ids(tx, limit)
    for batch in in_chunks(ids, _BATCH):
        _describe(workspace, batch)
        yield len(batch)


def _describe(workspace: Workspace, ids: Sequence[str]) -> None:
    with workspace.read() as tx:
        said = {row.id: row.wording for row in memories.gists(tx, ids)}
    described = describe(workspace, list(said.values()), utc_now())
    read = {id: candidate for id, (candidate, _) in zip(said, described, strict=True)}
    with workspace.write() as tx:
        # Read again under the lock: what was forgotten meanwhile must not come back.
        rows = [r for r in memories.gists(tx, said) if r.wording == said[r.id]]
        _fill_in(tx, [row.id for row in rows if not row.is_read], read)
        topics = {row.id: read[row.id].topic for row in rows}
        index_memories(tx, memories.by_ids(tx, topics), {}, topics)


def _fill_in(tx: Transaction, ids: Sequence[str], read: Mapping[str, Candidate]) -> None:
    stored = memories.by_ids(tx, ids)
    touched = changes.on_memories(tx, ids)
    filled = [_with_reading(each, read[each.id], touched[each.id]) for each in stored]
    memories.save(tx, filled)
    unread.mark(tx, ids, is_read=True)
    # One that is in the graph stays as it is there, since somebody may have merged or split it.
    linked = {row.memory_id for row in entities.mentions_in(tx, ids)}
    link_entities(tx, [(m, read[m.id]) for m in filled if m.id not in linked], utc_now())
    for memory in (each for each in stored if each.status == "withdrawn"):
        mark = fingerprint(read[memory.id].statement, memory.speaker)
        for touch in touched[memory.id]:
            if touch.kind == "withdraw" and not touch.is_undone:
                changes.add_fingerprint(tx, touch.change_id, mark, memory.agent_id, memory.project)


def _with_reading(memory: Memory, read: Candidate, touched: Sequence[changes.Touch]) -> Memory:
    return replace(
        memory,
        attribute=read.attribute,
        form=_form(memory, read),
        hedged=read.strength < STATED_DIRECTLY,
        subject=memory.speaker or OWNER if read.subject == OWNER else read.subject,
        ending=memory.ending or _ending(memory, touched),
    )


def _form(memory: Memory, read: Candidate) -> Form:
    """Nothing becomes an instruction, or stops being one, by being read out of its context."""
    if memory.category == "instruction":
        return "rule"
    return "state" if read.form == "rule" else read.form


def _ending(memory: Memory, touched: Sequence[changes.Touch]) -> Ending | None:
    if memory.status != "superseded":
        return None
    if memory.valid_to != memory.valid_from:
        return "changed"
    edits = (each for each in touched if each.kind == "update" and not each.is_undone)
    return "edited" if any("status" in each.after for each in edits) else None
