"""How much surer the pair head must be, where the wording does not show the change."""

from itertools import pairwise

from winnowed.write.reconcile.claims.attributes import Holds
from winnowed.write.reconcile.claims.cues import SIGNALS, Cue
from winnowed.write.reconcile.claims.tokens import class_keys
from winnowed.write.reconcile.claims.vocabulary import COPULAS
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
    if not announces and _letters_differ(pair):
        return REVIEW
    if _shows_rival_value(pair):
        return NONE if announces or pair.recounted else SOME
    fills_slot = pair.old.holds is Holds.ONE and pair.agreement > 0.25
    if announces and fills_slot and not pair.shared & old.names:
        return NONE if len(new.terms) <= _BRIEF else REVIEW
    if Cue.CHANGE in new.cues and _swaps_a_modifier(pair):
        return NONE
    is_brief = length <= (_BOTH_BRIEF if announces else _BOTH_TERSE)
    if is_brief and not pair.only_old.numbers:
        return SOME
    return MUCH if same_topic and length <= _BOTH_BRIEF and _fills_named_slot(pair) else REVIEW


def _letters_differ(pair: Alignment) -> bool:
    """Whether they name two of a lettered series, "type A" and "type B", which may both hold."""
    differing = pair.only_old.terms | pair.only_new.terms
    letters = any(term.rstrip("+-").isalpha() and len(term.rstrip("+-")) == 1 for term in differing)
    return letters and bool(pair.relabelled - COPULAS)


def _swaps_a_modifier(pair: Alignment) -> bool:
    """Whether all that differs is one word before a shared one: "day shift", "night shift"."""
    modified = [
        {b for a, b in pairwise(reading.claim.wording) if only.terms == {a}}
        for reading, only in ((pair.old, pair.only_old), (pair.new, pair.only_new))
    ]
    return bool(modified[0] & modified[1] & pair.shared)


def _fills_named_slot(pair: Alignment) -> bool:
    """Whether both give the value of a subject that has only one: "my thesis topic is X"."""
    claims = (pair.old.claim, pair.new.claim)
    return (
        pair.old.attribute == pair.new.attribute
        and pair.old.holds is Holds.ONE_EACH
        and not class_keys("slot").isdisjoint(pair.old.claim.subject.topic)
        and all(COPULAS.intersection(claim.wording) for claim in claims)
    )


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
