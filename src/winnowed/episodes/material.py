"""What a summariser may read of a session. Nothing that was withdrawn or erased is in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from winnowed.artifacts.chains import title_of
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.store import artifacts, memories
from winnowed.store.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Work:
    """An artifact that the session made or changed."""

    title: str
    created: bool
    message_keys: tuple[str, ...]
    """The messages that hold its versions."""


@dataclass(frozen=True, slots=True)
class Material:
    messages: Sequence[Message]
    """Visible ones, with spaces in place of statements that were taken back."""
    memories: Sequence[Memory]
    """Those that came from the session and still stood at its end."""
    works: Sequence[Work]


def gather(tx: Transaction, covered: Sequence[Message]) -> Material:
    keys = [message.key for message in covered]
    found = memories.by_ids(tx, memories.ids_citing(tx, keys))
    found = [memory for memory in found if tx.scope.sees(memory.agent_id, memory.project)]
    here = {memory.id for memory in found}
    void = [m for m in found if m.status in ("withdrawn", "retracted") or m.superseded_by in here]
    visible = {message.key: message for message in covered if message.visibility == "visible"}
    for source in (source for memory in void for source in memory.sources):
        if said := visible.get(source.message_key):
            gap = " " * len(said.text[source.start : source.end])
            text = said.text[: source.start] + gap + said.text[source.end :]
            visible[said.key] = replace(said, text=text)
    void_ids = {memory.id for memory in void}
    standing = [memory for memory in found if memory.id not in void_ids]
    return Material(list(visible.values()), standing, _works(tx, set(visible)))


def _works(tx: Transaction, keys: set[str]) -> list[Work]:
    ids = {m.artifact_id for m in artifacts.mentions_in(tx, keys) if m.action != "refers"}
    works = []
    for _, chain in sorted(artifacts.chains(tx, artifacts.roots_of(tx, ids)).items()):
        if held := tuple(version.message_key for version in chain if version.message_key in keys):
            works.append(Work(title_of(chain), chain[0].message_key in keys, held))
    return works
