"""Which hits are worth injecting beside a prompt.

Nobody asked for this text, and it is paid for on every later turn. Most prompts are orders that
memory cannot help with, though recall, which takes them for questions, finds something near.
"""

from collections.abc import Iterable, Iterator

from winnowed.domain.hits import Hit
from winnowed.domain.lessons import LESSON_TAG
from winnowed.text.terms import terms
from winnowed.text.tool_calls import CALL

_SURE, _LIKELY, _POSSIBLE = 0.7, 0.2, 0.05
_FEW_TOPICS, _MOST_TURNS = 4, 2
_ENDING, _SHORTEST_STEM = 3, 5


def bearing_on(asked: set[str], hits: Iterable[Hit]) -> Iterator[Hit]:
    """The fewer of the prompt's topics a hit shares, the surer recall must be of it."""
    told: set[str | None] = set()
    turns = 0
    for hit in filter(_is_worth_telling, hits):
        shared = _shared(asked, set(terms(f"{hit.text} {hit.citation or ''}")))
        is_close = shared > (len(asked) > _FEW_TOPICS)
        if hit.kind == "memory":
            # Recall has already judged whether a lesson bears on the prompt.
            needed = 0 if LESSON_TAG in hit.tags else _POSSIBLE if is_close else _SURE
        elif hit.session_id in told or turns == _MOST_TURNS:
            continue
        else:
            needed = _LIKELY if is_close else _SURE if shared else 1
        if hit.score >= needed:
            told |= {hit.session_id} - {None}
            turns += hit.kind != "memory"
            yield hit


def _shared(asked: set[str], held: set[str]) -> int:
    """Only English is stemmed, so words that differ in their last few letters count as one."""
    stems = {term[:end] for term in held for end in _ends(term)}
    return sum(term in held or any(term[:end] in stems for end in _ends(term)) for term in asked)


def _ends(term: str) -> range:
    return (
        range(max(len(term) - _ENDING, _SHORTEST_STEM), len(term) + 1)
        if term.isalpha()
        else range(0)
    )


def _is_worth_telling(hit: Hit) -> bool:
    """The agent can read the code for itself, and a remark on the way may be a wrong guess."""
    is_code = hit.kind == "artifact" and hit.metadata.get("kind") == "code"
    return not (is_code or hit.role == "tool" or CALL in hit.metadata)
