"""Whether a claim follows from evidence, by the judge's base model as its makers trained it."""

from collections.abc import Sequence
from dataclasses import dataclass

from winnowed.nlp.deberta import LONGEST, SplitModel
from winnowed.nlp.runtime.matrices import softmax

_ENTAILMENT = 1
_LONGEST_WORD = 160


@dataclass(frozen=True, slots=True)
class Inference:
    model: SplitModel

    def follows(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The chance, for each evidence and claim. It is 0 where they are too long to read."""
        inputs = [self._whole(*pair) for pair in pairs]
        pooled = map(self.model.pooled, self.model.states([ids for ids in inputs if ids]))
        return [
            float(softmax(self.model.head("classes", next(pooled)))[_ENTAILMENT]) if ids else 0.0
            for ids in inputs
        ]

    def _whole(self, premise: str, claim: str) -> list[int] | None:
        """None if not all of both fits."""
        lower = self.model.lower
        ids = [lower.first]
        for text in (premise, claim):
            for word in text.encode(errors="replace").decode().split(maxsplit=LONGEST):
                if len(word) > _LONGEST_WORD:
                    return None
                ids += lower.pieces(word)
            ids.append(lower.separator)
        return ids if len(ids) <= LONGEST else None
