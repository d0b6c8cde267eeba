"""How an entry is packed, so that a whole scope loads with a few array operations."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from winnowed.domain.hits import Kind
from winnowed.domain.memory import MemoryType, Status
from winnowed.store.metadata import Fields, joined, pack
from winnowed.store.transaction import Transaction

KINDS: tuple[Kind, ...] = get_args(Kind)
TYPES: tuple[MemoryType, ...] = get_args(MemoryType)
STATUSES: tuple[Status, ...] = get_args(Status)
MEMORY, MESSAGE = KINDS.index("memory"), KINDS.index("message")
NO_TYPE = len(TYPES)
NEVER = 2**62
RESET = ""
"""The id of a row that tells indexes to start again."""


class Flag(IntEnum):
    """Bits 7, 13 and 15 may be set in what 0.1.0 stored, and mean nothing now."""

    MACHINE = 1 << 0
    """Said by an assistant or a tool."""
    FIRST_PERSON = 1 << 1
    ENDS_IN_QUESTION = 1 << 2
    NUMBER = 1 << 3
    DATED = 1 << 4
    NAMES = 1 << 5
    ABOUT_OTHER = 1 << 6
    """A memory whose subject is another person than its speaker."""
    PINNED = 1 << 8
    OWNER = 1 << 9
    PAST = 1 << 10
    """A message that tells of something done, or a memory of a state that is over."""
    HEDGED = 1 << 11
    """A wish, a supposition or a plan."""
    DECISION = 1 << 12
    POSSESSION = 1 << 14
    """Opens with "my" or "our", and so is about that thing."""


TRAITS = np.dtype(
    [
        ("kind", "u1"),
        ("type", "u1"),
        ("status", "u1"),
        ("flags", "<u2"),
        ("position", "<i4"),
        ("length", "<f4"),
        ("confidence", "<f4"),
        # Microseconds: when it was last said, the period that it speaks of, and when it holds.
        ("at", "<i8"),
        ("start", "<i8"),
        ("end", "<i8"),
        ("valid_from", "<i8"),
        ("valid_to", "<i8"),
    ]
)
POSTING = np.dtype([("term", "<u4"), ("count", "u1")])


@dataclass(frozen=True, slots=True)
class Facets:
    """What filters look at. Many entries share one value, so each is judged once."""

    agent_id: str | None = None
    project: str | None = None
    tags: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def pack(self, tx: Transaction) -> str | None:
        values = [self.agent_id, self.project, self.tags, pack(tx, self.metadata)]
        return json.dumps(values, ensure_ascii=False) if any(values) else None

    @staticmethod
    def unpack(packed: str | None, parts: Mapping[str, Fields]) -> "Facets":
        """`parts` has the bulky metadata that it refers to."""
        if packed is None:
            return Facets()
        agent_id, project, tags, metadata = json.loads(packed)
        return Facets(agent_id, project, tuple(tags), joined(metadata, parts))


def kind_of(traits: bytes) -> int:
    return traits[0]


def term_key(term: str) -> int:
    return zlib.crc32(term.encode())


def pack_terms(terms: Iterable[str]) -> bytes:
    counts = Counter(map(term_key, terms))
    return np.array([(key, min(count, 255)) for key, count in counts.items()], POSTING).tobytes()


def pack_vector(vector: NDArray[np.float32]) -> bytes:
    """Only the direction counts, so the largest component takes the whole range of a byte."""
    return np.rint(vector * (127 / max(np.abs(vector).max(), 1e-12))).astype(np.int8).tobytes()


def unpack_vector(packed: bytes) -> NDArray[np.float32]:
    vector = np.frombuffer(packed, np.int8).astype(np.float32)
    return vector / np.float32(np.linalg.norm(vector) + 1e-9)


def sign_bits(rows: NDArray[Any], above: float | NDArray[Any] = 0) -> NDArray[np.uint64]:
    """One bit for each component that is positive, or above a point, in whole 64-bit words."""
    packed = np.packbits(rows > above, axis=1)
    if spare := -packed.shape[1] % 8:
        packed = np.pad(packed, ((0, 0), (0, spare)))
    return packed.view("<u8")
