"""The present wins, unless the question is about the past."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from winnowed.domain.hits import Standing
from winnowed.domain.time import to_micros
from winnowed.recall.ranking import Ranking
from winnowed.recall.search import Search
from winnowed.store.index.layout import STATUSES, TYPES, Flag

# In logits of the fused score.
OUT_OF_DATE: dict[Standing, float] = {
    "current": 0.0,
    "ended": -1.0,
    "superseded": -2.5,
    "expired": -1.5,
    "archived": -2.0,
    "retracted": -3.0,
}
ASKED_FOR_THE_PAST = 1.5
# Questions about a change need both versions, so the old one stays close behind the new.
_BEHIND_REPLACEMENT = -0.5
_JUST_AHEAD = 1e-4
# Two statements are versions of one another if they are this near in score and in meaning.
_NEAR_TIE, _ALIKE = 2.0, 0.62
_LEADERS = 4


@dataclass(frozen=True, slots=True)
class Choice:
    row: int
    """The entry to show."""
    candidate: int
    standing: Standing
    score: float
    memory: int | None = None
    """The memory that gives it its standing."""
    quote: int | None = None
    adjustment: float = 0.0


def standing_of(search: Search, row: int) -> Standing:
    index, request = search.index, search.request
    status = STATUSES[index["status"][row]]
    holds = index["valid_to"][row] > to_micros(request.as_of or request.now)
    if status == "active":
        return "current" if holds or TYPES[index["type"][row]] == "event" else "ended"
    if status == "retracted" or status == "withdrawn":
        return "retracted"
    return "current" if request.as_of and holds and status != "archived" else status


def weigh_standing(
    search: Search, choice: Choice, current: Mapping[int, float]
) -> Iterator[Choice]:
    """Move what no longer holds. `current` has the scores of the better choices that do hold."""
    if choice.standing == "current" or choice.memory is None:
        yield choice
    elif "past" in search.plan.asks:
        yield _moved(choice, _for_the_past(search, choice, choice.memory, current))
    else:
        if replacement := _replacement(search, choice.memory):
            row, memory = replacement
            yield Choice(row, choice.candidate, "current", choice.score + _JUST_AHEAD, memory)
        untrue = choice.standing == "retracted" and choice.row == choice.memory
        if not untrue or search.request.as_of:
            yield _moved(
                choice, _BEHIND_REPLACEMENT if replacement else OUT_OF_DATE[choice.standing]
            )


def newest_first(ranking: Ranking, choices: list[Choice]) -> list[Choice]:
    """Where the best memory has a later twin not marked as replacing it, the twin leads."""
    search, pool = ranking.search, ranking.pool
    index = search.index
    choices = sorted(choices, key=lambda each: -each.score)
    leaders = [
        each
        for each in choices[:_LEADERS]
        if each.memory and each.standing == "current" and each.score > choices[0].score - _NEAR_TIE
    ]
    if len(leaders) < 2 or leaders[0] is not choices[0] or search.plan.asks & {"past", "when"}:
        return choices
    rows = np.array([each.memory for each in leaders])
    places = pool.places_of(rows)
    vectors, held = (
        ranking.matches.vectors[places],
        ranking.matches.own_terms[places] > 0,
    )
    twins = (vectors @ vectors[0] - search.unrelated) / (1 - search.unrelated) >= _ALIKE
    twins &= (
        (held >= held[0]).all(axis=1)
        & held[0].any()
        & (index["type"][rows] != TYPES.index("event"))
    )
    kind = index["flags"][rows] & (Flag.ABOUT_OTHER | Flag.PAST | Flag.HEDGED)
    twins &= (kind == kind[0]) & (index["speaker"][rows] == index["speaker"][rows[0]])
    said = index["at"][rows]
    later = np.flatnonzero(twins & (said > said[0]))
    if not len(later) or search.request.session_id or search.plan.exact:
        return choices
    newest = leaders[later[said[later].argmax()]]
    return [_moved(newest, choices[0].score - newest.score + _JUST_AHEAD), *choices]


def _moved(choice: Choice, by: float) -> Choice:
    return replace(choice, score=choice.score + by, adjustment=by)


def _for_the_past(
    search: Search, choice: Choice, memory: int, current: Mapping[int, float]
) -> float:
    """With no date to go by, "before" means the version before the one that matches best."""
    if choice.standing in ("retracted", "archived"):
        return OUT_OF_DATE["ended"]
    if search.plan.periods:
        return 0.0
    successor = search.index.successor(memory)
    return max(ASKED_FOR_THE_PAST, current.get(successor, -np.inf) - choice.score + _JUST_AHEAD)


def _replacement(search: Search, row: int) -> tuple[int, int] | None:
    """The entry to show for the version of a memory that holds, and that version."""
    index, passed = search.index, set()
    while (successor := index.successor(row)) and row not in passed:
        passed.add(row)
        row = successor
        if search.seen[row] and standing_of(search, row) == "current":
            citing, cited = index.citations
            shown = [
                each for each in (row, *cited[citing == row][::-1].tolist()) if search.wanted[each]
            ]
            return (shown[0], row) if shown else None
    return None
