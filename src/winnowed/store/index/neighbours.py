"""Find each vector's nearest neighbours in n log n, with a forest of random splits."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Floats = NDArray[np.float32]

EXACT_ROWS = 4_096
"""Up to this many asking rows, each is compared with every row."""
_LEAF_ROWS = 512
_TREES = 6
_POLE_ROWS = 8


def nearest_pairs(vectors: Floats, asking: NDArray[np.bool_], each: int) -> Rows:
    """Pair each asking row with its nearest others. Returns distinct pairs, the closest first."""
    if len(vectors) < 2 or not asking.any():
        return np.zeros((0, 2), np.intp)
    found = [_nearest_in(vectors, *group, each) for group in _groups(vectors, asking)]
    rows, others, cosines = (np.concatenate(column) for column in zip(*found, strict=True))
    # Trees find the same neighbour again and again. Keep each once, and then each row's best.
    distinct = np.unique(rows * len(vectors) + others, return_index=True)[1]
    order = distinct[np.lexsort((-cosines[distinct], rows[distinct]))]
    rank = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    kept = order[rank < each]
    pairs = np.sort(np.stack([rows[kept], others[kept]], axis=1), axis=1)
    distinct = np.unique(pairs[:, 0] * len(vectors) + pairs[:, 1], return_index=True)[1]
    order = distinct[np.argsort(-cosines[kept][distinct], kind="stable")]
    return pairs[order]


def _groups(vectors: Floats, asking: NDArray[np.bool_]) -> Iterator[tuple[Rows, Rows]]:
    """Asking rows, each lot with the rows among which their neighbours are sought."""
    every, askers = np.arange(len(vectors)), np.flatnonzero(asking)
    if len(askers) <= EXACT_ROWS:
        for start in range(0, len(askers), _LEAF_ROWS):
            yield askers[start : start + _LEAF_ROWS], every
        return
    random = np.random.default_rng(0)
    waiting = [every] * _TREES
    while waiting:
        rows = waiting.pop()
        if len(rows) <= _LEAF_ROWS:
            yield rows[asking[rows]], rows
            continue
        # A direction between members follows the data. Cutting at the median bounds the depth.
        poles = vectors[random.choice(rows, (2, _POLE_ROWS))].sum(axis=1)
        order = np.argpartition(vectors[rows] @ (poles[0] - poles[1]), len(rows) // 2)
        waiting += [np.sort(half) for half in np.split(rows[order], [len(rows) // 2])]


def _nearest_in(vectors: Floats, askers: Rows, among: Rows, each: int) -> tuple[Rows, Rows, Floats]:
    cosines = vectors[askers] @ (vectors if len(among) == len(vectors) else vectors[among]).T
    places = np.arange(len(askers))
    cosines[places, np.searchsorted(among, askers)] = -np.inf
    others, values = [], []
    for _ in range(min(each, len(among) - 1)):
        best = cosines.argmax(axis=1)
        others.append(among[best])
        values.append(cosines[places, best])
        cosines[places, best] = -np.inf
    return np.tile(askers, len(others)), np.concatenate(others), np.concatenate(values)
