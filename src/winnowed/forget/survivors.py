"""A memory that stays loses the words and the metadata that only a forgotten source gave it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from winnowed.domain.memory import Memory, Source
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate
from winnowed.forget.plan import ErasurePlan
from winnowed.forget.sources import survivors_citing
from winnowed.forget.spans import sparing
from winnowed.store import erasure, memories, messages
from winnowed.store.transaction import Transaction
from winnowed.text.dates import find_dates
from winnowed.text.terms import terms

Telling = Fate
"""The decision on one statement of a memory. That of a `remember` has no message."""
Said = Mapping[str, Message]


def tellings_of(tx: Transaction, stated: Sequence[Memory]) -> dict[str, list[Telling]]:
    cited = {(m.id, source.message_key) for m in stated for source in m.sources}
    found: dict[str, list[Telling]] = defaultdict(list)
    for id, told in erasure.tellings(tx, (memory.id for memory in stated)).items():
        found[id] = [t for t in told if t.message_key is None or (id, t.message_key) in cited]
    return found


def plan_unsaying(tx: Transaction, plan: ErasurePlan, keys: Collection[str]) -> None:
    """Erase the memories that only these messages told, and mend those that others told too."""
    citing = survivors_citing(tx, plan, keys)
    tellings, said = tellings_of(tx, citing), _messages_of(tx, citing)
    earlier = memories.by_ids(tx, erasure.predecessors(tx, (memory.id for memory in citing)))
    lent: dict[str | None, set[str]] = defaultdict(set)
    for each in earlier:
        lent[each.superseded_by].update(source.message_key for source in each.sources)
    for memory in citing:
        gone = [source for source in memory.sources if source.message_key in keys]
        told = [each for each in tellings[memory.id] if each.message_key not in keys]
        sessions = {source.session_id for source in gone}
        is_told_here = len(told) < len(tellings[memory.id])
        # The rest of a session may only have explained it, and an absorbed memory stands again.
        support = [
            source
            for source in memory.sources
            if source.message_key not in keys
            and source.message_key not in lent[memory.id]
            and not (is_told_here and source.session_id in sessions)
        ]
        is_edit = not tellings[memory.id] and len(gone) < len(memory.sources)
        if told or support or is_edit:
            after = _reworded(memory, gone, tellings[memory.id], told, said)
            plan.decisions.update(t.id for t in told if after.text != t.text == memory.text)
            plan.mend(memory, _without(after, gone, told, said), "drawn")
        else:
            plan.erase(memory, "drawn")
            plan.unsaid.add(memory.id)


def reword_without(
    tx: Transaction,
    plan: ErasurePlan,
    staying: Sequence[Memory],
    kept: Mapping[str, Collection[str]],
) -> None:
    """Leave each memory only the messages that are `kept` for it, and cut its other sources."""
    tellings, said = tellings_of(tx, staying), _messages_of(tx, staying)
    for memory in staying:
        gone = [source for source in memory.sources if source.message_key not in kept[memory.id]]
        told = [each for each in tellings[memory.id] if each.id not in plan.decisions]
        after = _worded(memory, told[0].text)
        plan.mend(memory, _without(after, gone, told, said), "mention")


def release(tx: Transaction, plan: ErasurePlan) -> None:
    """Take from the memories that stay the sources that the plan's cuts leave nothing of."""
    citing = survivors_citing(tx, plan, plan.cuts)
    tellings, said = tellings_of(tx, citing), _messages_of(tx, citing)
    for memory in citing:
        if gone := [source for source in memory.sources if _is_cut(plan, source)]:
            keys = {source.message_key for source in gone}
            told = [each for each in tellings[memory.id] if each.message_key not in keys]
            # Its own sentence may have gone with another memory's, which is no loss of its labels.
            is_lent = len(gone) < len(memory.sources)
            after = _without(memory, gone, told, said) if is_lent else memories.citing(memory, ())
            if (after.tags, after.metadata) == (memory.tags, memory.metadata):
                plan.mended[memory.id] = after
            else:
                plan.mend(memory, after, "drawn")


