"""Run the retrievers over one scope, and score every candidate."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from winnowed.nlp.runtime.encoder import Encoding
from winnowed.recall.fusion import fuse
from winnowed.recall.gathering import Leaders
from winnowed.recall.plan import Plan
from winnowed.recall.pool import Features, Matches, Pool
from winnowed.recall.request import Request, seen_rows, wanted_rows
from winnowed.recall.retrievers import Retriever
from winnowed.recall.retrievers.graph import GraphRetriever, Leads, follow_leads
from winnowed.recall.retrievers.keyword import KeywordRetriever
from winnowed.recall.retrievers.semantic import SemanticRetriever
from winnowed.recall.retrievers.temporal import TemporalRetriever
from winnowed.recall.retrievers.typed import TypedRetriever
from winnowed.recall.search import Search
from winnowed.recall.second_hop import second_hop
from winnowed.recall.speakers import find_speakers
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Leaderboard, Mask, Rows, Scores, distinct, top
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace

_LIKELY, _NOMINEES = 80, 20
# In the rough score, the best keyword match counts as much as this many deviations of cosine.
_KEYWORD_WEIGHT = 3.0
_SPEAKER_WEIGHT = 3.0
_NEIGHBOUR_WEIGHTS = np.array([0.35, 0.45, 0.2])
_ORDINARY = 2.0
_UNREADABLE = 0.2
_HALF_ESTABLISHED = 30


class Stopwatch:
    def __init__(self) -> None:
        self.milliseconds: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        now = time.perf_counter()
        self.milliseconds[stage] = self.milliseconds.get(stage, 0) + (now - self._last) * 1000
        self._last = now


@dataclass(frozen=True, slots=True)
class Ranking:
    search: Search
    pool: Pool
    keyword: KeywordRetriever
    semantic: SemanticRetriever
    matches: Matches
    features: dict[str, Features]
    parts: dict[str, Scores]
    """What each retriever adds to each candidate's score."""
    retrievers: Mapping[str, Retriever]
    typed: TypedRetriever

    def leaders(self, scores: Scores) -> Leaders:
        return Leaders(self.search, self.pool, self.matches, self.semantic.centre, scores)


def start_search(
    workspace: Workspace,
    tx: Transaction,
    index: ScopeIndex,
    request: Request,
    plan: Plan,
    encoding: Encoding,
) -> Search:
    seen = seen_rows(index, tx.scope, request.as_of)
    wanted, size = wanted_rows(index, request, seen), int(np.count_nonzero(seen))
    speakers = find_speakers(index, plan)
    return Search(
        database=workspace.database,
        tx=tx,
        index=index,
        request=request,
        plan=plan,
        encoding=encoding,
        unrelated=workspace.encoder.unrelated,
        readable=_is_readable(workspace, plan.text, encoding),
        established=size / (size + _HALF_ESTABLISHED),
        seen=seen,
        wanted=wanted,
        reachable=_reachable(index, seen, wanted),
        speakers=speakers.named,
        among_people=bool(speakers.terms),
        ignored=speakers.terms,
    )


