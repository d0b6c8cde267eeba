"""The verdicts that the wording alone settles, with no need of the pair head."""

from difflib import SequenceMatcher

from winnowed.write.reconcile.claims.cues import ANNOUNCES_CHANGE, Cue
from winnowed.write.reconcile.claims.tokens import class_keys
from winnowed.write.reconcile.claims.values import sorts_of
from winnowed.write.reconcile.judge.alignment import Alignment
from winnowed.write.reconcile.judge.merge_vetoes import against_merging
from winnowed.write.reconcile.judge.readings import Parties
from winnowed.write.reconcile.judge.relations import Verdict
from winnowed.write.reconcile.judge.replace_vetoes import against_replacing

_SAFELY_SPELT = ("occupation", "pastime", "animal", "!diet")


def plain_verdict(pair: Alignment) -> Verdict | None:
    old, new = pair.old.claim, pair.new.claim
    if pair.parties is not Parties.SAME or old.past != new.past or pair.relabelled:
        return None
    is_abbreviated = not (pair.only_old.terms or pair.only_new.terms) and old.names and new.names
    if old.terms and (old.terms == new.terms or is_abbreviated) and not against_merging(pair):
        return Verdict("duplicate", 1.0, "says the same")
    if _is_misspelt(pair) and old.negative == new.negative:
        return Verdict("duplicate", 0.9, "says the same, but for a spelling mistake")
    differing = old.terms ^ new.terms
    if (
        old.negative
        and len(differing) == 1
        and differing <= class_keys("light")
        and not against_merging(pair)
    ):
        return Verdict("duplicate", 0.9, "says the same in other words")
    if new.extends(old) and new.cues - old.cues <= {Cue.START, Cue.ALSO}:
        return Verdict("refines", 1.0, "says the same with more detail")
    if old.extends(new) and old.cues - new.cues <= {Cue.START, Cue.ALSO}:
        return Verdict("generalises", 1.0, "says the same with less detail")
    if pair.reverses_ranking and not against_replacing(pair):
        return Verdict("changes", 1.0, "reverses a preference")
    return None


def _is_misspelt(pair: Alignment) -> bool:
    """Only an everyday word vouches for its misspelling: esomeprazole is not omeprazole."""
    old, new = pair.old.claim, pair.new.claim
    if len(old.wording) != len(new.wording) or len(old.terms ^ new.terms) != 2:
        return False
    first, second = min(old.terms ^ new.terms), max(old.terms ^ new.terms)
    if len(first) < 7 or {first, second} & (old.names | new.names | old.numbers | new.numbers):
        return False
    known = [sort for term in (first, second) for sort in sorts_of([term])]
    one_is_known = len(known) == 1 and known[0] in _SAFELY_SPELT
    return one_is_known and SequenceMatcher(None, first, second).ratio() >= 0.88


def replacement(pair: Alignment, score: float) -> Verdict:
    cues = pair.new.claim.cues
    world_changed = cues & {Cue.NOW, Cue.START, *ANNOUNCES_CHANGE} - {Cue.INSTEAD}
    is_brief = len(pair.new.claim.terms) <= 8
    if Cue.FIX in cues or (Cue.ACTUALLY in cues and is_brief and not world_changed):
        return Verdict("corrects", score, "corrects an earlier statement")
    if pair.new.claim.negative and not pair.old.claim.negative:
        return Verdict("ends", score, "says that it no longer holds")
    return Verdict("changes", score, "gives a new value")
