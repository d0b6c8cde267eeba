"""Does evidence bear out a claim? It does if the claim can be read off it, leaving out nothing
that changes the sense: not the subject, a word such as "almost", a number or a negation.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from winnowed.domain.answers import Verdict
from winnowed.text.cues import names_in
from winnowed.text.support.words import SELF, SentencePart, is_number, keys_of, match, parts_of

_UNREAL = re.compile(
    r"\b(?:if|might|may|maybe|perhaps|could|would|should|will|used to|going to)\b|'(?:ll|d)\b"
)
_COPULAS = ("is", "am", "are", "was", "were")
_SHORT_ANSWER_KEYS = 3
_LONGEST_PART = 80


@dataclass(frozen=True, slots=True)
class Support:
    verdict: Verdict
    reason: str
    coverage: float
    """The share of the claim's key words that the source has."""
    adds_particulars: bool = False
    """Whether it has a name or a number that the source lacks."""


def support(claim: str, evidence: str, *, context: str = "", setting: str = "") -> Support:
    """Judge a claim by `evidence`.

    `context` is what led up to it, and may explain a pronoun or a short answer. `setting` is known
    beside it, such as the speaker's name and the date.
    """
    offered, earlier = keys_of(evidence), keys_of(context)
    given = keys_of(setting) - offered
    wanted = keys_of(claim) - given
    if not wanted:
        return Support("unsupported", "it says nothing that can be checked", 0.0)
    missing = {key for key in wanted if not match(key, offered | earlier)}
    coverage = 1 - len(missing) / len(wanted)
    named = keys_of(" ".join(names_in(claim, opening=False)))
    adds = any(is_number(key) or key in named for key in missing)
    if coverage < 0.5 or not any(match(key, offered) for key in wanted):
        return Support("unsupported", "the source says nothing like it", coverage, adds)
    if missing:
        if clash := _other_value(claim, evidence, missing, offered - wanted):
            return Support("contradicted", clash, coverage)
        return Support(
            "partial", f"{len(missing)} of its key words are not in the source", coverage, adds
        )
    source = parts_of(evidence)
    faults = [fault for part in parts_of(claim) if (fault := _fault(part, source, given))]
    verdict, reason = min(faults, default=("supported", "the source says so"))
    return Support(verdict, reason, coverage)


def is_drawn_from(summary: str, source: str) -> bool:
    """A looser test, for a summary: no new name or number, and mostly the source's words."""
    wanted, known = keys_of(summary), keys_of(source)
    names = set() if summary.istitle() else keys_of(" ".join(names_in(summary, opening=False)))
    found = {key for key in wanted if match(key, known)}
    exact = names | set(filter(is_number, wanted))
    return bool(wanted) and len(found) >= len(wanted) / 2 and exact <= found


def _other_value(claim: str, evidence: str, missing: set[str], unused: set[str]) -> str | None:
    if any(map(is_number, missing)) and any(map(is_number, unused)):
        return "the source gives another number"
    named, offered = (keys_of(" ".join(names_in(t, opening=False))) for t in (claim, evidence))
    if missing <= named and offered & unused:
        return "the source gives another name"
    feelings = keys_of("like dislike")
    return "the source says the opposite" if missing < feelings and feelings & unused else None


def _fault(
    claim: SentencePart, source: Sequence[SentencePart], given: set[str]
) -> tuple[Verdict, str] | None:
    """Why one part of a claim cannot be read off the part of the source that is most like it."""
    known = {key for part in source for key in part.keys}
    keys = [match(key, known) or key for key in claim.keys if key not in given]
    if not set(keys) - {SELF}:
        return None
    # On a tie, the part with the claim's last word: in a list, earlier parts lend only their start.
    place = max(
        range(len(source)),
        key=lambda at: (keys[-1] in source[at].keys, len(set(keys) & set(source[at].keys))),
    )
    part = source[place]
    lender = _lender(source, place, keys)
    if _is_reversed(claim, part):
        return "contradicted", "the source has it the other way round"
    if not _is_read_off(keys, part, lender, known):
        return "partial", "the source says something more or other than this"
    if claim.negated != (part.negated or (lender is not None and lender.negated)):
        return "contradicted", "the source says the opposite"
    if _UNREAL.search(f"{part.text} {lender.text if lender else ''}") and not _UNREAL.search(
        claim.text
    ):
        return "partial", "the source does not say that it is so now"
    return None


def _lender(source: Sequence[SentencePart], place: int, keys: Sequence[str]) -> SentencePart | None:
    """The earlier part of the sentence that holds words which the claim needs."""
    needed = set(keys) - set(source[place].keys) - {SELF}
    while needed and place and not source[place].opens:
        place -= 1
        if needed & set(source[place].keys):
            return source[place]
    return None


def _is_read_off(
    keys: Sequence[str], part: SentencePart, lender: SentencePart | None, known: set[str]
) -> bool:
    borrowed = [key for key in keys if key not in part.keys and key != SELF]
    said = [key for key in part.keys if key != SELF]
    if borrowed and not part.has_pronoun:
        if lender is not None:
            # "I play the oboe and the bassoon" lends "I play", but never "I play the oboe".
            start = [key for key in lender.keys if key != SELF]
            if SELF in part.keys or borrowed != start[: len(borrowed)] or borrowed == start:
                return False
            return said[0] in keys
        if set(borrowed) & known or len(part.keys) > _SHORT_ANSWER_KEYS:
            return False
    used = [at for at, key in enumerate(said) if key in keys]
    if not used:
        return False
    # The subject and verb are whole: nothing is skipped before the second word that is used.
    head = used[0] if SELF in keys or borrowed else used[min(1, len(used) - 1)]
    skipped = [(at, key) for at, key in enumerate(said[: used[-1]]) if key not in keys]
    # "My colleague Ravi" may become "Ravi", which is the same person.
    apposed = SELF not in keys and used[0] == 1 and re.match(r"\s*(?:my|our) \w+ \w", part.text)
    return not any(
        (at < head and not (apposed and at == 0)) or is_number(key) for at, key in skipped
    )


def _is_reversed(claim: SentencePart, part: SentencePart) -> bool:
    """Whether two words have changed sides of a third, as in "prefers A over B"."""
    ours, theirs = claim.words[:_LONGEST_PART], part.words[:_LONGEST_PART]
    for pivot in set(ours) & set(theirs):
        (left, right), (other_left, other_right) = _sides(claim, pivot), _sides(part, pivot)
        swapped = (left - right) & (other_right - other_left) and (right - left) & (
            other_left - other_right
        )
        # "A is B" and "B is A" say the same, if each side moves whole.
        mirrored = any(
            _sides(claim, copula) == _sides(part, copula)[::-1]
            for copula in _COPULAS
            if copula in ours and copula in theirs
        )
        if swapped and not mirrored:
            return True
    destinations = set(re.findall(r"\bto (\w+)", claim.text))
    return bool(destinations & set(re.findall(r"\bfrom (\w+)", part.text)))


def _sides(part: SentencePart, pivot: str) -> tuple[set[str], set[str]]:
    at, keys = part.words.index(pivot), set(part.keys)
    return keys.intersection(part.words[:at]), keys.intersection(part.words[at + 1 :])
