"""Does a draft create an artifact, update one, or only repeat one?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from winnowed.artifacts.chains import Chain, Phrases, likeness, name_terms, phrases
from winnowed.artifacts.detection import ArtifactDraft
from winnowed.domain.artifacts import Version
from winnowed.text.terms import terms

# How alike a draft and a version must be to share a chain. Other evidence lowers the bar.
ALIKE_ELSEWHERE = 0.55
ALIKE_IN_SESSION = 0.40
ALIKE_WITH_A_CUE = 0.20
NEARLY_WHOLE = 0.75
COMPARED_VERSIONS = 20


@dataclass(frozen=True, slots=True)
class Known:
    """A chain that a draft might belong to."""

    chain: Chain
    touched: int | None
    """The position at which this session last dealt with it."""


@dataclass(frozen=True, slots=True)
class Link:
    action: Literal["creates", "updates", "refers"]
    target: Version | None = None


@dataclass(frozen=True, slots=True)
class _Match:
    known: Known
    closest: Version
    likeness: float
    adds_nothing: bool


def link(
    draft: ArtifactDraft, candidates: Sequence[Known], phrases_of: Callable[[Version], Phrases]
) -> Link | None:
    """Decide what a draft is. None: it is ordinary talk."""
    is_code = draft.kind == "code"
    peers = [known for known in candidates if (known.chain[-1].kind == "code") == is_code]
    own = phrases(draft.text, is_code) if peers else frozenset()
    matches = [_compare(own, known, phrases_of) for known in peers]
    matches.sort(key=lambda match: (match.likeness, match.known.touched or 0), reverse=True)
    if matches and _is_echo(draft, matches[0]):
        return Link("refers", matches[0].closest)
    parent = next((match.known for match in matches if _continues(draft, match)), None)
    if parent := parent or _asked_to_change(draft, peers):
        return Link("updates", parent.chain[-1])
    return Link("creates") if draft.standalone else None


def named_by(phrase: str, candidates: Sequence[Known]) -> Known | None:
    """The chain that a phrase such as "the migration plan" or a file name stands for."""
    words = terms(phrase)
    wanted = set(words)
    ranked = []
    for place, known in enumerate(candidates):
        shared = wanted & name_terms(known.chain)
        # "The plan" is enough within a session. Elsewhere it could be any plan.
        if shared and words[-1] in shared and (known.touched is not None or len(shared) > 1):
            ranked.append((len(shared), known.touched or -1, known.chain[-1].at, place))
    return candidates[max(ranked)[-1]] if ranked else None


def _compare(own: Phrases, known: Known, phrases_of: Callable[[Version], Phrases]) -> _Match:
    recent = known.chain[-COMPARED_VERSIONS:]
    score, place = max((likeness(own, phrases_of(each)), n) for n, each in enumerate(recent))
    return _Match(known, recent[place], score, bool(own) and own <= phrases_of(recent[place]))


def _is_echo(draft: ArtifactDraft, match: _Match) -> bool:
    request = draft.request
    if match.adds_nothing:
        # A cut, or a return to an older version, is a change if someone asked for one.
        unchanged = match.likeness == 1 and match.closest is match.known.chain[-1]
        answers_it = _just_seen(draft, match.known) and not (request.repeats or request.learns)
        trims_code = answers_it and draft.kind == "code" and match.likeness >= NEARLY_WHOLE
        return unchanged or not (request.edits or trims_code)
    return request.repeats and match.likeness >= ALIKE_WITH_A_CUE


def _continues(draft: ArtifactDraft, match: _Match) -> bool:
    newest, request = match.known.chain[-1], draft.request
    here = match.known.touched is not None
    if draft.heading and draft.heading.casefold() == newest.heading.casefold():
        same_place = here or (newest.project and newest.project == draft.message.project)
        if draft.is_file and same_place:
            return True
        if not request.creates or request.edits or draft.kind == "code":
            return match.likeness >= (ALIKE_WITH_A_CUE if here else ALIKE_IN_SESSION)
    elif draft.is_file and "." in newest.heading:
        return False
    if request.creates and not request.edits:
        return False
    if not here:
        return match.likeness >= ALIKE_ELSEWHERE
    cued = _just_seen(draft, match.known) and not request.learns and not request.creates
    both_named = draft.kind == "code" and draft.heading and newest.heading
    return match.likeness >= (ALIKE_WITH_A_CUE if cued and not both_named else ALIKE_IN_SESSION)


def _asked_to_change(draft: ArtifactDraft, peers: Sequence[Known]) -> Known | None:
    """The chain that a request such as "make it shorter" is about, however much was rewritten."""
    request = draft.request
    if not request.edits or (request.creates and request.kind) or draft.is_file:
        return None
    if draft.asked_in is draft.message and not draft.standalone:
        return None
    named = (named_by(phrase, peers) for phrase in request.mentions)
    recent = [known for known in peers if _just_seen(draft, known)]
    known = next(filter(None, named), None) or max(
        recent, key=lambda each: each.touched or 0, default=None
    )
    if known is None:
        return None
    newest = known.chain[-1]
    if draft.kind == "code" and draft.heading and draft.heading not in newest.text:
        return None
    return known if 0.1 < len(draft.text) / len(newest.text) < 8 else None


def _just_seen(draft: ArtifactDraft, known: Known) -> bool:
    return known.touched is not None and known.touched >= draft.asked_in.position - 1
