"""From scored candidates to what is shown: the memory or its message, and the present first."""

from collections import defaultdict

import numpy as np

from winnowed.domain.hits import Standing
from winnowed.domain.scoring import HALF_LIFE_DAYS
from winnowed.domain.time import to_micros
from winnowed.recall.present import Choice, newest_first, standing_of, weigh_standing
from winnowed.recall.ranking import Ranking
from winnowed.recall.retrievers.temporal import DAY
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Rows, Scores, best
from winnowed.store.index.layout import MEMORY, TYPES, Flag

# In logits of the fused score.
SAME_SESSION = 1.0
MOST_FOR_TRUST = 0.3
"""Confidence × freshness settles near ties. An old allergy must still beat fresh small talk."""
# In deviations of cosine: how much further than its message a memory may be and stand in for it,
# and how near to the best memory of a message another must be to matter too.
_STANDS_IN, _RIVALS = 0.6, 0.4
_ALL_TERMS = 3.0
_FEW, _SPARE = 5, 2
_HALF_LIVES = np.array([*(HALF_LIFE_DAYS[name] for name in TYPES), 180.0]) * DAY


def trust(index: ScopeIndex, rows: Rows, moment: int) -> Scores:
    """Confidence × freshness of memories; 1 if pinned, and 0 for other entries."""
    age = np.maximum(moment - index["at"][rows], 0)
    product = index["confidence"][rows] * np.exp2(-age / _HALF_LIVES[index["type"][rows]])
    pinned = index["flags"][rows] & Flag.PINNED.value > 0
    trusted: Scores = np.maximum(product, pinned) * (index["kind"][rows] == MEMORY)
    return trusted


def adjustments(ranking: Ranking) -> dict[str, Scores]:
    """What is added to the fused score for reasons other than the words of the query."""
    pool, request = ranking.pool, ranking.search.request
    trusted = trust(ranking.search.index, pool.rows, to_micros(request.as_of or request.now))
    added = {"trust": MOST_FOR_TRUST * pool.with_keys(trusted)[pool.own]}
    if session := ranking.search.index.sessions.code_of.get(request.session_id):
        added["session"] = SAME_SESSION * (pool.column("session")[pool.own] == session)
    return added


def choose(ranking: Ranking, scores: Scores, limit: int, floor: float = -np.inf) -> list[Choice]:
    """Up to the limit, best first. A memory and its source never both appear."""
    search = ranking.search
    chooser = _Chooser(ranking)
    choices: list[Choice] = []
    current: dict[int, float] = {}
    for candidate in best(scores, len(scores), floor).tolist():
        has_room = not choices or len(scores) <= _FEW
        for choice in chooser.options(candidate, float(scores[candidate]), has_room):
            choices += weigh_standing(search, choice, current)
            if choice.standing == "current":
                current.setdefault(choice.memory or choice.row, choice.score)
        # What is out of date may yet sink or rise, so only what holds counts towards the limit.
        if len(current) >= max(limit, _FEW) + _SPARE:
            break
    return chooser.distinct(newest_first(ranking, choices))[:limit]


class _Chooser:
    """Decides whether a turn is best shown as it was said, or by the memories drawn from it."""

    def __init__(self, ranking: Ranking) -> None:
        search, pool, matches = ranking.search, ranking.pool, ranking.matches
        self._search = search
        self._rows: list[int] = pool.rows.tolist()
        self._own: list[int] = pool.own.tolist()
        self._keys: defaultdict[int, list[int]] = defaultdict(list)
        for key, host in zip(pool.keys.tolist(), pool.hosts.tolist(), strict=True):
            self._keys[host].append(key)
        held, rarity = matches.own_terms > 0, ranking.keyword.rarity
        self._term_bits: list[int] = (held @ (1 << np.arange(len(rarity)))).tolist()
        self._near: list[float] = matches.own_nearness.tolist()
        fit = matches.own_nearness + held @ (rarity * _ALL_TERMS / max(rarity.sum(), 1e-9))
        if search.plan.of_self:
            fit -= pool.flagged(Flag.ABOUT_OTHER)
        self._fit: list[float] = fit.tolist()

    def options(self, candidate: int, score: float, has_room: bool) -> list[Choice]:
        search, rows, place = self._search, self._rows, self._own[candidate]
        row = rows[place]
        if search.index["kind"][row] == MEMORY:
            return [Choice(row, candidate, standing_of(search, row), score, row)]
        keys = sorted(self._keys.get(place, ()), key=self._fit.__getitem__, reverse=True)
        standings = {key: standing_of(search, rows[key]) for key in keys}
        stale = [key for key in keys if standings[key] != "current"]
        rivals = [key for key in keys if self._fit[key] >= self._fit[keys[0]] - _RIVALS]
        if self._stand_in(rivals, place) and (len(rivals) == 1 or has_room or stale):
            quote = None if stale else row
            return [Choice(rows[k], candidate, standings[k], score, rows[k], quote) for k in rivals]
        # Shown whole, a message gives way if the part that was asked about is out of date. If
        # another part is no longer true, it is only labelled.
        asked = [key for key in rivals if self._term_bits[key] or self._is_as_near(key, place)]
        key = next((key for key in asked if key in stale), None)
        untrue = (standings[key] for key in stale if standings[key] in ("superseded", "retracted"))
        standing: Standing = next(untrue, "current") if key is None else standings[key]
        if key is None and standing == "current":
            key = next(iter(asked), None)
        return [Choice(row, candidate, standing, score, None if key is None else rows[key])]

    def _stand_in(self, keys: list[int], message: int) -> bool:
        """Whether these memories say all of what made their message match."""
        unsaid = self._term_bits[message]
        for key in keys:
            unsaid &= ~self._term_bits[key]
        allowed = all(self._search.wanted[self._rows[key]] for key in keys)
        return bool(keys) and allowed and not unsaid and self._is_as_near(keys[0], message)

    def _is_as_near(self, key: int, message: int) -> bool:
        return self._near[key] >= self._near[message] - _STANDS_IN

    def distinct(self, choices: list[Choice]) -> list[Choice]:
        """In order, without a message whose memory comes earlier, or the reverse."""
        rows, at = self._rows, self._search.index["at"]
        keys_of = {rows[host]: [rows[key] for key in keys] for host, keys in self._keys.items()}
        kept: dict[int, Choice] = {}
        spoken_for: set[int] = set()
        for choice in sorted(choices, key=lambda each: (-round(each.score, 7), -at[each.row])):
            keys = keys_of.get(choice.row, ())
            if choice.row not in spoken_for and kept.keys().isdisjoint(keys):
                kept.setdefault(choice.row, choice)
                spoken_for.update(keys)
        return list(kept.values())
