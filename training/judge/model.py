"""The judge's trained layers and heads."""

from torch import Tensor, nn

from training.bert import WIDTH
from training.deberta import Upper

# Each bearing starts as the inference nearest to it: contradiction, entailment or neutral.
_FIRST_ROWS = [2, 1, 1, 0, 0, 0, 0, 0]


class Judge(Upper):
    def __init__(self, *, multilingual: bool) -> None:
        super().__init__(low_rank=multilingual, multilingual=multilingual)
        self.pool, self.ended = self.pooler(), nn.Linear(WIDTH, 1)
        self.bearing = nn.Linear(self.pool.out_features, len(_FIRST_ROWS) + 1)
        if not multilingual:
            self.bearing.weight.data[:-1] = 0.4 * self.base["classifier.weight"][_FIRST_ROWS]

    def forward(self, hidden: Tensor, texts: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the bearings and of a partial change, and of each token's ending."""
        states = self.states(hidden, texts.any(1))
        return self.bearing(self.pooled(states, texts)), self.ended(states)[..., 0]
