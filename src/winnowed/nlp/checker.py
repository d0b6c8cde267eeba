"""The checker: a cross-encoder that says whether a remembered text bears on a query."""

from collections.abc import Sequence
from dataclasses import dataclass

from winnowed.nlp.deberta import LowerHalf, SplitModel
from winnowed.nlp.weights import FOLDER

WEIGHTS = FOLDER / "checker.safetensors"

_QUERY, _TEXT, _WORD = 40, 72, 6
"""In tokens."""


@dataclass(frozen=True, slots=True)
class Checker:
    model: SplitModel

    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        states = self.model.states([tokenise(self.model.lower, query, text) for text in texts])
        return [float(self.model.head("bears", self.model.pooled(each))[0]) for each in states]


def tokenise(lower: LowerHalf, query: str, text: str) -> list[int]:
    said, asked = lower.abridged_ids(text, _WORD), lower.abridged_ids(query, _WORD)
    return [lower.first, *said[:_TEXT], lower.separator, *asked[-_QUERY:], lower.separator]
