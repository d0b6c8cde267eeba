"""Plan to forget an entity: every memory and sentence that mentions it, and all that it said."""

from collections import defaultdict
from collections.abc import Sequence

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.forget import framework_values, labels, replies, sources, survivors, works
from winnowed.forget.bearer import Bearer, Linked
from winnowed.forget.names import Naming
from winnowed.forget.plan import ErasurePlan
from winnowed.forget.spans import FoundWords, Span, overlaps, sparing
from winnowed.store import entities, erasure, memories
from winnowed.store.transaction import Transaction
from winnowed.text.sentences import sentences


def plan_entity(tx: Transaction, plan: ErasurePlan, name: str, naming: Naming) -> None:
    bearer = Bearer(tx, name, naming)
    links = _links(tx, bearer)
    likely = erasure.memories_holding(tx, bearer.words, "text", "statement", "speaker")
    stated = [
        (memory, wording)
        for memory, wording in _worded(tx, {*likely, *links})
        if bearer.observe(wording, labels.place_of(memory), links.get(memory.id)) or memory.speaker
    ]
    said = [
        message
        for message in erasure.messages_holding(tx, bearer.words)
        if bearer.observe(message.text, message.session_id)
        or bearer.spellings.may_be_in(message.name or "")
    ]
    for chunk in erasure.chunks_holding(tx, bearer.words):
        bearer.observe(chunk.text, chunk.document_id)
    framework_values.show(tx, bearer.observe)

    named = []
    for memory, wording in stated:
        place = labels.place_of(memory)
        hits = bearer.in_text(wording, place, links.get(memory.id))
        hits += _as_speaker(bearer, memory.speaker, place)
        if not plan.sees(memory):
            plan.elsewhere += any(hit.sure for hit in hits)
        elif plan.sift("memory", memory.id, "mention", wording, hits):
            named.append(memory)
    _plan_memories(tx, plan, bearer, named)
    _plan_messages(tx, plan, bearer, said)
    replies.plan_replies(tx, plan, naming, judged=bearer.spellings.single)
    for row in erasure.decisions_holding(tx, bearer.words):
        hits = bearer.in_text(row.text, row.session_id or row.memory_id or "")
        if row.memory_id not in plan.unsure and any(hit.sure for hit in hits):
            plan.decisions.add(row.id)
    survivors.release(tx, plan)
    labels.plan_labels(tx, plan, bearer, "mention")
    works.follow_messages(tx, plan)
    works.plan_artifacts(plan, erasure.versions_holding(tx, bearer.words), bearer, "mention")
    works.plan_documents(tx, plan, bearer, "mention")
    works.plan_episodes(tx, plan, bearer)
    framework_values.follow_messages(tx, plan)
    framework_values.plan_payloads(tx, plan, bearer, "mention")


def _links(tx: Transaction, bearer: Bearer) -> dict[str, Linked]:
    own = [bearer.entity.id] if bearer.entity else []
    links: dict[str, Linked] = {}
    for row in entities.mentions_of(tx, [*own, *bearer.namesakes]):
        if row.entity_id in own:
            links[row.memory_id] = "here"
        else:
            links.setdefault(row.memory_id, "elsewhere")
    return links


def _worded(tx: Transaction, ids: set[str]) -> list[tuple[Memory, str]]:
    """Each memory with its text, and with the speaker's wording where that differs."""
    return [
        (memory, "\n".join(filter(None, (memory.text, statement))))
        for memory, statement, _ in memories.as_stored(tx, sorted(ids))
    ]


def _as_speaker(bearer: Bearer, speaker: str | None, place: str) -> list[FoundWords]:
    hits = bearer.in_label(speaker.title(), place) if speaker else []
    return [FoundWords(0, 0, hit.sure) for hit in hits]


def _plan_memories(
    tx: Transaction, plan: ErasurePlan, bearer: Bearer, named: Sequence[Memory]
) -> None:
    """One that was also said without the name stays, in those words."""
    named = memories.with_sources(tx, named)
    tellings = survivors.tellings_of(tx, named)
    told_elsewhere = {}
    for memory in named:
        place, told = labels.place_of(memory), tellings[memory.id]
        plain = [each for each in told if not bearer.in_text(each.text, place)]
        is_own = not _as_speaker(bearer, memory.speaker, place)
        if is_own and plain and all(each.text != memory.text for each in plain):
            told_elsewhere[memory.id] = {each.message_key for each in plain if each.message_key}
            plan.decisions.update(each.id for each in told if each not in plain)
        else:
            plan.erase(memory, "mention")
            plan.unmerged.update([memory.id] if told else [])
    sources.cut_sources(tx, plan, list(plan.memories.values()))
    staying = [memory for memory in named if memory.id in told_elsewhere]
    survivors.reword_without(tx, plan, staying, told_elsewhere)


def _plan_messages(
    tx: Transaction, plan: ErasurePlan, bearer: Bearer, said: Sequence[Message]
) -> None:
    resting: dict[str, list[Span]] = defaultdict(list)
    for memory in sources.survivors_citing(tx, plan, [message.key for message in said]):
        for source in memory.sources:
            resting[source.message_key].append((source.start, source.end))
    for message in said:
        place, text = message.session_id, message.text
        hits, speaking = bearer.in_text(text, place), _as_speaker(bearer, message.name, place)
        if not plan.sees(message):
            is_going = message.key in plan.cuts
            plan.elsewhere += not is_going and any(hit.sure for hit in (*hits, *speaking))
        elif plan.sift("message", message.key, "mention", f"{message.name}: {text}", speaking):
            plan.cut_whole([message], "mention")
        else:
            cut = plan.cuts.get(message.key, ())
            hits = [hit for hit in hits if hit.sure or not overlaps(hit[:2], cut)]
            names = plan.sift("message", message.key, "mention", text, hits)
            kept = [span for span in resting[message.key] if not overlaps(span, names)]
            plan.cut(message, sparing(_sentences_with(text, names), kept), "mention")


def _sentences_with(text: str, names: Sequence[Span]) -> list[Span]:
    waiting, found = sorted(names, reverse=True), list(names)
    for start, end in sentences(text) if names else ():
        while waiting and waiting[-1][1] <= start:
            waiting.pop()
        if waiting and waiting[-1][0] < end:
            found.append((start, end))
    return found
