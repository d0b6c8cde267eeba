"""Vectors grouped by nearness, so that a search of very many reads only the likeliest groups.

This is an inverted file (Jégou et al. 2011). Two rounds of k-means make it in seconds, so it is
made anew each time and owes nothing to a vector that has been erased.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Rows, best
from winnowed.store.index.saved import Loaded, Saving, in_blocks

Floats = NDArray[np.float32]
Take = Callable[[Rows], Floats]

CLUSTER_ROWS = 512
_SAMPLED_IN_A_CLUSTER, _ROUNDS = 128, 6


@dataclass(frozen=True, slots=True)
class Clusters:
    means: Floats
    edges: Rows
    """Where each begins among the clustered rows, and where the last ends."""

    def __len__(self) -> int:
        """How many rows they hold."""
        return int(self.edges[-1])

    def nearest(self, query: Floats, rows: int) -> tuple[Rows, Rows]:
        """The starts and ends of the likeliest clusters, enough to hold about so many rows."""
        order = best(self.means @ query, 2 * rows * len(self.means) // len(self) + 8)
        held = (self.edges[order + 1] - self.edges[order]).cumsum()
        chosen = np.sort(order[: held.searchsorted(rows) + 1])
        return self.edges[chosen], self.edges[chosen + 1]

    def save(self) -> Saving:
        yield "means", [self.means]
        yield "edges", [self.edges]

    @staticmethod
    def load(loaded: Loaded) -> "Clusters | None":
        return Clusters(loaded["means"], loaded["edges"]) if "means" in loaded else None


def cluster(take: Take, rows: Rows) -> tuple[Clusters, Rows]:
    """Also returns the rows, cluster by cluster."""
    random = np.random.default_rng(0)
    regions = _split(take, rows, math.ceil(math.sqrt(len(rows) / CLUSTER_ROWS)), random)
    found = [
        each
        for _, region in regions
        for each in _split(take, region, math.ceil(len(region) / CLUSTER_ROWS), random)
    ]
    means, members = zip(*found, strict=True)
    return Clusters(np.array(means), np.cumsum([0, *map(len, members)])), np.concatenate(members)


def _split(
    take: Take, rows: Rows, count: int, random: np.random.Generator
) -> list[tuple[Floats, Rows]]:
    """Lloyd's algorithm on a sample. Returns each part that has rows, with its mean."""
    sample = take(random.permutation(rows)[: count * _SAMPLED_IN_A_CLUSTER])
    means = sample[:count].copy()
    for _ in range(_ROUNDS):
        members = (_labels(sample, means) == np.arange(count)[:, None]).astype(np.float32)
        sizes = members.sum(axis=1, keepdims=True)
        np.divide(members @ sample, sizes, out=means, where=sizes > 0)
    labels = np.concatenate([*in_blocks(lambda block: _labels(take(block), means), rows)])
    edges = np.bincount(labels, minlength=count).cumsum()[:-1]
    parts = np.split(rows[np.argsort(labels, kind="stable")], edges)
    return [(mean, part) for mean, part in zip(means, parts, strict=True) if len(part)]


def _labels(vectors: Floats, means: Floats) -> Rows:
    nearest: Rows = (vectors @ means.T - np.vecdot(means, means) / 2).argmax(axis=1)
    return nearest
