"""Mask a value in the earlier turns of a session, once a later turn shows it to be a secret.

One call masks a value in all of its turns. This gives the same when the turns come apart.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.forget import works
from winnowed.forget.carrying import carry_out
from winnowed.forget.plan import ErasurePlan
from winnowed.forget.spans import Span
from winnowed.indexing.searchable import index_messages
from winnowed.store import decisions, entries, memories, messages, snapshots, traces
from winnowed.store.derived import invalidate
from winnowed.store.transaction import Transaction
from winnowed.text.redaction import KnownValues
from winnowed.text.redaction.masking import with_masks
from winnowed.text.redaction.spans import mask_of
from winnowed.write.abridging import texts_to_embed
from winnowed.write.cleaning import digest_of
from winnowed.write.privacy.key import TraceKey
from winnowed.write.privacy.traces import Trace

HINDSIGHT_TURNS = 200


def mask_earlier(
    tx: Transaction, session_id: str, length: int, secrets: Collection[str], key: TraceKey
) -> dict[str, str] | None:
    """Returns None if no earlier turn holds one, and otherwise what `finish` has to embed."""
    if not (secrets and length):
        return None
    earlier = messages.between(tx, session_id, length - HINDSIGHT_TURNS, length)
    return mask_values(tx, earlier, KnownValues(secrets), key)


def mask_values(
    tx: Transaction, said: Sequence[Message], known: KnownValues, key: TraceKey
) -> dict[str, str] | None:
    """In these messages of one session, and in all that was drawn from them."""
    plan = ErasurePlan(tx.scope.whole_user())
    for message in said:
        plan.cut(message, [(start, end) for start, end, _ in known.find(message.text)], "mention")
    if not plan.cuts:
        return None
    works.follow_messages(tx, plan)
    # The messages are masked here, and not cut: they are not to be marked as forgotten.
    cuts, plan.cuts = plan.cuts, {}
    for memory in memories.by_ids(tx, memories.ids_citing(tx, cuts)):
        plan.mend(memory, _mended(memory, known, cuts), "drawn")
    decisions.erase(
        tx, [], [id for id, m in plan.mended.items() if mask_of("secret") in m.text], cuts
    )
    masked = [replace(m, text=_masked(m.text, known)) for m in plan.messages.values()]
    return store_masked(tx, masked, key) | carry_out(tx, plan)


def store_masked(
    tx: Transaction, masked: Sequence[Message], key: TraceKey, erasing: Collection[str] = ()
) -> dict[str, str]:
    """Store messages of one session with more masks in them. Returns what has to be embedded."""
    keys = [message.key for message in masked]
    indexed = entries.cards(tx, keys)
    searchable = [each for each in masked if each.key in indexed and each.key not in erasing]
    _rewrite(tx, masked, key)
    messages.set_visibility(tx, erasing, "erased")
    entries.remove(tx, indexed)
    snapshots.spoil(tx)
    index_messages(tx, searchable, {})
    entries.set_hidden(tx, [m.key for m in searchable if m.visibility != "visible"], True)
    invalidate(tx, keys)
    embedded = texts_to_embed(searchable)
    return {m.key: m.text for m in searchable if m.key in embedded}


def _masked(text: str, known: KnownValues) -> str:
    return with_masks(text, list(known.find(text)))


def _mended(memory: Memory, known: KnownValues, cuts: dict[str, list[Span]]) -> Memory:
    def moved(key: str, offset: int) -> int:
        before = [end - start for start, end in cuts.get(key, ()) if end <= offset]
        return offset - sum(before) + len(before) * len(mask_of("secret"))

    sources = (
        replace(
            each, start=moved(each.message_key, each.start), end=moved(each.message_key, each.end)
        )
        for each in memory.sources
    )
    values = {value.lower() for value in known}
    return replace(
        memory,
        text=_masked(memory.text, known),
        tags=tuple(tag for tag in memory.tags if tag.lower() not in values),
        subject=None if (memory.subject or "").lower() in values else memory.subject,
        sources=tuple(sources),
    )


def _rewrite(tx: Transaction, masked: Sequence[Message], key: TraceKey) -> None:
    """The old digest would confirm a guess at the value, so it becomes a seal."""
    session_id = masked[0].session_id
    left = traces.of_session(tx, session_id)
    sealed = {}
    for message in masked:
        digest = digest_of(message, message.agent_id, message.project)
        as_sent = messages.remask(tx, message, digest)
        trace = Trace.of(left.get(message.position, {"key": key.id}))
        seal = trace.seal or key.tag(as_sent)
        sealed[message.position] = replace(trace, seal=seal, digest=digest).stored()
    traces.remove(tx, session_id, sealed)
    traces.add(tx, session_id, sealed)
