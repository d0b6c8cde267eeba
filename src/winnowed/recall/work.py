"""Recall among an agent's work: a lesson speaks for its turns, and the rest must earn a place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from winnowed.domain.lessons import LESSON_TAG
from winnowed.nlp.bearing import bearing_chance, routine_chance, signs, topic_weights
from winnowed.recall.present import Choice, standing_of
from winnowed.recall.ranking import Ranking
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Mask
from winnowed.store.index.layout import MEMORY, MESSAGE, Flag
from winnowed.text.tool_calls import marks_coding
from winnowed.workspace import Workspace

_BEARS, _OTHER_TURN_BEARS = 0.1, 0.5
_JUST_AHEAD = 1e-4
_FEW_ROWS, _COMMON = 300, 0.08
"""In a scope of some size, a word that this share of its entries hold counts half."""
_USUAL_TERMS = 60


def from_work(index: ScopeIndex, choices: Sequence[Choice]) -> list[bool]:
    """Whether each is a lesson, or comes from a session in which an agent ran or changed things."""
    coding = index.with_facets("coding", lambda facets: marks_coding(facets.metadata))
    rows = [choice.row for choice in choices]
    sessions = index["session"][rows]
    worked = np.isin(sessions, index["session"][coding]) & (sessions > 0)
    found: list[bool] = (worked | _lessons(index)[rows]).tolist()
    return found


def _lessons(index: ScopeIndex) -> Mask:
    tagged = index.with_facets("lesson", lambda f: LESSON_TAG in f.tags and "lesson" in f.metadata)
    lessons: Mask = tagged & (index["kind"] == MEMORY)
    return lessons


def bearing_choices(
    workspace: Workspace, ranking: Ranking, choices: Sequence[Choice]
) -> tuple[list[Choice], float]:
    """Those that bear on the query, with lessons in place of their turns; and the best's chance."""
    search, index = ranking.search, ranking.search.index
    chances = _chances(workspace, ranking, choices)
    lessons, (citing, cited) = _lessons(index) & search.wanted, index.citations
    kept: dict[int, Choice] = {}
    best = 0.0
    for choice, chance in zip(choices, chances, strict=True):
        turn = int(ranking.pool.candidates[choice.candidate])
        citers = citing[(cited == turn) & lessons[citing]].tolist()
        taught = [row for row in citers if standing_of(search, row) == "current"]
        is_memory = index["kind"][choice.row] == MEMORY or choice.memory is not None
        if search.request.abstain and chance < (
            _BEARS if taught or is_memory else _OTHER_TURN_BEARS
        ):
            continue
        best = max(best, chance)
        is_turn = index["kind"][choice.row] == MESSAGE
        for row in taught if is_turn else ():
            lesson = Choice(row, choice.candidate, "current", choice.score + _JUST_AHEAD, row)
            kept.setdefault(row, lesson)
        if lessons[choice.row]:
            kept.setdefault(choice.row, replace(choice, quote=None))
        elif not (taught and is_turn and index["flags"][choice.row] & Flag.MACHINE):
            kept.setdefault(choice.row, choice)
    return list(kept.values()), best


def _chances(workspace: Workspace, ranking: Ranking, choices: Sequence[Choice]) -> list[float]:
    search, pool, matches, keyword = ranking.search, ranking.pool, ranking.matches, ranking.keyword
    if (search.plan.open_ended and search.plan.periods) or keyword.found_exactly:
        return [1.0] * len(choices)
    topics = topic_weights(workspace.reader_base, search.plan.text)
    routine = routine_chance(workspace.reader_base, search.plan.text)
    crowd = max(len(search.index), _FEW_ROWS) * _COMMON
    weights = np.array([topics.get(term, 0) for term in keyword.terms])
    weights /= 1 + (keyword.holding / crowd) ** 2
    cosines = pool.with_keys(matches.vectors @ ranking.semantic.query)
    chances = []
    for choice in choices:
        place = pool.own[choice.candidate]
        held = (matches.terms[place] > 0).tolist()
        near = max((cosines[place] - search.unrelated) / (1 - search.unrelated), 0)
        # A long text holds words by chance, and has no vector to vouch for it.
        length = float(search.index["length"][choice.row])
        thinned = weights * np.where(held, min(1, (_USUAL_TERMS / max(length, 1)) ** 0.5), 1)
        if not matches.vectors[place].any() and place not in pool.hosts:
            near = 0.5 * float(thinned @ held / max(weights.sum(), 1e-6))
        chances.append(bearing_chance(signs(thinned.tolist(), held, near, routine)))
    return chances
