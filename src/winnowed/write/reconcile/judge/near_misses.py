"""Statements that are the same but for one detail. They may be no change, yet one is suspect."""

from winnowed.write.reconcile.claims.attributes import Holds
from winnowed.write.reconcile.claims.cues import Cue
from winnowed.write.reconcile.claims.tokens import class_keys
from winnowed.write.reconcile.claims.values import CASES
from winnowed.write.reconcile.claims.vocabulary import COPULAS
from winnowed.write.reconcile.judge.alignment import Alignment
from winnowed.write.reconcile.judge.readings import Parties

_NOT_NOW = frozenset({Cue.MAYBE, Cue.PAST, Cue.BRIEFLY, Cue.ALSO})


def near_miss(pair: Alignment) -> str | None:
    """The detail in which they disagree, as a reason. None if there is none, or much else."""
    old, new = pair.old.claim, pair.new.claim
    if old.cues & _NOT_NOW != new.cues & _NOT_NOW or pair.old.speaker != pair.new.speaker:
        return None
    if _swaps_parts(pair):
        return "the same terms play other parts"
    if pair.parties is not Parties.SAME or pair.opposes(CASES) or pair.topics_clash:
        return None
    lost, added = pair.only_old, pair.only_new
    if not old.terms & new.terms or min(len(lost.words), len(added.words)) > bool(pair.recounted):
        return None
    details = [
        "a number differs" if pair.recounted or (lost.numbers and added.numbers) else None,
        "a time differs" if lost.calendar and added.calendar else None,
        "a name differs" if lost.names and added.names else None,
        "one denies what the other affirms" if pair.dropped or pair.restored else None,
    ]
    found = [each for each in details if each]
    if len(found) != 1:
        return None
    if pair.dropped or pair.restored:
        denial, own = (new, added) if pair.dropped else (old, lost)
        # Not liking something in the rain leaves room for liking it.
        return found[0] if denial.denied.isdisjoint(own.terms) else None
    takes_many = pair.old.holds is Holds.MANY or not class_keys("many_verb").isdisjoint(old.wording)
    return found[0] if pair.recounted or not takes_many else None


def _swaps_parts(pair: Alignment) -> bool:
    """True of "I lent Marco my tent" and "Marco lent me his tent"."""
    old, new = pair.old.claim, pair.new.claim
    if old.terms != new.terms or old.order == new.order:
        return False
    if pair.reverses_order or pair.reverses_ranking or old.denied != new.denied:
        return True
    if pair.parties is Parties.LINKED and old.past and old.passive == new.passive:
        return True
    places = zip(old.wording, new.wording, strict=False)
    moved = [at for at, (one, other) in enumerate(places) if one != other]
    if len(old.wording) != len(new.wording) or len(moved) != 2:
        return False
    # The two sides of an "and" or of a bare "is" may come in any order.
    between = set(old.wording[moved[0] + 1 : moved[1]])
    is_list = between <= {"and", "or", ","} or (between <= COPULAS and len(old.wording) == 3)
    return not is_list and old.terms.isdisjoint(class_keys("mutual"))
