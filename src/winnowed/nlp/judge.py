"""The judge: a cross-encoder that says how a later statement bears on an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass

from winnowed.nlp.deberta import LONGEST, LowerHalf, SplitModel
from winnowed.nlp.labels import BEARINGS, Bearing
from winnowed.nlp.runtime.matrices import Matrix, sigmoid, softmax
from winnowed.nlp.weights import FOLDER

WEIGHTS = FOLDER / "judge.safetensors"


@dataclass(frozen=True, slots=True)
class Judgement:
    chances: dict[Bearing, float]
    partial: float
    """The chance that, if something ends, some of the earlier statement still holds."""
    ended: tuple[float, ...]
    """For each word of the earlier statement that was read, the chance that it ends."""
    is_foreign: bool = False

    def of(self, *bearings: Bearing) -> float:
        return sum(self.chances[each] for each in bearings)


UNREAD = Judgement({each: float(each == "coexists") for each in BEARINGS}, 0.0, (), is_foreign=True)


@dataclass(frozen=True, slots=True)
class Judge:
    model: SplitModel

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """For each earlier and later statement. Of a long one, about forty words are read."""
        inputs = [tokenise(self.model.lower, *each) for each in pairs]
        states = self.model.states([ids for ids, _ in inputs])
        return [
            self._judgement(own, starts) for own, (_, starts) in zip(states, inputs, strict=True)
        ]

    def _judgement(self, states: Matrix, starts: list[int]) -> Judgement:
        logits = self.model.head("bearing", self.model.pooled(states, starts[0] if starts else -1))
        ended = sigmoid(self.model.head("ended", states[starts])[:, 0])
        chances = dict(zip(BEARINGS, softmax(logits[:-1]).tolist(), strict=True))
        return Judgement(chances, float(sigmoid(logits[-1:])[0]), tuple(ended.tolist()))


def tokenise(lower: LowerHalf, old: str, new: str) -> tuple[list[int], list[int]]:
    """A pair's ids, and where each word of the old statement begins among them.

    The new statement is first, as the premise of the inference that the base model knows.
    """
    ids, starts = [lower.first], list[int]()
    for text, room in ((new, LONGEST // 2), (old, LONGEST)):
        starts = []
        for pieces in lower.words(text):
            if len(ids) + len(pieces) >= room:
                break
            starts.append(len(ids))
            ids += pieces
        ids.append(lower.separator)
    return ids, starts
