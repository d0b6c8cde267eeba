"""What the agent is told at the start of a session, and beside each prompt."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime

from winnowed.brain import Brain
from winnowed.domain.hits import Context, Hit
from winnowed.integrations.hooks.relevance import bearing_on, topics
from winnowed.recall.block import build_block
from winnowed.text.terms import terms

MAX_CHARS = 9_900
"""Past 10,000, Claude Code gives the model only a preview."""
_PROFILE_CHARS = 6_000
_PROFILE_TOKENS, _PROJECT_TOKENS, _PROMPT_TOKENS = 1_500, 1_000, 1_000
_NEWEST_MEMORIES = 100
_PROMPT_HITS, _CANDIDATES = 8, 30
_QUERY_CHARS = 400
_COMMAND = re.compile(r"^\s*/[\w:-]+(?!\S)")


def at_start(brain: Brain, session_id: str) -> str:
    """Standing instructions and the profile, then this project's last session and newest facts."""
    project = brain.scope.project
    profile = _fitted(lambda budget: brain.context(budget=budget), _PROFILE_TOKENS, _PROFILE_CHARS)
    shown = {hit.id for hit in profile.hits}
    last = [
        Hit(id=episode.id, kind="episode", text=episode.text, score=1, at=episode.ended_at)
        for episode in brain.episodes(limit=10)
        if episode.project == project and episode.session_id != session_id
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
        )
        for m in brain.memories(newest_first=True, limit=_NEWEST_MEMORIES)
        if m.project == project and m.type != "event" and not m.valid_to and m.id not in shown
    ]
    rest = _fitted(_evidence(brain, last + facts, ""), _PROJECT_TOKENS, MAX_CHARS - _PROFILE_CHARS)
    return f"{profile.text}\n{rest.text}".strip()


def for_prompt(brain: Brain, session_id: str, prompt: str, compacted_at: datetime | None) -> str:
    """What bears on a prompt, less the turns that the agent can still see for itself."""

    def in_view(hit: Hit) -> bool:
        own = hit.kind != "memory" and hit.session_id == session_id
        return own and (compacted_at is None or hit.at > compacted_at)

    # The question in a long prompt comes before what is pasted, or after it.
    half = _QUERY_CHARS // 2
    query = prompt if len(prompt) <= _QUERY_CHARS else f"{prompt[:half]}\n{prompt[-half:]}"
    if not topics(_COMMAND.sub("", query)):
        return ""
    unseen = (hit for hit in brain.recall(query, limit=_CANDIDATES) if not in_view(hit))
    hits = list(bearing_on(query, unseen))[:_PROMPT_HITS]
    return _fitted(_evidence(brain, hits, query), _PROMPT_TOKENS, MAX_CHARS).text


def _evidence(brain: Brain, hits: Sequence[Hit], query: str) -> Callable[[int], Context]:
    conflicts = defaultdict(list)
    ids = [hit.id for hit in hits if hit.kind == "memory"]
    for review in brain.reviews(memory_ids=ids) if ids else ():
        conflicts[review.old.id].append(review.new.text)
        conflicts[review.new.id].append(review.old.text)
    words = terms(query)
    return lambda budget: build_block([], [], hits, conflicts=conflicts, terms=words, budget=budget)


def _fitted(build: Callable[[int], Context], budget: int, chars: int) -> Context:
    # Claude Code is JavaScript, where a string's length counts UTF-16 units.
    while len((block := build(budget)).text.encode("utf-16-le", "replace")) > 2 * chars:
        budget = budget * 3 // 4
    return block
