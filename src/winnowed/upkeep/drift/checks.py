"""Measure drift, and report the stored measurements with advice."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, get_args

from pydantic import Field

from winnowed.domain.drift import (
    DriftConfig,
    DriftFinding,
    DriftKind,
    DriftReport,
    DriftSeries,
    Measurement,
)
from winnowed.domain.time import utc_now
from winnowed.store import drift as stored
from winnowed.upkeep.drift.detectors import measure
from winnowed.upkeep.drift.sampling import draw
from winnowed.workspace import Workspace

WindowDays = Annotated[int, Field(ge=1, le=3650)]

_MEASURES: dict[DriftKind, str] = {
    "data": "Distance between the windows' meanings (squared MMD)",
    "concept": "How far an entity's memories moved, against their spread",
    "schema": "Change in the mix of memory types (KL divergence)",
    "vocabulary": "Change in the most used words (Jaccard distance)",
}
_SUMMARIES: dict[DriftKind, str] = {
    "data": "New memories are about different things.",
    "concept": "What is said about {subject} has changed.",
    "schema": "The mix of memory types has changed.",
    "vocabulary": "New memories use different words.",
}
_ADVICE: dict[DriftKind, str] = {
    "data": "If the work has moved on, run `consolidate` to archive what went stale. If it has "
    "not, read the newest memories: a new source may be writing to the wrong user or project.",
    "concept": "Read the entity's memories. Retract those that no longer hold, or split the "
    "entity if two things share its name.",
    "schema": "Look at the pipeline's latest decisions. A new kind of traffic may need another "
    "`profile` or `gate_threshold`.",
    "vocabulary": "If something was renamed, merge its old and new entities, and update the "
    "saved queries, tags and prompts that use the old words.",
}


def drift(
    workspace: Workspace, *, now: datetime | None = None, window_days: WindowDays | None = None
) -> DriftReport:
    """Test the latest windows for data, concept, schema and vocabulary drift, and store the result.

    Each window is compared with the one before it. Windows end at midnight UTC, so that checking
    twice in a day replaces that day's measurements.
    """
    config = _config(workspace, window_days)
    window = timedelta(days=config.window_days)
    last = datetime.combine((now or utc_now()).astimezone(UTC), time.max, UTC)
    room = (last - datetime.min.replace(tzinfo=UTC)) // window - 2
    ends = [last - period * window for period in range(min(config.periods, room))]
    with workspace.read() as tx:
        index = workspace.index(tx)
        drawn = {end: draw(tx, index, end, window) for end in ends}
    # The earlier windows share one chance of a false alarm; else one check in five would raise one.
    tests = dict.fromkeys(ends, len(ends) - 1) | {last: 1}
    measured = [
        each
        for end, both in drawn.items()
        for each in measure(both.sample, both.by_entity, end, config, tests[end])
    ]
    read = frozenset().union(*(both.memory_ids for both in drawn.values()))
    with workspace.write() as tx:
        stored.replace(tx, config.window_days, ends, measured)
        # A memory that was forgotten during the check must leave no word behind.
        if stored.count_existing(tx, read) < len(read):
            stored.erase_words(tx)
    return drift_report(workspace, window_days=window_days)


def drift_report(workspace: Workspace, *, window_days: WindowDays | None = None) -> DriftReport:
    """The stored findings, and a series for each kind of drift. Nothing is measured."""
    config = _config(workspace, window_days)
    with workspace.read() as tx:
        history = stored.history(tx, config.window_days)
    series = (
        DriftSeries(
            kind=kind,
            measure=_MEASURES[kind],
            threshold=config.threshold(kind),
            advice=_ADVICE[kind],
            points=_one_for_each_window([each for each in history if each.kind == kind]),
        )
        for kind in get_args(DriftKind)
    )
    findings = _findings(history, timedelta(days=config.window_days))
    return DriftReport(window_days=config.window_days, findings=findings, series=tuple(series))


def _config(workspace: Workspace, window_days: int | None) -> DriftConfig:
    config = workspace.settings.drift
    return replace(config, window_days=window_days) if window_days else config


def _one_for_each_window(measured: Sequence[Measurement]) -> tuple[Measurement, ...]:
    strongest_last = sorted(measured, key=lambda each: (each.at, each.drifted, each.score))
    return tuple({each.at: each for each in strongest_last}.values())


def _findings(history: Sequence[Measurement], window: timedelta) -> tuple[DriftFinding, ...]:
    """Nightly checks see one change for weeks. Of overlapping windows, the newest speaks."""
    listed: dict[tuple[DriftKind, str | None], datetime] = {}
    found = []
    for each in sorted(history, key=lambda each: each.at, reverse=True):
        later = listed.get((each.kind, each.subject))
        if each.drifted and (later is None or later - each.at >= window):
            listed[each.kind, each.subject] = each.at
            found.append(DriftFinding(each, _summary(each), _ADVICE[each.kind]))
    return tuple(found)


def _summary(measured: Measurement) -> str:
    parts = [_SUMMARIES[measured.kind].format(subject=measured.subject or "a forgotten entity")]
    for label, words in (("More", measured.rising), ("Less", measured.falling)):
        if words:
            parts.append(f"{label}: {', '.join(words)}.")
    return " ".join(parts)
