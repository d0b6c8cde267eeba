"""The guard at read time: a verdict on each claim of an answer."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Annotated

from pydantic import Field

from winnowed.domain.answers import Claim, Verdict
from winnowed.domain.hits import Hit
from winnowed.domain.limits import MAX_STATEMENT_CHARS
from winnowed.text.sentences import sentences
from winnowed.text.support import Support, support
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.grounding import follows

CLOSEST_SENTENCES, WEIGHED_SENTENCES = 6, 3
_FOLLOWS = Support("supported", "it follows from the source", 1.0)
_RANK: dict[Verdict, int] = {"supported": 3, "contradicted": 2, "partial": 1, "unsupported": 0}
_MARKS = re.compile(r"\[\d+\]")
_NEXT_CLAIM = re.compile(
    r";\s+|,?\s+(?:and|but)\s+(?=(?:you|your|he|she|they|his|her|their|I|my)\b)"
)
_PAST = re.compile(
    r"(?i)\b(?:used to|previously|formerly|before|until|was|were|had|once|\w{2,}[^e\W]ed)\b"
)


def verify(
    workspace: Workspace,
    answer: Annotated[str, Field(max_length=MAX_STATEMENT_CHARS)],
    hits: Annotated[Sequence[Hit], Field(max_length=1000)],
) -> list[Claim]:
    """Say of each claim in an answer whether the hits support it, wholly or partly, or not."""
    evidence = [
        (hit, text[start:end], set(terms(text[start:end])))
        for hit in hits
        for text in filter(None, (hit.text, hit.quote))
        for start, end in sentences(text)
    ]
    claims = []
    for start, end in _claim_spans(answer):
        text = answer[start:end]
        if words := set(terms(_MARKS.sub("", text))):
            closest = sorted(evidence, key=lambda each: -len(each[2] & words))[:CLOSEST_SENTENCES]
            sources = [(hit, said) for hit, said, _ in closest]
            found, used = _judge(workspace, _MARKS.sub("", text), sources)
            claims.append(Claim(text, start, end, found.verdict, found.reason, used))
    return claims


def _claim_spans(answer: str) -> Iterator[tuple[int, int]]:
    for start, end in sentences(answer):
        if not answer[start:end].rstrip().endswith("?"):
            for joint in _NEXT_CLAIM.finditer(answer, start, end):
                yield start, joint.start()
                start = joint.end()
            yield start, end


def _judge(
    workspace: Workspace, claim: str, closest: Sequence[tuple[Hit, str]]
) -> tuple[Support, tuple[str, ...]]:
    by_words = [support(claim, said, setting=_setting(hit)) for hit, said in closest]
    best, used = Support("unsupported", "no hit says this", 0.0), tuple[str, ...]()
    for (hit, _), each in zip(closest, by_words, strict=True):
        found = _in_standing(each, claim, hit)
        if (_RANK[found.verdict], found.coverage) > (_RANK[best.verdict], best.coverage):
            best, used = found, (hit.id,)
    if best.verdict == "supported":
        return best, used
    for (hit, said), each in list(zip(closest, by_words, strict=True))[:WEIGHED_SENTENCES]:
        if follows(workspace, each, claim, said, hit.speaker):
            found = _in_standing(_FOLLOWS, claim, hit)
            if found.verdict == "supported":
                return found, (hit.id,)
            best, used = (best, used) if best.verdict == "contradicted" else (found, (hit.id,))
    if best.verdict == "partial":
        # One claim may join two facts: "Tom, your manager's assistant, lives in Porto."
        current = [(hit, said) for hit, said in closest if hit.standing == "current"]
        for (hit, said), (other, more) in combinations(current, 2):
            if hit.id != other.id and _joins(claim, said, more):
                return Support("supported", "two hits say so", 1.0), (hit.id, other.id)
    return best, used if best.verdict != "unsupported" else ()


def _joins(claim: str, first: str, second: str) -> bool:
    """Two statements combine if the claim takes all of each, not just a subject and a value."""
    whole = all(support(said, claim).coverage == 1 for said in (first, second))
    agree = all(support(said, claim).verdict != "contradicted" for said in (first, second))
    return whole and agree and support(claim, f"{first} {second}").coverage == 1


def _setting(hit: Hit) -> str:
    """What a hit tells a reader beside its text."""
    days = [hit.at, *([hit.occurred.start] if hit.occurred else [])]
    return " ".join([hit.speaker or "", *(f"{day.day} {day:%B %Y}" for day in days)])


def _in_standing(found: Support, claim: str, hit: Hit) -> Support:
    if hit.standing in ("current", "archived"):
        return found
    if found.verdict != "supported":
        return Support("unsupported", "no current hit says this", 0.0)
    if hit.standing != "retracted" and _PAST.search(claim):
        return found
    return Support("contradicted", f"its only source is {hit.standing}", found.coverage)
