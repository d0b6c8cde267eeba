"""Cut the spans that erased memories came from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from winnowed.domain.memory import Memory
from winnowed.forget.plan import ErasurePlan
from winnowed.forget.spans import Span, overlaps
from winnowed.store import memories, messages
from winnowed.store.transaction import Transaction
from winnowed.text.terms import terms


def survivors_citing(tx: Transaction, plan: ErasurePlan, keys: Iterable[str]) -> list[Memory]:
    """The memories that stay and came from these messages, as the plan has them so far."""
    ids = [each for each in memories.ids_citing(tx, keys) if each not in plan.memories]
    return [plan.mended.get(memory.id, memory) for memory in memories.by_ids(tx, ids)]


def cut_sources(tx: Transaction, plan: ErasurePlan, doomed: Sequence[Memory]) -> None:
    """A span on which another memory rests stays, unless it tells what only the erased one does."""
    keys = {source.message_key for memory in doomed for source in memory.sources}
    said = {message.key: message for message in messages.by_keys(tx, keys)}
    resting: dict[str, list[tuple[Span, Memory]]] = defaultdict(list)
    for other in survivors_citing(tx, plan, keys):
        for source in other.sources:
            resting[source.message_key].append(((source.start, source.end), other))
    cuts: dict[str, list[Span]] = defaultdict(list)
    for memory in doomed:
        for source in (each for each in memory.sources if each.message_key in said):
            key, span = source.message_key, (source.start, source.end)
            sharing = [other for held, other in resting[key] if overlaps(span, [held])]
            if not sharing or _tells_of(said[key].text[slice(*span)], memory, sharing):
                cuts[key].append(span)
    for key, spans in cuts.items():
        plan.cut(said[key], spans, "source")


def _tells_of(text: str, memory: Memory, others: Sequence[Memory]) -> bool:
    if any(other.id == memory.superseded_by for other in others):
        return True
    own = set(terms(memory.text)).difference(*(terms(other.text) for other in others))
    return not own.isdisjoint(terms(text))
