"""Work out all that has to go when a memory, message, session or entity is forgotten."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sqlalchemy import ColumnElement, or_

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.errors import NotFoundError
from winnowed.lifecycle.forget.cuts import Cut, Echoes, naming, sentences_where, sparing
from winnowed.lifecycle.narrowing import holding, holding_most
from winnowed.store import entities, memories, messages
from winnowed.store.schema import core
from winnowed.store.schema import memories as memory_tables
from winnowed.store.transaction import Transaction

T = TypeVar("T", Memory, Message)


@dataclass(slots=True)
class Plan:
    memories: list[Memory] = field(default_factory=list)
    messages: dict[str, Message] = field(default_factory=dict)
    cuts: dict[str, list[Cut]] = field(default_factory=lambda: defaultdict(list))
    names: Sequence[str] = ()
    as_if_unsaid: bool = False
    """Whether what the erased memories had replaced becomes current again."""

    def cut(self, message: Message, cuts: Iterable[Cut]) -> None:
        for cut in cuts:
            self.messages[message.key] = message
            self.cuts[message.key].append(cut)

    def cut_whole(self, said: Iterable[Message]) -> None:
        for message in said:
            self.cut(message, [(0, len(message.text))])


def for_memory(tx: Transaction, memory_id: str) -> Plan:
    versions = memories.ids_in_lineages(tx, [memories.get(tx, memory_id).lineage])
    return for_memories(tx, _visible(tx, memories.by_ids(tx, versions)))


def for_memories(tx: Transaction, doomed: Sequence[Memory]) -> Plan:
    """The memories, their source spans, and the sentences that echo them."""
    plan = _with_sources(tx, doomed)
    gone = {memory.id for memory in doomed}
    for memory in doomed:
        origins = [
            plan.messages[s.message_key] for s in memory.sources if s.message_key in plan.messages
        ]
        echoes = Echoes(memory, origins)
        nearby = core.messages.c.session_id.in_({origin.session_id for origin in origins})
        restating = holding_most(core.messages.c.text, memory.text, echoes.may_lack)
        for message in _messages_where(tx, or_(nearby, restating)):
            if found := echoes.in_message(message):
                plan.cut(message, sparing(found, _spans_cited(tx, message, gone)))
    return plan


def for_session(tx: Transaction, session_id: str) -> Plan:
    return for_messages(tx, _visible(tx, messages.between(tx, session_id)))


def for_message(tx: Transaction, key: str) -> Plan:
    if said := _visible(tx, messages.by_keys(tx, [key])):
        return for_messages(tx, said)
    raise NotFoundError(f"No message has the key {key!r} here.")


def for_messages(tx: Transaction, said: Sequence[Message]) -> Plan:
    """The messages, and the memories that were said nowhere else."""
    keys = {message.key for message in said}
    cited = memories.by_ids(tx, memories.ids_citing(tx, keys))
    only_here = [m for m in cited if all(source.message_key in keys for source in m.sources)]
    plan = Plan(only_here, as_if_unsaid=True)
    plan.cut_whole(said)
    return plan


def for_entity(tx: Transaction, name: str) -> Plan:
    """Every memory and sentence that names it, under any alias, and all that it said."""
    names = _aliases(tx, name)
    has_name = naming(names)
    table = memory_tables.memories
    in_text = memories.find(tx, or_(holding(table.c.text, names), holding(table.c.speaker, names)))
    plan = _with_sources(tx, [m for m in in_text if has_name(f"{m.text} {m.speaker or ''}")])
    plan.names = names
    spoken = or_(holding(core.messages.c.text, names), holding(core.messages.c.name, names))
    for message in _messages_where(tx, spoken):
        if has_name(message.name or ""):
            plan.cut_whole([message])
        else:
            plan.cut(message, sentences_where(message.text, has_name))
    return plan


def _aliases(tx: Transaction, name: str) -> list[str]:
    known = entities.names_of(tx, [name])
    if not known:
        known = entities.names_of(tx, [entity.id for entity in entities.named_in(tx, name)])
        # "Tom" is not forgotten because he is part of "Tom Baker Ltd".
        known = {
            id: held for id, held in known.items() if name.casefold() in map(str.casefold, held)
        }
        known[""] = {name.strip()}
    return sorted({alias for held in known.values() for alias in held})


def _with_sources(tx: Transaction, doomed: Sequence[Memory]) -> Plan:
    plan = Plan(list(doomed))
    sources = [source for memory in doomed for source in memory.sources]
    said = {m.key: m for m in messages.by_keys(tx, {source.message_key for source in sources})}
    for source in sources:
        if source.message_key in said:
            plan.cut(said[source.message_key], [(source.start, source.end)])
    return plan


def _spans_cited(tx: Transaction, message: Message, ignoring: set[str]) -> list[Cut]:
    surviving = set(memories.ids_citing(tx, [message.key])) - ignoring
    sources = (source for cited in memories.sources_of(tx, surviving).values() for source in cited)
    return [(source.start, source.end) for source in sources if source.message_key == message.key]


def _messages_where(tx: Transaction, condition: ColumnElement[bool]) -> list[Message]:
    table = core.messages
    rows = tx.rows(tx.select(table).where(*tx.visible(table), condition))
    return [messages.message_from(tx, row) for row in rows]


def _visible(tx: Transaction, records: Iterable[T]) -> list[T]:
    return [record for record in records if tx.scope.sees(record.agent_id, record.project)]
