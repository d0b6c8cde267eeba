"""The teller: it reads a turn of an agent's work, and says what each sentence tells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from winnowed.domain.lessons import LessonKind
from winnowed.nlp.deberta import LONGEST, LowerHalf, SplitModel
from winnowed.nlp.runtime.matrices import sigmoid, softmax
from winnowed.nlp.weights import FOLDER
from winnowed.text.prose import Sentence, sentences_of

WEIGHTS = FOLDER / "teller.safetensors"

Telling = Literal[LessonKind, "remedy", "open", "lasting", "none"]
"""See training/data/work."""
TELLINGS: tuple[Telling, ...] = get_args(Telling)
Part = Literal["user", "remark", "reply"]
"""A prompt, what the agent says in mid-work, or its closing account."""

# In tokens. Which file or function is named hardly matters, so a long name is cut short.
_WORD, _HEADING, _SENTENCE, _LEAD = 5, 8, 80, 20


@dataclass(frozen=True, slots=True)
class ToldSentence:
    sentence: Sentence
    chances: dict[Telling, float]
    leans: float
    """The chance that it cannot be understood without the sentence before."""

    @property
    def teaches(self) -> float:
        return sum(self.chances[kind] for kind in get_args(LessonKind))


@dataclass(slots=True)
class SentenceWindow:
    ids: list[int]
    spans: list[tuple[int, int]] = field(default_factory=list)
    """The tokens of each sentence that it reads."""


@dataclass(frozen=True, slots=True)
class Teller:
    model: SplitModel

    def read(self, turns: Sequence[tuple[Part, str]]) -> list[list[ToldSentence]]:
        split = [sentences_of(text) for _, text in turns]
        shown = [
            window
            for (part, _), found in zip(turns, split, strict=True)
            for window in windows(self.model.lower, part, found)
        ]
        states = self.model.states([window.ids for window in shown])
        logits = (
            self.model.head("telling", np.concatenate([own[start], own[start:end].mean(axis=0)]))
            for window, own in zip(shown, states, strict=True)
            for start, end in window.spans
        )
        return [[_told(sentence, next(logits)) for sentence in found] for found in split]


def _told(sentence: Sentence, logits: np.ndarray) -> ToldSentence:
    chances = dict(zip(TELLINGS, softmax(logits[:-1]).tolist(), strict=True))
    return ToldSentence(sentence, chances, float(sigmoid(logits[-1:])[0]))


def windows(
    lower: LowerHalf, part: Part, sentences: Sequence[Sentence]
) -> Iterator[SentenceWindow]:
    """Whole sentences under their headings. A later window opens with the end of the one before."""

    def ids_of(text: str, most: int) -> list[int]:
        return lower.abridged_ids(text, _WORD)[:most]

    opening = [lower.first, *ids_of(part, _WORD)]
    window, heading, lead = SentenceWindow([*opening]), "", list[int]()
    for sentence in sentences:
        own = [lower.separator, *ids_of("- " * sentence.is_item + sentence.text, _SENTENCE)]
        title = ids_of(f"# {sentence.heading}", _HEADING) if sentence.heading else []
        is_new = sentence.heading != heading
        if len(window.ids) + len(title) * is_new + len(own) > LONGEST:
            yield window
            window = SentenceWindow([*opening, *(() if is_new else title), *lead[-_LEAD:]])
        window.ids += title * is_new
        window.spans.append((len(window.ids), len(window.ids) + len(own)))
        window.ids += own
        heading, lead = sentence.heading, own[1:]
    if window.spans:
        yield window
