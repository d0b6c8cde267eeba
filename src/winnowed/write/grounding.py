"""The guard at write time: a memory is borne out by its source span, or it is refused."""

from winnowed.domain.findings import Candidate, Rejection, Span
from winnowed.text.support import Support, support

LOOK_BACK_CHARS = 400
"""How far before its span a statement may find the name for a pronoun."""


def ground_rewording(candidate: Candidate, span: Span) -> Candidate | Rejection:
    """A language model can invent, so every word, number and negation must be in the source."""
    found = _support(candidate.text, span, candidate)
    return candidate if found.verdict == "supported" else _refusal(span, found)


def _support(claim: str, span: Span, candidate: Candidate) -> Support:
    said = span.message
    before = said.text[max(0, span.start - LOOK_BACK_CHARS) : span.start]
    context = [before, *(other.text for other in candidate.context)]
    return support(claim, span.text, context="\n".join(context), setting=said.name or "")


def _refusal(span: Span, found: Support) -> Rejection:
    return Rejection(span, "ground", f"{found.verdict} by its source", found.coverage)
