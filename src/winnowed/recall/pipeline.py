"""One recall, from the query to its hits, over the user's memory and any shared spaces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np

from winnowed.config import Settings
from winnowed.domain.hits import Hit, Nominee, RecallTrace
from winnowed.models.encoder import Encoding
from winnowed.models.reranker import Reranker, load_reranker
from winnowed.recall import relevance
from winnowed.recall.choosing import adjustments, choose
from winnowed.recall.fusion import weights
from winnowed.recall.hits import hits_of, nominees_of
from winnowed.recall.plan import Plan, plan_query
from winnowed.recall.possible_changes import with_possible_changes
from winnowed.recall.present import Choice
from winnowed.recall.ranking import Ranking, Stopwatch, rank, start_search
from winnowed.recall.request import Request
from winnowed.recall.rerank import RERANKED, cross_scores
from winnowed.recall.speakers import find_speakers, in_own_words
from winnowed.recall.work import bearing_choices, from_work
from winnowed.store import entries
from winnowed.store.index.arrays import Scores, best
from winnowed.workspace import Workspace


@dataclass(frozen=True, slots=True)
class _Found:
    hits: list[Hit]
    answerable: float
    nominees: dict[str, list[Nominee]]


def run(workspace: Workspace, request: Request, *, explain: bool = False) -> RecallTrace:
    watch = Stopwatch()
    plan = plan_query(request.query, request.now)
    watch.lap("plan")
    found = []
    if plan.text:
        read = cache(workspace.encoder.read_query)
        scopes = dict.fromkeys([workspace.scope, *map(workspace.scope.in_space, request.spaces)])
        for scope in scopes:
            found.append(_search(workspace.scoped(scope), request, plan, read, watch, explain))

    threshold = weights("abstain")["below"] if request.abstain else 0.0
    hits = _merged([each for each in found if each.answerable >= threshold], request.limit)
    nominees: dict[str, tuple[Nominee, ...]] = {}
    for each in found:
        for name, named in each.nominees.items():
            nominees[name] = (*nominees.get(name, ()), *named)
    return RecallTrace(
        hits=hits,
        plan=plan.describe() if explain else {},
        retrievers=nominees,
        answerable=max((each.answerable for each in found), default=0.0),
        withheld=() if hits else _merged(found, request.limit),
        milliseconds=watch.milliseconds,
    )


def _merged(found: Sequence[_Found], limit: int) -> tuple[Hit, ...]:
    hits = (hit for each in found for hit in each.hits)
    return tuple(sorted(hits, key=lambda hit: -hit.score)[:limit])


def _search(
    workspace: Workspace,
    request: Request,
    plan: Plan,
    read: Callable[[str], Encoding],
    watch: Stopwatch,
    explain: bool,
) -> _Found:
    # Loading may mean a download, so it comes before any lock.
    reranker = _reranker(workspace.settings) if request.effort == "high" else None
    with workspace.read() as tx:
        index = workspace.index(tx)
        with index.lock:
            wording = in_own_words(plan, find_speakers(index, plan))
        watch.lap("index")
        encoding = read(wording)
        watch.lap("encode")
        with index.lock:
            workspace.check_encoder(index)
            search = start_search(workspace, tx, index, request, plan, encoding)
            watch.lap("index")
            ranking = rank(search, watch)
            if ranking is None:
                return _Found([], 0.0, {})
            parts = ranking.parts | adjustments(ranking)
            if reranker:
                parts["reranker"] = _reranked(reranker, ranking, sum(parts.values(), np.zeros(1)))
                watch.lap("reranker")
            scores = sum(parts.values(), np.zeros(1))
            choices = choose(ranking, scores)
            if choices:
                choices, answerable = _answering(workspace, ranking, choices)
            if not choices:
                return _Found([], 0.0, {})
            watch.lap("choose")
            hits = hits_of(ranking, choices, parts, scores, answerable)
            hits = with_possible_changes(search, choices, hits)
            watch.lap("fetch")
            return _Found(hits, answerable, nominees_of(ranking) if explain else {})


def _answering(
    workspace: Workspace, ranking: Ranking, choices: list[Choice]
) -> tuple[list[Choice], float]:
    """An agent's work is judged hit by hit, and all else together."""
    marks = from_work(ranking.search.index, choices)
    if not any(marks):
        return choices, relevance.answerable(ranking, choices)
    request, least = ranking.search.request, weights("abstain")["below"]
    worked, chance = bearing_choices(workspace, ranking, list(compress(choices, marks)))
    others = [choice for choice, is_work in zip(choices, marks, strict=True) if not is_work]
    answerable = relevance.answerable(ranking, others) if others else 0.0
    kept = worked + (others if answerable >= least or not request.abstain else [])
    kept.sort(key=lambda choice: -choice.score)
    return kept[: request.limit], max(answerable, chance, least * bool(worked))


def _reranker(settings: Settings) -> Reranker:
    return load_reranker(settings.reranker, cache=settings.model_cache, threads=settings.threads)


def _reranked(reranker: Reranker, ranking: Ranking, scores: Scores) -> Scores:
    search = ranking.search
    top = best(scores, RERANKED)
    ids = [search.index.ids[row] for row in ranking.pool.candidates[top]]
    cards = entries.cards(search.tx, ids)
    texts = [
        ": ".join(filter(None, (cards[id].speaker, cards[id].text))) if id in cards else ""
        for id in ids
    ]
    added = np.zeros(len(scores))
    added[top] = cross_scores(reranker, search.plan, texts)
    return added
