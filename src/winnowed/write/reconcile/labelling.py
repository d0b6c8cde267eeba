"""What it means that two memories have different values for a key of their metadata."""

import re
from collections.abc import Mapping
from typing import Literal

from winnowed.text.patterns import word_set

Difference = Literal["none", "route", "unknown", "party"]
"""They came by another route, or are filed under another party, or the key does not tell."""

_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_IDENTIFYING = word_set("id ids name no number key slug ref uuid")
_PARTIES = word_set("""
    client customer account patient tenant company organisation organization org vendor supplier
    employee student member contact person project product property contract
""")
_ROUTES = word_set("""
    channel source origin via medium platform device app agent model version locale language lang
    request req trace span correlation message msg event run job batch call turn thread session
    conversation chat ticket url ip at ts time timestamp date
""")
_ORDER: tuple[Difference, ...] = ("none", "route", "unknown", "party")


def difference(old: Mapping[str, object], new: Mapping[str, object]) -> Difference:
    """The weightiest among the keys that both have."""
    kinds = [_kind(key) for key, value in old.items() if new.get(key, value) != value]
    return max(kinds, key=_ORDER.index, default="none")


def _kind(key: str) -> Difference:
    """The last word tells: `client_id` is a party, and `clientVersion` a route."""
    words = [word for word in map(str.lower, _PARTS.findall(key)) if word not in _IDENTIFYING]
    if not words or words[-1] in _ROUTES:
        return "route"
    return "party" if words[-1] in _PARTIES else "unknown"
