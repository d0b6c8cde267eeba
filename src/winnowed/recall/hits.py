"""Make hits of chosen rows. Their text comes from the database, so none outlives its erasure."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, get_args

import numpy as np

from winnowed.domain.hits import Hit, Nominee, RetrieverName, Standing
from winnowed.domain.time import Period, from_micros
from winnowed.domain.where import compile_where
from winnowed.recall.fusion import main_score
from winnowed.recall.present import Choice
from winnowed.recall.quoting import Quoter
from winnowed.recall.ranking import Ranking
from winnowed.recall.search import Search
from winnowed.store import entries
from winnowed.store.index import ScopeIndex
from winnowed.store.index.arrays import Scores
from winnowed.store.index.layout import KINDS, NEVER, NO_TYPE, TYPES, Facets, Flag
from winnowed.store.index.scope import NOWHERE

_WITH_REPLIES, _LONGEST_RUN = 3, 2_000
_OF_FACTS = ("many", "when", "amount", "name", "agenda", "assistant")
_NOMINEES_SHOWN = 10
_NOMINEE_CHARS = 300


def hits_of(
    ranking: Ranking, choices: Mapping[Choice, float], parts: Mapping[str, Scores]
) -> list[Hit]:
    """Each choice comes with its chance of being evidence."""
    search, index = ranking.search, ranking.search.index
    leading = list(choices)[: replies_wanted(search)]
    replies = {choice.row: _reply_to(ranking, choice.row) for choice in leading}
    rows = {row for each in choices for row in (each.row, each.quote, replies.get(each.row)) if row}
    cards = entries.cards(search.tx, [index.ids[row] for row in rows])
    table = np.array(list(parts.values()))[:, [choice.candidate for choice in choices]]
    quoter = Quoter(ranking) if search.request.by_use else None
    hits: list[Hit] = []
    for (choice, chance), column in zip(choices.items(), table.T.round(3).tolist(), strict=True):
        if card := cards.get(index.ids[choice.row]):
            quoted, reply = (
                cards.get(index.ids[row or NOWHERE])
                for row in (choice.quote, replies.get(choice.row))
            )
            added = {"standing": round(choice.adjustment, 3)} if choice.adjustment else {}
            quote = quoted.text if quoted else None
            hit = make_hit(
                card,
                traits_of(index, choice.row),
                score=chance,
                standing=choice.standing,
                quote=quote,
                excerpt=quoter and quoter.excerpt(choice, card.text, quote, chance),
                reply=reply.text if reply and json.loads(reply.card)["role"] != "tool" else None,
                space=search.tx.scope.space,
                scores=dict(zip(parts, column, strict=True)) | added,
            )
            hits.append(_as_filtered(ranking, choice.row, hit))
    return hits


def replies_wanted(search: Search) -> int:
    """A block has no room for an old answer beside a question about a plain fact."""
    if not search.request.by_use:
        return _WITH_REPLIES
    return int(search.plan.asks.isdisjoint(_OF_FACTS))


def _as_filtered(ranking: Ranking, row: int, hit: Hit) -> Hit:
    """A memory that passed `where` by a repeat shows the metadata of that repeat."""
    index, where = ranking.search.index, ranking.search.request.where
    if not where or (matches := compile_where(where))(hit.metadata):
        return hit
    citing, cited = index.citations
    said_under = (index.facets_of(source).metadata for source in cited[citing == row].tolist())
    return replace(hit, metadata=next(filter(matches, said_under), hit.metadata))


def _reply_to(ranking: Ranking, row: int) -> int | None:
    """A problem matches a query about it, while the remedy is in the assistant's last word on it.

    What comes before that, in an agent's work, is a preamble or a guess.
    """
    index = ranking.search.index
    flags, following = index["flags"], index.neighbours[1]
    run: list[int] = []
    after = int(following[row])
    while after and flags[after] & Flag.MACHINE.value and len(run) < _LONGEST_RUN:
        run.append(after)
        after = int(following[after])
    return run[-1] if run and ranking.search.wanted[run[-1]] else None


def nominees_of(ranking: Ranking) -> dict[str, list[Nominee]]:
    index, candidates = ranking.search.index, ranking.pool.candidates
    fused = sum(ranking.parts.values(), np.zeros(1))
    nominees = {}
    for name in (name for name in get_args(RetrieverName) if name in ranking.features):
        own = main_score(name, ranking.features[name])
        top = [at for at in np.lexsort((-fused, -own))[:_NOMINEES_SHOWN] if own[at] > 0]
        cards = entries.cards(ranking.search.tx, (index.ids[row] for row in candidates[top]))
        nominees[name] = [
            Nominee(card.id, KINDS[index["kind"][row]], card.text[:_NOMINEE_CHARS], float(score))
            for row, score in zip(candidates[top], own[top], strict=True)
            if (card := cards.get(index.ids[row]))
        ]
    return nominees


def traits_of(index: ScopeIndex, row: int) -> dict[str, int]:
    """What a hit needs from the index, copied so that the index need not stay locked."""
    names = ("kind", "type", "flags", "start", "end", "valid_to")
    return {name: index[name].item(row) for name in names}


def make_hit(
    card: Sequence[Any],
    traits: Mapping[str, int],
    *,
    score: float,
    standing: Standing = "current",
    **more: Any,
) -> Hit:
    id, text, packed, session_id, speaker, packed_facets, parts = card
    shown, facets = json.loads(packed), Facets.unpack(packed_facets, parts)
    at = datetime.fromisoformat(shown.pop("at"))

    def moment(name: str) -> datetime:
        return from_micros(traits[name]).astimezone(at.tzinfo)

    return Hit(
        id=id,
        kind=KINDS[traits["kind"]],
        text=text,
        score=score,
        at=at,
        standing=standing,
        session_id=session_id,
        message_ids=tuple(shown.pop("message_ids", ())),
        speaker=speaker,
        type=None if traits["type"] == NO_TYPE else TYPES[traits["type"]],
        occurred=Period(moment("start"), moment("end")) if traits["flags"] & Flag.DATED else None,
        valid_to=None if traits["valid_to"] == NEVER else moment("valid_to"),
        tags=facets.tags,
        metadata=facets.metadata,
        agent_id=facets.agent_id,
        project=facets.project,
        **shown,
        **more,
    )
