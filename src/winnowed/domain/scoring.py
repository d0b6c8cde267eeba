"""Confidence, set when a memory is written, and freshness, worked out when it is read."""

import math
from datetime import datetime, timedelta

from winnowed.domain.memory import MemoryType

HALF_LIFE_DAYS: dict[MemoryType, float] = {
    "fact": 180,
    "preference": 90,
    "event": 30,
    "entity": 365,
    "relation": 180,
}
TYPE_PRIOR: dict[MemoryType, float] = {
    "fact": 0.8,
    "preference": 0.75,
    "event": 0.85,
    "entity": 0.9,
    "relation": 0.7,
}
ESSENTIAL_ATTRIBUTES = frozenset(
    {"allergy", "condition", "medication", "diet", "residence", "occupation", "employer", "name"}
)
"""These lead the profile, and hold however long ago they were said."""
STATED_DIRECTLY = 0.95
SPECULATION = 0.30


def repetition_credit(repetitions: int) -> float:
    return 0.20 * (1 - 1 / (1 + math.log1p(repetitions)))


def confidence(strength: float, quality: float, type: MemoryType, repetitions: int = 0) -> float:
    """Blend the source's strength, the extractor's quality, the type's prior and repetition."""
    base = 0.45 * strength + 0.25 * quality + 0.10 * TYPE_PRIOR[type]
    return min(1.0, base + repetition_credit(repetitions))


def freshness(type: MemoryType, last_said_at: datetime, now: datetime) -> float:
    age_days = max(0.0, (now - last_said_at) / timedelta(days=1))
    return float(2 ** (-age_days / HALF_LIFE_DAYS[type]))
