"""What the records themselves allow: type, dates, ties, entrenchment and the conflict strategy."""

from dataclasses import replace
from datetime import timedelta

from winnowed.config import Settings
from winnowed.domain.attributes import PERSONAL_CATEGORIES
from winnowed.domain.entities import OWNER
from winnowed.domain.lessons import is_lesson
from winnowed.domain.memory import Memory
from winnowed.text.cues import has_cue
from winnowed.text.terms import terms
from winnowed.write.reconcile.labelling import difference
from winnowed.write.reconcile.verdicts import AGREEING, REPLACING, Verdict

_AUTHORITY = {"inferred": 0, "reported": 1, "stated": 2}
_SURE = 0.9
"""An event can start a state, as a move does. Only a sure judge may take it for one."""
_ONE_CLAIM = 300
"""In characters. A longer memory is a note, which one new statement must not retire."""
_ONE_SUBJECT = 0.4
"""The share of their terms that two lessons about one thing have in common."""
_HISTORY = timedelta(days=365)


def entrenchment(memory: Memory) -> int:
    return len(_AUTHORITY) if memory.pinned else _AUTHORITY[memory.authority]


def covers(wide: Memory, narrow: Memory) -> bool:
    """Whether every scope that sees `narrow` sees `wide` too."""
    return wide.agent_id in (None, narrow.agent_id) and wide.project in (None, narrow.project)


def rule(verdict: Verdict, old: Memory, new: Memory, settings: Settings) -> Verdict:
    """The verdict on an earlier and a later memory, once their records are taken into account."""
    if verdict.relation == "unrelated":
        return verdict
    if not covers(old, new) and not covers(new, old):
        return _apart(verdict, "they belong to different agents or projects")
    if is_lesson(old) and is_lesson(new):
        return _between_lessons(verdict, old, new)
    if verdict.relation in AGREEING:
        if _distinct_times(old, new):
            return _apart(verdict, "they happened at different times")
        return _apart(verdict, "their metadata differ") if _labelled_apart(old, new) else verdict
    if verdict.relation != "corrects" and _said_together(old, new):
        return _apart(verdict, "they were said in one message")
    if _both_stand(verdict, old, new):
        return _apart(verdict, "an event stays true")
    if not (covers(old, new) and covers(new, old)) and old.category not in PERSONAL_CATEGORIES:
        return _apart(verdict, "a project or agent may differ from the rest")
    if not covers(new, old):
        return _doubt(verdict, "a project or agent disagrees with a memory that all share")
    if filed := _filed_apart(verdict, old, new):
        return filed
    if entrenchment(new) < entrenchment(old):
        return _doubt(
            verdict, "disagrees with a pinned memory" if old.pinned else "a weaker source disagrees"
        )
    if len(old.text) > max(_ONE_CLAIM, 2 * len(new.text)) and not verdict.rest:
        return _doubt(verdict, "the earlier memory says much more")
    if verdict.relation in REPLACING and settings.conflicts == "flag_for_review":
        return _doubt(verdict, verdict.reason)
    if verdict.relation == "uncertain" and settings.conflicts == "auto_supersede":
        return replace(verdict, relation="changes")
    return verdict


def _between_lessons(verdict: Verdict, old: Memory, new: Memory) -> Verdict:
    """All faults sound alike to the judge, so two lessons must be seen to be about one thing."""
    first, second = set(terms(old.text)), set(terms(new.text))
    shared = len(first & second) / min(len(first), len(second))
    if verdict.score < 1 and (shared < _ONE_SUBJECT or verdict.relation == "uncertain"):
        return _apart(verdict, "they are lessons about different things")
    if verdict.relation in AGREEING:
        return verdict
    if old.pinned:
        return _doubt(verdict, "disagrees with a pinned memory")
    if _said_together(old, new) or not covers(new, old):
        return _apart(verdict, "a lesson replaces only an earlier one of its project")
    return Verdict("changes", verdict.score, "later work replaces it")


def _apart(verdict: Verdict, reason: str) -> Verdict:
    return Verdict("unrelated", verdict.score, reason)


def _doubt(verdict: Verdict, reason: str) -> Verdict:
    return Verdict("uncertain", verdict.score, reason)


def _distinct_times(old: Memory, new: Memory) -> bool:
    first, second = old.occurred, new.occurred
    if not first or not second:
        return False
    return first.end <= second.start or second.end <= first.start


def _said_together(old: Memory, new: Memory) -> bool:
    return old.session_id is not None and _origin(old) == _origin(new)


def _origin(memory: Memory) -> tuple[object, ...]:
    return memory.session_id, memory.said_at, memory.message_ids[-1:]


def _labelled_apart(old: Memory, new: Memory) -> bool:
    """An explicit statement has no message, so merging would lose a value that filters look for."""
    return new.session_id is None and difference(old.metadata, new.metadata) != "none"


def _filed_apart(verdict: Verdict, old: Memory, new: Memory) -> Verdict | None:
    """One client's date does not end another's. Another channel or request stops no change."""
    differs = difference(old.metadata, new.metadata)
    is_own = new.subject == OWNER and has_cue("first_person", new.text)
    if differs == "party" and not (is_own and new.category in PERSONAL_CATEGORIES):
        return _apart(verdict, "their metadata name different parties")
    is_explicit = old.session_id is None and new.session_id is None
    if differs == "party" or (differs == "unknown" and is_explicit and not is_own):
        return _doubt(verdict, "their metadata differ, so they may be about different things")
    return None


def _both_stand(verdict: Verdict, old: Memory, new: Memory) -> bool:
    """What happened long before a memory was said cannot end it, and an event never ends."""
    if verdict.relation == "corrects":
        return False
    if new.occurred and new.occurred.end + _HISTORY < old.last_said_at:
        return True
    return old.form == new.form == "event" and _distinct_times(old, new) and verdict.score < _SURE
