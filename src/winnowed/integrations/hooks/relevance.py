"""Which hits are worth injecting beside a prompt.

Nobody asked for this text, and it is paid for on every later turn. Most prompts are orders that
memory cannot help with, though recall, which takes them for questions, finds something near.
"""

from collections.abc import Iterable, Iterator

from winnowed.domain.hits import Hit
from winnowed.text.terms import terms

# Words that any two turns of coding work may share.
_EVERYDAY = frozenset(
    terms("""
        y yes yeah yep no nope ok okay sure fine good great nice perfect thanks thank please go
        ahead continue proceed keep going carry try run again retry next done looks sounds lgtm
        stop wait understood hi hello hey let lets now also still maybe really like want need think
        add make fix change update edit remove delete create write read move rename replace use get
        set put show print check find see look tell explain describe convert turn extract split sort
        format handle call return undo revert refactor clean simplify implement help give take pick
        file folder function method class variable line block code value key name list table type
        string number result error message output input thing way part one two first last new old
        top bottom better simple simpler short shorter long longer small big same different default
        always never wrong right work time py js ts
    """)
)
_SURE, _LIKELY, _POSSIBLE = 0.7, 0.2, 0.05
_FEW_TOPICS = 4


def topics(text: str) -> set[str]:
    return set(terms(text)) - _EVERYDAY


def bearing_on(prompt: str, hits: Iterable[Hit]) -> Iterator[Hit]:
    """The fewer topics a hit shares with the prompt, the surer recall must be of it."""
    asked, told = topics(prompt), dict[str | None, bool]()
    for hit in hits:
        shared = len(asked & topics(f"{hit.text} {hit.citation or ''}"))
        is_close = shared > (len(asked) > _FEW_TOPICS)
        if hit.kind == "memory":
            needed = _POSSIBLE if is_close else _SURE
        else:
            needed = _LIKELY if is_close else _SURE if shared else 1
        # An episode retells its session, so one of the two is enough.
        is_episode = hit.kind == "episode"
        if hit.score >= needed and (
            told.setdefault(hit.session_id, is_episode) == is_episode or hit.kind == "memory"
        ):
            yield hit
