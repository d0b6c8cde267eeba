"""What the agent is told at the start of a session, beside a prompt, and around a tool call."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from winnowed.api.internal import internal
from winnowed.brain import Brain
from winnowed.domain.hits import Hit
from winnowed.domain.lessons import LESSON_STRENGTH, Citations, is_lesson
from winnowed.domain.memory import Memory
from winnowed.domain.scoring import STATED_DIRECTLY, confidence
from winnowed.domain.time import utc_now
from winnowed.domain.zones import calling_from
from winnowed.integrations.hooks.relevance import bearing_on
from winnowed.recall.block import build_block
from winnowed.text.commands import is_check
from winnowed.text.terms import terms

BRIEF_CHARS, MAX_CHARS = 2_900, 9_900
"""Past 10,000, Claude Code gives the model only a preview."""
_BRIEF_TOKENS, _PROMPT_TOKENS = 900, 1_000
_NEWEST_MEMORIES = 200
_BRIEF_LESSONS, _SURE_LESSON = 6, confidence(LESSON_STRENGTH, 0.9, "fact")
_SURE_STATEMENT = 0.85
_PROMPT_HITS, _CANDIDATES = 6, 30
_QUERY_CHARS = 400
_COMMAND = re.compile(r"^\s*/[\w:-]+(?!\S)")
_NOTICE = re.compile(r"\s*<(?:task-notification|system-reminder|subagent_notification)>")
_BLOCK = re.compile(r"<winnowed-memory>.{0,20000}?</winnowed-memory>")


@dataclass(slots=True)
class AgentView:
    """What an agent has before it in one session, and so need not be told."""

    session_id: str
    compacted_at: datetime | None = None
    told: set[str] = field(default_factory=set)
    warned: set[str] = field(default_factory=set)
    """The lessons that have been given around a tool call."""
    resumed: str = ""
    """The words of the blocks that it was given before it was resumed."""

    def holds(self, hit: Hit) -> bool:
        own = hit.kind != "memory" and self.remembers(hit.session_id, hit.at)
        return own or hit.id in self.told or bool(self.resumed and _words(hit.text) in self.resumed)

    def remembers(self, session_id: str | None, at: datetime) -> bool:
        return session_id == self.session_id and (not self.compacted_at or at > self.compacted_at)

    def resume(self, transcript: str) -> None:
        self.resumed = _words(" ".join(_BLOCK.findall(transcript)).replace("\\n", " "))


def at_start(brain: Brain, view: AgentView) -> str:
    """Instructions and the profile; how to build and test, conventions, and what was left open."""
    known = list(brain.context(budget=_BRIEF_TOKENS).hits)
    shown = {hit.id for hit in known}
    # A fault that the user reported is soon mended, so it waits for a prompt that is about it.
    known = [hit for hit in known if hit.attribute != "fault"]
    project = [hit for hit in _of_the_project(brain, view) if hit.id not in shown]
    known, project = (
        [hit for hit in hits if _is_sure(hit) and not view.holds(hit)] for hits in (known, project)
    )
    return _tell(brain, view, known, project, "", _BRIEF_TOKENS, BRIEF_CHARS)


def _is_sure(hit: Hit) -> bool:
    """Every session pays for the brief, so a doubtful remark on a project waits to be asked for."""
    if hit.project is None or hit.type is None or hit.confidence is None or hit.speaker:
        return True
    return hit.confidence >= confidence(STATED_DIRECTLY, _SURE_STATEMENT, hit.type) - 1e-3


def _of_the_project(brain: Brain, view: AgentView) -> Iterator[Hit]:
    project = brain.scope.project
    if checks := internal(brain).usual_checks():
        text = f"Usually checked with {', '.join(f'`{each}`' for each in checks)}."
        yield Hit(id="checks", kind="episode", text=text, score=1, at=utc_now())
    episodes = (e for e in brain.episodes(limit=30) if e.project == project)
    last = next((each for each in episodes if each.session_id != view.session_id), None)
    if last and last.open:
        text = f"Left open by the last session ({last.title}): {' '.join(last.open)}"
        yield Hit(id=last.id, kind="episode", text=text, score=1, at=last.ended_at)
    held = [
        memory
        for memory in brain.memories(newest_first=True, limit=_NEWEST_MEMORIES)
        if memory.project == project and memory.type != "event" and not memory.valid_to
    ]
    yield from (_as_hit(m) for m in held if not is_lesson(m) and m.attribute != "fault")
    general = [each for each in brain.lessons() if _is_general(each)]
    general.sort(key=lambda each: -each.confidence)
    yield from map(_as_hit, general[:_BRIEF_LESSONS])


def _is_general(lesson: Memory) -> bool:
    """Any other lesson waits for the prompt, file, command or error that it is about."""
    cites = Citations.of(lesson.metadata)
    # A way to build or test, or the agent's own rule, earns its place when another way failed.
    named = (each for each in cites.works if set(terms(each)) & set(terms(lesson.text)))
    is_shown = lesson.attribute == "build" and bool(cites.before) and any(map(is_check, named))
    is_sure = lesson.attribute == "convention" and lesson.confidence >= _SURE_LESSON
    is_sure &= bool(cites.errors)
    return (is_shown or is_sure or _was_reported(lesson)) and not lesson.flag


def _was_reported(lesson: Memory) -> bool:
    """The agent saved it on purpose."""
    return lesson.session_id is None and lesson.attribute in ("build", "convention")


def for_prompt(brain: Brain, view: AgentView, prompt: str) -> str:
    """What bears on a prompt, less what the agent can still see for itself."""
    # The question in a long prompt comes before what is pasted, or after it.
    half = _QUERY_CHARS // 2
    query = prompt if len(prompt) <= _QUERY_CHARS else f"{prompt[:half]}\n{prompt[-half:]}"
    query = _COMMAND.sub("", query).strip()
    if _NOTICE.match(prompt) or not query or not (asked := internal(brain).topics(query)):
        return ""
    unseen = (hit for hit in brain.recall(query, limit=_CANDIDATES) if not view.holds(hit))
    hits = list(bearing_on(set(asked), unseen))[:_PROMPT_HITS]
    return _tell(brain, view, (), hits, query, _PROMPT_TOKENS, MAX_CHARS)


def for_lessons(brain: Brain, view: AgentView, lessons: Sequence[Memory]) -> str:
    view.warned.update(each.id for each in lessons)
    return _tell(brain, view, (), list(map(_as_hit, lessons)), "", _PROMPT_TOKENS, MAX_CHARS)


def _as_hit(memory: Memory) -> Hit:
    return Hit(
        id=memory.id,
        kind="memory",
        text=memory.text,
        score=1,
        at=memory.said_at,
        speaker=memory.speaker,
        type=memory.type,
        confidence=memory.confidence,
        project=memory.project,
        flag=memory.flag,
        possibly_replaces=memory.possibly_replaces,
        possibly_replaced_by=memory.possibly_replaced_by,
    )


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text))


def _tell(
    brain: Brain,
    view: AgentView,
    known: Sequence[Hit],
    evidence: Sequence[Hit],
    query: str,
    budget: int,
    most_chars: int,
) -> str:
    while True:
        with calling_from(brain.settings.timezone):
            block = build_block(known, evidence, terms=terms(query), budget=budget)
        # Claude Code is JavaScript, where a string's length counts UTF-16 units.
        if len(block.text.encode("utf-16-le", "replace")) <= 2 * most_chars:
            view.told.update(hit.id for hit in block.hits)
            return block.text
        budget = budget * 9 // 10
