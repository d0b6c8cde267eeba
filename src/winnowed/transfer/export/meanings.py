"""Memories' vectors, which travel with their records.

A memory's vector is taken from its sentence in the message that it came from, so embedding its
text again would give another one, and other hits.
"""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, ValidationError

from winnowed.domain.findings import TOPIC_WIDTH
from winnowed.errors import InputError
from winnowed.store import encoders, entries
from winnowed.store.index.layout import sign_bits
from winnowed.store.index.packing import Packed
from winnowed.store.transaction import Transaction
from winnowed.transfer.export.records import Record
from winnowed.workspace import Workspace


class _Meaning(BaseModel):
    model_config = ConfigDict(extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")

    encoder: str
    vector: bytes
    words: bytes | None = None
    topic: bytes | None = None
    """The reader's, whatever the encoder."""


def attach_meanings(tx: Transaction, memories: Sequence[Record]) -> None:
    encoder = encoders.in_use(tx)
    found = entries.packed_meanings(tx, [record["row"]["id"] for record in memories])
    for record in memories:
        if packed := found.get(record["row"]["id"]):
            meaning = _Meaning.model_validate({"encoder": encoder, **packed})
            record["meaning"] = meaning.model_dump(mode="json")


def usable_meanings(workspace: Workspace, records: Sequence[Record]) -> dict[str, Packed]:
    """By memory id: their topics, and the vectors that this store's encoder made."""
    given = [each for each in records if each["table"] == "memories" and each.get("meaning")]
    damaged = InputError("A memory's `meaning` is damaged. Export again, or delete that field.")
    try:
        read = {each["row"]["id"]: _Meaning.model_validate(each["meaning"]) for each in given}
    except ValidationError:
        raise damaged from None
    own = {id: each for id, each in read.items() if each.encoder == workspace.encoder_name}
    if own:
        sample = workspace.encoder.encode_query("size")
        word_size = sign_bits(sample[None]).nbytes
        for each in own.values():
            if len(each.vector) != len(sample) or len(each.words or b"") % word_size:
                raise damaged
    if any(each.topic is not None and len(each.topic) != TOPIC_WIDTH for each in read.values()):
        raise damaged
    return {
        id: {
            "vector": each.vector if id in own else None,
            "words": each.words if id in own else None,
            "topic": each.topic,
        }
        for id, each in read.items()
    }
