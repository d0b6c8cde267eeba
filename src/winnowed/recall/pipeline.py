"""One recall, from the query to its hits, over the user's memory and any shared spaces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress

import numpy as np

from winnowed.domain.hits import Hit, Nominee, RecallTrace
from winnowed.domain.rivalry import later_first
from winnowed.nlp.prompts import Prompt, read_prompt
from winnowed.nlp.questions import asks_of
from winnowed.nlp.runtime.encoder import Encoding
from winnowed.recall import agent_work, checking, needs, relevance, rerank
from winnowed.recall.choosing import adjustments, choose
from winnowed.recall.hits import hits_of, nominees_of
from winnowed.recall.plan import Plan, plan_query, with_asks
from winnowed.recall.possible_changes import with_possible_changes
from winnowed.recall.present import Choice
from winnowed.recall.ranking import Ranking, Stopwatch, rank, start_search
from winnowed.recall.request import Request
from winnowed.recall.speakers import find_speakers, in_own_words
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Scores
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace

Scored = tuple[Ranking, dict[str, Scores]]
"""The candidates, and the parts of their scores."""
_NO_LONGER_SO, _UNRANKED = 0.3, 0.05


@dataclass(frozen=True, slots=True)
class ReadQuery:
    """A query, once the models have read it."""

    plan: Plan
    encoding: Encoding
    prompt: Prompt | None
    """Only where the scope holds an agent's work."""
    index: ScopeIndex


@dataclass(frozen=True, slots=True)
class ScopeResults:
    """What one scope gave."""

    plan: Plan
    hits: Sequence[Hit] = ()
    answerable: float = 0.0
    signs: dict[str, float] | None = None
    """That the hits answer the query, unless `answerable` is beyond doubt."""
    bearing: dict[str, float] = field(default_factory=dict)
    """By id, for the hits from an agent's work, which are judged one by one."""
    withheld: Sequence[Hit] = ()
    nominees: dict[str, list[Nominee]] = field(default_factory=dict)


def run(workspace: Workspace, request: Request, *, explain: bool = False) -> RecallTrace:
    watch = Stopwatch()
    found = search(workspace, request, watch, explain=explain)
    hits = merged([each.hits for each in found], request.limit)
    nominees: dict[str, tuple[Nominee, ...]] = {}
    for each in found:
        for name, named in each.nominees.items():
            nominees[name] = (*nominees.get(name, ()), *named)
    return RecallTrace(
        hits=hits,
        plan=found[0].plan.describe() if explain else {},
        retrievers=nominees,
        answerable=max(each.answerable for each in found),
        withheld=() if hits else merged([each.withheld for each in found], request.limit),
        milliseconds=watch.milliseconds,
    )


def search(
    workspace: Workspace, request: Request, watch: Stopwatch, *, explain: bool = False
) -> list[ScopeResults]:
    """The user's own scope comes first."""
    plan = plan_query(request.query, request.now)
    watch.lap("plan")
    if not plan.text:
        return [ScopeResults(plan)]
    encode, found = cache(workspace.encoder.read_query), []
    for scope in dict.fromkeys([workspace.scope, *map(workspace.scope.in_space, request.spaces)]):
        scoped = workspace.scoped(scope)
        with scoped.read() as tx:
            reading = read_query(scoped, tx, plan, encode, watch)
            unchecked = search_scope(scoped, tx, request, reading, watch, explain=explain)
        found.append(_checked(scoped, request, unchecked, reading.encoding.language != "english"))
        watch.lap("check")
    return found


def merged(lists: Sequence[Sequence[Hit]], limit: int) -> tuple[Hit, ...]:
    hits = (hit for each in lists for hit in each)
    return tuple(sorted(hits, key=lambda hit: -hit.score)[:limit])


def read_query(
    workspace: Workspace,
    tx: Transaction,
    plan: Plan,
    encode: Callable[[str], Encoding],
    watch: Stopwatch,
) -> ReadQuery:
    index = workspace.index(tx)
    with index.lock:
        wording, has_work = (
            in_own_words(plan, find_speakers(index, plan)),
            agent_work.has_work(index),
        )
    watch.lap("index")
    encoding = encode(wording)
    if encoding.language == "unread" and workspace.languages.fetch():
        encoding = workspace.encoder.read_query(wording)
    own = encoding if encoding.trunk is not None else workspace.reader_base.read_query(wording)
    prompt = read_prompt(workspace.reader_base, plan.text) if has_work else None
    reading = ReadQuery(with_asks(plan, asks_of(wording, own)), encoding, prompt, index)
    watch.lap("encode")
    return reading


