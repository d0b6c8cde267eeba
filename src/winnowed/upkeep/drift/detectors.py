"""The four kinds of drift between two windows of memories. Pure functions."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from winnowed.domain.drift import DriftConfig, DriftKind, Measurement
from winnowed.domain.findings import Vector
from winnowed.text.terms import terms
from winnowed.upkeep.drift import statistics
from winnowed.upkeep.drift.statistics import Floats

Movers = tuple[tuple[str, ...], tuple[str, ...]]

MIN_GROUPS = 5
"""With fewer conversations in a window, no shuffle test can reach significance."""
TOP_TERMS = 100
_SHUFFLES_PER_ALARM = 10
_MOST_SHUFFLES = 20_000
_NAMED = 6
_WORD = re.compile(r"\w[\w./-]*\w|\w")
_FRAMING = frozenset(terms("user"))


@dataclass(frozen=True, slots=True)
class Observation:
    recent: bool
    group: str
    """The conversation that it came from."""
    text: str
    type: str
    vector: Vector
    relations: frozenset[str] = frozenset()
    """In an entity's sample, what this memory relates the entity to."""


def measure(
    sample: Sequence[Observation],
    by_entity: Mapping[str, Sequence[Observation]],
    at: datetime,
    config: DriftConfig,
    tests: int = 1,
) -> list[Measurement]:
    """Every kind that the windows hold enough memories to test, as one of `tests` such pairs."""
    if not _is_enough(sample):
        return []
    test = _Test(sample, at, config, tests)
    vectors = np.stack([each.vector for each in sample])
    whiten = statistics.whitener(vectors)
    words, spelling = _words(sample)
    moved_words = _movers(sample, words, spelling)
    types = [{each.type} for each in sample]

    # Whitening sharpens a test but shrinks a large change, so sizes come from the raw vectors.
    data = statistics.squared_mmd(test.splits, whiten(vectors), test.groups)
    distance = statistics.squared_mmd(test.splits[:1], vectors, test.groups)
    schema = statistics.kl_divergence(test.splits, _counts(types, _commonest(types, len(sample))))
    # A word counts once in a conversation, however much that one dwells on it.
    spoken = _by_group(words, test.groups.tolist())
    vocabulary = statistics.jaccard_distance(
        test.splits, _counts(spoken, _commonest(spoken, TOP_TERMS))
    )
    return [
        test.of("data", data, moved_words, size=distance),
        *_concepts(by_entity, whiten, at, config, tests),
        test.of("schema", schema, _movers(sample, types, {})),
        test.of("vocabulary", vocabulary, moved_words),
    ]


class _Test:
    """A permutation test that is one of `tests`, and allows for the others by Bonferroni's rule."""

    def __init__(
        self, sample: Sequence[Observation], at: datetime, config: DriftConfig, tests: int
    ) -> None:
        self._at, self._config, self._tests = at, config, tests
        self._recent = np.array([each.recent for each in sample])
        self.groups = statistics.group_numbers([(each.recent, each.group) for each in sample])
        shuffles = min(math.ceil(_SHUFFLES_PER_ALARM * tests / config.significance), _MOST_SHUFFLES)
        self.splits = statistics.shuffled_splits(self._recent, self.groups, shuffles)

    def of(
        self, kind: DriftKind, scores: Floats, movers: Movers, size: Floats | None = None
    ) -> Measurement:
        score = max(0.0, float((scores if size is None else size)[0]))
        p_value = min(1.0, statistics.p_value(scores) * self._tests)
        return Measurement(
            kind=kind,
            at=self._at,
            score=score,
            p_value=p_value,
            drifted=p_value <= self._config.significance and score > self._config.threshold(kind),
            earlier=int((~self._recent).sum()),
            recent=int(self._recent.sum()),
            rising=movers[0],
            falling=movers[1],
        )


def _concepts(
    by_entity: Mapping[str, Sequence[Observation]],
    whiten: Callable[[Floats], Floats],
    at: datetime,
    config: DriftConfig,
    tests: int,
) -> list[Measurement]:
    """Each entity that drifted or, if none did, the one that came nearest."""
    testable = {entity: sample for entity, sample in by_entity.items() if _is_enough(sample)}
    measured = []
    for entity, sample in testable.items():
        test = _Test(sample, at, config, tests * len(testable))
        vectors = np.stack([each.vector for each in sample])
        words, spelling = _words(sample)
        moved = test.of(
            "concept",
            statistics.centroid_shift(test.splits, whiten(vectors)),
            _movers(sample, words, spelling),
            size=statistics.centroid_shift(test.splits[:1], vectors),
        )
        drifted = moved.drifted and _relation_overlap(sample) < config.relation_overlap
        measured.append(replace(moved, subject=entity, drifted=drifted))
    measured.sort(key=lambda each: (each.p_value, -each.score))
    return [each for each in measured if each.drifted] or measured[:1]


def _relation_overlap(sample: Sequence[Observation]) -> float:
    recent = {relation for each in sample if each.recent for relation in each.relations}
    earlier = {relation for each in sample if not each.recent for relation in each.relations}
    return len(recent & earlier) / max(1, len(recent | earlier))


def _is_enough(sample: Sequence[Observation]) -> bool:
    sides = Counter(recent for recent, _ in {(each.recent, each.group) for each in sample})
    return min(sides[True], sides[False]) >= MIN_GROUPS


def _words(sample: Sequence[Observation]) -> tuple[list[set[str]], dict[str, str]]:
    """Each memory's terms, and for each term a word that people can read."""
    spelling = {
        found[0]: word.lower()
        for word in sorted({word for each in sample for word in _WORD.findall(each.text)})
        if len(found := terms(word)) == 1
    }
    words = [{term for term in terms(each.text) if not term[0].isdigit()} for each in sample]
    return [held - _FRAMING for held in words], spelling


def _by_group(words: Sequence[set[str]], groups: Sequence[int]) -> list[set[str]]:
    """Each memory's words, less those that an earlier memory of its group has."""
    seen: dict[int, set[str]] = defaultdict(set)
    fresh = []
    for held, group in zip(words, groups, strict=True):
        fresh.append(held - seen[group])
        seen[group] |= held
    return fresh


def _commonest(items: Sequence[Collection[str]], most: int) -> list[str]:
    """Never an item that only one memory holds: it shows no trend, and may be private."""
    counted = Counter(item for held in items for item in held)
    ranked = sorted(counted, key=lambda item: (-counted[item], item))
    return [item for item in ranked[:most] if counted[item] > 1]


def _counts(items: Sequence[Collection[str]], columns: Sequence[str]) -> Floats:
    return np.array([[column in held for column in columns] for held in items], dtype=np.float32)


def _movers(
    sample: Sequence[Observation], items: Sequence[Collection[str]], spelling: Mapping[str, str]
) -> Movers:
    """The items that gained the most, and those that lost the most."""
    names = _commonest(items, 2 * TOP_TERMS)
    held, recent = _counts(items, names), np.array([each.recent for each in sample])
    gain = (held[recent].mean(axis=0) - held[~recent].mean(axis=0)) / np.sqrt(held.sum(axis=0))

    def leaders(change: Floats) -> tuple[str, ...]:
        best = np.argsort(-change, kind="stable")[:_NAMED]
        return tuple(spelling.get(names[i], names[i]) for i in best if change[i] > 0)

    return leaders(gain), leaders(-gain)
