"""What time and repetition do to one active memory. Pure functions."""

from datetime import datetime

from winnowed.domain.memory import Memory
from winnowed.domain.scoring import ESSENTIAL_ATTRIBUTES, freshness

STALE_VALUE = 0.36
"""Confidence times freshness. A fact that was stated once falls to this in about six months."""
DOUBTFUL_CONFIDENCE = 0.55

_NEVER_ARCHIVED = frozenset({"identity", "health", "family", "decision", "instruction"})
# How readily knowledge that passes by itself is archived. Any other stays unless it is doubtful.
_PASSING = {"plan": 1.25, "schedule": 1.0, "project": 1.0, "opinion": 1.0, "other": 1.0}


def has_ended(memory: Memory, now: datetime) -> bool:
    return not _stays(memory) and memory.valid_to is not None and memory.valid_to <= now


def is_stale(memory: Memory, now: datetime) -> bool:
    """Whether it is of little value, and has not been mentioned for long."""
    if _stays(memory) or memory.category in _NEVER_ARCHIVED or _lies_ahead(memory, now):
        return False
    if memory.attribute in ESSENTIAL_ATTRIBUTES and memory.confidence >= DOUBTFUL_CONFIDENCE:
        return False
    if memory.confidence < DOUBTFUL_CONFIDENCE or memory.authority == "inferred":
        # It starts near the threshold, so it is given the time that a firm memory would have.
        readiness = memory.confidence / (2 * STALE_VALUE)
    elif memory.type == "fact" or memory.category in ("plan", "opinion"):
        readiness = _PASSING.get(memory.category, 0)
    else:
        return False
    # Each repetition puts it off, and so does being stored on purpose or promoted.
    support = 1 + memory.repetitions + (memory.session_id is None)
    value = memory.confidence * freshness(memory.type, memory.last_said_at, now) * support
    return value < STALE_VALUE * readiness


def is_durable(memory: Memory) -> bool:
    """Whether it belongs to the user rather than to one session: several have confirmed it."""
    sessions = {source.session_id for source in memory.sources}
    return memory.session_id is not None and memory.type != "event" and len(sessions) > 1


def _stays(memory: Memory) -> bool:
    """An overdue task is still to be done."""
    is_kept = memory.pinned or memory.form == "task"
    return is_kept or memory.type == "event" or memory.category == "decision"


def _lies_ahead(memory: Memory, now: datetime) -> bool:
    ends = (memory.valid_from, memory.valid_to, memory.occurred.end if memory.occurred else None)
    return any(end is not None and end > now for end in ends)