def search_scope(
    workspace: Workspace,
    tx: Transaction,
    request: Request,
    reading: ReadQuery,
    watch: Stopwatch,
    *,
    explain: bool = False,
) -> ScopeResults:
    index = reading.index

    def score() -> Scored | None:
        workspace.check_encoder(index)
        started = start_search(workspace, tx, index, request, reading.plan, reading.encoding)
        watch.lap("index")
        if (ranking := rank(started, watch)) is None:
            return None
        parts = ranking.parts | adjustments(ranking)
        return needs.gathered(ranking, parts, watch) if request.by_use else (ranking, parts)

    with index.lock:
        scored, state = score(), (index.revision, index.caught_up_at)
        if scored is None or request.effort != "high":
            return _results(scored, reading, watch, explain)
        texts = rerank.texts_to_rerank(scored[0], sum(scored[1].values(), np.zeros(1)))
    added = rerank.opinions(workspace.reranker, reading.plan.text, texts)
    watch.lap("reranker")
    with index.lock:
        # A ranking holds rows of the index, which another thread may have moved meanwhile.
        if state != (index.revision, index.caught_up_at):
            scored = score()
        if scored:
            scored[1]["reranker"] = rerank.as_part(scored[0], added)
        return _results(scored, reading, watch, explain)


def _results(
    scored: Scored | None, reading: ReadQuery, watch: Stopwatch, explain: bool
) -> ScopeResults:
    """Hold the index's lock."""
    if scored is None:
        return ScopeResults(reading.plan)
    ranking, parts = scored
    index, request = ranking.search.index, ranking.search.request
    scores = sum(parts.values(), np.zeros(1))
    ranked = choose(ranking, scores, request.depth if reading.prompt else needs.depth(request))
    marks = agent_work.from_work(index, ranked) if reading.prompt else [False] * len(ranked)
    others = [choice for choice, is_work in zip(ranked, marks, strict=True) if not is_work]
    known = relevance.beyond_doubt(ranking, others) if others else 0.0
    rated = needs.needed(ranking, scores) if request.by_use else None
    worked = agent_work.with_lessons(ranking, list(compress(ranked, marks)))
    choices = _rated(ranking, scores, others, rated, worked)
    watch.lap("choose")
    hits = with_possible_changes(ranking.search, [*choices], hits_of(ranking, choices, parts))
    watch.lap("fetch")
    return ScopeResults(
        reading.plan,
        hits,
        known or 0.0,
        relevance.answering(ranking, others) if known is None else None,
        _bearing(ranking, reading.prompt, worked),
        nominees=nominees_of(ranking) if explain else {},
    )


def _rated(
    ranking: Ranking,
    scores: np.ndarray,
    others: Sequence[Choice],
    needed: dict[Choice, float] | None,
    worked: Sequence[Choice],
) -> dict[Choice, float]:
    """What is to be returned, each with its chance of being evidence."""
    if needed is None:
        needed = relevance.rated(ranking, others, scores)
    elif worked:
        marks = agent_work.from_work(ranking.search.index, list(needed))
        needed = {c: needed[c] for c, is_work in zip(needed, marks, strict=True) if not is_work}
    return needed | dict(zip(worked, relevance.chances(worked, scores), strict=True))


def _bearing(ranking: Ranking, prompt: Prompt | None, worked: Sequence[Choice]) -> dict[str, float]:
    if prompt is None or not worked:
        return {}
    ids, is_plain = ranking.search.index.ids, agent_work.is_plain(ranking)
    return {
        ids[choice.row]: 1.0 if is_plain else relevance.chance("bears", signs)
        for choice, signs in zip(worked, agent_work.signs(ranking, prompt, worked), strict=True)
    }


def _checked(
    workspace: Workspace, request: Request, found: ScopeResults, is_foreign: bool
) -> ScopeResults:
    """Outside the index's lock. An agent's work is judged hit by hit, and all else together.

    The checker knows only English.
    """
    query, answerable, least = found.plan.text, found.answerable, request.least_chance
    worked = [hit for hit in found.hits if hit.id in found.bearing]
    others = [hit for hit in found.hits if hit.id not in found.bearing]
    chances = [found.bearing[hit.id] for hit in worked]
    if request.abstain and not is_foreign:
        chances = checking.bearing(workspace, query, worked, chances)
    if others and found.signs:
        answerable = checking.answerable(workspace, query, others, found.signs, least, is_foreign)
    others = [replace(hit, score=hit.score * answerable) for hit in others]
    passes = agent_work.likely_enough(worked, chances, with_rivals=request.by_use)
    bearing = [
        replace(hit, score=chance * max(hit.score, _UNRANKED) ** 0.5 * _weight(hit))
        for hit, chance, is_likely in zip(worked, chances, passes, strict=True)
        if is_likely or not request.abstain
    ]
    bearing = later_first(sorted(bearing, key=lambda hit: -hit.score))
    kept = [*bearing, *(others if answerable >= least else ())]
    return replace(found, hits=kept, answerable=max([answerable, *chances]), withheld=others)


def _weight(hit: Hit) -> float:
    return 1.0 if hit.standing == "current" and not hit.possibly_replaced_by else _NO_LONGER_SO
