"""Which sentences of a turn are quoted: those likely enough to be what the query needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from winnowed.domain.findings import Vector
from winnowed.nlp.runtime.encoder import unit
from winnowed.nlp.runtime.matrices import Matrix, softmax
from winnowed.recall.fusion import weights
from winnowed.recall.present import Choice
from winnowed.recall.ranking import Ranking
from winnowed.store.index.layout import KINDS, Flag
from winnowed.text.cues import has_cue
from winnowed.text.excerpts import excerpt
from winnowed.text.sentences import Span, sentences
from winnowed.text.terms import terms, word_spans

SIGNS = (
    "terms held",
    "terms held before",
    "meaning",
    "meaning before",
    "a question",
    "first person",
    "tells of the past",
    "a number",
    "a number, when asked for one",
    "length",
    "first",
)
_WHOLE_CHARS, _READ_CHARS, _LONGEST_SENTENCE = 100, 3_000, 500
_WORTH_QUOTING = 0.004
"""The least chance that a sentence is needed, apart from the best of its turn."""
_OF_THE_BEST = 0.025
_TURN_CHARS, _LINE_CHARS, _POSSIBLE = 700, 300, 0.03
_PASSAGE_CHARS = ((0.3, 3_000), (0.1, 1_500), (_POSSIBLE, _TURN_CHARS), (0, _LINE_CHARS))
"""By its chance."""
_FEWEST_NEW_TERMS = 3


@dataclass(frozen=True, slots=True)
class Focus:
    """What a query is about."""

    rarity: Mapping[str, float]
    meaning: Vector
    """Its vector, less what all text has in common."""
    wants_number: bool


class Quoter:
    def __init__(self, ranking: Ranking) -> None:
        keyword, query = ranking.keyword, ranking.semantic.query
        self._index, self._asks = ranking.search.index, ranking.search.plan.asks
        self.focus = Focus(
            dict(zip(keyword.terms, keyword.rarity.tolist(), strict=True)),
            unit(query - ranking.semantic.centre),
            not self._asks.isdisjoint(("amount", "when")),
        )

    def sketch(self, row: int) -> bytes | None:
        return self._index.vectors.sketch(row) if self._index.vectors else None

    def excerpt(self, choice: Choice, text: str, quote: str | None, chance: float) -> str | None:
        """Of a memory, what else its message says that is likely to be needed."""
        kind = KINDS[self._index["kind"][choice.row]]
        if kind == "memory":
            if not quote or not choice.quote or chance < _WORTH_QUOTING:
                return None
            sketch = self.sketch(choice.quote)
            return quotation(quote, sketch, self.focus, chance, _TURN_CHARS, text) or None
        is_machines = self._index["flags"][choice.row] & Flag.MACHINE
        # What is wanted of a list, a document or some code may be far from the words that match.
        if kind != "message" or (is_machines and "assistant" in self._asks):
            size = next(size for least, size in _PASSAGE_CHARS if chance >= least)
            return excerpt(text, list(self.focus.rarity), size)
        most = _TURN_CHARS if chance > _POSSIBLE else _LINE_CHARS
        return quotation(text, self.sketch(choice.row), self.focus, chance, most) or None


def signs(text: str, spans: Sequence[Span], sketch: bytes | None, focus: Focus) -> Matrix:
    """A row for each sentence. `sketch` has the sign bits of the text's words, as stored."""
    total = max(sum(focus.rarity.values()), 1e-9)
    meanings = _meanings(text, spans, sketch, focus.meaning)
    rows: list[list[float]] = []
    for (start, end), meaning in zip(spans, meanings, strict=True):
        said = text[start:end]
        found, number = terms(said), has_cue("number", said)
        held = sum(focus.rarity.get(term, 0) for term in set(found)) / total
        before = rows[-1] if rows else [0.0] * len(SIGNS)
        cues = (has_cue(cue, said) for cue in ("ends_in_question", "first_person", "past"))
        numbers = number, number and focus.wants_number
        length = float(np.log1p(len(found)))
        rows.append([held, before[0], meaning, before[2], *cues, *numbers, length, not rows])
    return np.array(rows, np.float32)


def _meanings(text: str, spans: Sequence[Span], sketch: bytes | None, query: Vector) -> list[float]:
    """Each sentence's nearness to the query, from its two nearest words."""
    starts = [start for start, _ in word_spans(text)] if sketch else []
    width = -(-len(query) // 64) * 8
    if not sketch or len(sketch) != len(starts) * width:
        return [0.0] * len(spans)
    bits = np.unpackbits(np.frombuffer(sketch, np.uint8).reshape(-1, width), axis=1)
    near = ((2 * (bits[:, : len(query)] @ query) - query.sum()) / len(query) ** 0.5).tolist()
    edges = np.searchsorted(starts, spans).tolist()
    return [sum(sorted(near[first:last])[-2:]) / 2 for first, last in edges]


def _without(sentence: str, known: str) -> str:
    """A memory is mostly its speaker's own words, which need not be given twice."""
    own = known.partition(": ")[2] if known.partition(": ")[0].istitle() else known
    start = sentence.lower().find(said := own.rstrip(".!").lower()) if own else -1
    is_inside = start >= 0 and len(sentence.lower()) == len(sentence)
    return f"{sentence[:start]}…{sentence[start + len(said) :]}" if is_inside else sentence


def quotation(
    text: str, sketch: bytes | None, focus: Focus, chance: float, most: int, known: str = ""
) -> str:
    """`chance` is the whole text's. Sentences that `known` already says are left out."""
    if len(text) <= _WHOLE_CHARS and not known:
        return text
    if len(text) > (reach := _READ_CHARS if sketch else 2 * most):
        text, sketch = excerpt(text, list(focus.rarity), reach), None
    if not (spans := sentences(text)):
        return ""
    fitted = weights("quoting")
    shares = softmax(
        signs(text, spans, sketch, focus) @ np.array([fitted[n] for n in SIGNS], np.float32)
    )
    said, chosen, room = set(terms(known)), dict[int, str](), most
    for rank, at in enumerate(np.argsort(-shares, kind="stable").tolist()):
        if rank and shares[at] < max(
            _WORTH_QUOTING / max(chance, 1e-9), _OF_THE_BEST * shares.max()
        ):
            break
        words = text[spans[at][0] : spans[at][1]]
        if known:
            if len(set(terms(words)) - said) < _FEWEST_NEW_TERMS:
                continue
            words = _without(words, known)
        words = excerpt(words, list(focus.rarity), min(_LONGEST_SENTENCE, most))
        if len(words) <= room:
            chosen[at], room = words, room - len(words)
    gaps = (at > 0 and at - 1 not in chosen for at in sorted(chosen))
    return " ".join("… " * gap + chosen[at] for at, gap in zip(sorted(chosen), gaps, strict=True))
