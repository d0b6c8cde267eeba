"""What keeps two statements apart, whatever their score."""

from itertools import pairwise

from winnowed.write.reconcile.claims.attributes import Holds
from winnowed.write.reconcile.claims.cues import Cue
from winnowed.write.reconcile.claims.vocabulary import COPULAS
from winnowed.write.reconcile.judge.alignment import Alignment
from winnowed.write.reconcile.judge.readings import Parties

_NOT_NOW = frozenset({Cue.MAYBE, Cue.PAST, Cue.BRIEFLY})
_SURELY_AGREES = 0.5
_MOST_DETAIL = 5


def against_merging(pair: Alignment) -> str | None:
    """The reason, or None to let the score decide."""
    old, new = pair.old.claim, pair.new.claim
    only_old, only_new = pair.only_old, pair.only_new
    both_add = bool(only_old.terms and only_new.terms)
    if pair.parties is Parties.DIFFERENT or (pair.parties is Parties.LINKED and _other_acts(pair)):
        return "they are about different subjects"
    if pair.dropped or pair.restored or old.negative != new.negative:
        return "one denies what the other affirms"
    if (only_old.numbers and only_new.numbers) or pair.recounted & {"<span>", "<hours>"}:
        return "the numbers differ"
    if (only_old.names and only_new.names) or (
        both_add and (only_old.names or only_new.names) and not pair.shared
    ):
        return "the names differ"
    if pair.relabelled:
        return "the identifiers differ"
    if only_old.calendar and only_new.calendar:
        return "the times differ"
    if pair.reverses_ranking or pair.reverses_order:
        return "the order differs"
    if pair.opposed or pair.conditions_clash or (both_add and _swaps_a_word(pair)):
        return "a word differs"
    if old.cues & _NOT_NOW != new.cues & _NOT_NOW:
        return "only one holds now"
    return "each says something of its own" if _too_far_apart(pair) else None


def _other_acts(pair: Alignment) -> bool:
    """ "Rex is my dog" may restate "I have a dog", but "my dog bit me" does not."""
    others = (each.claim for each in (pair.old, pair.new) if each.claim.subject.roles)
    return any(COPULAS.isdisjoint(claim.wording) for claim in others)


def _too_far_apart(pair: Alignment) -> bool:
    old, new = pair.old.claim, pair.new.claim
    lost, added = len(pair.only_old.terms), len(pair.only_new.terms)
    if old.terms == new.terms:
        return False
    if not pair.shared and (lost or added or pair.agreement < _SURELY_AGREES):
        return True
    if old.past != new.past and pair.agreement < _SURELY_AGREES:
        return True
    if lost and added:
        # Naming the same person is not agreeing: "my friend Kas" may be vegan, and also visiting.
        if old.subject.is_other and pair.shared <= {*old.subject.names, *old.subject.roles}:
            return True
        return max(lost, added) > min(2, len(pair.shared) + 1)
    # A marathon is not a half marathon, though a nurse may well be a night nurse.
    modified = any(
        first in pair.only_old.words and second in pair.shared
        for first, second in pairwise(old.wording)
    )
    return max(lost, added) > _MOST_DETAIL or (modified and pair.old.holds is not Holds.ONE)


def _swaps_a_word(pair: Alignment) -> bool:
    """Whether one word stands where the other has a word that is not known to mean the same."""
    old, new = pair.old.claim, pair.new.claim
    lost, added = pair.only_old.terms, pair.only_new.terms
    if len(lost) == len(added) == 1:
        verb, doer = sorted((*lost, *added), key=len)
        if doer in (f"{verb}er", f"{verb}r", f"{verb}or"):
            return False  # "I teach", "I'm a teacher".
    return old.terms ^ new.terms <= pair.only_old.terms | pair.only_new.terms
