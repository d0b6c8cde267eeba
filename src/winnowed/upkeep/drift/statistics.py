"""Two-sample statistics, each worked out for many splits of the sample at once.

A split marks the rows that count as recent. The first split is the true one and the others are
shuffles, so a statistic's rank among them is its permutation test.
"""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
_TINY = 1e-9
_RIDGE = 0.5


def group_numbers(labels: Sequence[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def shuffled_splits(recent: NDArray[np.bool_], groups: NDArray[np.intp], shuffles: int) -> Floats:
    """The true split and its shuffles, which move whole groups.

    Memories of one conversation resemble each other. Shuffling them one by one would take that
    for drift.
    """
    sides = np.zeros(groups.max() + 1, dtype=np.float32)
    sides[groups] = recent
    shuffled = np.random.default_rng(0).permuted(np.tile(sides, (shuffles, 1)), axis=1)
    return np.vstack([sides, shuffled])[:, groups]


def p_value(scores: Floats) -> float:
    """The share of splits that score at least as high as the true one, which is among them."""
    return float(np.mean(scores >= scores[0] - 1e-6))


def squared_mmd(splits: Floats, vectors: Floats, groups: NDArray[np.intp]) -> Floats:
    """Gretton et al. 2012, with an RBF kernel as wide as the median distance.

    Pairs inside a group are left out, as the unbiased estimate leaves out a row's own pair.
    """
    lengths = (vectors**2).sum(axis=1)
    distances = np.maximum(lengths[:, None] + lengths - 2 * vectors @ vectors.T, 0)
    apart = (groups[:, None] != groups).astype(np.float32)
    kernel = np.exp(-distances / (np.median(distances[apart > 0]) + _TINY)) * apart
    means = _pair_sums(splits, kernel) / np.maximum(_pair_sums(splits, apart), 1)
    return np.asarray(means[0] + means[1] - 2 * means[2], dtype=np.float32)


def centroid_shift(splits: Floats, vectors: Floats) -> Floats:
    """The distance between the sides' centroids, in units of the spread around them.

    What sampling alone would put between them is taken off, so small samples score no higher.
    """
    centred = vectors - vectors.mean(axis=0)
    recent = np.clip(splits.sum(axis=1), 1, len(vectors) - 1)
    noise = 1 / recent + 1 / (len(vectors) - recent)
    between = _pair_sums(splits, centred @ centred.T)[0] * noise
    spread = np.maximum(((centred**2).sum() - between) / (len(vectors) - 2), _TINY)
    return np.asarray(np.sqrt(np.maximum(between / spread - 1, 0) * noise), dtype=np.float32)


def whitener(vectors: Floats) -> Callable[[Floats], Floats]:
    """A map that evens out the directions in which these vectors vary, and gives unit vectors.

    Raw vectors vary most with phrasing, which would drown a change of subject. This also gives
    all encoders one scale.
    """
    centre = vectors.mean(axis=0)
    variances, axes = np.linalg.eigh((vectors - centre).T @ (vectors - centre))
    floor = _RIDGE * variances.sum() / min(vectors.shape) + _TINY
    scaled = axes / np.sqrt(np.maximum(variances, 0) + floor)

    def whiten(rows: Floats) -> Floats:
        mapped: Floats = (rows - centre) @ scaled
        return np.asarray(mapped / (np.linalg.norm(mapped, axis=1, keepdims=True) + _TINY))

    return whiten


def kl_divergence(splits: Floats, counts: Floats) -> Floats:
    """Of the recent side from the earlier, with half a count added so that no class is empty."""
    recent, earlier = _shares(splits, counts, prior=0.5)
    return np.asarray((recent * np.log(recent / earlier)).sum(axis=1), dtype=np.float32)


def jaccard_distance(splits: Floats, counts: Floats) -> Floats:
    """One minus the weighted Jaccard index of the sides' terms. All terms count the same."""
    recent, earlier = _shares(splits, counts / np.maximum(counts.sum(axis=0), _TINY))
    either = np.maximum(np.maximum(recent, earlier).sum(axis=1), _TINY)
    return np.asarray(1 - np.minimum(recent, earlier).sum(axis=1) / either, dtype=np.float32)


def _shares(splits: Floats, counts: Floats, prior: float = 0) -> tuple[Floats, Floats]:
    """Each column's share of the counts, on the recent side and on the earlier."""
    recent, earlier = (side @ counts + np.float32(prior) for side in (splits, 1 - splits))
    return (
        recent / np.maximum(recent.sum(axis=1, keepdims=True), _TINY),
        earlier / np.maximum(earlier.sum(axis=1, keepdims=True), _TINY),
    )


def _pair_sums(splits: Floats, pairs: Floats) -> NDArray[np.float64]:
    """Sums of a symmetric matrix within the recent side, within the earlier, and across."""
    from_recent = splits @ pairs
    recent = (from_recent * splits).sum(axis=1, dtype=np.float64)
    across = from_recent.sum(axis=1, dtype=np.float64) - recent
    return np.stack([recent, pairs.sum(dtype=np.float64) - recent - 2 * across, across])
