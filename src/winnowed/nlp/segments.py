"""Cut a message into stretches of whole words, given each token's chances."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np

from winnowed.nlp.labels import LABELS, Label
from winnowed.nlp.runtime.matrices import Matrix
from winnowed.nlp.scene import Numbers, Turn

_KINDS = (
    Label.KEEP,
    Label.VAGUE,
    Label.WRONG,
    Label.FORGET,
    Label.PRIVATE,
    Label.PRIVATE_NEXT,
    Label.SPEAKER,
    Label.STAMP,
)
"""Every other label counts as `VAGUE` while cutting."""
_KIND_OF = np.array(
    [[kind == (label if label in _KINDS else Label.VAGUE) for kind in _KINDS] for label in LABELS],
    np.float32,
)
# In log odds. Without them, a doubtful sentence would be kept in shreds.
_CUT_AT_A_MARK, _CUT_IN_A_PHRASE = 0.7, 2.6
_CUT, _EDGE = 0.2, 1.5
_TOLD_TO_AN_ASSISTANT = 1.3
"""In log odds. On real requests, the reader is too sure that an aside is not worth keeping."""
_SPLITS = 0.5
_FEWEST_WORDS = 2
_LONGEST_STATEMENT = 60
"""In words. A longer run is cut where a statement most likely opens."""


@dataclass(frozen=True, slots=True)
class Segment:
    label: Label
    rows: slice
    start: int
    end: int
    chances: Matrix
    """Of each label, on average."""

    def chance(self, label: Label) -> float:
        return float(self.chances[LABELS.index(label)])


@dataclass(frozen=True, slots=True, eq=False)
class Words:
    """A message's tokens, grouped by the spaces between them."""

    turn: Turn
    firsts: Numbers
    """Each word's first row, and then the number of rows."""
    chances: Matrix
    opens: Matrix
    closes: Matrix
    """The chances that a statement which holds the word begins and ends with it."""

    def segment(self, label: Label, first: int, last: int) -> Segment:
        rows = slice(int(self.firsts[first]), int(self.firsts[last]))
        start, end = self.turn.offsets[rows.start, 0], self.turn.offsets[rows.stop - 1, 1]
        return Segment(label, rows, int(start), int(end), self.chances[first:last].mean(axis=0))


def words_of(turn: Turn, chances: Matrix, edges: Matrix, starts: Numbers | None = None) -> Words:
    """A word's chances are those of its letters and digits, not of the marks attached to it."""
    firsts = np.flatnonzero(turn.shapes >= 3) if starts is None else starts
    text = turn.text
    weights = np.array([1 if text[at].isalnum() else 0.02 for at in turn.offsets[:, 0]], np.float32)
    summed = np.add.reduceat(chances * weights[:, None], firsts)
    totals = np.add.reduceat(weights, firsts)
    means = summed / totals[:, None]
    closes = np.add.reduceat(edges[:, 1] * weights, firsts) / totals
    return Words(
        turn,
        np.append(firsts, len(chances)),
        means.astype(np.float32, copy=False),
        edges[firsts, 0],
        closes.astype(np.float32, copy=False),
    )


def segments(words: Words, threshold: float) -> Iterator[Segment]:
    """In order. What is `KEEP` had at least about that chance of being so."""
    scores = np.log(words.chances @ _KIND_OF + 1e-4)
    scores[:, 0] -= np.log((threshold + 1e-4) / (1 - threshold + 1e-4))
    scores[:, 0] += _TOLD_TO_AN_ASSISTANT * (words.turn.voice == "user")
    first = 0
    for kind, run in groupby(_best_path(words, scores)):
        last = first + len(list(run))
        if kind == 0:
            yield from _statements(words, first, last)
        else:
            yield words.segment(_KINDS[kind], first, last)
        first = last


def _best_path(words: Words, scores: Matrix) -> list[int]:
    """Viterbi's algorithm. A statement's edge costs little only where the reader sees one."""
    greedy: list[int] = scores.argmax(axis=1).tolist()
    if len(set(greedy)) == 1:
        return greedy
    used = np.array(sorted({0, *greedy}))
    keeps = (used == 0).astype(np.float32)
    opening, closing = (-_EDGE * np.log(each + 1e-4) for each in (words.opens, words.closes))
    costs = np.where(np.maximum.outer(keeps, keeps), _CUT, _cuts(words)[:, None, None])
    costs += opening[:, None, None] * keeps + np.roll(closing, 1)[:, None, None] * keeps[:, None]
    costs *= 1 - np.eye(len(used))
    totals, trail = scores[0, used], []
    for row, cost in zip(scores[1:, used], costs[1:], strict=True):
        reached = totals[:, None] - cost
        trail.append(reached.argmax(axis=0))
        totals = reached.max(axis=0) + row
    states = accumulate(reversed(trail), lambda at, origins: origins[at], initial=totals.argmax())
    path: list[int] = used[list(states)[::-1]].tolist()
    return path


def _cuts(words: Words) -> Matrix:
    """The cost of a cut before each word, between stretches that are not statements."""
    turn, firsts = words.turn, words.firsts[:-1]
    marked = [not turn.text[at].isalnum() for at in turn.offsets[firsts - 1, 1] - 1]
    return np.where((turn.shapes[firsts] >= 6) | marked, _CUT_AT_A_MARK, _CUT_IN_A_PHRASE)


def _statements(words: Words, first: int, last: int) -> Iterator[Segment]:
    """Split a run where one statement closes and another opens, with or without a word between."""
    start = first
    for at in range(first + _FEWEST_WORDS, last - _FEWEST_WORDS + 1):
        end = at - int(words.closes[at - 2] > words.closes[at - 1])
        is_apart = min(words.opens[at], words.closes[end - 1]) > _SPLITS
        if is_apart and end - start >= _FEWEST_WORDS and words.opens[at] >= words.opens[at + 1]:
            yield words.segment(Label.KEEP, start, end)
            start = at
        elif at - start >= _LONGEST_STATEMENT:
            middle = at - _LONGEST_STATEMENT // 2
            end = middle + int(words.opens[middle:at].argmax())
            yield words.segment(Label.KEEP, start, end)
            start = end
    yield words.segment(Label.KEEP, start, last)
