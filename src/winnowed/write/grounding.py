"""The guard: a memory, or a claim in an answer, is borne out by its source, or it is refused."""

import re

from winnowed.domain.findings import Candidate, Rejection, Span
from winnowed.text.support import Support, support
from winnowed.workspace import Workspace

LOOK_BACK_CHARS = 400
"""How far before its span a statement may find the name for a pronoun."""
_FOLLOWS = 0.97
_AS_SAID = {
    "you are": "I am",
    "you're": "I'm",
    "you were": "I was",
    "your": "my",
    "you": "I",
    "the user is": "I am",
    "the user's": "my",
    "the user": "I",
}
_OF_THE_OWNER = re.compile(rf"(?i)\b(?:{'|'.join(_AS_SAID)})\b")


def ground_rewording(
    workspace: Workspace, candidate: Candidate, span: Span
) -> Candidate | Rejection:
    """A language model can invent, so all that it says must be in the source, or follow from it."""
    said, speaker = span.message, candidate.speaker
    explaining = [other.text for other in candidate.context]
    before = said.text[max(0, span.start - LOOK_BACK_CHARS) : span.start]
    context = "\n".join([before, *explaining])
    found = support(candidate.text, span.text, context=context, setting=said.name or "")
    if follows(workspace, found, candidate.text, " ".join([*explaining, span.text]), speaker):
        return candidate
    return Rejection(span, "ground", f"{found.verdict} by its source", found.coverage)


def follows(
    workspace: Workspace, by_words: Support, claim: str, evidence: str, speaker: str | None
) -> bool:
    """The model knows other words for a thing, and words show a changed name or role."""
    if by_words.verdict == "supported":
        return True
    if by_words.verdict == "contradicted" or by_words.adds_particulars:
        return False
    if speaker:
        evidence = evidence.removeprefix(f"{speaker}: ")
        claim = claim.removeprefix(f"{speaker}: ").replace(f"{speaker}'s", "my")
        claim = re.sub(rf"\b{re.escape(speaker)}\b", "I", claim)
    else:
        claim = _OF_THE_OWNER.sub(lambda found: _AS_SAID.get(found[0].lower(), found[0]), claim)
    return workspace.languages.follows(evidence, claim) >= _FOLLOWS
