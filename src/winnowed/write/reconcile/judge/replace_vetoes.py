"""What stops one statement from replacing another, whatever their score."""

from winnowed.write.reconcile.claims.attributes import PERSONAL, Holds
from winnowed.write.reconcile.claims.cues import ANNOUNCES_CHANGE, Cue
from winnowed.write.reconcile.claims.tokens import is_unspaced, key_of
from winnowed.write.reconcile.claims.values import CASES, RIVALS
from winnowed.write.reconcile.judge.alignment import Alignment
from winnowed.write.reconcile.judge.readings import Parties

_COLLECTED = frozenset({"allergy", "condition", "medication", "hobby", "pet", "language", "family"})
_CHOICES = frozenset({"taste", "rule"})
_AGREES = 0.25


def against_replacing(pair: Alignment) -> str | None:
    """The reason, or None to let the score decide."""
    return _no_common_ground(pair) or _other_subject(pair) or _other_case(pair) or _no_clash(pair)


def _no_common_ground(pair: Alignment) -> str | None:
    """Something must show that the two speak of one thing. Being alike is not enough."""
    old, new = pair.old.claim, pair.new.claim
    if pair.dropped or pair.restored or pair.reverses_ranking:
        return None
    if pair.old.attribute == "age" and pair.new.attribute != "age" and pair.only_new.words:
        return "they are about different things"  # "In this job for five years" is no age.
    if pair.agreement >= _AGREES and Holds.ONE in (pair.old.holds, pair.new.holds):
        return None
    common = old.terms & new.terms
    if pair.agreement >= _AGREES and (pair.opposes(RIVALS) or pair.recounts):
        return None
    topic = old.subject.topic
    if (topic and topic <= new.terms) or 2 * len(common) >= max(len(old.terms), 2):
        return None
    announces = not new.cues.isdisjoint({Cue.NOW, Cue.FIX, *ANNOUNCES_CHANGE})
    is_brief = len(old.terms) <= 6 and len(new.terms) <= 8
    is_likely = pair.old.holds is Holds.ONE and pair.agreement >= _AGREES / 4
    if announces and (pair.opposes(RIVALS) or (common and is_brief) or is_likely):
        return None
    return None if pair.recounts and len(common) > 1 else "they are about different things"


def _other_subject(pair: Alignment) -> str | None:
    old, new = pair.old, pair.new
    if pair.parties is Parties.DIFFERENT:
        # "Rhea owns the checkout service now" is about the service.
        of_role = "role" in (old.attribute, new.attribute) and old.speaker == new.speaker
        apart = not (of_role and pair.shared and new.claim.subject.names)
        apart |= new.claim.cues.isdisjoint({Cue.NOW, *ANNOUNCES_CHANGE})
        # "NATS has replaced SQS" is about whatever used SQS.
        apart &= not (
            Cue.SWAP in new.claim.cues
            and not new.claim.subject.roles
            and pair.dropped & old.claim.names
            and not old.claim.subject.is_other
        )
    elif pair.parties is Parties.LINKED:
        both_named = bool(old.claim.subject.names and new.claim.subject.names)
        apart = not pair.dropped and (both_named or old.attribute in PERSONAL - {"partner"})
    else:
        topics = old.claim.subject.topic & new.claim.subject.topic
        apart = pair.topics_clash and bool(topics) and not pair.dropped & old.claim.names
    return "they are about different subjects" if apart or _labelled_apart(pair) else None


def _labelled_apart(pair: Alignment) -> bool:
    """Whether the identifiers that differ are those of the subjects: "room 4A", "room 4B"."""
    old, new = pair.old.claim, pair.new.claim
    if not new.cues.isdisjoint({Cue.FIX, *ANNOUNCES_CHANGE}):
        return False
    common = (old.subject.topic | old.subject.names) & (new.subject.topic | new.subject.names)
    return any(key_of(word) in common for word in pair.relabelled if word)


def _other_case(pair: Alignment) -> str | None:
    new = pair.new.claim
    idle = {Cue.END} if Cue.LOOSE in new.cues and not pair.dropped else set()
    announces = not new.cues.isdisjoint(ANNOUNCES_CHANGE - idle)
    if Cue.MAYBE in new.cues and not new.cues & {Cue.NOW, Cue.INSTEAD, Cue.END, Cue.GONE}:
        return "the new one is not about how things stand"
    if announces and pair.dropped & pair.shared:
        return None
    if idle and not announces and new.negative and new.clauses == 1:
        return "what ended is something else"
    if Cue.ALSO in new.cues and not pair.dropped:
        return "the new one adds to the old"
    if announces or Cue.FIX in new.cues or (Cue.ACTUALLY in new.cues and len(new.terms) <= 6):
        return None
    if new.cues & {Cue.PAST, Cue.BRIEFLY} and Cue.NOW not in new.cues:
        return "the new one is not about how things stand"
    if pair.old.holds is Holds.NONE and (pair.old.claim.past or Cue.NOW not in new.cues):
        return "the old one is not about how things stand"
    return "they hold in different cases" if _cases_differ(pair) else None


