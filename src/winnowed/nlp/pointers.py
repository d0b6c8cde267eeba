"""What a pronoun, or a missing subject or topic, may stand for."""

from collections.abc import Mapping, Sequence

import numpy as np

from winnowed.nlp.doc import Antecedent
from winnowed.nlp.runtime.matrices import Matrix, gelu, softmax
from winnowed.nlp.scene import LONGEST_ANTECEDENT, Scene, distances
from winnowed.text.terms import is_unspaced

_STARTS, _ENDS = 6, 3
_LEAST = 0.02
_TEMPERATURE = 3.0
"""As trained, the head is far too sure of itself on talk that it has not seen."""


def antecedents(
    heads: Mapping[str, Matrix],
    scene: Scene,
    given: Matrix,
    row: int,
    state: Matrix,
    texts: Sequence[str],
) -> list[Antecedent]:
    """The likeliest first. `texts` are the scene's turns, from its own message back.

    Spans that overlap, or that have the same words, count as one. What the chances lack of 1 is
    the chance that it was not said here.
    """
    keys = gelu(given @ heads["offers.weight"].T + heads["offers.bias"])
    keys = (keys @ heads["offered.weight"].T + heads["offered.bias"]).reshape(len(given), 2, -1)
    keys += heads["distances"][distances(row, len(given))][:, None]
    query = (heads["asks.weight"] @ state + heads["asks.bias"]).reshape(2, -1)
    starts, ends = (keys * query).sum(axis=-1).T / query.shape[1] ** 0.5
    chances = softmax(np.append(starts / _TEMPERATURE, np.float32(0)))[:-1]
    spans = []
    for first in np.argsort(-chances)[:_STARTS].tolist():
        back = int(scene.turns_back[first])
        reach = np.count_nonzero(scene.turns_back[first : first + LONGEST_ANTECEDENT] == back)
        shares = softmax(ends[first : first + reach])
        for length in np.argsort(-shares)[:_ENDS].tolist():
            place = whole_words(
                texts[back], scene.offsets[first, 0], scene.offsets[first + length, 1]
            )
            spans.append(Antecedent(back, *place, float(chances[first] * shares[length])))
    return [each for each in _merged(spans, texts) if each.chance >= _LEAST]


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    start, end = int(start), int(end)
    while start and _is_inside_a_word(text, start):
        start -= 1
    while end < len(text) and _is_inside_a_word(text, end):
        end += 1
    return start, end


def _is_inside_a_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return pair.isalnum() and (pair.isascii() or not any(map(is_unspaced, pair)))


def _merged(spans: Sequence[Antecedent], texts: Sequence[str]) -> list[Antecedent]:
    def words(span: Antecedent) -> str:
        return texts[span.turns_back][span.start : span.end].lower()

    def is_within(one: Antecedent, other: Antecedent) -> bool:
        return f" {words(one)} " in f" {words(other)} "

    totals: dict[Antecedent, float] = {}
    for span in sorted(spans, key=lambda each: -each.chance):
        head = next(
            (each for each in totals if is_within(each, span) or is_within(span, each)), span
        )
        totals[head] = totals.get(head, 0) + span.chance
    merged = [Antecedent(s.turns_back, s.start, s.end, total) for s, total in totals.items()]
    return sorted(merged, key=lambda each: -each.chance)
