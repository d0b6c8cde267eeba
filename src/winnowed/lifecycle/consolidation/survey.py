"""The slow half of consolidation, which needs no lock: find and judge the pairs that matter."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from winnowed.domain.findings import Vector
from winnowed.domain.memory import Memory
from winnowed.lifecycle.consolidation.neighbours import nearest_pairs
from winnowed.store import consolidation, memories
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.reconcile.judge.readings import Reading
from winnowed.write.reconcile.judge.relations import Verdict
from winnowed.write.reconcile.judge.verdicts import Judge
from winnowed.write.reconcile.policy import judge_for

Pair = tuple[str, str]
"""The ids of an earlier and a later memory."""

NEIGHBOURS = 3
# Beyond this many, only the closest pairs by meaning are judged: one for each two new memories.
_FREE_PAIRS = 20_000
_PAIRS_AT_ONCE = 2_000
_KEYED_NEIGHBOURS = 2


class Comparer:
    """Reconciliation's judge, for stored memories. A memory's words never change, nor a verdict."""

    def __init__(
        self,
        judge: Judge,
        stored: Mapping[str, Memory],
        statements: Mapping[str, str],
        vectors: Mapping[str, Vector],
    ) -> None:
        self._judge, self._stored = judge, stored
        self._statements, self._vectors = statements, vectors
        self._readings: dict[str, Reading] = {}
        self.verdicts: dict[Pair, Verdict] = {}

    def compare(self, pairs: Sequence[Pair]) -> None:
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            part = pairs[start : start + _PAIRS_AT_ONCE]
            read = [(self._reading(old), self._reading(new)) for old, new in part]
            self.verdicts.update(zip(part, self._judge.compare(read), strict=True))

    def verdict(self, pair: Pair) -> Verdict:
        if pair not in self.verdicts:
            self.compare([pair])
        return self.verdicts[pair]

    def _reading(self, memory_id: str) -> Reading:
        if memory_id not in self._readings:
            memory = self._stored[memory_id]
            statement = self._statements.get(memory_id) or memory.text
            vector = self._vectors[memory_id]
            self._readings[memory_id] = self._judge.read(statement, vector, memory.speaker)
        return self._readings[memory_id]


@dataclass(frozen=True)
class Survey:
    active: dict[str, Memory]
    """In the order that they were said."""
    unexamined: set[str]
    comparer: Comparer

    @cached_property
    def related(self) -> list[Pair]:
        """In the order that the later was said, and for each the nearest in time first."""
        place = {memory_id: at for at, memory_id in enumerate(self.active)}
        verdicts = self.comparer.verdicts.items()
        pairs = [pair for pair, verdict in verdicts if verdict.relation != "unrelated"]
        return sorted(pairs, key=lambda pair: (place[pair[1]], -place[pair[0]]))


def take_survey(workspace: Workspace) -> Survey:
    """Only pairs with a memory that no earlier run examined are judged."""
    with workspace.read() as tx:
        rows = consolidation.active_rows(tx)
        listed = memories.with_sources(tx, [memories.memory_from(tx, row) for row in rows])
        active = {memory.id: memory for memory in listed}
        unexamined = active.keys() - consolidation.examined_ids(tx)
        vectors = workspace.index(tx).memory_vectors(active) if unexamined else {}
    judge = judge_for(workspace)
    comparer = Comparer(judge, active, {row.id: row.statement for row in rows}, vectors)
    if embedded := [memory for memory in listed if memory.id in vectors]:
        comparer.compare(nominate(embedded, vectors, unexamined))
    return Survey(active, unexamined & vectors.keys(), comparer)


def nominate(listed: Sequence[Memory], vectors: Mapping[str, Vector], new: set[str]) -> list[Pair]:
    """Pairs that are near in meaning, share a rare word, or give the same attribute."""
    matrix = np.stack([vectors[memory.id] for memory in listed])
    asking = np.array([memory.id in new for memory in listed])
    near = nearest_pairs(matrix, asking, NEIGHBOURS)[: _FREE_PAIRS + len(new) // 2]
    places = {*map(tuple, near.tolist()), *_sharing_a_key(listed, asking.tolist())}
    return [(listed[old].id, listed[later].id) for old, later in sorted(places)]


def _sharing_a_key(listed: Sequence[Memory], asking: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """Vectors see little of a name, so a changed value is found by its subject instead."""
    words = [frozenset(terms(memory.text)) for memory in listed]
    counts = Counter(word for held in words for word in held)
    earlier: dict[object, list[int]] = defaultdict(list)
    for place, (memory, held) in enumerate(zip(listed, words, strict=True)):
        rarest = min((w for w in held if counts[w] > 1), key=lambda w: (counts[w], w), default=None)
        attribute = (memory.subject, memory.attribute) if memory.attribute else None
        for key in filter(None, (held, rarest, attribute)):
            # Neighbours in another project must not crowd out those that it could merge with.
            group = earlier[key, memory.agent_id, memory.project]
            for other in group[-_KEYED_NEIGHBOURS:]:
                if asking[place] or asking[other]:
                    yield other, place
            group.append(place)
