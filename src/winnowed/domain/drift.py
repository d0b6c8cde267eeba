"""Drift: how what a brain learns now differs from what it learned one window earlier."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

DriftKind = Literal["data", "concept", "schema", "vocabulary"]


@dataclass(frozen=True, slots=True, kw_only=True)
class DriftConfig:
    """A drift is reported when it is both significant and larger than its kind's threshold."""

    window_days: int = 30
    periods: int = 6
    """How many successive windows one check measures."""
    significance: float = 0.01
    """For each kind, in the latest window, and again in all the earlier windows together."""
    data: float = 0.001
    """Squared maximum mean discrepancy between the windows' vectors."""
    concept: float = 0.4
    """How far an entity's centroid moves, in units of its memories' spread."""
    relation_overlap: float = 0.5
    """Concept drift also needs the Jaccard index of the entity's relations to be under this."""
    schema: float = 0.05
    """Kullback-Leibler divergence of memory types, in nats."""
    vocabulary: float = 0.3
    """One minus the weighted Jaccard index of the top terms."""

    def __post_init__(self) -> None:
        if not (1 <= self.window_days <= 3650 and 1 <= self.periods <= 60):
            raise ValueError("window_days must be from 1 to 3650, and periods from 1 to 60")
        if not 0.001 <= self.significance <= 0.5:
            raise ValueError("significance must be from 0.001 to 0.5")

    def threshold(self, kind: DriftKind) -> float:
        return float(getattr(self, kind))


@dataclass(frozen=True, slots=True, kw_only=True)
class Measurement:
    """One kind of drift, between the window that ends `at` and the window before it."""

    kind: DriftKind
    at: datetime
    score: float
    p_value: float
    drifted: bool
    earlier: int
    recent: int
    """How many memories of each window were compared."""
    subject: str | None = None
    """The entity, for concept drift."""
    rising: tuple[str, ...] = ()
    falling: tuple[str, ...] = ()
    """The words, types or relations that gained and lost the most."""


@dataclass(frozen=True, slots=True)
class DriftFinding:
    measurement: Measurement
    summary: str
    advice: str


@dataclass(frozen=True, slots=True, kw_only=True)
class DriftSeries:
    kind: DriftKind
    measure: str
    """What the score is, for a chart's axis."""
    threshold: float
    advice: str
    points: tuple[Measurement, ...]
    """Oldest first. A window with too few memories has no point."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DriftReport:
    window_days: int
    findings: tuple[DriftFinding, ...]
    """Newest first. A drift that lasted several checks is listed once."""
    series: tuple[DriftSeries, ...]
