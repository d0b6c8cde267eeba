"""Cut a message into stretches of whole words, given each token's chances."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from winnowed.models.matrices import Matrix
from winnowed.nlp.labels import LABELS, Label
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
_OPENS = 0.55
_FEWEST_WORDS = 2
_LONGEST_STATEMENT = 60
"""In words. A longer run is cut where a statement most likely opens."""
_MARKS = re.compile(r"\W")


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

    def segment(self, label: Label, first: int, last: int) -> Segment:
        rows = slice(int(self.firsts[first]), int(self.firsts[last]))
        start, end = self.turn.offsets[rows.start, 0], self.turn.offsets[rows.stop - 1, 1]
        return Segment(label, rows, int(start), int(end), self.chances[first:last].mean(axis=0))


def words_of(turn: Turn, chances: Matrix, opens: Matrix, starts: Numbers | None = None) -> Words:
    """A word's chances are those of its letters and digits, not of the marks attached to it."""
    firsts = np.flatnonzero(turn.shapes >= 3) if starts is None else starts
    text = turn.text
    weights = np.array([1 if text[at].isalnum() else 0.02 for at in turn.offsets[:, 0]], np.float32)
    summed = np.add.reduceat(chances * weights[:, None], firsts)
    means = summed / np.add.reduceat(weights, firsts)[:, None]
    return Words(turn, np.append(firsts, len(chances)), means, opens[firsts])


def segments(words: Words, threshold: float) -> Iterator[Segment]:
    """In order. What is `KEEP` had at least about that chance of being so."""
    scores = np.log(words.chances @ _KIND_OF + 1e-4)
    scores[:, 0] -= np.log((threshold + 1e-4) / (1 - threshold + 1e-4))
    first = 0
    for kind, run in groupby(_best_path(scores, _costs(words))):
        last = first + len(list(run))
        if kind == 0:
            yield from _statements(words, first, last)
        else:
            yield words.segment(_KINDS[kind], first, last)
        first = last


def _costs(words: Words) -> list[float]:
    """Of a cut before each word."""
    turn, firsts = words.turn, words.firsts[:-1]
    before = turn.offsets[firsts - 1, 1] - 1
    return [
        _CUT_AT_A_MARK if shape >= 6 or _MARKS.match(turn.text, at) else _CUT_IN_A_PHRASE
        for shape, at in zip(turn.shapes[firsts].tolist(), before.tolist(), strict=True)
    ]


def _best_path(scores: Matrix, costs: list[float]) -> list[int]:
    """Viterbi's algorithm, where every change of kind costs the same."""
    greedy: list[int] = scores.argmax(axis=1).tolist()
    if len(set(greedy)) == 1:
        return greedy
    used = sorted(set(greedy))
    totals, trail = [0.0] * len(used), []
    for row, cost in zip(scores[:, used].tolist(), costs, strict=True):
        switched = max(totals) - cost
        best = totals.index(max(totals))
        trail.append([at if total >= switched else best for at, total in enumerate(totals)])
        totals = [max(total, switched) + score for total, score in zip(totals, row, strict=True)]
    state, path = totals.index(max(totals)), []
    for origins in reversed(trail):
        path.append(used[state])
        state = origins[state]
    return path[::-1]


def _statements(words: Words, first: int, last: int) -> Iterator[Segment]:
    """Split a run where statements open, and shed the words that only join them."""
    cuts = [first]
    for at in range(first + _FEWEST_WORDS, last):
        is_apart = at - cuts[-1] >= _FEWEST_WORDS and last - at >= _FEWEST_WORDS
        if is_apart and words.opens[at] > _OPENS:
            cuts.append(at)
        elif at - cuts[-1] >= _LONGEST_STATEMENT:
            middle = at - _LONGEST_STATEMENT // 2
            cuts.append(middle + int(words.opens[middle:at].argmax()))
    keeps = words.chances[:, 0]
    for start, end in pairwise([*cuts, last]):
        firm = start + np.flatnonzero(keeps[start:end] >= 0.45 * np.median(keeps[start:end]))
        yield words.segment(Label.KEEP, int(firm[0]), int(firm[-1]) + 1)