def _is_cut(plan: ErasurePlan, source: Source) -> bool:
    if (cuts := plan.cuts.get(source.message_key)) is None:
        return False
    return plan.empties(source.message_key) or not sparing([(source.start, source.end)], cuts)


def _messages_of(tx: Transaction, stated: Iterable[Memory]) -> Said:
    keys = {source.message_key for memory in stated for source in memory.sources}
    return {message.key: message for message in messages.by_keys(tx, keys)}


def _reworded(
    memory: Memory,
    gone: Sequence[Source],
    tellings: Sequence[Telling],
    told: Sequence[Telling],
    said: Said,
) -> Memory:
    """In the words of a source that stays, if it had words that only the others gave."""
    sessions, keys = {s.session_id for s in gone}, {s.message_key for s in gone}
    left = [_quoted(source, said) for source in memory.sources if source.message_key not in keys]
    # A telling in the same session may have taken a name from the forgotten message.
    apart = [each.text for each in told if each.session_id not in sessions]
    untold = [each.text for each in tellings if each.message_key in keys]
    lost = _terms([*untold, *(_quoted(source, said) for source in gone)]) - _terms([*left, *apart])
    is_theirs = memory.text in untold and all(each.text != memory.text for each in told)
    if not is_theirs and lost.isdisjoint(terms(memory.text)):
        return memory
    wordings = (*(each.text for each in told), *sorted(left, key=len, reverse=True))
    clean = (text for text in wordings if text.strip() and lost.isdisjoint(terms(text)))
    return _worded(memory, next(clean, told[0].text if told else memory.text))


def _worded(memory: Memory, text: str) -> Memory:
    lost = set(terms(memory.text)) - set(terms(text))
    is_dated = not find_dates(memory.text, memory.said_at) or find_dates(text, memory.said_at)

    def kept(label: str | None) -> str | None:
        return label if lost.isdisjoint(terms(label or "")) else None

    return replace(
        memory,
        text=text,
        tags=tuple(filter(kept, memory.tags)),
        subject=kept(memory.subject),
        occurred=memory.occurred if is_dated else None,
    )


def _without(memory: Memory, gone: Sequence[Source], told: Sequence[Telling], said: Said) -> Memory:
    dropped = set(gone)
    left = [source for source in memory.sources if source not in dropped]
    lost = [said[s.message_key] for s in gone if s.message_key in said]
    kept = [said[s.message_key] for s in left if s.message_key in said]
    is_remembered = any(each.message_key is None for each in told)
    # A message that has outlived its days no longer shows what metadata it gave.
    is_unknown = not is_remembered and any(each.visibility == "erased" for each in lost)
    metadata = {
        name: value
        for name, value in memory.metadata.items()
        if _gives(kept, name, value) or not (is_unknown or _gives(lost, name, value))
    }
    for name in memory.metadata.keys() - metadata.keys():
        metadata |= next(({name: m.metadata[name]} for m in kept if name in m.metadata), {})
    sessions = [source.session_id for source in left]
    has_left = memory.session_id in {s.session_id for s in gone} - set(sessions)
    times = [*(source.at for source in left), *(each.at for each in told)]
    zone = memory.said_at.tzinfo
    return replace(
        memories.citing(memory, left),
        metadata=metadata,
        session_id=next(iter(sessions), None) if has_left else memory.session_id,
        repetitions=min(memory.repetitions, max(len(told), len(left), 1) - 1),
        said_at=max(memory.said_at, min(times, default=memory.said_at)).astimezone(zone),
        last_said_at=min(memory.last_said_at, max(times, default=memory.last_said_at)).astimezone(
            zone
        ),
    )


def _gives(said: Iterable[Message], name: str, value: Any) -> bool:
    return any(name in each.metadata and each.metadata[name] == value for each in said)


def _quoted(source: Source, said: Said) -> str:
    message = said.get(source.message_key)
    return message.text[source.start : source.end] if message else ""


def _terms(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for term in terms(text)}
