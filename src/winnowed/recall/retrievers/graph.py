"""Who and what: the speaker asked about, other names for an entity, and hops between entities."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from winnowed.domain.entities import OWNER
from winnowed.indexing.names import entities_named_in
from winnowed.recall.plan import Plan, QueryWord
from winnowed.recall.pool import Features, Matches, Pool
from winnowed.recall.retrievers.keyword import KeywordRetriever, rarity
from winnowed.recall.search import Search
from winnowed.store import entities
from winnowed.store.index.arrays import Leaderboard, Rows, Scores, top
from winnowed.store.index.layout import term_key
from winnowed.store.index.scope import NOWHERE
from winnowed.store.transaction import Transaction
from winnowed.text.roles import role_of
from winnowed.text.terms import fold, terms

HOP_WEIGHTS = (1.0, 0.6, 0.35, 0.15)
_SEEDS = 2
_MENTIONS = 30
_BRIDGES = 2_000
_MOST_ENTITIES = 4
_NAMING = (("name",), ("call",))


@dataclass(frozen=True, slots=True)
class Leads:
    """Where the stored graph leads from a query."""

    stands_for: dict[str, Rows] = field(default_factory=dict)
    """By query term, rows that name the same entity in other words: "Odile" for "my manager"."""
    answers: dict[int, float] = field(default_factory=dict)
    """The memories along the relations asked for, the last one weighing most."""
    about: Rows | None = None
    """The memories of the entity at their end, where the query asks something about it."""


def follow_leads(search: Search) -> Leads:
    index, plan, tx = search.index, search.plan, search.tx
    names = [term for term in terms(" ".join(plan.names)) if not index.speakers_called(term, terms)]
    if not names and not plan.roles:
        return Leads()

    def rows_naming(ids: list[str]) -> Rows:
        found = entities.mentioning(tx, ids[:_MOST_ENTITIES], _MENTIONS)
        return np.array([index.row_of.get(memory, NOWHERE) for _, memory in found], np.intp)

    named = (
        entities_named_in(tx, plan.text) if names or "'" in plan.text or " of " in plan.text else []
    )
    reached, path = _walk(tx, plan, [entity.id for entity in named], search.request.as_of)
    if not reached:
        stands_for = dict.fromkeys(names, rows_naming([named[0].id])) if len(named) == 1 else {}
        return Leads(stands_for)
    described = [term for word in plan.words if _describes(plan, word) for term in word.terms]
    about = rows_naming(reached)
    stands_for = dict.fromkeys([*described, *terms(" ".join(plan.roles))], about)
    if not all(_describes(plan, word) or word.terms in _NAMING for word in plan.words):
        # "Where does my manager live?" asks about the person, not who it is.
        return Leads(stands_for, about=about)
    return Leads(stands_for, {index.row_of.get(id, NOWHERE): weight for id, weight in path.items()})


def _describes(plan: Plan, word: QueryWord) -> bool:
    """Whether a word is part of a description such as "Sarah's manager"."""
    said = plan.text[word.start : word.end]
    return bool(role_of(said)) or fold(said) in plan.names or plan.text.startswith("'", word.end)


class GraphRetriever:
    def __init__(self, search: Search, keyword: KeywordRetriever, leads: Leads) -> None:
        self._search, self._keyword, self._leads = search, keyword, leads
        self._answers = dict(leads.answers)
        self._bridged: dict[int, float] = {}

    def nominate(self, rough: Leaderboard, count: int) -> Rows:
        self._bridge(rough, count // 2)
        if self._leads.about is not None:
            complete = np.intersect1d(self._leads.about, self._keyword.holders(self._keyword.terms))
            self._answers |= dict.fromkeys(complete.tolist(), HOP_WEIGHTS[1])
        return np.array([*self._answers, *self._bridged], np.intp)

    def features(self, pool: Pool, matches: Matches) -> Features:
        def spread(weights: dict[int, float]) -> Scores:
            values = np.zeros(len(pool.rows))
            if weights:
                values[pool.places_of(np.array(list(weights)))] = list(weights.values())
                values[NOWHERE] = 0
                values = pool.with_keys(values)
            return values[pool.own]

        return {
            "the speaker asked about": self._search.speakers[pool.column("speaker")[pool.own]],
            "along the relations": spread(self._answers),
            "a hop away": spread(self._bridged),
        }

    def _bridge(self, rough: Leaderboard, count: int) -> None:
        """Rows that share a rare name with a good match, and hold query terms that it lacks."""
        index, keyword = self._search.index, self._keyword
        asked = {term_key(name) for name in self._search.plan.names}
        for seed in rough.top(_SEEDS, 0).tolist():
            names = [key for key in index.names_in(seed) if key not in asked]
            if not names:
                continue
            which, rows, _ = index.mentions.find(names)
            if len(rows) <= len(names):
                continue
            total = len(index)
            rare = (rarity(np.bincount(which).astype(np.float64), total) / np.log1p(total / 2.5))[
                which
            ]
            if len(rows) > _BRIDGES:
                likely = top(
                    np.minimum(rare, 1) * keyword.scores(rows),
                    _BRIDGES,
                    0,
                    self._search.reachable[rows],
                )
                rows, rare = rows[likely], rare[likely]
            adding = keyword.scores_beyond(seed, rows)
            weights = (
                np.minimum(rare, 1)
                * np.minimum(adding, 1)
                * keyword.scores(np.array(seed))
                * (rough[rows] >= 0)
            )
            for at in top(weights, count, 0).tolist():
                self._bridged[int(rows[at])] = max(self._bridged.get(int(rows[at]), 0), weights[at])


def _walk(
    tx: Transaction, plan: Plan, named: list[str], as_of: datetime | None
) -> tuple[list[str], dict[str, float]]:
    """The entities at the end of the asked relations, and the memories on the way, last first."""
    roles = plan.roles[: len(HOP_WEIGHTS)]
    for start in (named, [OWNER]) if roles else ():
        reached, steps = start, []
        for role in roles:
            known = entities.relations_of(tx, reached, as_of)
            step = [each for each in known if each.predicate == role and each.subject_id in reached]
            reached = list(dict.fromkeys(relation.object_id for relation in step))
            steps.append(step)
        if reached:
            weights = reversed(HOP_WEIGHTS[: len(steps)])
            pairs = zip(weights, steps, strict=True)
            return reached, {each.memory_id: weight for weight, step in pairs for each in step}
        if named:
            break
    return [], {}
