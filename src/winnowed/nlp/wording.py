"""A statement in its speaker's own words, with what it needs from the words around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from winnowed.nlp.doc import Antecedent, Reference, Statement
from winnowed.text.cues import has_cue
from winnowed.text.sentences import sentences

_SURE, _POSSIBLE = 0.9, 0.15
_LIKELY_PRONOUN, _LIKELY_GAP = 0.25, 0.5
_NEAR_CHARS = 110
"""How much of a long sentence is quoted on each side of an antecedent."""
# Only these give way to their antecedent whatever the grammar. The rest keep it in brackets.
_STANDS_FOR = {
    **dict.fromkeys(("he", "she", "it", "they", "him", "them", "who"), "{}"),
    **dict.fromkeys(("he's", "she's", "it's", "hes", "shes", "his", "their", "who's"), "{}'s"),
}
_WORD = re.compile(r"\w+(?:['’]\w+)?")
_ENDS = ".!?…。！？"

Place = tuple[int, int, int]
"""Turns back, start and end."""


@dataclass(frozen=True, slots=True)
class Said:
    text: str
    speaker: str | None = None
    """Who said it, if not the speaker of the statement."""


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    """Never false: where a pronoun is in doubt, the words that explain it are quoted."""
    gist: str
    """Short, for the judge: each pronoun is taken for its likeliest antecedent."""
    drawn_on: tuple[Place, ...] = ()
    about: tuple[str, ...] = ()
    """The words that its pronouns surely stand for."""


def word(statement: Statement, turns: Sequence[Said]) -> Wording:
    """`turns` begins with the statement's own message, and goes back in time."""
    references = [each for each in statement.references if _is_likely(each)]
    sure = [each for each in references if _is_sure(each, turns)]
    doubted = [each for each in references if each not in sure]
    quoted = _explaining(doubted, statement, turns)
    inline = [each.antecedents[0] for each in sure]
    apart, start = quoted, statement.start
    # What runs on into the statement is one sentence with it.
    if quoted and quoted[-1][0] == 0 and quoted[-1][2] == statement.start:
        apart, start = quoted[:-1], quoted[-1][1]
        sure = [each for each in sure if each.gap == "pronoun"]
    own = _filled(replace(statement, start=start), sure, turns)
    return Wording(
        " ".join([*(_quote(each, turns) for each in apart), own]),
        _filled(statement, references, turns),
        (*quoted, *((each.turns_back, each.start, each.end) for each in inline)),
        tuple(turns[each.turns_back].text[each.start : each.end] for each in inline),
    )


def as_sentence(words: str) -> str:
    words = " ".join(words.split()).strip(" ,;:-–—")
    first = words.partition(" ")[0]
    # "iPhone" and "npm_config" are spelt as they are on purpose.
    is_plain = first.islower() and _WORD.fullmatch(first.rstrip(",:")) and "_" not in first
    opened = words[:1].upper() + words[1:] if is_plain else words
    return (
        opened if opened.rstrip("\"”’')")[-1:] in _ENDS or not words[-1].isascii() else f"{opened}."
    )


def _is_likely(reference: Reference) -> bool:
    """A guess would only add clutter. Left as it was said, a pronoun is vague but not false."""
    least = _LIKELY_PRONOUN if reference.gap == "pronoun" else _LIKELY_GAP
    return bool(reference.antecedents) and reference.antecedents[0].chance >= least


def _is_sure(reference: Reference, turns: Sequence[Said]) -> bool:
    """Another speaker's "my dog" is not this one's, so only a name is taken over from them."""
    best = reference.antecedents[0]
    said = turns[best.turns_back]
    is_name = said.text[best.start : best.end].istitle()
    is_own = said.speaker is None or is_name or reference.gap == "context"
    # "We" takes in the speaker, so no other words can stand for it.
    is_we = has_cue("first_person", turns[0].text[reference.start : reference.end])
    return best.chance >= _SURE and is_own and not is_we


def _filled(statement: Statement, references: Sequence[Reference], turns: Sequence[Said]) -> str:
    text, position = turns[0].text, statement.start
    pieces: list[str] = []
    named: set[str] = set()
    for reference in references:
        best = reference.antecedents[0]
        source = turns[best.turns_back].text
        words = source[best.start : best.end]
        if words.lower() in named or reference.start < position:
            continue
        named.add(words.lower())
        pieces.append(text[position : reference.start])
        position = reference.start
        if reference.gap == "context":
            asked = source[best.end :].startswith("?") or words.endswith("?")
            pieces.append(words.rstrip(" ?.,:") + ("? " if asked else ": "))
        elif reference.gap == "subject":
            pieces.append(f"{words} ")
        elif pronoun := _WORD.match(text, reference.start):
            frame = _STANDS_FOR.get(pronoun[0].lower().replace("’", "'"), pronoun[0] + " ({})")
            pieces.append(frame.format(_mid_sentence(words)))
            position = pronoun.end()
    return as_sentence("".join(pieces) + text[position : statement.end])


def _mid_sentence(words: str) -> str:
    first, space, rest = words.partition(" ")
    return first.lower() + space + rest if first in ("My", "Our", "The", "A", "An") else words


def _explaining(
    references: Sequence[Reference], statement: Statement, turns: Sequence[Said]
) -> list[Place]:
    """The sentences that hold the possible antecedents, in the order in which they were said."""
    found = sorted(
        {
            _sentence_around(each, statement, turns[each.turns_back].text)
            for reference in references
            for each in reference.antecedents
            if each is reference.antecedents[0]
            or (each.chance >= _POSSIBLE and turns[each.turns_back].speaker is None)
        },
        key=lambda place: (-place[0], place[1]),
    )
    places: list[Place] = []
    for back, start, end in found:
        if places and places[-1][0] == back and start <= places[-1][2] + 1:
            places[-1] = back, places[-1][1], max(end, places[-1][2])
        elif start < end:
            places.append((back, start, end))
    return places


def _sentence_around(antecedent: Antecedent, statement: Statement, text: str) -> Place:
    offset = max(antecedent.start - _NEAR_CHARS, 0)
    offset = text.rfind(" ", 0, offset) + 1 if offset else 0
    limit = text.find(" ", antecedent.end + _NEAR_CHARS)
    spans = sentences(text[offset : limit if limit > 0 else None])
    start = offset + max((s for s, _ in spans if offset + s <= antecedent.start), default=0)
    end = min(
        (offset + e for _, e in spans if offset + e >= antecedent.end), default=antecedent.end
    )
    # A clause after it is another fact, which would go stale here when it changes.
    if (comma := text.find(", ", antecedent.end + 1, end)) > 0:
        end = comma
    if antecedent.turns_back == 0 and antecedent.start < statement.start:
        end = min(end, statement.start)
    elif antecedent.turns_back == 0:
        start = max(start, statement.end)
    return antecedent.turns_back, start, end


def _quote(place: Place, turns: Sequence[Said]) -> str:
    said = turns[place[0]]
    words = as_sentence(said.text[place[1] : place[2]])
    return f"({said.speaker}: {words})" if said.speaker else words
