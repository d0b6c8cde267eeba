"""Whether a claim follows from evidence, by the judge's base model as its makers trained it."""

from winnowed.nlp.deberta import LONGEST, SplitModel
from winnowed.nlp.runtime.matrices import softmax

_ENTAILMENT = 1
_LONGEST_WORD = 160


def entailment(model: SplitModel, evidence: str, claim: str) -> float:
    """The chance that it follows. It is 0 where the two are too long to read whole."""
    lower = model.lower
    ids = [lower.first]
    for text in (evidence, claim):
        for word in text.encode(errors="replace").decode().split(maxsplit=LONGEST):
            if len(word) > _LONGEST_WORD:
                return 0.0
            ids += lower.pieces(word)
        ids.append(lower.separator)
    if len(ids) > LONGEST:
        return 0.0
    (states,) = model.states([ids])
    return float(softmax(model.head("classes", model.pooled(states)))[_ENTAILMENT])