def _cases_differ(pair: Alignment) -> bool:
    """For a statement that announces no change, and so must clash on its value alone."""
    new = pair.new.claim
    flips = bool(pair.dropped or pair.restored)
    if pair.recounts and not flips and not pair.opposes(CASES):
        return pair.conditions_clash and len(pair.shared) < 4
    if pair.conditions_clash or (pair.opposes(CASES) and (flips or len(pair.only_old.terms) > 1)):
        return True
    if pair.dropped:
        # It denies something narrower: "hiking in the rain".
        if pair.old.holds is Holds.MANY and _swaps_the_verb(pair):
            return True
        return bool(new.denied & pair.only_new.terms - pair.old.naming_terms)
    if _adds_to_many(pair):
        return True
    if Cue.NOW in new.cues or pair.restored:
        return False
    return pair.narrows or _only_reworded(pair) or _other_sort_of_value(pair)


def _only_reworded(pair: Alignment) -> bool:
    """Plain words that differ are a value only where both statements fill one slot."""
    old, new = pair.old.claim, pair.new.claim
    sides = (pair.only_old, pair.only_new)
    if pair.opposed or pair.reverses_ranking or all(only.terms - only.words for only in sides):
        return False
    if (old.subject.topic and old.subject.topic == new.subject.topic) or (
        old.definite and new.definite
    ):
        return False
    return pair.old.holds is not Holds.ONE or pair.new.holds is not Holds.ONE


def _swaps_the_verb(pair: Alignment) -> bool:
    """True of "can read Japanese" and "can't speak Japanese"."""
    old, new = pair.old.claim.order, pair.new.claim.order
    return len(old) > 1 and old[0] != new[0] and old[1:] == new[1:]


def _adds_to_many(pair: Alignment) -> bool:
    """A second allergy, medicine or hobby takes nothing from the first."""
    if pair.old.attribute != pair.new.attribute or pair.restored or pair.reverses_ranking:
        return False
    if pair.old.attribute in _CHOICES:
        return not (pair.opposes(RIVALS) or pair.only_old.numbers or Cue.NOW in pair.new.claim.cues)
    others = [only.words | only.names for only in (pair.only_old, pair.only_new)]
    same_thing = pair.shared and (
        pair.only_old.numbers or pair.only_old.calendar or pair.old.claim.subject.topic
    )
    return pair.old.attribute in _COLLECTED and all(others) and not same_thing


def _other_sort_of_value(pair: Alignment) -> bool:
    """True of "born in Oslo" and "born in 1961", and of "deploy to X" and "deploy with Y"."""
    old, new, only_old, only_new = pair.old.claim, pair.new.claim, pair.only_old, pair.only_new
    if only_old.names and only_new.terms and only_new.terms <= only_new.numbers:
        return True
    if only_old.calendar and not (only_new.calendar or only_new.numbers):
        return True
    differing = only_old.terms | only_new.terms
    if len(differing) > 2 and any(map(is_unspaced, differing)):
        return True  # With no words to tell subject from value, two differences may be both.
    if pair.old.attribute in ("job", "employer", "position"):
        # A job at weekends is a second job.
        return (
            bool(only_new.calendar)
            and not new.past
            and Cue.START not in new.cues
            and not only_new.numbers
        )
    if pair.old.attribute == "residence":
        # Lisbon may well be in Portugal.
        return ("region" in old.values) != ("region" in new.values) and Cue.START not in new.cues
    if pair.old.attribute in PERSONAL or (old.definite and new.definite):
        return False
    if only_old.numbers and only_new.numbers:
        return bool(only_old.words and only_new.words)
    if not only_old.names or (pair.opposes(RIVALS) and not only_new.words):
        return False
    means = [
        {word for word, term in claim.parts.items() if term in only.terms} & {"by", "with"}
        for claim, only in ((old, only_old), (new, only_new))
    ]
    return (bool(only_new.words) and bool(only_new.names or not pair.opposes(RIVALS))) or (
        means[0] != means[1] and old.order[:1] == new.order[:1]
    )


def _no_clash(pair: Alignment) -> str | None:
    old, new = pair.old.claim, pair.new.claim
    if pair.dropped or pair.restored or pair.reverses_ranking or pair.opposes(RIVALS):
        return None
    same_choice = old.ranking and new.ranking and old.ranking[0] == new.ranking[0]
    if (same_choice or old.terms == new.terms) and old.negative == new.negative:
        return "nothing differs"
    if old.ended & new.ended and not (pair.recounted or new.affirmed & pair.only_new.names):
        return "both say that it ended"
    both_add = pair.only_new.terms and pair.only_old.terms
    if old.negative == new.negative and not both_add:
        adds_only = not pair.only_new.terms or new.cues <= old.cues
        return "neither gives a value that the other rules out" if adds_only else None
    return None


DOUBTS = (_no_common_ground, _other_subject, _other_case, _no_clash)
