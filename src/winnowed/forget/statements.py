"""Plan to forget memories: their versions, their source spans, and what echoed them."""

from collections import defaultdict

from winnowed.domain.memory import Memory
from winnowed.forget import framework_values, labels, replies, sources, survivors, works
from winnowed.forget.names import Naming
from winnowed.forget.plan import ErasurePlan
from winnowed.store import erasure, memories, messages
from winnowed.store.transaction import Transaction


def plan_versions(tx: Transaction, plan: ErasurePlan, memory_id: str) -> None:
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


def plan_statements(tx: Transaction, plan: ErasurePlan, naming: Naming) -> None:
    """Follow the plan's memories to all that came from them, or that they came from."""
    for memory in memories.by_ids(tx, sorted(plan.include)):
        if plan.sees(memory) and memory.id not in plan.memories:
            plan.erase(memory, "named")
    sources.cut_sources(tx, plan, list(plan.memories.values()))
    echoes = replies.plan_replies(tx, plan, naming)
    chains = works.chains_saying(tx, echoes.sessions, echoes.as_near())
    later = {each.message_key for each in chains if each.session_id not in echoes.sessions}
    found = [(each, echoes.in_message(each, ())) for each in messages.by_keys(tx, later)]
    found += [
        (message, hits)
        for message in erasure.messages_holding(tx, echoes.words, echoes.may_be_elsewhere)
        if message.session_id not in echoes.sessions and plan.sees(message)
        if (hits := echoes.elsewhere(message))
    ]
    replies.cut_echoes(tx, plan, found)
    restating = erasure.memories_holding(tx, echoes.words, "text", passes=echoes.restates)
    for memory in memories.by_ids(tx, restating):
        if plan.sees(memory) and memory.id not in plan.memories:
            plan.doubt("memory", memory.id, "echo", memory.text)
    survivors.release(tx, plan)
    labels.plan_labels(tx, plan, echoes, "copy")
    works.follow_messages(tx, plan)
    works.plan_artifacts(plan, chains, echoes.as_near(), "echo")
    works.plan_documents(tx, plan, echoes.as_doubts(), "copy")
    framework_values.follow_messages(tx, plan)
    framework_values.plan_payloads(tx, plan, echoes, "copy")