def rank(search: Search, watch: Stopwatch) -> Ranking | None:
    """None if no row is a candidate."""
    if not search.wanted.any():
        return None
    request = search.request
    leads = Leads() if "graph" in request.without else follow_leads(search)
    watch.lap("graph")
    keyword = KeywordRetriever(search, leads.stands_for)
    watch.lap("keyword")
    semantic = SemanticRetriever(search, keyword)
    typed = TypedRetriever(search)
    every: dict[str, Retriever] = {
        "semantic": semantic,
        "keyword": keyword,
        "graph": GraphRetriever(search, keyword, leads),
        "temporal": TemporalRetriever(search, keyword),
        "type": typed,
    }
    retrievers = {name: each for name, each in every.items() if name not in request.without}
    first = keyword.scaled(_KEYWORD_WEIGHT * ("keyword" in retrievers))
    first += 1e-3
    likely = keyword.leaders() if "keyword" in retrievers else None
    if "semantic" in retrievers:
        rows, nearness = semantic.scan(search.reachable)
        first[rows] += np.maximum(nearness + _ORDINARY, 0)
        likely = None if likely is None else np.concatenate([likely, rows])
    first[np.flatnonzero(~search.reachable)] = -1
    rough = Leaderboard(first, likely=likely)
    watch.lap("semantic")

    count = max(_NOMINEES, request.depth // 2)
    nominated = [_likely(search, rough, max(_LIKELY, 2 * request.depth))]
    for name, retriever in retrievers.items():
        nominated.append(retriever.nominate(rough, count))
        watch.lap(name)
    rows = np.concatenate(nominated)
    return _scored(search, rows, keyword, semantic, retrievers, typed, watch)


def widened(ranking: Ranking, scores: Scores, count: int, watch: Stopwatch) -> Ranking:
    """With about `count` more candidates, which are like the best."""
    more = ranking.leaders(scores).followers(ranking.typed.topic, count)
    rows = np.concatenate([ranking.pool.candidates, more])
    given = ranking.keyword, ranking.semantic, ranking.retrievers, ranking.typed
    return _scored(ranking.search, rows, *given, watch) or ranking


def _scored(
    search: Search,
    rows: Rows,
    keyword: KeywordRetriever,
    semantic: SemanticRetriever,
    retrievers: Mapping[str, Retriever],
    typed: TypedRetriever,
    watch: Stopwatch,
) -> Ranking | None:
    request = search.request
    pool = Pool(search, rows[search.seen[rows]])
    watch.lap("fusion")
    if not len(pool) or not retrievers:
        return None
    matches = semantic.match(pool, keyword.match(pool))
    watch.lap("semantic")
    features = {}
    for name, retriever in retrievers.items():
        features[name] = retriever.features(pool, matches)
        watch.lap(name)
    parts = fuse(features, request.fusion)
    if "semantic" in parts and not search.readable:
        parts["semantic"] *= _UNREADABLE
    if request.fusion == "learned" and "semantic" in retrievers:
        hop = {
            "second hop": second_hop(
                search, pool, matches, semantic.centre, sum(parts.values(), np.zeros(1))
            )
        }
        features, parts = features | hop, parts | fuse(hop, request.fusion)
    watch.lap("fusion")
    return Ranking(search, pool, keyword, semantic, matches, features, parts, retrievers, typed)


def _is_readable(workspace: Workspace, text: str, encoding: Encoding) -> bool:
    is_known = workspace.encoder.multilingual or encoding.language == "foreign"
    return is_known or not _in_another_script(text)


def _in_another_script(text: str) -> bool:
    if text.isascii():
        return False
    letters = [letter for letter in text if letter.isalpha()]
    return (
        sum(letter > "\u036f" and not "\u1e00" <= letter <= "\u1eff" for letter in letters)
        > len(letters) / 2
    )


def _reachable(index: ScopeIndex, seen: Mask, wanted: Mask) -> Mask:
    if np.array_equal(seen, wanted):
        return wanted
    citing, cited = index.citations
    reachable = wanted.copy()
    reachable[citing[wanted[cited]]] = True
    return reachable & seen


def _likely(search: Search, rough: Leaderboard, count: int) -> Rows:
    """The best turns by the rough scores of them and their neighbours, and the live session's."""
    index = search.index
    before, after = index.neighbours
    good = rough.top(3 * count, -0.5)
    leading = good[top(rough[good], count)]
    rows = distinct(np.concatenate([good, after[leading], after[after[leading]], before[leading]]))
    own = rough[rows]
    around = rough[np.array([before[before[rows]], before[rows], after[rows]])]
    scores = own + _NEIGHBOUR_WEIGHTS @ np.maximum(around, _ORDINARY)
    scores += _SPEAKER_WEIGHT * search.speakers[index["speaker"][rows]]
    chosen = rows[top(np.where(own < 0, -1, scores), count, 0)]
    if session := index.sessions.code_of.get(search.request.session_id):
        return np.concatenate([chosen, rough.top(count // 4, 0, index["session"] == session)])
    return chosen
