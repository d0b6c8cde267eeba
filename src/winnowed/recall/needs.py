"""For a context block: all that the query is likely to need, and no more."""

from dataclasses import replace

import numpy as np

from winnowed.nlp.runtime.matrices import sigmoid
from winnowed.recall import usefulness
from winnowed.recall.choosing import adjustments, choose
from winnowed.recall.gathering import GATHERING
from winnowed.recall.present import Choice, standing_of
from winnowed.recall.ranking import Ranking, Stopwatch, widened
from winnowed.recall.relevance import JUDGED
from winnowed.recall.request import Request
from winnowed.store.index.arrays import Scores, best

GATHERED = (60, 300, 1_500)
"""How many more rows are looked at. A set that fills a third of them may go on."""
_IN_A_SMALL_SCOPE, _IN_A_LARGE_ONE, _MAY_BELONG = -3.5, -9.6, -5.0
"""Logits: the least that is given, and the least that counts as one of a set."""
_HALFWAY, _ALWAYS = 150, 10
"""Entries in a scope, and the best hits that a very large one gives however unlikely."""
_LIKELY = 0.2
_JUST_BEHIND = 0.99

Parts = dict[str, Scores]


def depth(request: Request) -> int:
    """How many hits are chosen by rank. A block only judges by them whether to stay empty."""
    return JUDGED if request.by_use else request.limit


def gathered(ranking: Ranking, parts: Parts, watch: Stopwatch) -> tuple[Ranking, Parts]:
    """With the rest of the set, if the query asks about one."""
    for count in GATHERED if ranking.search.plan.asks & GATHERING else ():
        ranking = widened(ranking, sum(parts.values(), np.zeros(1)), count, watch)
        parts = ranking.parts | adjustments(ranking)
        if "every" not in ranking.search.plan.asks:
            break
        logits = usefulness.logits(ranking, sum(parts.values(), np.zeros(1)))
        if 3 * np.count_nonzero(logits > _MAY_BELONG) < count:
            break
    return ranking, parts


def needed(ranking: Ranking, scores: Scores) -> dict[Choice, float]:
    """The likeliest first, each with its chance."""
    logits = usefulness.logits(ranking, scores)
    # The more is stored, the more often what is needed hides among the unlikely.
    size = int(np.count_nonzero(ranking.search.seen))
    largeness = size / (size + _HALFWAY)
    floor = _IN_A_SMALL_SCOPE + (_IN_A_LARGE_ONE - _IN_A_SMALL_SCOPE) * largeness
    leading = best(scores, 1 + int(_ALWAYS * largeness**2))
    logits[leading] = np.maximum(logits[leading], floor + 1e-3)
    choices = choose(ranking, logits, ranking.search.request.limit, floor)
    chances = sigmoid(np.array([choice.score for choice in choices], np.float32)).tolist()
    shown = {row for choice in choices for row in (choice.row, choice.memory)}
    found: dict[Choice, float] = {}
    for choice, chance in zip(choices, chances, strict=True):
        found[choice] = chance
        if chance >= _LIKELY or len(found) == 1:
            found |= dict.fromkeys(_replaced(ranking, choice, shown), chance * _JUST_BEHIND)
    return found


def _replaced(ranking: Ranking, choice: Choice, shown: set[int | None]) -> list[Choice]:
    """The value before a present one; for a timeline, all that came before."""
    search, earlier = ranking.search, []
    waiting = [choice.memory] if choice.memory and choice.standing == "current" else []
    while waiting:
        rows = search.index.predecessors(waiting.pop())
        rows = [row for row in rows if search.wanted[row] and row not in shown]
        shown.update(rows)
        earlier += rows
        waiting += rows if "timeline" in search.plan.asks else []
    return [
        replace(choice, row=row, memory=row, standing=standing_of(search, row), quote=None)
        for row in earlier
    ]
