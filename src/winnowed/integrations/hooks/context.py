"""What the agent is told at the start of a session, and beside each prompt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from winnowed.brain import Brain
from winnowed.domain.hits import Hit
from winnowed.domain.zones import calling_from
from winnowed.integrations.hooks.relevance import bearing_on, topics
from winnowed.recall.block import build_block
from winnowed.text.terms import terms

MAX_CHARS = 9_900
"""Past 10,000, Claude Code gives the model only a preview."""
_PROFILE_TOKENS, _START_TOKENS, _PROMPT_TOKENS = 1_500, 3_000, 1_000
_NEWEST_MEMORIES = 100
_PROMPT_HITS, _CANDIDATES = 8, 30
_QUERY_CHARS = 400
_COMMAND = re.compile(r"^\s*/[\w:-]+(?!\S)")


@dataclass(slots=True)
class View:
    """What an agent has before it in one session, and so need not be told."""

    session_id: str
    compacted_at: datetime | None = None
    told: set[str] = field(default_factory=set)

    def holds(self, hit: Hit) -> bool:
        own = hit.kind != "memory" and hit.session_id == self.session_id
        is_recent = self.compacted_at is None or hit.at > self.compacted_at
        return hit.id in self.told or (own and is_recent)


def at_start(brain: Brain, view: View) -> str:
    """Standing instructions and the profile, then this project's last session and newest facts."""
    project = brain.scope.project
    known = brain.context(budget=_PROFILE_TOKENS).hits
    shown = {hit.id for hit in known}
    last = [
        Hit(id=episode.id, kind="episode", text=episode.text, score=1, at=episode.ended_at)
        for episode in brain.episodes(limit=10)
        if episode.project == project and episode.session_id != view.session_id
    ][:1]
    facts = [
        Hit(
            id=m.id,
            kind="memory",
            text=m.text,
            score=1,
            at=m.said_at,
            speaker=m.speaker,
            flag=m.flag,
            possibly_replaces=m.possibly_replaces,
            possibly_replaced_by=m.possibly_replaced_by,
        )
        for m in brain.memories(newest_first=True, limit=_NEWEST_MEMORIES)
        if m.project == project and m.type != "event" and not m.valid_to and m.id not in shown
    ]
    return _tell(brain, view, known, last + facts, "", _START_TOKENS)


def for_prompt(brain: Brain, view: View, prompt: str) -> str:
    """What bears on a prompt, less what the agent can still see for itself."""
    # The question in a long prompt comes before what is pasted, or after it.
    half = _QUERY_CHARS // 2
    query = prompt if len(prompt) <= _QUERY_CHARS else f"{prompt[:half]}\n{prompt[-half:]}"
    if not topics(_COMMAND.sub("", query)):
        return ""
    unseen = (hit for hit in brain.recall(query, limit=_CANDIDATES) if not view.holds(hit))
    hits = list(bearing_on(query, unseen))[:_PROMPT_HITS]
    return _tell(brain, view, (), hits, query, _PROMPT_TOKENS)


def _tell(
    brain: Brain, view: View, known: Sequence[Hit], evidence: Sequence[Hit], query: str, budget: int
) -> str:
    while True:
        with calling_from(brain.settings.timezone):
            block = build_block(known, evidence, terms=terms(query), budget=budget)
        # Claude Code is JavaScript, where a string's length counts UTF-16 units.
        if len(block.text.encode("utf-16-le", "replace")) <= 2 * MAX_CHARS:
            view.told.update(hit.id for hit in block.hits)
            return block.text
        budget = budget * 3 // 4
