"""From the reader's states to a `Doc`."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from winnowed.domain.attributes import ATTRIBUTES
from winnowed.nlp import labels
from winnowed.nlp.doc import Doc, ForgetRequest, Name, Reference, Remark, Statement, Time
from winnowed.nlp.labels import LABELS, STRETCH_COLUMNS, TOKEN_COLUMNS, Label
from winnowed.nlp.pointers import antecedents, whole_words
from winnowed.nlp.runtime.encoder import unit
from winnowed.nlp.runtime.matrices import Matrix, sigmoid, softmax
from winnowed.nlp.scene import Scene, Turn, meaning_of
from winnowed.nlp.segments import Segment, Words, segments, words_of
from winnowed.text.sentences import sentences

_REQUESTS = (Label.WRONG, Label.FORGET, Label.PRIVATE, Label.PRIVATE_NEXT)
_REFUSALS = [at for at, label in enumerate(LABELS) if label not in (Label.KEEP, *_REQUESTS)]
_ACTION = 0.15
_GAP, _GAP_IF_DEPENDENT = 0.4, 0.08
_MOST_REFERENCES = 4
_EDGE_MARKS = " ,;:?-–—，、；：？"


@dataclass(frozen=True, slots=True, eq=False)
class Window:
    scene: Scene
    given: Matrix
    """The scene's tokens as the layers were given them."""
    states: Matrix


