"""How likely it is that anything found bears on the query, and that each hit does."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

import numpy as np

from winnowed.recall.fusion import weights
from winnowed.recall.plan import QueryWord
from winnowed.recall.present import Choice
from winnowed.recall.ranking import Ranking
from winnowed.store.index.arrays import Rows, Scores
from winnowed.store.index.layout import MESSAGE, Flag, term_key
from winnowed.text.patterns import LazyPattern, word_set
from winnowed.text.roles import ANIMALS, role_of
from winnowed.text.terms import fold, terms

JUDGED = 5
_PLAIN, _IDLE = 0.97, 0.04
_CLEARLY, _LARGEST = 0.6, 3.3
_ENOUGH_WORDS = 3
_FEW_STATEMENTS = 0.6
_SENTENCE_END = LazyPattern(r"\w{3}[.?!]+\s | \n")
# Stands in for the nearness of the words that the hits lack, when they lack none.
_NOTHING_LACKING = 0.4
_USUAL_PIECES_IN_A_WORD = 1.3
# An answer need not echo these: "Which car is mine?" and "Have I got a car?" ask only about a car.
_LIGHT = frozenset(
    terms("mine get give go keep let like make need own prefer put take use want name new")
)
_OWNED = LazyPattern(r"\b(?:my|our)\ (?:\w+\ )?$")
_FAVOURITE = LazyPattern(r"\bfavou?rite\b")
# "Do I have pets?" is answered by a dog, but "my uncle" is not answered by a sister.
_BROAD_ROLES = word_set(
    "parent spouse partner child baby sibling grandparent grandchild friend colleague pet"
)


def answering(ranking: Ranking, choices: Sequence[Choice]) -> dict[str, float]:
    """A query may be a whole turn, so it is enough that one of its sentences can be answered."""
    return max(evidence(ranking, choices), key=lambda each: chance("answerable", each))


def beyond_doubt(ranking: Ranking, choices: Sequence[Choice]) -> float | None:
    """The chance where vectors have no say: on a literal match, on no topic, on a mere name."""
    search, keyword = ranking.search, ranking.keyword
    plan = search.plan
    if plan.open_ended and (plan.periods or plan.of_self or search.speakers.any()):
        return _PLAIN
    held = ranking.matches.held[_judged(ranking, choices)].sum(axis=1).max()
    if held >= _ENOUGH_WORDS or 0 < held == len(ranking.semantic.words) or keyword.found_exactly:
        return _PLAIN
    proper, unknown = {*plan.names, *plan.identifiers}, keyword.unknown
    only_strangers = all(
        fold(plan.text[word.start : word.end]) in proper
        and not unknown.isdisjoint(word.terms[1:] or word.terms)
        for word in plan.words
    )
    # Among a few statements, vectors can tell that Taipei answers "Have I been to Taiwan?".
    # In some languages every noun has a capital, and the answer may be in another script.
    only_strangers &= search.encoding.language != "foreign"
    if only_strangers and not (plan.of_self and search.established < _FEW_STATEMENTS):
        return 0.0
    return None if ranking.semantic.words else _PLAIN


def evidence(ranking: Ranking, choices: Sequence[Choice]) -> Iterator[dict[str, float]]:
    """For each sentence of the query, signs that the best hits answer it."""
    search, matches = ranking.search, ranking.matches
    places = _judged(ranking, choices)
    cosine = float((matches.vectors[places] @ ranking.semantic.query).max())
    near = (cosine - search.unrelated) / (1 - search.unrelated)
    said = max(len(search.plan.text.split()), len(search.plan.words))
    strange = min(max(len(search.encoding.tokens) / said - _USUAL_PIECES_IN_A_WORD, 0), 1)
    # An English question is never made of telling words alone.
    foreign = search.plan.text[-1] in "?？" and len(search.plan.words) >= max(0.75 * said, 3)
    young = 1 - search.established
    only_talk = _only_talk(ranking, places)
    on_topic = ranking.features.get("type", {}).get("on the topic", np.zeros(len(ranking.pool)))
    topic = float(on_topic[[choice.candidate for choice in choices[:JUDGED]]].max())
    for sentence in _sentences(ranking):
        lacking = [number for number in sentence if not matches.held[places, number].any()]
        nearest = matches.topics[places][:, lacking].max(axis=0).tolist() or [_NOTHING_LACKING]
        missing = len(lacking) / len(sentence)
        missed = [ranking.semantic.words[number] for number in lacking]
        contrasts = _contrasts(ranking, int(places[0]), missed, missing)
        yield {
            "bias": 1.0,
            "established": search.established,
            "size": (size := min(-math.log(young), _LARGEST)),
            "size, squared": size**2,
            "score, in a large scope": choices[0].score * search.established,
            "cosine, in a small one": near * young,
            "on the topic, in a small one": topic * young,
            "clearly on the topic": max(topic - _CLEARLY, 0),
            "average word": float(matches.words[places][:, sentence].mean(axis=1).max()),
            "words held": math.log1p(len(sentence) - len(lacking)),
            "nearest of those lacking": max(nearest),
            "furthest of those lacking": min(nearest),
            "lacking, in an unreadable script": missing * (not search.readable),
            "lacking, in words strange to the encoder": missing * strange,
            "lacking, in another language": math.sqrt(missing * strange) * foreign,
            "only talk, in a small scope": only_talk * young,
            **{name: holds * young for name, holds in contrasts.items()},
        }


def _judged(ranking: Ranking, choices: Sequence[Choice]) -> Rows:
    return ranking.pool.own[[choice.candidate for choice in choices[:JUDGED]]]


def _only_talk(ranking: Ranking, places: Rows) -> bool:
    """Whether these are all messages from which nothing was remembered."""
    kinds = ranking.search.index["kind"][ranking.pool.rows[places]]
    return set(kinds.tolist()) == {MESSAGE} and set(places.tolist()).isdisjoint(
        ranking.pool.hosts.tolist()
    )


def _sentences(ranking: Ranking) -> list[list[int]]:
    """The numbers of the matched words that say what is asked about, grouped by sentence."""
    words = ranking.semantic.words
    ends = [found.end() for found in _SENTENCE_END.compiled.finditer(ranking.search.plan.text)]
    groups = defaultdict(list)
    for number, word in enumerate(words):
        groups[bisect(ends, word.start)].append(number)
    return [
        [number for number in group if not _LIGHT.issuperset(words[number].terms)] or group
        for group in groups.values()
    ]


def _contrasts(
    ranking: Ranking, top: int, missed: Sequence[QueryWord], missing: float
) -> dict[str, bool]:
    """Signs that a near hit is about another thing of the same kind, which vectors hardly see."""
    plan, index, unknown = ranking.search.plan, ranking.search.index, ranking.keyword.unknown
    flags = int(index["flags"][ranking.pool.rows[top]])
    proper = {*plan.names, *plan.identifiers}
    stranger = any(
        fold(plan.text[word.start : word.end]) in proper and word.terms[0] in unknown
        for word in missed
    )
    roles = {role_of(plan.text[word.start : word.end]) for word in missed}.intersection(plan.roles)
    roles = {role for role in roles - _BROAD_ROLES if unknown.issuperset(terms(role or ""))}
    if roles & ANIMALS:
        # A greyhound is a dog, so only another animal, named as such, tells against it.
        animals = terms(" ".join(ANIMALS - _BROAD_ROLES))
        if not len(index.terms.find([term_key(animal) for animal in animals])[0]):
            roles -= ANIMALS
    owned = any(
        _OWNED.compiled.search(plan.text[max(word.start - 24, 0) : word.start]) for word in missed
    )
    return {
        "unknown name": stranger,
        "another name": stranger and missing < 1 and len(missed) == 1 and bool(flags & Flag.NAMES),
        "another relation": bool(roles),
        "another possession": owned and bool(flags & Flag.POSSESSION),
        "another favourite": bool(missed) and _FAVOURITE.compiled.search(plan.text) is not None,
        "another amount or date": bool(missed) and not plan.asks.isdisjoint(("amount", "when")),
    }


def chance(model: str, features: Mapping[str, float]) -> float:
    fitted = weights(model)
    logit = sum(fitted[name] * value for name, value in features.items())
    return 1 / (1 + math.exp(min(-logit, 50)))


def standings(chosen: Sequence[float], scores: Scores) -> list[dict[str, float]]:
    """How each hit's score stands among those of all the candidates."""
    top = max(float(scores.max()), *chosen)
    rivals = math.log(max(float(np.exp(scores - top).sum()), 1))
    return [{"bias": 1.0, "behind": score - top, "rivals": rivals} for score in chosen]


def chances(choices: Sequence[Choice], scores: Scores) -> list[float]:
    """That each is evidence, if anything is."""
    found = standings([choice.score for choice in choices], scores) if choices else []
    return [chance("hit", each) for each in found]


def rated(ranking: Ranking, choices: Sequence[Choice], scores: Scores) -> dict[Choice, float]:
    """A small scope has too few rivals to push what is beside the point past the limit."""
    floor = _IDLE * (1 - ranking.search.established) ** 2 * ranking.search.request.abstain
    pairs = list(zip(choices, chances(choices, scores), strict=True))
    return dict([*pairs[:1], *takewhile(lambda each: each[1] >= floor, pairs[1:])])
