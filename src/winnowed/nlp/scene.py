"""What the reader is shown: a message's tokens, and the last tokens of the turns before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from winnowed.nlp.runtime.encoder import Encoding, Language, Vector, unit
from winnowed.nlp.runtime.matrices import Matrix
from winnowed.text.terms import is_unspaced

Voice = Literal["user", "person", "assistant"]
"""A `person` talks to other people, and a `user` to an assistant."""
Numbers = NDArray[np.intp]

TURNS_SEEN = 5
SHAPES, PLACES = 9, 3 + 3 * TURNS_SEEN
DISTANCES = 32
WINDOW = 224
LONGEST_ANTECEDENT = 14
"""In tokens."""
_TOKENS_SEEN, _OF_A_PERSON, _OF_AN_ASSISTANT = 96, 64, 28
_MEANING_SCALE = 16
_VOICES: tuple[Voice, ...] = ("user", "person", "assistant")


@dataclass(frozen=True, slots=True, eq=False)
class Turn:
    text: str
    voice: Voice
    speaker: str | None
    vectors: Matrix
    offsets: NDArray[np.int32]
    shapes: Numbers
    """What the uncased tokenizer drops: each token's capitals, and the space before it."""
    meanings: Matrix
    """The encoder's own token vectors, which tell best what a statement is about."""
    centre: Vector
    language: Language


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    """A row for each token. The rows from `own` on are read, and those before only attended to."""

    vectors: Matrix
    shapes: Numbers
    places: Numbers
    """Who said it, and how many turns ago."""
    turns_back: Numbers
    offsets: NDArray[np.int32]
    own: int


def turn_of(text: str, voice: Voice, speaker: str | None, encoding: Encoding) -> Turn:
    assert encoding.trunk is not None
    shapes: list[int] = []
    last = 0
    for start, end in encoding.offsets.tolist():
        case = 0 if not text[start].isupper() else 2 if text[start : start + 2].isupper() else 1
        spacing = 2 if not shapes or "\n" in text[last:start] else int(start > last)
        # Where a script has no spaces, any token may open a statement.
        if not spacing and encoding.language == "foreign" and text[start].isalnum():
            spacing = int(is_unspaced(text[start]) or is_unspaced(text[start - 1]))
        shapes.append(3 * spacing + case)
        last = end
    kinds = np.array(shapes, np.intp)
    return Turn(
        text,
        voice,
        speaker,
        encoding.trunk,
        encoding.offsets,
        kinds,
        encoding.tokens,
        encoding.centre,
        encoding.language,
    )


def meaning_of(meanings: Matrix, centre: Vector) -> Vector:
    """Of some tokens, less what all text has in common, at the scale of the reader's states."""
    return _MEANING_SCALE * unit(unit(meanings.sum(axis=0, dtype=np.float32)) - unit(centre))


def scenes(turn: Turn, earlier: Sequence[Turn]) -> list[Scene]:
    """One scene, or for a long message one for each window, which also sees the window before."""
    size = len(turn.offsets)
    count = -(-size // WINDOW)
    cuts = [size * number // count for number in range(count + 1)] if count else []
    return [_scene(turn, earlier, cuts[at], cuts[at + 1]) for at in range(count)]


def _scene(turn: Turn, earlier: Sequence[Turn], start: int, end: int) -> Scene:
    parts = [(turn, slice(start, end), 0, _VOICES.index(turn.voice))]
    if start:
        parts.append((turn, slice(start - _OF_A_PERSON, start), 0, len(_VOICES)))
    room = 0 if start else _TOKENS_SEEN
    for back, other in enumerate(reversed(earlier[-TURNS_SEEN:]), 1):
        is_assistant = other.voice == "assistant"
        taken = min(room, len(other.offsets), _OF_AN_ASSISTANT if is_assistant else _OF_A_PERSON)
        is_alike = (other.language == "foreign") == (turn.language == "foreign")
        if taken and is_alike and (back == 1 or not is_assistant):
            who = 1 if is_assistant else 0 if other.speaker == turn.speaker else 2
            parts.append((other, slice(-taken, None), back, 3 * back + who))
            room -= taken
    parts.reverse()
    sizes = [len(each.shapes[rows]) for each, rows, _, _ in parts]
    return Scene(
        vectors=np.concatenate([each.vectors[rows] for each, rows, _, _ in parts]),
        shapes=np.concatenate([each.shapes[rows] for each, rows, _, _ in parts]),
        places=np.repeat([place for *_, place in parts], sizes),
        turns_back=np.repeat([back for _, _, back, _ in parts], sizes),
        offsets=np.concatenate([each.offsets[rows] for each, rows, _, _ in parts]),
        own=sum(sizes[:-1]),
    )


def distances(row: int, size: int) -> Numbers:
    """For each row of a scene, a bucket for how far before or after `row` it lies."""
    apart = row - np.arange(size)
    buckets = np.minimum(2 * np.log2(1 + np.abs(apart)), DISTANCES // 2 - 1).astype(np.intp)
    signed: Numbers = buckets + DISTANCES // 2 * (apart < 0)
    return signed
