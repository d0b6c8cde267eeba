"""Carry out a plan in one transaction, through every table that could hold the text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.lifecycle import derived, traces
from winnowed.lifecycle.forget.cuts import cut_out
from winnowed.lifecycle.forget.labels import erase_labels
from winnowed.lifecycle.forget.payloads import mention_test
from winnowed.lifecycle.forget.plans import Plan
from winnowed.store import (
    decisions,
    entries,
    jobs,
    memories,
    messages,
    metadata,
    payloads,
    receipts,
)
from winnowed.store.derived import whole_user
from winnowed.store.schema import core, user_tables
from winnowed.store.schema.memories import memories as memory_table
from winnowed.store.transaction import Transaction, in_chunks

# These hold no text, and outlive a user: the digests that keep forgotten messages from coming
# back, the revision that caches follow, and the folders of notes that are erased afterwards.
_OUTLIVING = ("scopes", "forgotten", "withdrawals", "note_folders")


def carry_out(tx: Transaction, plan: Plan) -> list[Message]:
    """Returns the messages that have text left, which need new vectors."""
    tx = whole_user(tx)
    memory_ids = [memory.id for memory in plan.memories]
    fragments = [memory.text for memory in plan.memories] + [
        plan.messages[key].text[start:end] for key, cuts in plan.cuts.items() for start, end in cuts
    ]
    derived.erase_derived(tx, list(plan.cuts), memory_ids, fragments, plan.names)
    traces.erase_derived(tx, memory_ids)
    receipts.erase_replies(tx)
    payloads.erase_messages(tx, list(plan.messages.values()))
    decisions.erase(tx, memory_ids, plan.cuts)
    jobs.restart_open(tx)

    _relink(tx, plan.memories, revive=plan.as_if_unsaid)
    memories.erase(tx, memory_ids)
    entries.remove(tx, [*memory_ids, *plan.cuts])
    messages.mark_forgotten(tx, plan.cuts)
    left = [replace(m, text=cut_out(m.text, plan.cuts[m.key])) for m in plan.messages.values()]
    emptied = {m.key for m in left if not any(letter.isalnum() for letter in m.text)}
    messages.set_visibility(tx, emptied, "erased")
    _uncite(tx, emptied)
    shortened = [message for message in left if message.key not in emptied]
    for message in shortened:
        tx.update(core.messages, core.messages.c.key == message.key, text=message.text)
    searchable = [message for message in shortened if message.visibility == "visible"]
    entries.index_messages(tx, searchable, {})
    if not plan.as_if_unsaid and (plan.memories or plan.names):
        erase_labels(tx, mention_test(plan), in_tags=bool(plan.names))
    metadata.sweep(tx)
    return searchable


def erase_user(tx: Transaction) -> None:
    keys = [row.key for row in tx.rows(tx.select(core.messages, core.messages.c.key))]
    messages.mark_forgotten(tx, keys)
    traces.erase_derived(tx, [])
    receipts.erase_replies(tx)
    for table in user_tables():
        if table.name not in _OUTLIVING:
            tx.delete(table)
    entries.clear(tx)


def _relink(tx: Transaction, erased: Sequence[Memory], *, revive: bool) -> None:
    """Mend the chains of versions that lose a link."""
    gone = {memory.id: memory for memory in erased}
    replaced = [
        memory
        for chunk in in_chunks(gone)
        for memory in memories.find(tx, memory_table.c.superseded_by.in_(chunk))
        if memory.id not in gone
    ]
    mended = [_skipping(memory, gone, revive=revive) for memory in replaced]
    memories.save(tx, mended)
    entries.index_memories(tx, mended, {})


def _skipping(memory: Memory, gone: Mapping[str, Memory], *, revive: bool) -> Memory:
    for _ in gone:
        if (successor := gone.get(memory.superseded_by or "")) is None:
            break
        memory = replace(memory, superseded_by=successor.superseded_by)
        if revive and memory.status == "superseded" and successor.superseded_by:
            memory = replace(memory, valid_to=successor.valid_to)
        elif revive and memory.status == "superseded":
            memory = replace(memory, status="active", valid_to=None)
    return memory


def _uncite(tx: Transaction, erased_keys: set[str]) -> None:
    """A memory that was also said elsewhere stays, on its other sources."""
    citing = memories.ids_citing(tx, erased_keys)
    for memory_id, sources in memories.sources_of(tx, citing).items():
        keys = {source.message_key for source in sources} & erased_keys
        memories.remove_sources(tx, memory_id, keys)
    entries.index_memories(tx, memories.by_ids(tx, citing), {})
