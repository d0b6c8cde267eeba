"""Which messages leave recall with what is withdrawn. They are erased with it, so few may go."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.store import changes, memories, messages
from winnowed.text.terms import terms
from winnowed.text.topics import implied_terms
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.verdicts import particulars

_ECHO_REACH = 40
"""How many messages after a source are searched for an echo of it."""


@dataclass(frozen=True, slots=True)
class Telling:
    """The terms by which a repeat of something is known."""

    whole: frozenset[str]
    own: frozenset[str]
    """Those that any other statement of its attribute would not have."""
    value: frozenset[str]
    """Its names and numbers, or else its own terms."""

    @classmethod
    def of(cls, statement: str, memory: Memory) -> "Telling":
        said = frozenset(terms(statement))
        named = said & {*particulars(statement), *terms(" ".join(memory.tags[1:]))}
        named |= {term for term in said if any(map(str.isdigit, term))}
        own = said - implied_terms("", memory.attribute) or said
        return cls(said, own | named, named or own)

    @classmethod
    def of_turns(cls, turns: Iterable[Message]) -> "Telling":
        said = frozenset(term for turn in turns for term in terms(turn.text))
        return cls(said, said, said)


def echoes(
    ledger: Ledger, said: Sequence[Message], telling: Telling, request: Message | None = None
) -> list[str]:
    """The keys of the later messages of these sessions that repeat it."""
    asked = [request] if request else []
    return [key for each in (*said, *asked) for key in _echoes_of(ledger, each, telling, request)]


def _echoes_of(
    ledger: Ledger, source: Message, telling: Telling, request: Message | None
) -> Iterator[str]:
    start, enough = source.position + 1, telling.value
    is_reply = True
    for later in messages.between(ledger.tx, source.session_id, start, start + _ECHO_REACH):
        words = set(terms(later.text))
        has_all = bool(telling.whole) and telling.whole <= words
        if later.role == "user":
            if request and _follows(later, request) and has_all:
                return  # It was said anew.
            is_echo = has_all and not _gives_a_memory(ledger, later)
            # An answer about "my sister's wedding in Lisbon" does not tell where I live.
            is_other_matter = not is_echo and telling.value <= words
            is_reply, enough = is_echo, telling.whole if is_other_matter else telling.value
        else:
            is_echo = bool(telling.own & words if is_reply else enough and enough <= words)
        if is_echo:
            yield later.key


def _follows(message: Message, other: Message) -> bool:
    return message.session_id == other.session_id and message.position > other.position


def _gives_a_memory(ledger: Ledger, message: Message) -> bool:
    """One that is not withdrawn."""
    ids = memories.ids_citing(ledger.tx, [message.key])
    ledger.load(ids, sources=True)
    return any(
        each.status != "withdrawn" and message.key in {s.message_key for s in each.sources}
        for each in (*map(ledger.get, ids), *ledger.edited())
    )


def without_memories(ledger: Ledger, turns: Iterable[Message]) -> list[Message]:
    return [t for t in turns if t.visibility == "visible" and not _gives_a_memory(ledger, t)]


def hide_turns(
    ledger: Ledger, turns: Sequence[Message], request: Message | None, change: str
) -> None:
    """Take turns out of recall whole, with the request and the replies to both."""
    said = [*turns, *([request] if request else [])]
    repeats = echoes(ledger, turns, Telling.of_turns(turns), request)
    ledger.hide([*(each.key for each in said), *repeats], change)


def hide_late_replies(ledger: Ledger, batch: Sequence[Message]) -> None:
    """A reply that arrives in a later call than the withdrawn message it answers is hidden too."""
    first, tx = batch[0] if batch else None, ledger.tx
    if first is None or first.role == "user" or first.position == 0:
        return
    for earlier in messages.between(tx, first.session_id, first.position - 1, first.position):
        if change := earlier.visibility == "withdrawn" and changes.hiding(tx, earlier.key):
            for telling in _withdrawn_by(ledger, change, earlier):
                ledger.hide(echoes(ledger, [], telling, earlier), change)


def _withdrawn_by(ledger: Ledger, change: str, request: Message) -> list[Telling]:
    gone = map(ledger.get, changes.get(ledger.tx, change).memory_ids)
    told = [Telling.of(ledger.statement(m.id), m) for m in gone if m.status == "withdrawn"]
    if told:
        return told
    keys = {step.record_id for step in changes.steps_of(ledger.tx, change)} - {request.key}
    return [Telling.of_turns(m for m in messages.by_keys(ledger.tx, keys) if m.role == "user")]
