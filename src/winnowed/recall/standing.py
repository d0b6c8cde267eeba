"""What a context block holds without a search: instructions, the profile and the agenda."""

from collections.abc import Sequence

import numpy as np

from winnowed.domain.hits import Hit
from winnowed.domain.scoring import ESSENTIAL_ATTRIBUTES
from winnowed.domain.time import Period, to_micros
from winnowed.recall.choosing import trust
from winnowed.recall.hits import make_hit, traits_of
from winnowed.recall.plan import Plan
from winnowed.recall.portrait import Line, Portrait
from winnowed.recall.request import Request, seen_rows, wanted_rows
from winnowed.store import agenda, entries
from winnowed.store.index import ScopeIndex
from winnowed.store.index.layout import Flag
from winnowed.store.index.scope import NOWHERE
from winnowed.workspace import Workspace

_LINES_WITH_QUERY, _LINES_ALONE = 12, 60
"""Besides instructions and allergies."""
_HOUSEHOLD = frozenset({"partner", "child", "pet", "age"})
_BEHIND_ADVICE = frozenset({"residence", "diet", "condition", "medication", "injury"})
_LEADING_VALUES = 3


def standing_memories(workspace: Workspace, request: Request, plan: Plan) -> list[Hit]:
    """Instructions, allergies and pinned memories; then as much of the profile as is called for."""
    size = _LINES_ALONE if plan.wants_profile else _LINES_WITH_QUERY
    with workspace.read() as tx:
        index = workspace.index(tx)
        with index.lock:
            portrait = Portrait(tx, index, request)
            if plan.wants_profile:
                lines = portrait.lines(max(_LEADING_VALUES, portrait.limit_to_fill(size)))
            else:
                wanted = _BEHIND_ADVICE if "advice" in plan.asks else frozenset()
                lines = portrait.lines(_LEADING_VALUES, only=wanted)
            vital = [line for line in lines if line.is_vital]
            pinned = _pinned(index, portrait, lines, size)
            others = [line for line in lines if not line.is_vital and line not in pinned]
            others = _weightiest(index, others, size - len(pinned), request)
            chosen = [*vital, *pinned, *others]
            cards = entries.cards(tx, (index.ids[line.row] for line in chosen))
            return [
                make_hit(
                    card,
                    traits_of(index, line.row),
                    score=1.0,
                    space=tx.scope.space,
                    section=line.section,
                    attribute=line.attribute,
                    **portrait.rivals_of(line).as_fields(),
                )
                for line in chosen
                if (card := cards.get(index.ids[line.row]))
            ]


def agenda_hits(workspace: Workspace, request: Request, periods: Sequence[Period]) -> list[Hit]:
    """The plans that are coming, in the periods if any are named, and all that is open."""
    with workspace.read() as tx:
        still_open, coming = agenda.open_ids(tx, request.as_of or request.now, everyone=False)
        index = workspace.index(tx)
        with index.lock:
            wanted = wanted_rows(index, request, seen_rows(index, tx.scope, request.as_of))
            due = np.full(len(index), not periods)
            for each in periods:
                due |= (index["start"] < to_micros(each.end)) & (
                    index["end"] > to_micros(each.start)
                )
            rows = [row for id in coming if due[row := index.row_of.get(id, NOWHERE)]]
            rows += (index.row_of.get(id, NOWHERE) for id in still_open)
            rows = [row for row in rows if wanted[row]][: request.limit]
            cards = entries.cards(tx, (index.ids[row] for row in rows))
            return [
                make_hit(card, traits_of(index, row), score=1.0, space=tx.scope.space)
                for row in rows
                if (card := cards.get(index.ids[row]))
            ]


def _pinned(index: ScopeIndex, portrait: Portrait, lines: list[Line], most: int) -> list[Line]:
    """Whatever they are about. One that stands beside a possible change is shown there."""
    rows = np.flatnonzero(portrait.holds & (index["flags"] & Flag.PINNED.value > 0))
    if not len(rows):
        return []
    by_row = {line.row: line for line in lines}
    heirs = {each.id: line for line in lines for each in portrait.rivals_of(line).earlier}
    newest = rows[np.argsort(-index["at"][rows], kind="stable")].tolist()
    found = (
        by_row.get(row) or heirs.get(index.ids[row]) or Line(row, "other", None, 0)
        for row in newest
    )
    pinned = [line for line in dict.fromkeys(found) if not line.is_vital][:most]
    portrait.link([line.row for line in pinned])
    return pinned


def _weightiest(index: ScopeIndex, lines: list[Line], most: int, request: Request) -> list[Line]:
    """Name, home, work and health, then the household, then each attribute in turn."""
    rows = np.array([line.row for line in lines], np.intp)
    trusted = trust(index, rows, to_micros(request.as_of or request.now)).tolist()

    def weight(line: Line, trusted: float) -> tuple[int, int, float]:
        leads = line.rank < _LEADING_VALUES
        is_essential = line.attribute in ESSENTIAL_ATTRIBUTES
        tier = 2 - leads * (2 * is_essential + (line.attribute in _HOUSEHOLD))
        return tier, line.rank, -trusted

    ranked = sorted(zip(lines, trusted, strict=True), key=lambda each: weight(*each))
    return [line for line, _ in ranked[:most]]
