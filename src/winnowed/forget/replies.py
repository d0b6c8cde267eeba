"""Cut the sentences that repeat erased memories in the conversations that they came from."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.forget import sources
from winnowed.forget.echoes import Echoes
from winnowed.forget.names import Naming
from winnowed.forget.plan import ErasurePlan
from winnowed.forget.spans import FoundWords, Span, sparing
from winnowed.store import entities, erasure, messages
from winnowed.store.transaction import Transaction
from winnowed.text.terms import terms

_REPLY_REACH = 2
"""So many of the assistant's turns after a statement are replies to it."""


def plan_replies(
    tx: Transaction,
    plan: ErasurePlan,
    naming: Naming,
    *,
    judged: Collection[str] = (),
    reaches: Callable[[Message], bool] = lambda _: True,
) -> Echoes:
    """`judged` are words on which the caller has ruled. Returns what finds further echoes."""
    doomed = list(plan.memories.values())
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
    shared = _shared_terms(tx, plan, staying).union(terms(" ".join(judged)))
    echoes = Echoes(doomed, sessions, shared, naming)

    telling = _telling_words(echoes, talks, origins)
    asked = set().union(*map(echoes.telling, withdrawn))
    telling |= {each.key: asked for each in requests if each.visibility == "withdrawn"}
    found = [
        (message, echoes.in_message(message, telling[message.key] - shared))
        for message in near
        if reaches(message) and not plan.empties(message.key)
    ]
    cut_echoes(tx, plan, found)
    return echoes


def _shared_terms(tx: Transaction, plan: ErasurePlan, staying: Sequence[Memory]) -> set[str]:
    """The words that give nothing away, because memories that stay have them too."""
    named = entities.mentions_in(tx, plan.memories)
    everywhere = entities.mentions_of(tx, (row.entity_id for row in named))
    names = {row.name for row in everywhere if row.memory_id not in plan.memories}
    return {term for text in (*names, *(m.text for m in staying)) for term in terms(text)}


def _telling_words(
    echoes: Echoes,
    talks: Sequence[Sequence[Message]],
    origins: dict[str, list[Memory]],
) -> dict[str, set[str]]:
    """For each source and each reply to it, the words any one of which makes a sentence an echo."""
    found: dict[str, set[str]] = {}
    for talk in talks:
        words: set[str] = set()
        replies = 0
        for message in talk:
            if message.role == "user" and replies:
                words, replies = set(), 0
            replies += message.role == "assistant"
            own = set().union(*map(echoes.telling, origins.get(message.key, ())))
            words |= own
            is_reply = message.role == "assistant" and replies <= _REPLY_REACH
            found[message.key] = set(words) if is_reply else own
    return found


def cut_echoes(
    tx: Transaction, plan: ErasurePlan, found: Collection[tuple[Message, Sequence[FoundWords]]]
) -> None:
    found = [(message, hits) for message, hits in found if hits]
    resting: dict[str, list[Span]] = defaultdict(list)
    for memory in sources.survivors_citing(tx, plan, [message.key for message, _ in found]):
        for source in memory.sources:
            resting[source.message_key].append((source.start, source.end))
    for message, hits in found:
        kept, text = [*resting[message.key], *plan.cuts.get(message.key, ())], message.text
        left = [
            FoundWords(start, end, hit.sure)
            for hit in hits
            for start, end in sparing([hit[:2]], kept)
            if any(letter.isalnum() for letter in text[start:end])
            and (hit.sure or plan.sees(message))
        ]
        plan.cut(message, plan.sift("message", message.key, "echo", text, left), "echo")
