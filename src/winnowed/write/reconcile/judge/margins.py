"""How much surer the pair head must be, where the wording does not show the change."""

from winnowed.write.reconcile.claims.attributes import Holds
from winnowed.write.reconcile.claims.cues import SIGNALS, Cue
from winnowed.write.reconcile.judge.alignment import Alignment

NONE, SOME, MUCH, REVIEW = 0.0, 0.15, 0.3, 1.0
# In terms: of one statement, and of two together.
_BRIEF = 6
_BOTH_TERSE, _BOTH_BRIEF, _BOTH_RAMBLING = 5, 10, 15


def margin(pair: Alignment) -> float:
    """What is added to the threshold for replacing."""
    old, new = pair.old.claim, pair.new.claim
    same_topic = old.subject.topic and old.subject.topic == new.subject.topic
    if same_topic and (old.definite or pair.old.holds is Holds.ONE):
        return NONE
    length = len(old.terms) + len(new.terms)
    renames = pair.only_old.names and pair.only_new.names and pair.agreement > 0.5
    if length > _BOTH_RAMBLING and not renames:
        # Among so many words, something is bound to look like a clash.
        return SOME if pair.recounts else REVIEW
    if _may_be_an_aside(pair):
        return MUCH
    announces = not new.cues.isdisjoint(SIGNALS)
    if _shows_rival_value(pair):
        return NONE if announces or pair.recounted else SOME
    fills_slot = pair.old.holds is Holds.ONE and pair.agreement > 0.25
    if announces and fills_slot and not pair.shared & old.names:
        return NONE if len(new.terms) <= _BRIEF else REVIEW
    is_brief = length <= (_BOTH_BRIEF if announces else _BOTH_TERSE)
    return SOME if is_brief and not pair.only_old.numbers else REVIEW


def _may_be_an_aside(pair: Alignment) -> bool:
    """Whether one may only tell of another time, or deny something narrower."""
    old, new = pair.old.claim, pair.new.claim
    if new.cues & SIGNALS == {Cue.NOT} and len(pair.only_new.words & new.denied) > 1:
        return True
    if Cue.PAST in new.cues:
        return True
    is_unmarked = (old.cues | new.cues).isdisjoint(SIGNALS) and Cue.START not in new.cues
    return is_unmarked and new.past != old.past


def _shows_rival_value(pair: Alignment) -> bool:
    """Whether something in the new statement can be seen to stand against something in the old."""
    lost, added = pair.only_old, pair.only_new
    if pair.dropped or pair.restored or pair.opposed or pair.recounted:
        return True
    counts = (each.claim.quantities.get("<number>", set()) for each in (pair.old, pair.new))
    numbers = [only.numbers & count for only, count in zip((lost, added), counts, strict=True)]
    return any(map(all, (numbers, (lost.names, added.names), (lost.calendar, added.calendar))))
