"""Carry out a plan in one transaction, through every table that could hold the text."""

from collections.abc import Mapping
from dataclasses import replace

from winnowed.documents.passages import passage_of
from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.forget.plan import ErasurePlan
from winnowed.forget.spans import blanked
from winnowed.indexing.names import rebuild_names
from winnowed.indexing.searchable import index_memories, index_messages, index_passages
from winnowed.store import (
    artifacts,
    consolidation,
    decisions,
    documents,
    drift,
    entities,
    entries,
    episodes,
    erasure,
    imports,
    jobs,
    memories,
    messages,
    metadata,
    notes,
    pages,
    payloads,
    receipts,
    snapshots,
    tables,
)
from winnowed.store.derived import invalidate, whole_user
from winnowed.store.transaction import Transaction
from winnowed.text.terms import fold
from winnowed.write.abridging import texts_to_embed


def carry_out(tx: Transaction, plan: ErasurePlan) -> dict[str, str]:
    """Returns the texts, by id, of the search entries that have lost their vectors."""
    tx = whole_user(tx)
    clear_copies(tx)
    jobs.restart_open(tx)
    changed = (*plan.memories.values(), *plan.mended.values())
    invalidate(tx, {*plan.cuts, *(s.message_key for memory in changed for s in memory.sources)})
    episodes.blank(tx, plan.stale_episodes, "stale")
    episodes.blank(tx, plan.episodes, "erased")
    decisions.erase(tx, plan.decisions, plan.memories, plan.cuts)
    _change_artifacts(tx, plan)
    _change_documents(tx, plan)
    texts = _change_memories(tx, plan) | _change_messages(tx, plan) | _change_payloads(tx, plan)
    metadata.sweep(tx)
    if plan.keeps_out:
        imports.erase_names(tx, plan.imports)
    return texts


def clear_copies(tx: Transaction) -> None:
    """Drop kept replies, and mark notes and snapshots, so that another process can finish them."""
    receipts.erase_replies(tx)
    notes.count_erasure(tx)
    snapshots.spoil(tx)


def erase_user(tx: Transaction) -> None:
    messages.mark_forgotten(tx, messages.all_keys(tx))
    clear_copies(tx)
    tables.erase_user(tx)
    entries.clear(tx)


def _change_memories(tx: Transaction, plan: ErasurePlan) -> dict[str, str]:
    if not plan.memories and not plan.mended:
        return {}
    before = {memory.id: memory for memory in memories.by_ids(tx, plan.mended)}
    reworded = {id: m.text for id, m in plan.mended.items() if m.text != before[id].text}
    for id, memory in plan.mended.items():
        if memory.sources != before[id].sources:
            memories.remove_sources(tx, id, {source.message_key for source in before[id].sources})
            memories.add_sources(tx, ((id, source) for source in memory.sources))
    for id, text in reworded.items():
        memories.drop_statement(tx, id)
        said = fold(f"{text} {before[id].speaker or ''}")
        named = entities.mentions_in(tx, [id])
        unnamed = [each.entity_id for each in named if fold(each.name) not in said]
        entities.unmention(tx, id, unnamed)
        rebuild_names(tx, unnamed)

    earlier = memories.by_ids(
        tx, set(erasure.predecessors(tx, plan.memories)) - plan.memories.keys()
    )
    changed = plan.mended | {m.id: _relinked(plan.mended.get(m.id, m), plan) for m in earlier}
    memories.save(tx, changed.values())
    pages.erase_topics(tx, plan.memories)
    drift.erase_words(tx)
    consolidation.unmark_examined(tx, [*plan.memories, *reworded])
    losing = {mention.entity_id for mention in entities.mentions_in(tx, plan.memories)}
    entities.unlink(tx, plan.memories)
    rebuild_names(tx, losing)
    memories.erase(tx, plan.memories)
    entries.remove(tx, [*plan.memories, *reworded])
    index_memories(tx, changed.values(), {})
    return reworded


def _relinked(memory: Memory, plan: ErasurePlan) -> Memory:
    """Mend a chain of versions that loses a link."""
    gone: Mapping[str, Memory] = plan.memories
    for _ in gone:
        if (successor := gone.get(memory.superseded_by or "")) is None:
            break
        was_absorbed = memory.valid_to == memory.valid_from and successor.id in plan.unmerged
        holds = memory.status == "superseded" and (successor.id in plan.unsaid or was_absorbed)
        memory = replace(memory, superseded_by=successor.superseded_by)
        if holds and successor.superseded_by:
            memory = replace(memory, valid_to=successor.valid_to)
        elif holds:
            memory = replace(memory, status="active", valid_to=None)
    return memory


def _change_messages(tx: Transaction, plan: ErasurePlan) -> dict[str, str]:
    emptied = {key for key in plan.cuts if plan.empties(key)}
    staying = sorted({*plan.cuts, *plan.metadata} - emptied)
    # One that still waits for its job may yet prove to be off the record.
    indexed = entries.cards(tx, staying)
    messages.mark_forgotten(tx, plan.cuts if plan.keeps_out else ())
    messages.set_visibility(tx, emptied, "erased")
    entries.remove(tx, plan.cuts)
    left = []
    for message in messages.by_keys(tx, staying):
        text = blanked(message.text, plan.cuts.get(message.key, ()))
        labels = plan.metadata.get(message.key, message.metadata)
        messages.rewrite(tx, message := replace(message, text=text, metadata=labels))
        left += [message] if message.key in indexed else []
    index_messages(tx, left, {})
    entries.set_hidden(tx, [each.key for each in left if each.visibility != "visible"], True)
    erasure.unmention_artifacts(tx, emptied)
    embedded = texts_to_embed(each for each in left if each.key in plan.cuts)
    return {each.key: each.text for each in left if each.key in embedded}


def _change_artifacts(tx: Transaction, plan: ErasurePlan) -> None:
    roots = artifacts.roots_of(tx, plan.artifacts)
    # Every episode that touched a chain may quote its title.
    mentions = artifacts.mentions_of(tx, artifacts.version_ids(tx, roots))
    invalidate(tx, {mention.message_key for mention in mentions})
    artifacts.unindex(tx, roots)
    artifacts.erase(tx, [id for id, kept in plan.artifacts.items() if kept is None])
    for kept in filter(None, plan.artifacts.values()):
        artifacts.rewrite(tx, kept)


def _change_documents(tx: Transaction, plan: ErasurePlan) -> None:
    entries.remove(tx, plan.chunks)
    for chunk in plan.chunks.values():
        documents.rewrite_chunk(tx, chunk)
    for id, kept in plan.documents.items():
        if kept is None:
            documents.erase(tx, id)
            continue
        documents.rewrite(tx, kept)
        current = documents.indexed_chunks(tx, id)
        index_passages(tx, [passage_of(kept, chunk) for chunk in current], {})


def _change_payloads(tx: Transaction, plan: ErasurePlan) -> dict[str, str]:
    payloads.erase(tx, [id for id, kept in plan.payloads.items() if kept is None])
    texts: dict[str, str] = {}
    for id, before in payloads.by_ids(tx, plan.payloads).items():
        kept = replace(plan.payloads[id] or before, version=new_id("ver"))
        payloads.rewrite(tx, kept)
        entries.remove(tx, payloads.entry_ids(id, len(before.passages)))
        passages = payloads.passages_of(kept)
        index_passages(tx, passages, {})
        texts |= {passage.id: passage.text for passage in passages}
    return texts
