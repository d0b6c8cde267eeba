"""The parts of an index as named arrays: on their way to a snapshot, and back from one."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from winnowed.store.index.arrays import Growing, Mask, Rows

Blocks = Iterable[NDArray[Any]]
"""One array, cut along its first axis so that it is never copied whole. There is at least one."""
Saving = Iterator[tuple[str, Blocks]]
_BLOCK_ROWS = 8_192


class Kept:
    """The rows that go into a snapshot, which numbers them anew. The first stays, as nowhere."""

    def __init__(self, alive: Mask) -> None:
        self.rows: Rows = np.concatenate([[0], np.flatnonzero(alive)])
        self.new_row: Rows = alive.cumsum() * alive
        """By old row; 0 for one that is left out."""


class Loaded:
    def __init__(self, arrays: Mapping[str, Growing], prefix: str = "") -> None:
        self._arrays, self._prefix = arrays, prefix

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._arrays

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.growing(name).values

    def growing(self, name: str) -> Growing:
        return self._arrays[self._prefix + name]

    def strings(self, name: str) -> list[Any]:
        listed: list[Any] = json.loads(self[name].tobytes())
        return listed

    def part(self, name: str) -> "Loaded":
        return Loaded(self._arrays, f"{self._prefix}{name}.")


def as_part(name: str, saving: Saving) -> Saving:
    return ((f"{name}.{inner}", blocks) for inner, blocks in saving)


def in_blocks(take: Callable[[Rows], NDArray[Any]], rows: Rows) -> Blocks:
    return (take(rows[at : at + _BLOCK_ROWS]) for at in range(0, len(rows) or 1, _BLOCK_ROWS))


def strings(listed: list[Any]) -> Blocks:
    return [np.frombuffer(json.dumps(listed).encode(), np.uint8)]
