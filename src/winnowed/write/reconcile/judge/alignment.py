"""What two statements share and where they differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from winnowed.text.roles import ROLE_WORDS
from winnowed.write.reconcile.claims.attributes import ATTRIBUTES, Holds
from winnowed.write.reconcile.claims.claim import Claim
from winnowed.write.reconcile.claims.cues import Cue
from winnowed.write.reconcile.claims.tokens import is_unspaced
from winnowed.write.reconcile.claims.vocabulary import COPULAS
from winnowed.write.reconcile.judge.readings import Parties, Reading, naming_terms, parties


@dataclass(frozen=True, slots=True)
class Difference:
    """The terms that only one of two statements has, less those that name their attribute."""

    names: frozenset[str]
    numbers: frozenset[str]
    calendar: frozenset[str]
    words: frozenset[str]
    terms: frozenset[str]


@dataclass(frozen=True, slots=True)
class Alignment:
    old: Reading
    new: Reading
    parties: Parties
    agreement: float
    """The probability that both give the same attribute."""
    naming: frozenset[str]
    """The terms that name the attribute which they most likely share."""
    shared: frozenset[str]
    """Terms of both, less those that name their attribute."""
    only_old: Difference
    only_new: Difference
    dropped: frozenset[str]
    """Terms that the old statement affirms and the new one denies."""
    restored: frozenset[str]
    opposed: frozenset[str]
    """The sorts of which each affirms another value."""
    recounted: frozenset[str]
    """The measures of which each gives another amount."""

    @property
    def recounts(self) -> bool:
        """Whether they give different amounts beside the same term."""
        return any(measure[0] != "<" for measure in self.recounted)

    @property
    def relabelled(self) -> frozenset[str]:
        """The words after which they give different identifiers: "room" in "room 4A"."""
        return self.old.claim.labels.against(self.new.claim.labels)

    @property
    def topics_clash(self) -> bool:
        """Whether each subject has a word that the other statement lacks."""
        old, new = self.old.claim.subject.topic, self.new.claim.subject.topic
        return bool(
            old - self.new.claim.terms - self.naming and new - self.old.claim.terms - self.naming
        )

    @property
    def conditions_clash(self) -> bool:
        old, new = self.old.claim.conditions, self.new.claim.conditions
        return bool(old & self.only_old.terms) and bool(new & self.only_new.terms)

    @property
    def narrows(self) -> bool:
        """Whether one of them limits its subject or its case with a word that the other lacks."""
        old, new = self.old.claim, self.new.claim
        sides = ((old, new, self.only_old), (new, old, self.only_new))
        topics = old.subject.topic & new.subject.topic
        return any(
            claim.conditions & only.terms
            or (topics and claim.subject.topic - other.terms - self.naming - ROLE_WORDS)
            for claim, other, only in sides
        )

    def opposes(self, mark: str) -> bool:
        return any(sort[0] == mark for sort in self.opposed)

    @property
    def reverses_ranking(self) -> bool:
        old, new = self.old.claim.ranking, self.new.claim.ranking
        if new and not old and self.old.claim.terms & {"prefer", "like"}:
            return bool(self.shared & new[1]) and not self.shared & new[0]
        return bool(old and new and old[0] & new[1] and old[1] & new[0])

    @property
    def reverses_order(self) -> bool:
        """Whether the same terms play other parts: "A owes B", "B owes A"."""
        old, new = self.old.claim, self.new.claim
        if old.terms != new.terms or old.order == new.order:
            return False
        if len(old.terms) == 2 and sum(map(is_unspaced, old.terms)) == 1:
            return False  # In Japanese, one noun may stand on either side of "live".
        if old.parts and new.parts and _reassigned(old.parts, new.parts):
            return True
        numbers = [[term for term in claim.order if term in claim.numbers] for claim in (old, new)]
        if numbers[0] != numbers[1]:
            return True
        frames = [
            [None if key in claim.terms else key for key in claim.wording] for claim in (old, new)
        ]
        # A list, or the two sides of a plain "is", may come in any order.
        glue = set(frames[0]) - {None}
        return (
            frames[0] == frames[1]
            and not glue & {"and", "or", ","}
            and not (glue and glue <= COPULAS)
        )


def _reassigned(old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    """True of "from Oslo to Rome" and "from Rome to Oslo"."""
    moved = [word for word in old.keys() & new.keys() if old[word] != new[word]]
    return len(moved) > 1 and {old[word] for word in moved} == {new[word] for word in moved}


def align(old: Reading, new: Reading) -> Alignment:
    first, second = old.claim, new.claim
    joint = old.attributes * new.attributes
    agreement = min(1.0, float(joint.sum()))
    if old.attribute == new.attribute and old.holds in (Holds.ONE, Holds.ONE_EACH):
        agreement = max(agreement, 0.3)
    naming = naming_terms(ATTRIBUTES[joint.argmax()]) if agreement > 0.2 else frozenset()
    old_terms, new_terms = _without_equivalents(first, second, *_unshared(first, second))
    sorts = first.values.keys() & second.values.keys()
    opposed = [sort for sort in sorts if first.values[sort].isdisjoint(second.values[sort])]
    dropped = _overruled(first, second, naming)
    if old.holds is Holds.ONE and not first.negative and second.denied:
        # "I no longer have a car" ends "I drive a Polo", though they share no word.
        whole = second.denied <= old.naming_terms | first.terms
        dropped |= second.denied & old.naming_terms if whole else frozenset()
    return Alignment(
        old,
        new,
        parties(old, new),
        agreement,
        naming,
        (first.terms & second.terms) - naming,
        _difference(first, old_terms - naming),
        _difference(second, new_terms - naming),
        dropped,
        _overruled(second, first, naming),
        frozenset(opposed),
        frozenset(
            measure
            for measure in first.quantities.keys() & second.quantities.keys()
            if first.quantities[measure].isdisjoint(second.quantities[measure])
        ),
    )


def _overruled(stated: Claim, denial: Claim, naming: frozenset[str]) -> frozenset[str]:
    """What one affirms and the other denies. "I left my keys at Acme" does not leave Acme."""
    if not denial.denied:
        return frozenset()
    if Cue.LOOSE in denial.cues and denial.denied - stated.terms - naming - denial.calendar:
        return frozenset()
    return stated.affirmed & denial.denied


def _unshared(first: Claim, second: Claim) -> tuple[frozenset[str], frozenset[str]]:
    """After a common opening, only the endings count: a value may repeat a word of the subject."""
    same = common_start(first.wording, second.wording)
    if same < 3 or not first.subject.topic or not first.subject.topic <= set(first.wording[:same]):
        return first.terms - second.terms, second.terms - first.terms
    old, new = (claim.terms.intersection(claim.wording[same:]) for claim in (first, second))
    return old - new, new - old


def _without_equivalents(
    first: Claim, second: Claim, old: frozenset[str], new: frozenset[str]
) -> tuple[frozenset[str], frozenset[str]]:
    """ "NYC" is "New York City", and "at 6" is "at 6pm"."""
    if len(old) == 1 and _abbreviates(min(old), new, second):
        return frozenset(), frozenset()
    if len(new) == 1 and _abbreviates(min(new), old, first):
        return frozenset(), frozenset()
    return old, new


def _abbreviates(short: str, terms: frozenset[str], claim: Claim) -> bool:
    if short.isdecimal() and len(short) < 3:
        return bool(terms) and terms <= {f"{short}:00", f"{int(short) + 12}:00"}
    if not 1 < len(short) <= 5 or not terms or not terms <= claim.names:
        return False
    return short.lower() == "".join(term[0] for term in claim.order if term in claim.names).lower()


def common_start(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def _difference(claim: Claim, terms: frozenset[str]) -> Difference:
    names, numbers, calendar = terms & claim.names, terms & claim.numbers, terms & claim.calendar
    return Difference(names, numbers, calendar, terms - names - numbers - calendar, terms)
