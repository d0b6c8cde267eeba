"""Make messages, memories and passages searchable."""

from collections.abc import Iterable, Mapping, Sequence

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.domain.passages import Passage
from winnowed.indexing.analysis import memory_entry, message_entry, packed_meaning, passage_entry
from winnowed.nlp.runtime.encoder import Encoding, Vector
from winnowed.store import entries
from winnowed.store.index.layout import pack_vector
from winnowed.store.index.packing import Entry
from winnowed.store.transaction import Transaction

Meanings = Mapping[str, Encoding | Vector]
"""By id. A whole encoding is better where there is one: recall then matches single words too."""


def index_messages(tx: Transaction, messages: Iterable[Message], encodings: Meanings) -> None:
    write_entries(tx, message_entries(messages), encodings)


def message_entries(messages: Iterable[Message]) -> list[Entry]:
    """This needs no vectors and no lock, so it can be done while the encoder runs."""
    return [message_entry(message) for message in messages if message.text.strip()]


def index_memories(
    tx: Transaction,
    memories: Iterable[Memory],
    vectors: Meanings,
    topics: Mapping[str, Vector] | None = None,
) -> None:
    """Of any status, with their sources."""
    packed = {id: {"topic": pack_vector(topic)} for id, topic in (topics or {}).items()}
    write_entries(tx, [memory_entry(each) | packed.get(each.id, {}) for each in memories], vectors)


def index_passages(tx: Transaction, passages: Iterable[Passage], vectors: Meanings) -> None:
    write_entries(tx, [passage_entry(passage) for passage in passages], vectors)


def write_entries(tx: Transaction, written: Sequence[Entry], meanings: Meanings) -> None:
    """Add or replace entries. One that is given no meaning keeps the vector that it has."""
    texts = {entry["id"]: entry["text"] for entry in written if entry["id"] in meanings}
    entries.write(
        tx, written, {id: packed_meaning(text, meanings[id]) for id, text in texts.items()}
    )
