"""A candidate as the memory that it would become."""

from datetime import datetime

from winnowed.config import Settings
from winnowed.domain.attributes import PERSONAL_CATEGORIES
from winnowed.domain.findings import Candidate
from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.domain.scope import Scope
from winnowed.domain.scoring import STATED_DIRECTLY, confidence
from winnowed.store.memories import in_order

_FOLLOWING_THE_USER = ("employer", "occupation", "vehicle", "length", "tone", "reply-language")


def as_memory(candidate: Candidate, scope: Scope, settings: Settings, now: datetime) -> Memory:
    memory_id = new_id("mem")
    spans = (candidate.span, *candidate.context) if candidate.span else ()
    sources, message_ids = in_order(span.as_source() for span in spans)
    is_shared = settings.share_personal and _is_personal(candidate)
    return Memory(
        id=memory_id,
        lineage=memory_id,
        text=candidate.text,
        type=candidate.type,
        category=candidate.category,
        tags=candidate.tags,
        confidence=confidence(candidate.strength, candidate.quality, candidate.type),
        authority=candidate.authority,
        subject=candidate.subject,
        attribute=candidate.attribute,
        form=candidate.form,
        hedged=candidate.strength < STATED_DIRECTLY,
        speaker=candidate.speaker,
        occurred=candidate.timing.occurred,
        said_at=candidate.at,
        last_said_at=candidate.at,
        valid_from=_start(candidate),
        valid_to=candidate.timing.valid_to,
        recorded_at=now,
        changed_at=now,
        sources=sources,
        message_ids=message_ids,
        source=candidate.source,
        session_id=candidate.span.message.session_id if candidate.span else None,
        agent_id=scope.agent_id,
        project=None if is_shared else scope.project,
        metadata=candidate.metadata,
    )


def _is_personal(candidate: Candidate) -> bool:
    """Whether it is about the person, and so holds in their other projects too."""
    return candidate.category in PERSONAL_CATEGORIES or candidate.attribute in _FOLLOWING_THE_USER


def _start(candidate: Candidate) -> datetime:
    timing = candidate.timing
    if timing.valid_from:
        return timing.valid_from
    return min(timing.occurred.start, candidate.at) if timing.occurred else candidate.at
