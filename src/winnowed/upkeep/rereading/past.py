"""What was made of some messages when they were first read, and what people have done since."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from winnowed.domain.lessons import is_lesson
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate
from winnowed.store import changes, erasure, memories, messages, rereading
from winnowed.store.changes import Touch, Withdrawal
from winnowed.store.transaction import Transaction
from winnowed.write.remembering import RESCUED


@dataclass(frozen=True, slots=True)
class Past:
    window: Sequence[Message]
    """The messages, after the turns that lead up to them."""
    readable: set[str]
    decisions: Sequence[Fate]
    memories: Mapping[str, Memory]
    """Those that cite the messages."""
    statements: Mapping[str, str]
    """Of those memories, and of the ones that replaced them."""
    origins: Mapping[str, Fate]
    """For each memory that may be worded anew, the decision that gave it its words."""
    told_in: Mapping[str, set[str | None]]
    """The keys of the messages that said each memory, and did not only explain it."""
    by_hand: set[str]
    judged: set[str]
    """Those that were replaced on a judge's word alone."""
    withdrawals: Sequence[Withdrawal]


def past_of(tx: Transaction, window: Sequence[Message], batch: Sequence[Message]) -> Past:
    readable = rereading.whole_among(tx, batch)
    cited = memories.by_ids(tx, memories.ids_citing(tx, (each.key for each in window)))
    tellings = erasure.tellings(tx, (each.id for each in cited))
    touched = by_hand(tx, cited)
    sources = {source.message_key for each in cited for source in each.sources}
    retained = {m.key for m in messages.by_keys(tx, sources) if m.visibility == "visible"}
    origins = {}
    for memory in cited:
        told = tellings.get(memory.id, [])
        origin = next((each for each in told if each.text == memory.text), None)
        is_whole = all(source.message_key in retained for source in memory.sources)
        is_free = memory.id not in touched and is_whole and _stands_or_stood(memory)
        if origin and origin.message_key in readable and is_free:
            origins[memory.id] = origin
    related = {id for each in cited for id in (each.id, each.superseded_by) if id}
    return Past(
        window,
        readable,
        rereading.decisions_on(tx, batch[0].session_id, [each.key for each in batch]),
        {each.id: each for each in cited},
        {row.id: row.wording for row in memories.gists(tx, related)},
        origins,
        {id: {each.message_key for each in told} for id, told in tellings.items()},
        touched,
        _judged(tx, origins),
        changes.withdrawals_since(tx, min(each.at for each in batch)),
    )


def by_hand(tx: Transaction, stored: Sequence[Memory]) -> set[str]:
    """The ids of those that somebody stored, pinned, edited, rescued, ended, judged or restored."""
    ids = [each.id for each in stored]
    tellings, touches = erasure.tellings(tx, ids), changes.on_memories(tx, ids)
    return rereading.ids_with_verdicts(tx, ids) | {
        memory.id
        for memory in stored
        if memory.pinned
        or memory.session_id is None
        or is_lesson(memory)
        or any(t.message_key is None or t.reason == RESCUED for t in tellings.get(memory.id, ()))
        or any(each.kind in ("update", "end") or each.is_undone for each in touches[memory.id])
        or _was_amended(memory, touches[memory.id])
    }


def _judged(tx: Transaction, ids: Iterable[str]) -> set[str]:
    """Not those that today's judge has replaced, in this reading or an earlier one."""
    return {
        id
        for id, touches in changes.on_memories(tx, ids).items()
        if any("superseded_by" in each.after and "status" in each.after for each in touches)
        and not any(each.after.get("ending") for each in touches)
    }


def _was_amended(memory: Memory, touches: Sequence[Touch]) -> bool:
    """A change of its labels or date is not in the journal, and nor is a repeat."""
    explained = {memory.recorded_at, *(each.at for each in touches)}
    is_redated = all(source.at != memory.said_at for source in memory.sources)
    return is_redated or (memory.changed_at not in explained and not memory.repetitions)


def _stands_or_stood(memory: Memory) -> bool:
    """An earlier wording of another memory never held by itself."""
    is_wording = memory.status == "superseded" and memory.valid_to == memory.valid_from
    return memory.status not in ("retracted", "withdrawn") and not is_wording
