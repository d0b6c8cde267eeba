"""Turns of wording that often mean a change. The pair head weighs them."""

from winnowed.text.roles import ROLE_WORDS
from winnowed.write.reconcile.claims.attributes import Holds
from winnowed.write.reconcile.claims.cues import ANNOUNCES_CHANGE, Cue
from winnowed.write.reconcile.claims.tokens import class_keys
from winnowed.write.reconcile.claims.vocabulary import COPULAS
from winnowed.write.reconcile.judge.alignment import Alignment
from winnowed.write.reconcile.judge.readings import Parties

# Leaving a place, or giving something up, does not change these.
_OUTLAST = frozenset({"taste", "origin", "allergy", "language", "family", "favourite", "location"})


def _redefines(pair: Alignment) -> bool:
    """ "The venue is X", then "the venue is Y": a definite subject is one thing."""
    old, new = pair.old.claim, pair.new.claim
    topic = old.subject.topic
    if not topic or topic != new.subject.topic or old.subject.roles or old.negative or new.negative:
        return False
    if topic & ROLE_WORDS and pair.old.holds is Holds.MANY:
        return False  # "My colleague is Ravi."
    for claim, only in ((old, pair.only_old), (new, pair.only_new)):
        is_value = only.terms and not only.words and claim.terms <= topic | only.terms
        if not is_value or COPULAS.isdisjoint(claim.wording):
            return False
    return bool(pair.only_old.names) == bool(pair.only_new.names)


def _moves_it(pair: Alignment) -> bool:
    """Whether it announces a new value of the same sort, for all that the old statement names."""
    old, new, only_old, only_new = pair.old.claim, pair.new.claim, pair.only_old, pair.only_new
    if Cue.CHANGE not in new.cues or pair.parties is not Parties.SAME or old.subject.is_other:
        return False
    if not pair.shared or old.past or old.negative or pair.old.attribute in ("event", "past"):
        return False
    if only_old.words and not (pair.opposed and len(only_old.words) == 1):
        return False
    sorts = zip(
        *((only.names, only.numbers, only.calendar) for only in (only_old, only_new)), strict=True
    )
    return len(new.terms) <= 8 and (bool(pair.opposed) or any(map(all, sorts)))


def _promotes(pair: Alignment) -> bool:
    """A promotion to a named post ends the post before it, with no word in common."""
    are_posts = {pair.old.attribute, pair.new.attribute} <= {"job", "position"}
    differ = bool(pair.only_old.terms and pair.only_new.terms)
    return are_posts and differ and "promoted" in pair.new.claim.features


def _ends_it(pair: Alignment) -> bool:
    """Whether the new statement says that just what the old one gives has ended."""
    old, new = pair.old, pair.new
    if (
        not pair.dropped
        or new.claim.cues.isdisjoint(ANNOUNCES_CHANGE)
        or Cue.MAYBE in new.claim.cues
    ):
        return False
    if (
        old.claim.past
        or old.attribute in ("event", "past")
        or old.claim.negative
        or len(old.claim.terms) > 8
    ):
        return False
    holds_elsewhere = old.attribute in _OUTLAST or (
        new.is_specific and old.holds is new.holds is Holds.ONE
    )
    is_loose = Cue.LOOSE in new.claim.cues and Cue.NOW not in new.claim.cues
    if pair.agreement < 0.25 and (holds_elsewhere or is_loose):
        return False
    ended = new.claim.ended - old.naming_terms - class_keys("light") - new.claim.calendar
    return bool(ended) and ended <= old.claim.terms


SIGNS = (_redefines, _moves_it, _promotes, _ends_it)
