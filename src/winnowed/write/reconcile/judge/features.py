"""An alignment as the numbers that the pair head reads."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from winnowed.write.reconcile.claims.attributes import ATTRIBUTES, HOLDS, Holds
from winnowed.write.reconcile.claims.cues import Cue
from winnowed.write.reconcile.claims.quantities import MEASURES
from winnowed.write.reconcile.claims.tokens import class_keys
from winnowed.write.reconcile.claims.values import CASES, RIVALS
from winnowed.write.reconcile.judge.alignment import Alignment, common_start
from winnowed.write.reconcile.judge.heads import Heads
from winnowed.write.reconcile.judge.readings import Parties
from winnowed.write.reconcile.judge.replace_vetoes import DOUBTS
from winnowed.write.reconcile.judge.signs import SIGNS

_BY_HOLDS = np.array([[HOLDS[name] is holds for holds in Holds] for name in ATTRIBUTES], np.float32)
_CUES = tuple(cue.value for cue in Cue)


def words(pair: Alignment) -> list[str]:
    """The wording, each word marked with where it stands."""
    old, new = pair.old, pair.new
    return [
        f"[{old.attribute}",
        f"{new.attribute}]",
        *([f"[{old.attribute}]"] if old.attribute == new.attribute else ()),
        *[f"<{name}" for name in old.claim.features if " " not in name],
        *[f">{name}" for name in new.claim.features],
        *[f"={term}" for term in old.claim.terms & new.claim.terms],
    ]


def features(pair: Alignment, heads: Heads) -> list[float]:
    old, new = pair.old, pair.new
    cues = new.claim.cues
    return [
        float(old.vector @ new.vector) if heads.reads_vectors else 0.0,
        *((old.attributes * new.attributes) @ _BY_HOLDS).tolist(),
        *(old.attributes @ _BY_HOLDS).tolist(),
        *(new.attributes @ _BY_HOLDS).tolist(),
        *[cue in cues for cue in _CUES],
        *_overlap(pair),
        *_differences(pair),
        *_denials(pair),
        *_shape(pair),
        *_rare_overlap(pair, heads.commonness),
        *_amounts(pair),
        *[sign(pair) for sign in SIGNS],
        *[bool(doubt(pair)) for doubt in DOUBTS],
    ]


def _rare_overlap(pair: Alignment, commonness: Mapping[str, float]) -> list[float]:
    """Sharing "Fitbit" says more than sharing "use"."""
    first, second = pair.old.claim, pair.new.claim
    old, new = first.terms - first.numbers, second.terms - second.numbers
    both, lost, added = (
        [1 - commonness.get(term, 0) for term in terms]
        for terms in (old & new, old - new, new - old)
    )
    shared = sum(both)
    opening = [term in new for term in first.order[:3] if term in old]
    return [
        shared / (shared + sum(lost) or 1),
        shared / (shared + sum(added) or 1),
        *(min(sum(each), 4) / 2 for each in (both, lost, added)),
        *(max(each, default=0) for each in (both, lost, added)),
        sum(opening) / (len(opening) or 1),
        min(len(set(pairwise(first.order)).intersection(pairwise(second.order))), 4) / 2,
    ]


def _amounts(pair: Alignment) -> list[float]:
    old, new = pair.old.claim.quantities, pair.new.claim.quantities
    both, rival = old.keys() & new.keys(), pair.recounted
    return [
        *[measure in rival for measure in MEASURES],
        *(sum(measure[0] != "<" for measure in rival) > least for least in range(3)),
        bool(both - rival),
        bool(old) and not both,
        bool(new) and not both,
    ]


def _few(terms: frozenset[str]) -> float:
    return min(len(terms), 4) / 2


def _overlap(pair: Alignment) -> list[float]:
    old, new = pair.old.claim, pair.new.claim
    common = old.terms & new.terms
    old_topic, new_topic = old.subject.topic, new.subject.topic
    return [
        len(common) / (len(old.terms) or 1),
        len(common) / (len(new.terms) or 1),
        _few(pair.shared),
        not pair.shared,
        bool(common & (old.names | new.names)),
        bool(common & old.numbers),
        pair.parties is Parties.LINKED,
        pair.parties is Parties.DIFFERENT,
        bool(old_topic) and old_topic == new_topic,
        bool(old_topic) and old_topic <= new.terms,
        bool(new_topic) and new_topic <= old.terms,
        bool(old_topic - new.terms - pair.naming),
        bool(new_topic - old.terms - pair.naming),
        pair.topics_clash,
    ]


def _differences(pair: Alignment) -> list[float]:
    old, new = pair.only_old, pair.only_new
    clashes = [
        bool(old.names and new.names),
        bool(old.numbers and new.numbers),
        bool(old.calendar and new.calendar),
        bool(old.words and new.words),
    ]
    return [
        *clashes,
        sum(clashes) > 1,
        *(
            value
            for side in (old, new)
            for value in (
                not side.terms,
                bool(side.names),
                bool(side.numbers),
                bool(side.calendar),
                bool(side.words),
                _few(side.words),
            )
        ),
        pair.conditions_clash,
        pair.narrows,
        bool(pair.old.claim.conditions & old.terms),
        bool(pair.new.claim.conditions & new.terms),
        bool(pair.new.claim.conditions & pair.shared),
        pair.reverses_ranking,
        pair.reverses_order,
        pair.opposes(RIVALS),
        pair.opposes(CASES),
        bool(old.terms) and old.terms <= pair.old.claim.numbers | pair.old.claim.calendar,
    ]


def _denials(pair: Alignment) -> list[float]:
    old, new = pair.old.claim, pair.new.claim
    value = old.affirmed - old.subject.topic - pair.naming
    return [
        old.negative,
        new.negative,
        old.negative != new.negative,
        bool(pair.dropped),
        bool(pair.dropped & pair.shared),
        bool(pair.dropped & old.names),
        next((term in old.terms for term in new.order if term in new.denied), False),
        bool(value) and value <= new.denied,
        bool(pair.dropped) and new.denied.isdisjoint(pair.only_new.terms),
        bool(new.denied & pair.only_new.terms),
        bool(pair.restored),
        bool(pair.restored) and old.denied.isdisjoint(pair.only_old.terms),
    ]


def _shape(pair: Alignment) -> list[float]:
    old, new = pair.old.claim, pair.new.claim
    head = common_start(old.order, new.order)
    tail = common_start(old.order[head:][::-1], new.order[head:][::-1])
    middle = frozenset(old.order[head : len(old.order) - tail])
    one_swap = bool(middle) and head + tail < len(new.order) and middle.isdisjoint(new.terms)
    first, second = ([key for key in claim.wording if key != Cue.NOW] for claim in (old, new))
    opening = common_start(first, second)
    endings = first[opening:], second[opening:]
    same_frame = opening > 1 and all(0 < len(each) <= 6 for each in endings)
    return [
        same_frame,
        not class_keys("many_verb").isdisjoint(first[:opening]),
        same_frame and min(opening, 6) / 3,
        same_frame
        and all(each[-1] in claim.names for each, claim in zip(endings, (old, new), strict=True)),
        same_frame and bool(old.subject.topic) and old.subject.topic == new.subject.topic,
        one_swap,
        one_swap and head > 0 and tail == 0,
        one_swap and head == 0 and tail > 0,
        old.past,
        new.past,
        old.definite and new.definite,
        old.passive and new.passive,
        new.clauses > 1,
        old.clauses > 1,
        min(len(old.terms), 12) / 6,
        min(len(new.terms), 12) / 6,
    ]
