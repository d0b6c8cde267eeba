"""Set today's findings in some messages beside the memories that were drawn from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from winnowed.domain.findings import Candidate, Directive, Finding, Rejection, Span
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate
from winnowed.text.redaction import redact
from winnowed.text.terms import terms
from winnowed.upkeep.rereading.past import Past
from winnowed.workspace import Workspace
from winnowed.write.intake import conversation_policy
from winnowed.write.privacy.requests import read_privacy
from winnowed.write.reconcile.verdicts import Comparer, same_words
from winnowed.write.reconcile.withdrawing import fingerprints_of

_SURELY_JUNK = 0.1
_SURELY_COEXIST = 0.9
_SURE_REQUEST = 0.85
_MOST_TERMS, _MOST_IN_A_PART = 14, 5


@dataclass(frozen=True, slots=True)
class Matching:
    findings: Sequence[Candidate | Directive]
    """Those to act on."""
    held: dict[int, str]
    """By a candidate's place, the memory that was drawn from the same words."""
    junk: dict[str, str]
    """Memories whose words the reader is sure are not worth keeping, each with the reason."""
    wrongly_replaced: set[str]
    off_the_record: Sequence[tuple[Message, list[str]]]
    """Turns that asked not to be remembered, with the memories that were drawn from them alone."""


def match(workspace: Workspace, past: Past, found: Sequence[Finding]) -> Matching:
    private = {
        each.span.message.key
        for each in found
        if isinstance(each, Directive) and each.action == "private" and each.span
    }
    spoken = (each for each in past.window if each.role == "user" and each.key in past.readable)
    private |= {each.key for each in spoken if read_privacy(workspace, each.text).this_turn}
    usable = [each for each in found if each.span and each.span.message.key not in private]
    findings: list[Candidate | Directive] = []
    held: dict[int, str] = {}
    pairs = _pairs(past, usable)
    for at, each in enumerate(usable):
        if isinstance(each, Candidate) and _may_be_stored(workspace, past, each):
            if at in pairs:
                held[len(findings)] = pairs[at]
            if at in pairs or not _was_read_so(past, each):
                findings.append(each)
        elif isinstance(each, Directive) and _may_be_obeyed(past, each):
            findings.append(each)
    junk = {
        id: reason
        for id, origin in past.origins.items()
        if past.memories[id].status == "active" and (reason := _why_junk(past, id, origin, usable))
    }
    restated = {id: each for at, id in held.items() if isinstance(each := findings[at], Candidate)}
    unwanted = [(each, _only_from(past, each.key)) for each in past.window if each.key in private]
    return Matching(
        findings,
        held,
        junk,
        _wrongly_replaced(workspace, past, restated),
        [(m, ids) for m, ids in unwanted if ids or not _gave_memories(past, m.key)],
    )


def _gave_memories(past: Past, key: str) -> bool:
    return any(key in keys for keys in past.told_in.values())


def _only_from(past: Past, key: str) -> list[str]:
    return sorted(id for id in past.origins if past.told_in[id] == {key})


def _shared(span: Span | None, key: str | None, start: int, end: int) -> int:
    if span is None or span.message.key != key:
        return 0
    return max(0, min(span.end, end) - max(span.start, start))


def _pairs(past: Past, found: Sequence[Finding]) -> dict[int, str]:
    """One to one, the likest first. Several memories may have come from one span."""
    ranked = [
        (_likeness(each.text, past.memories[id].text), shared, -at, id)
        for id, origin in past.origins.items()
        for at, each in enumerate(found)
        if (shared := _shared(each.span, origin.message_key, origin.start, origin.end))
        and isinstance(each, Candidate)
    ]
    pairs: dict[int, str] = {}
    for _, _, place, id in sorted(ranked, reverse=True):
        if -place not in pairs and id not in pairs.values():
            pairs[-place] = id
    return pairs


def _likeness(one: str, other: str) -> float:
    first, second = set(terms(one)), set(terms(other))
    return len(first & second) / max(len(first | second), 1)


def _may_be_stored(workspace: Workspace, past: Past, candidate: Candidate) -> bool:
    is_masked = redact(candidate.text, conversation_policy(workspace.settings)).text
    return is_masked == candidate.text and not (
        _is_spoken_for(past, candidate) or _was_withdrawn(past, candidate)
    )


def _is_spoken_for(past: Past, candidate: Candidate) -> bool:
    """Whether its words gave a memory that has to stay as it is, or to stay taken back."""
    kept = {
        memory.id
        for memory in past.memories.values()
        if memory.id in past.by_hand or memory.status in ("retracted", "withdrawn")
    }
    return any(
        row.memory_id in kept and _shared(candidate.span, row.message_key, row.start, row.end)
        for row in past.decisions
    )


def _was_read_so(past: Past, candidate: Candidate) -> bool:
    """Whether it is a repeat that is counted already, or a memory that cannot be worded anew."""
    for row in past.decisions:
        memory = past.memories.get(row.memory_id or "")
        if memory and _shared(candidate.span, row.message_key, row.start, row.end):
            is_wording = memory.status == "superseded" and memory.valid_to == memory.valid_from
            is_fixed = memory.id not in past.origins and row.text == memory.text and not is_wording
            if is_fixed or (same_words(row.text, candidate.text) and memory.ending != "edited"):
                return True
    return False


def _was_withdrawn(past: Past, candidate: Candidate) -> bool:
    """An erased withdrawal is known only by a digest of its terms, in whatever wording it had.

    So every few of this statement's terms are tried, and not just all of them.
    """
    later = {each.fingerprint for each in past.withdrawals if each.at > candidate.at}
    if not later:
        return False
    said = sorted(set(terms(candidate.statement)))
    sizes = range(1, _MOST_IN_A_PART + 1) if len(said) <= _MOST_TERMS else range(1, 4)
    parts = (part for size in sizes for part in combinations(said[: 3 * _MOST_TERMS], size))
    return any(not later.isdisjoint(fingerprints_of(p, candidate.speaker)) for p in (said, *parts))


def _may_be_obeyed(past: Past, directive: Directive) -> bool:
    """Not one that was obeyed before, since somebody may have undone that."""
    if directive.span is None or directive.score < _SURE_REQUEST:
        return False
    key = directive.span.message.key
    if any(r.message_key == key and r.outcome in ("retracts", "withdraws") for r in past.decisions):
        return False
    return directive.reach == "named" or (directive.reach == "last" and not past.by_hand)


def _why_junk(past: Past, memory_id: str, origin: Fate, found: Sequence[Finding]) -> str | None:
    there = [f for f in found if _shared(f.span, origin.message_key, origin.start, origin.end)]
    refusals = list(_sure_refusals(there))
    if len(past.told_in[memory_id]) > 1 or not there or len(refusals) < len(there):
        return None
    return refusals[0].reason


def _sure_refusals(found: Sequence[Finding]) -> Iterator[Rejection]:
    for each in found:
        if (
            isinstance(each, Rejection)
            and each.stage == "gate"
            and (each.score or 0) < _SURELY_JUNK
        ):
            yield each


def _wrongly_replaced(workspace: Workspace, past: Past, restated: dict[str, Candidate]) -> set[str]:
    """Those of which the judge is sure that they hold beside what replaced them."""
    pairs = {
        id: (each.statement, past.statements[successor])
        for id, each in restated.items()
        if (successor := past.memories[id].superseded_by) in past.statements
        and successor
        and each.topic.any()
        and id in past.judged
    }
    judged = Comparer(workspace).judgements(list(pairs.values()))
    return {
        id for id, each in zip(pairs, judged, strict=True) if each.of("coexists") >= _SURELY_COEXIST
    }
