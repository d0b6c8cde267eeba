"""What a turn of phrase signals about a statement."""

from enum import StrEnum


class Cue(StrEnum):
    NOT = "NOT"
    NOW = "NOW"
    CHANGE = "CHANGE"
    SWAP = "SWAP"
    """What follows gave way to something else: "replaced X with Y"."""
    END = "END"
    """What follows has ended: "quit X"."""
    GONE = "GONE"
    """What the whole clause names has ended: "X died"."""
    LOOSE = "LOOSE"
    """The verb may mean less than an end: "left my keys", "lost a match"."""
    INSTEAD = "INSTEAD"
    ANYMORE = "ANYMORE"
    AGAIN = "AGAIN"
    ALSO = "ALSO"
    FIX = "FIX"
    ACTUALLY = "ACTUALLY"
    BRIEFLY = "BRIEFLY"
    PAST = "PAST"
    MAYBE = "MAYBE"
    START = "START"


ANNOUNCES_CHANGE = frozenset({Cue.CHANGE, Cue.SWAP, Cue.END, Cue.GONE, Cue.INSTEAD})
SIGNALS = frozenset({Cue.FIX, Cue.NOT, Cue.NOW, *ANNOUNCES_CHANGE})
"""Any hint that a statement answers an earlier one."""
