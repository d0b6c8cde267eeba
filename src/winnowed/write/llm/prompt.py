"""What the language model is asked, and the shape of its reply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from winnowed.domain.memory import Form, Memory
from winnowed.domain.messages import Message

INSTRUCTIONS = """You keep an assistant's long-term memory. From the `turns` that have a number, \
write down each fact, event, plan and preference that the speaker may bring up again, their \
people's and their things' too, and all news that ends a `known` fact. Other turns are only \
context. Skip one-off requests, guesses, jokes, moods and quoted or pasted text. From an agent's \
turn take only a lasting lesson: a fault's cause and fix, a command that works, an approach that \
failed, a decision with its reason.

For each memory give:
- turn: its number.
- quote: the exact words of that turn which say it.
- content: one fact that can change by itself, in a short sentence that stands alone, in the \
speaker's language and voice ("I"). Keep their words, names, numbers, negations and time words, \
and add nothing. Replace "he", "it" or "there" with what it stands for.
- form: state, event (happened), past (once held), plan, task, rule (a standing instruction to \
the assistant) or lesson.
- date: YYYY-MM-DD if the turn says on what day it happened or will, else null.
- replaces: each `known` fact that is no longer true, by number, and how: changes, ends, done (a \
plan or task carried out) or corrects (it was never true). If that fact also tells something \
that is still true, such as what a changed medicine is for, say that as `rest`, in words from \
the fact; else null. A trip, a wish or another person's news replaces nothing."""


class Replacement(BaseModel):
    fact: int
    how: Literal["changes", "ends", "done", "corrects"]
    rest: str | None


class Proposal(BaseModel):
    turn: int
    quote: str
    content: str = Field(min_length=1)
    form: Form
    date: str | None
    replaces: list[Replacement]


class Proposals(BaseModel):
    memories: list[Proposal]


@dataclass(frozen=True, slots=True)
class Shown:
    """A turn as the model sees it."""

    message: Message
    text: str
    is_read: bool
    """Whether memories are to be taken from it."""


def batches(turns: Sequence[Shown], max_chars: int) -> Iterator[list[Shown]]:
    """Each ends with a turn that is read, so that a turn's context comes with it."""
    batch: list[Shown] = []
    waiting: list[Shown] = []
    for turn in turns:
        waiting.append(turn)
        if turn.is_read:
            if batch and sum(len(each.text) for each in (*batch, *waiting)) > max_chars:
                yield batch
                batch = []
            batch, waiting = [*batch, *waiting], []
    if batch:
        yield batch


def prompt_data(batch: Sequence[Shown], known: Sequence[Memory]) -> dict[str, Any]:
    turns, number, day = [], 0, ""
    for each in batch:
        number += each.is_read
        said, last = each.message, day
        day = f"{said.at:%A %Y-%m-%d}"
        data = {
            "number": number * each.is_read,
            "day": day * (day != last),
            "by": "user" if said.owner else said.name or said.role,
            "text": each.text,
        }
        turns.append({key: value for key, value in data.items() if value})
    facts = {str(number): fact.text for number, fact in enumerate(known, 1)}
    return {"known": facts, "turns": turns}
