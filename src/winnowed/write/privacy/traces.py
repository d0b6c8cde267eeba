"""What a turn leaves behind, so that later calls can tell a repeat of what was kept out of it.

A trace holds tags, which are hashes made with the `TraceKey`, and never a word.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

_STRONG_CHARS, _LONG_CHARS = 8, 12
_CHECKS = 64


class Value(NamedTuple):
    """A masked value. It is looked for wherever its first word stands."""

    tag: str
    first_word: str
    offset: int
    length: int
    shape: str
    """For a reader with another key: see `shape_of`."""
    replies_only: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    key: str
    """Which key made the tags."""
    seal: str = ""
    """The tag of the turn as it was sent, if it is stored otherwise."""
    digest: str = ""
    """The digest that it is then stored under."""
    values: Sequence[Value] = ()
    private: Sequence[str] = ()
    """The terms of what it said off the record."""
    telling: Sequence[str] = ()
    """Those of them that give it away by themselves."""
    released: Sequence[str] = ()
    """Private terms of earlier turns that it said on the record."""
    speaker: str = ""
    """Set on a person's turn, which ends the replies to the one before."""
    announces: bool = False
    """The speaker's next turn is private."""

    def stored(self) -> dict[str, Any]:
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name))}

    @staticmethod
    def of(stored: Mapping[str, Any]) -> "Trace":
        return Trace(**{**stored, "values": [Value(*each) for each in stored.get("values", ())]})


def shape_of(value: str) -> str:
    """The kinds of character in a value, which far too many values share to confirm a guess.

    A value with millions of look-alikes also gets six bits of a checksum.
    """
    kinds = "".join(sorted(set(map(_kind_of, value))))
    is_strong = len(value) >= (_STRONG_CHARS if len(kinds) > 1 else _LONG_CHARS)
    if is_strong and any(map(str.isalpha, value)):
        return f"{kinds}#{zlib.crc32(value.encode()) % _CHECKS}"
    return kinds


def is_distinctive(shape: str) -> bool:
    """Whether few tokens of a conversation will have this shape by chance."""
    return "#" in shape


def _kind_of(char: str) -> str:
    if char.isalpha():
        return "A" if char.isupper() else "a"
    return "0" if char.isdigit() else " " if char.isspace() else "-"
