"""What the language model is asked, and the shape of its reply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from winnowed.domain.attributes import CATEGORIES
from winnowed.domain.findings import Candidate, Span
from winnowed.domain.memory import Memory, MemoryType

INSTRUCTIONS = """You keep the long-term memory of an assistant. `passages` are things that people \
just said. Write down what will still be worth knowing in a month.

For each memory give:
- passage: the number of the passage that it comes from.
- content: one short sentence that stands alone. Use the speaker's own words and add nothing. Say \
"I" for a passage with no speaker, and the speaker's name otherwise. Replace "he", "she" and "it" \
with what they stand for. Keep names, numbers, dates and negations exactly. Split a passage that \
holds two facts.
- type, category and up to three tags.
- resolves: null, unless it replaces one of the `known` facts. Then give that fact's number, with \
"supersede" if things have changed, or "retract" if the fact was never true.

Skip requests, guesses, jokes and passing states. `known` and `artifacts` are background only: \
take no memory from them."""


class Resolution(BaseModel):
    fact: int
    action: Literal["supersede", "retract"]


class Proposal(BaseModel):
    passage: int
    content: str = Field(min_length=1)
    type: MemoryType
    category: str = Field(json_schema_extra={"enum": list(CATEGORIES)})
    tags: list[str]
    resolves: Resolution | None


class Proposals(BaseModel):
    memories: list[Proposal]


@dataclass(frozen=True, slots=True)
class Passage:
    """A span that is worth the model's time, with the local extractor's reading of it."""

    span: Span
    draft: Candidate

    @property
    def size(self) -> int:
        return len(self.span.text) + sum(len(other.text) for other in self.draft.context)


def batches(passages: Sequence[Passage], max_chars: int) -> Iterator[list[Passage]]:
    batch: list[Passage] = []
    size = 0
    for passage in passages:
        if batch and size + passage.size > max_chars:
            yield batch
            batch, size = [], 0
        batch.append(passage)
        size += passage.size
    if batch:
        yield batch


def prompt_data(
    batch: Sequence[Passage], known: Sequence[Memory | Candidate], artifacts: Sequence[str]
) -> dict[str, Any]:
    return {
        "known": [{"number": n, "fact": fact.text} for n, fact in enumerate(known, 1)],
        "artifacts": list(artifacts),
        "passages": [_passage_data(number, passage) for number, passage in enumerate(batch, 1)],
    }


def _passage_data(number: int, passage: Passage) -> dict[str, Any]:
    draft = passage.draft
    data = {
        "number": number,
        "speaker": draft.speaker,
        "follows": " ".join(other.text for other in draft.context),
        "text": passage.span.text,
    }
    return {key: value for key, value in data.items() if value}
