"""From scores and vetoes to a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from winnowed.domain.findings import Vector
from winnowed.write.reconcile.claims.attributes import Holds
from winnowed.write.reconcile.claims.claim import parse_claim
from winnowed.write.reconcile.claims.cues import SIGNALS
from winnowed.write.reconcile.judge.alignment import Alignment, align
from winnowed.write.reconcile.judge.features import features, words
from winnowed.write.reconcile.judge.heads import Heads
from winnowed.write.reconcile.judge.margins import margin
from winnowed.write.reconcile.judge.merge_vetoes import against_merging
from winnowed.write.reconcile.judge.plain import plain_verdict, replacement
from winnowed.write.reconcile.judge.readings import Reading, reading_of
from winnowed.write.reconcile.judge.relations import Verdict
from winnowed.write.reconcile.judge.replace_vetoes import against_replacing


@dataclass(frozen=True, slots=True)
class Thresholds:
    merge: float = 0.50
    replace: float = 0.60
    """Retiring a true fact is worse than keeping two, so this is above one half."""
    doubt: float = 0.40


UNRELATED = Verdict("unrelated", 0.0, "nothing in common")


@dataclass(frozen=True, slots=True)
class Judge:
    heads: Heads
    thresholds: Thresholds = Thresholds()

    def read(self, statement: str, vector: Vector, speaker: str | None = None) -> Reading:
        claim = parse_claim(statement)
        return reading_of(claim, speaker, vector, self.heads.attributes(claim.features, vector))

    def compare(self, pairs: Sequence[tuple[Reading, Reading]]) -> list[Verdict]:
        """A verdict for each pair of an earlier and a later statement."""
        verdicts = [UNRELATED] * len(pairs)
        aligned = {at: align(*pair) for at, pair in enumerate(pairs) if may_bear(*pair)}
        open_pairs = {}
        for at, pair in aligned.items():
            if plain := plain_verdict(pair):
                verdicts[at] = plain
            elif not against_merging(pair) or not against_replacing(pair):
                open_pairs[at] = pair
        if open_pairs:
            rows = [features(pair, self.heads) for pair in open_pairs.values()]
            scores = self.heads.relations(rows, [*map(words, open_pairs.values())]).tolist()
            for (at, pair), shares in zip(open_pairs.items(), scores, strict=True):
                verdicts[at] = decide(pair, shares, self.thresholds)
        return verdicts


def may_bear(one: Reading, other: Reading) -> bool:
    """A cheap test, the same both ways, that spares most nominated pairs the rest."""
    first, second = one.claim, other.claim
    common = len(first.terms & second.terms)
    signalled = not (first.cues.isdisjoint(SIGNALS) and second.cues.isdisjoint(SIGNALS))
    shorter = min(len(first.terms), len(second.terms))
    if common and (2 * common >= shorter or (shorter <= 6 and signalled)):
        return True
    if first.values.keys() & second.values.keys() and signalled:
        return True
    if shorter == 1 and first.order[0][:4] == second.order[0][:4]:
        return True  # One may be a misspelling of the other.
    if common > 1 and not first.quantities.keys().isdisjoint(second.quantities):
        return True
    if Holds.ONE in (one.holds, other.holds) or (common and shorter <= 6):
        return float(one.attributes @ other.attributes) > 0.1
    return bool(common) and one.attribute == other.attribute and one.holds is Holds.ONE_EACH


def decide(pair: Alignment, shares: Sequence[float], thresholds: Thresholds) -> Verdict:
    duplicate, refines, changes, _ = shares
    if duplicate + refines >= thresholds.merge and not against_merging(pair):
        return _agreement(pair, duplicate, refines)
    if changes < thresholds.doubt:
        return Verdict("unrelated", changes, "both can be true")
    if reason := against_replacing(pair):
        return Verdict("unrelated", changes, reason)
    if changes < thresholds.replace + margin(pair):
        return Verdict("uncertain", changes, "may replace an earlier memory")
    return replacement(pair, changes)


def _agreement(pair: Alignment, duplicate: float, refines: float) -> Verdict:
    score = duplicate + refines
    added, lost = pair.only_new, pair.only_old
    adds_detail = added.names or added.numbers or added.calendar
    modifies = any(
        a in added.words and b in pair.shared for a, b in pairwise(pair.new.claim.wording)
    )
    is_fuller = len(added.terms) > 2 or refines > duplicate / 2
    if added.terms and not lost.terms and (adds_detail or modifies or is_fuller):
        return Verdict("refines", score, "says the same with more detail")
    if lost.terms and not added.terms:
        return Verdict("generalises", score, "says the same with less detail")
    if adds_detail or (refines > duplicate and added.terms):
        # Each has something that the other lacks, so neither can stand for both.
        return Verdict("unrelated", score, "each adds something")
    return Verdict("duplicate", score, "says the same in other words")
