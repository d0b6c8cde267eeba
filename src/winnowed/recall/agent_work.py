"""Recall among an agent's work: a lesson speaks for its turns, and the rest must earn a place."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from winnowed.domain.hits import Hit
from winnowed.domain.lessons import LESSON_TAG
from winnowed.nlp.prompts import Prompt
from winnowed.recall.present import Choice, standing_of
from winnowed.recall.ranking import Ranking
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Mask
from winnowed.store.index.layout import MEMORY, MESSAGE, Flag
from winnowed.text.tool_calls import coding_words, marks_coding

_MEMORY_BEARS, _TURN_BEARS = 0.18, 0.5
_RIVAL, _FAINT, _MOST_RIVALS = 0.25, 0.05, 4
_JUST_AHEAD = 1e-4
_FEW_ROWS, _COMMON = 300, 0.08
"""In a scope of some size, a word that this share of its entries hold counts half."""
_USUAL_TERMS = 60


def has_work(index: ScopeIndex) -> bool:
    return bool(_coding(index).any() or _lessons(index).any())


def from_work(index: ScopeIndex, choices: Sequence[Choice]) -> list[bool]:
    """Whether each is a lesson, or comes from a session in which an agent ran or changed things."""
    rows = [choice.row for choice in choices]
    sessions = index["session"][rows]
    worked = np.isin(sessions, index["session"][_coding(index)]) & (sessions > 0)
    found: list[bool] = (worked | _lessons(index)[rows]).tolist()
    return found


def _coding(index: ScopeIndex) -> Mask:
    return index.with_facets("coding", lambda facets: marks_coding(facets.metadata), coding_words())


def _lessons(index: ScopeIndex) -> Mask:
    tagged = index.with_facets(
        "lesson", lambda f: LESSON_TAG in f.tags and "lesson" in f.metadata, [LESSON_TAG]
    )
    lessons: Mask = tagged & (index["kind"] == MEMORY) if tagged.any() else tagged
    return lessons


def with_lessons(ranking: Ranking, choices: Sequence[Choice]) -> list[Choice]:
    """Each turn's memories come with it, and a lesson takes the place of the agent's turn."""
    search, index = ranking.search, ranking.search.index
    lessons, (citing, cited) = _lessons(index), index.citations
    kept: dict[int, Choice] = {}
    for choice in choices:
        turn = int(ranking.pool.candidates[choice.candidate])
        citers = citing[(cited == turn) & search.wanted[citing]].tolist()
        taught = [row for row in citers if standing_of(search, row) == "current"]
        is_turn = index["kind"][choice.row] == MESSAGE
        for row in taught if is_turn else ():
            lesson = Choice(row, choice.candidate, "current", choice.score + _JUST_AHEAD, row)
            kept.setdefault(row, lesson)
        if lessons[choice.row]:
            kept.setdefault(choice.row, replace(choice, quote=None))
        elif not (taught and is_turn and index["flags"][choice.row] & Flag.MACHINE):
            kept.setdefault(choice.row, choice)
    return list(kept.values())


def likely_enough(
    hits: Sequence[Hit], chances: Sequence[float], *, with_rivals: bool
) -> list[bool]:
    """Which are likely enough. The less sure the best memory is, the likelier a rival is meant."""
    pairs = list(zip(hits, chances, strict=True))
    leading = sorted((chance for hit, chance in pairs if hit.kind == "memory"), reverse=True)
    least = _MEMORY_BEARS
    if with_rivals and leading and leading[0] >= least:
        least = min(least, max(_RIVAL * leading[0], _FAINT, leading[:_MOST_RIVALS][-1]))
    return [chance >= (least if hit.kind == "memory" else _TURN_BEARS) for hit, chance in pairs]


def is_plain(ranking: Ranking) -> bool:
    """Whether the query is a look-up, of which every hit is wanted."""
    plan = ranking.search.plan
    return bool(plan.open_ended and plan.periods) or ranking.keyword.found_exactly


def signs(ranking: Ranking, prompt: Prompt, choices: Sequence[Choice]) -> list[dict[str, float]]:
    """That each bears on the prompt."""
    search, pool, matches, keyword = ranking.search, ranking.pool, ranking.matches, ranking.keyword
    crowd = max(len(search.index), _FEW_ROWS) * _COMMON
    weights = np.array([prompt.topics.get(term, 0) for term in keyword.terms])
    weights /= 1 + (keyword.holding / crowd) ** 2
    cosines = pool.with_keys(matches.vectors @ ranking.semantic.query)
    found = []
    for choice in choices:
        place = pool.own[choice.candidate]
        held = matches.terms[place] > 0
        near = max((cosines[place] - search.unrelated) / (1 - search.unrelated), 0)
        # A long text holds words by chance, and has no vector to vouch for it.
        length = float(search.index["length"][choice.row])
        shared = float(weights @ held) * min(1, (_USUAL_TERMS / max(length, 1)) ** 0.5)
        if not matches.vectors[place].any() and place not in pool.hosts:
            near = 0.5 * shared / max(weights.sum(), 1e-6)
        found.append(
            {
                "bias": 1.0,
                "topics held": math.log1p(shared),
                "topics lacking": math.log1p(float(weights @ ~held)),
                "cosine": float(near),
                "behind the best": max(choice.score - choices[0].score, -8),
                "routine": prompt.routine,
            }
        )
    return found
