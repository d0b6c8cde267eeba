"""Plan to forget memories: their versions, their source spans, and what echoed them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.forget import labels, payloads, sources, survivors, works
from winnowed.forget.echoes import Echoes
from winnowed.forget.names import IsRare
from winnowed.forget.plan import Plan
from winnowed.forget.spans import Hit, Span, sparing
from winnowed.store import erasure, memories, messages
from winnowed.store.transaction import Transaction
from winnowed.text.terms import terms

_REPLY_REACH = 2
"""So many of the assistant's turns after a statement are replies to it."""


def plan_versions(tx: Transaction, plan: Plan, memory_id: str) -> None:
    """A memory goes with its earlier wordings and, if it is the latest, with its earlier values."""
    named = memories.get(tx, memory_id)
    versions = memories.by_ids(tx, memories.ids_in_lineages(tx, [named.lineage]))
    earlier: dict[str | None, list[Memory]] = defaultdict(list)
    for version in filter(plan.sees, versions):
        earlier[version.superseded_by].append(version)
    plan.erase(named, "named")
    is_latest = named.superseded_by is None
    is_believed = is_latest and named.status not in ("retracted", "withdrawn")
    # A retracted version points to nothing, yet is in the memory's history.
    waiting = [each for each in earlier[None] if is_believed and each.status == "retracted"]
    for each in waiting:
        plan.erase(each, "version")
    waiting.append(named)
    while waiting:
        later = waiting.pop()
        for each in earlier.pop(later.id, ()):
            is_wording = each.valid_to == each.valid_from and each.status != "retracted"
            if each.id not in plan.memories and (is_wording or is_believed):
                is_own = is_wording and plan.records[later.id].link != "version"
                plan.erase(each, "source" if is_own else "version")
                waiting.append(each)


def plan_statements(tx: Transaction, plan: Plan, is_rare: IsRare) -> None:
    """Follow the plan's memories to all that came from them, or that they came from."""
    for memory in memories.by_ids(tx, sorted(plan.include)):
        if plan.sees(memory) and memory.id not in plan.memories:
            plan.erase(memory, "named")
    doomed = list(plan.memories.values())
    sources.cut_sources(tx, plan, doomed)
    origins: dict[str, list[Memory]] = defaultdict(list)
    for memory in doomed:
        for source in memory.sources:
            origins[source.message_key].append(memory)
    withdrawn = [memory for memory in doomed if memory.status == "withdrawn"]
    requests = messages.by_keys(tx, erasure.hidden_with(tx, (each.id for each in withdrawn)))
    sessions = {source.session_id for memory in doomed for source in memory.sources}
    sessions |= {message.session_id for message in requests}
    talks = [messages.between(tx, session_id) for session_id in sorted(sessions)]
    near = [message for talk in talks for message in talk if message.text]
    staying = sources.survivors_citing(tx, plan, [message.key for message in near])
    echoes = Echoes(doomed, sessions, _shared_terms(tx, plan, staying), is_rare)

    telling = _telling_words(echoes, talks, origins, staying)
    asked = set().union(*(echoes.telling(memory) for memory in withdrawn))
    telling |= {m.key: asked for m in requests if m.visibility == "withdrawn"}
    far = [m for m in erasure.messages_holding(tx, echoes.words) if m.session_id not in sessions]
    found = [
        (m, echoes.in_message(m, telling.get(m.key, ()))) for m in near if not plan.empties(m.key)
    ]
    found += [(message, echoes.elsewhere(message)) for message in far if plan.sees(message)]
    chains = works.chains_saying(tx, sessions, echoes)
    later = messages.by_keys(tx, {v.message_key for v in chains if v.session_id not in sessions})
    found += [(message, echoes.in_message(message, ())) for message in later]
    _cut_echoes(tx, plan, [(message, hits) for message, hits in found if hits])

    for memory in memories.by_ids(tx, erasure.memories_holding(tx, echoes.words, "text")):
        if plan.sees(memory) and memory.id not in plan.memories and echoes.restates(memory.text):
            plan.doubt("memory", memory.id, "echo", memory.text)
    survivors.release(tx, plan)
    labels.plan_labels(tx, plan, echoes, "copy")
    works.follow_messages(tx, plan)
    works.plan_artifacts(plan, chains, echoes.as_near(), "echo")
    works.plan_documents(tx, plan, echoes.as_doubts(), "copy")
    payloads.follow_messages(tx, plan)
    payloads.plan_payloads(tx, plan, echoes, "copy")


def _shared_terms(tx: Transaction, plan: Plan, staying: Sequence[Memory]) -> set[str]:
    """The words that give nothing away, because memories that stay have them too."""
    named = erasure.mentions_by(tx, "memory_id", plan.memories)
    everywhere = erasure.mentions_by(tx, "entity_id", (row.entity_id for row in named))
    names = {row.name for row in everywhere if row.memory_id not in plan.memories}
    return {term for text in (*names, *(m.text for m in staying)) for term in terms(text)}


def _telling_words(
    echoes: Echoes,
    talks: Sequence[Sequence[Message]],
    origins: dict[str, list[Memory]],
    staying: Sequence[Memory],
) -> dict[str, set[str]]:
    """For each source and each reply to it, the words any one of which makes a sentence an echo."""
    beside: dict[str, set[str]] = defaultdict(set)
    for memory in staying:
        for source in memory.sources:
            beside[source.message_key].update(terms(memory.text))
    found: dict[str, set[str]] = {}
    for talk in talks:
        words: set[str] = set()
        replies = 0
        for message in talk:
            if message.role == "user" and replies:
                words, replies = set(), 0
            replies += message.role == "assistant"
            own = set().union(*map(echoes.telling, origins.get(message.key, ())))
            own -= beside[message.key]
            words |= own
            is_reply = message.role == "assistant" and replies <= _REPLY_REACH
            found[message.key] = set(words) if is_reply else own
    return found


def _cut_echoes(
    tx: Transaction, plan: Plan, found: Collection[tuple[Message, Sequence[Hit]]]
) -> None:
    resting: dict[str, list[Span]] = defaultdict(list)
    for memory in sources.survivors_citing(tx, plan, [message.key for message, _ in found]):
        for source in memory.sources:
            resting[source.message_key].append((source.start, source.end))
    for message, hits in found:
        kept, text = [*resting[message.key], *plan.cuts.get(message.key, ())], message.text
        left = [
            Hit(start, end, hit.sure)
            for hit in hits
            for start, end in sparing([hit[:2]], kept)
            if any(letter.isalnum() for letter in text[start:end])
            and (hit.sure or plan.sees(message))
        ]
        plan.cut(message, plan.sift("message", message.key, "echo", text, left), "echo")
