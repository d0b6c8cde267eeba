"""The state of one search in one scope, which the retrievers share."""

from dataclasses import dataclass

from winnowed.nlp.runtime.encoder import Encoding
from winnowed.recall.plan import Plan
from winnowed.recall.request import Request
from winnowed.store.database import Database
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Mask
from winnowed.store.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Search:
    database: Database
    tx: Transaction
    index: ScopeIndex
    request: Request
    plan: Plan
    encoding: Encoding
    unrelated: float
    """The encoder's usual cosine for unrelated text."""
    readable: bool
    """False if the encoder is for English, to which all text in another script looks alike."""
    established: float
    """From 0 to 1 as the scope grows: how far to trust its statistics."""
    seen: Mask
    wanted: Mask
    reachable: Mask
    """The wanted rows, and the memories that are keys to wanted messages."""
    speakers: Mask
    """By speaker code: whether the query names that speaker."""
    among_people: bool
    """Whether it asks about one side of a chat between people, who keep returning to topics."""
    ignored: frozenset[str]
    """Terms that only name a main speaker, and so say nothing about which turn is meant."""
