"""Forgetting inside the tags and metadata of records that stay, such as a chat's title."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from winnowed.domain.erasure import Link, RecordKind
from winnowed.domain.memory import Memory
from winnowed.forget.plan import ErasurePlan, Finder
from winnowed.store import erasure, imports, memories
from winnowed.store.transaction import Transaction
from winnowed.text.terms import fold

Test = Callable[[str], bool]


def place_of(memory: Memory) -> str:
    return memory.session_id or memory.id


def label_test(
    plan: ErasurePlan, finder: Finder, kind: RecordKind, id: str, place: str, link: Link
) -> Test:
    """Whether a label of this record is to go. One that only may be is listed."""
    return lambda text: bool(plan.sift(kind, id, link, text, finder.in_label(text, place)))


def plan_labels(tx: Transaction, plan: ErasurePlan, finder: Finder, link: Link) -> None:
    for row in imports.find(tx):
        if finder.in_label(row.name, row.id):
            plan.imports.add(row.id)

    known: dict[tuple[str, int], Mapping[str, Any]] = {}
    for key, session_id, metadata in erasure.labelled_messages(tx, finder.words):
        if plan.empties(key):
            continue
        # The messages of one call share their metadata.
        if (session_id, id(metadata)) not in known or key in plan.include:
            goes = label_test(plan, finder, "message", key, session_id, link)
            known[session_id, id(metadata)] = without(metadata, goes)
        if (kept := known[session_id, id(metadata)]) != metadata:
            plan.metadata[key] = kept
            plan.note("message", key, "cut", link, "its metadata")

    for stored in memories.by_ids(tx, erasure.labelled_memories(tx, finder.words)):
        if stored.id not in plan.memories:
            memory = plan.mended.get(stored.id, stored)
            goes = label_test(plan, finder, "memory", memory.id, place_of(memory), link)
            plan.mend(memory, _relabelled(memory, goes), link)


def _relabelled(memory: Memory, goes: Test) -> Memory:
    # A tag that was drawn from its text stands or falls with that.
    said = fold(memory.text)
    return replace(
        memory,
        metadata=without(memory.metadata, goes),
        tags=tuple(tag for tag in memory.tags if fold(tag) in said or not goes(tag)),
        source=None if goes(memory.source or "") else memory.source,
        category="other" if goes(memory.category) else memory.category,
    )


def without(value: Any, goes: Test) -> Any:
    """A JSON value less the keys, and the strings at any depth, that are to go."""

    def stays(part: Any) -> bool:
        return not (isinstance(part, str) and goes(part))

    if isinstance(value, Mapping):
        return {k: without(v, goes) for k, v in value.items() if stays(k) and stays(v)}
    if isinstance(value, list):
        return [without(part, goes) for part in value if stays(part)]
    return value