class Decoder:
    """For one message. `texts` are its own text and then those of the turns before it."""

    def __init__(
        self,
        heads: Mapping[str, Matrix],
        turn: Turn,
        windows: Sequence[Window],
        texts: Sequence[str],
    ) -> None:
        self._heads, self._turn, self._windows, self._texts = heads, turn, windows, texts
        self._firsts = np.cumsum([0, *(len(each.states) for each in windows)]).tolist()
        self._states = np.concatenate([each.states for each in windows])
        self._logits = self._states @ heads["tokens.weight"].T + heads["tokens.bias"]
        self._chances = softmax(self._logits[:, TOKEN_COLUMNS["label"]])
        self._edges = sigmoid(
            self._logits[:, [TOKEN_COLUMNS[n].start for n in ("opens", "closes")]]
        )

    def doc(self, threshold: float) -> Doc:
        foreign = self._traits(self._pooled(slice(None)))["foreign"] > 0.5
        foreign |= self._turn.language == "unread"
        words = words_of(self._turn, self._chances, self._edges)
        found = self._by_sentence(threshold) if foreign else segments(words, threshold)
        statements, requests, remarks = list[Statement](), list[ForgetRequest](), list[Remark]()
        speaker, spoke_until = None, 0
        for segment in found:
            speaker = (
                None if "\n\n" in self._turn.text[spoke_until : segment.start + 1] else speaker
            )
            spoke_until = segment.start
            if segment.label is Label.SPEAKER:
                label = self._turn.text[segment.start : segment.end].strip("[]<>()*@:- ")
                speaker = label.partition(" (")[0] or None
            elif segment.label is Label.KEEP:
                statements.append(replace(self._statement(segment, foreign), speaker=speaker))
            elif segment.label in _REQUESTS:
                requests.append(replace(self._request(segment), speaker=speaker))
            elif segment.label is not Label.STAMP:
                remarks += self._remarks(segment, words)
        acting = np.sort(words.chances[:, LABELS.index(Label.ACTION)])[-2:].mean()
        acts = bool(acting > _ACTION)
        return Doc(
            self._turn.text,
            tuple(statements),
            tuple(requests),
            tuple(remarks),
            acts,
            foreign,
            self._turn.language == "foreign",
        )

    def whole(self) -> Doc:
        """The message as one statement, with any requests in it beside that."""
        doc = self.doc(0.5)
        everything = Segment(
            Label.KEEP, slice(0, len(self._states)), 0, len(doc.text), self._chances.mean(0)
        )
        statement = self._statement(everything, doc.foreign, refers=False)
        return replace(doc, statements=(statement,), remarks=())

    def _by_sentence(self, threshold: float) -> Iterator[Segment]:
        """In a language that it cannot read, the reader drops only what it is sure of."""
        opening = [start for start, _ in sentences(self._turn.text)]
        firsts = np.unique([0, *self._turn.offsets[:, 1].searchsorted(opening, "right")])
        each = words_of(self._turn, self._chances, self._edges, firsts[firsts < len(self._states)])
        for at in range(len(each.chances)):
            segment = each.segment(Label.KEEP, at, at + 1)
            asked = max(_REQUESTS, key=segment.chance)
            is_question = self._turn.text[segment.end - 1] in "?？"
            if segment.chance(asked) > 0.5:
                yield replace(segment, label=asked)
            elif is_question or segment.chance(Label.KEEP) < threshold / 4:
                yield replace(segment, label=Label.VAGUE)
            else:
                yield segment

    def _pooled(self, rows: slice) -> Matrix:
        logits: Matrix = self._heads["stretches.weight"] @ self._states[rows].mean(axis=0)
        return logits + self._heads["stretches.bias"]

    @staticmethod
    def _traits(pooled: Matrix) -> dict[labels.Trait, float]:
        chances = sigmoid(pooled[STRETCH_COLUMNS["traits"]]).tolist()
        return dict(zip(labels.TRAITS, chances, strict=True))

    def _statement(self, segment: Segment, foreign: bool, *, refers: bool = True) -> Statement:
        meaning = meaning_of(self._turn.meanings[segment.rows], self._turn.centre)
        pooled = self._pooled(segment.rows) + self._heads["meanings.weight"] @ meaning
        words = self._turn.text[segment.start : segment.end]
        statement = Statement(
            segment.start,
            segment.start + len(words.rstrip(_EDGE_MARKS) or words),
            round(segment.chance(Label.KEEP), 3),
            otherwise=_refusal(segment.chances),
        )
        if foreign:
            return statement
        statement = replace(
            statement,
            attribute=ATTRIBUTES[pooled[STRETCH_COLUMNS["attribute"]].argmax()],
            form=labels.FORMS[pooled[STRETCH_COLUMNS["form"]].argmax()],
            traits=self._traits(pooled),
            topic=unit(pooled[STRETCH_COLUMNS["topic"]]),
            names=tuple(self._names(segment.rows)),
            times=tuple(
                Time(s, e, labels.DIRECTIONS[k]) for s, e, k in self._runs(segment.rows, "time")
            ),
        )
        references = self._references(statement, segment.rows) if refers else ()
        return replace(statement, references=tuple(references))

    def _request(self, segment: Segment) -> ForgetRequest:
        pooled = self._pooled(segment.rows)
        reaches = softmax(pooled[STRETCH_COLUMNS["reach"]])
        # Only a sure reading may reach beyond the last turn or a named topic.
        reach = labels.REACHES[reaches.argmax() if reaches.max() > 0.8 else reaches[:2].argmax()]
        chance = round(sum(map(segment.chance, _REQUESTS)), 3)
        return ForgetRequest(segment.start, segment.end, chance, segment.label, reach)

    def _remarks(self, segment: Segment, words: Words) -> Iterator[Remark]:
        starts = self._turn.offsets[words.firsts[:-1], 0]
        for start, end in sentences(self._turn.text[segment.start : segment.end]):
            start, end = segment.start + start, segment.start + end
            first, last = starts.searchsorted([start, end])
            chances = words.chances[max(min(first, last - 1), 0) : max(last, 1)].mean(axis=0)
            yield Remark(start, end, round(float(chances[0]), 3), _refusal(chances))

    def _runs(self, rows: slice, column: str) -> Iterator[tuple[int, int, int]]:
        """The start, end and class of each run of tokens that have one."""
        chances = softmax(self._logits[rows, TOKEN_COLUMNS[column]])
        marked = np.flatnonzero(chances[:, 0] < 0.5)
        opens = self._logits[rows, TOKEN_COLUMNS["opens_name"].start][marked] > 0
        is_apart = (self._turn.shapes[rows][marked] >= 3) & opens & (column == "name")
        numbers = np.cumsum((np.diff(marked, prepend=-2) > 1) | is_apart).tolist()
        offsets, until = self._turn.offsets[rows], -1
        for _, run in groupby(zip(numbers, marked.tolist(), strict=True), key=lambda pair: pair[0]):
            inside = [row for _, row in run]
            start, end = whole_words(self._turn.text, offsets[inside[0], 0], offsets[inside[-1], 1])
            if start >= until:
                yield start, end, int(chances[inside, 1:].sum(axis=0).argmax())
                until = end

    def _names(self, rows: slice) -> Iterator[Name]:
        for start, end, kind in self._runs(rows, "name"):
            words = self._turn.text[start:end].rstrip(" ,.;:!?'’")
            if any(map(str.isalpha, words)):
                yield Name(start, start + len(words), labels.NAME_KINDS[kind])

    def _references(self, statement: Statement, rows: slice) -> Iterator[Reference]:
        chances = softmax(self._logits[rows, TOKEN_COLUMNS["gap"]])
        gaps = 1 - chances[:, 0]
        found = np.flatnonzero(gaps > _GAP).tolist()[:_MOST_REFERENCES]
        if not found and statement.has("dependent") and gaps.max() > _GAP_IF_DEPENDENT:
            found = [int(gaps.argmax())]
        for at in found:
            row, gap = rows.start + at, labels.GAPS[chances[at, 1:].argmax()]
            number = bisect_right(self._firsts, row) - 1
            window = self._windows[number]
            in_scene = window.scene.own + row - self._firsts[number]
            possible = antecedents(
                self._heads, window.scene, window.given, in_scene, self._states[row], self._texts
            )
            outside = [
                replace(each, chance=each.chance * min(1.0, float(gaps[at]) / 0.6))
                for each in possible
                if each.turns_back or each.end <= statement.start or each.start >= statement.end
            ]
            if not possible or (outside and outside[0].start == possible[0].start):
                start, end = whole_words(self._turn.text, *self._turn.offsets[row])
                place = (start, end) if gap == "pronoun" else (statement.start, statement.start)
                yield Reference(gap, *place, tuple(outside))


def _refusal(chances: Matrix) -> Label:
    return LABELS[_REFUSALS[chances[_REFUSALS].argmax()]]
