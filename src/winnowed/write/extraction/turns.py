"""A message together with the turns that led up to it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from winnowed.domain.findings import Span
from winnowed.domain.messages import Message
from winnowed.text.sentences import sentences
from winnowed.write.extraction.answers import last_question
from winnowed.write.extraction.clauses import is_request
from winnowed.write.extraction.leaning import Setting
from winnowed.write.extraction.patterns import straighten
from winnowed.write.extraction.persons import swap_persons
from winnowed.write.extraction.scenes import (
    asks_for_fiction,
    expects_paste,
    play_changes,
    starts_play,
)

CONTEXT_MESSAGES = 40
"""How far back a turn's meaning can reach, whether it arrives alone or in a batch."""
_RECENT = 4
_TAIL = 600
_TURN_DISTANCE = 1.2


@dataclass(frozen=True, slots=True)
class Said:
    """Words that a later statement may lean on, put as its speaker would say them."""

    words: str
    span: Span
    distance: float = 0
    """Roughly how many clauses away they are."""


@dataclass(frozen=True)
class Turn:
    message: Message
    before: Sequence[Message]
    """Oldest first."""
    playing: bool
    """Whether a role-play was under way when it began."""
    writing_fiction: bool
    """Whether the speaker has been asking for a story."""

    def _is_own(self, other: Message) -> bool:
        return other.role == "user" and other.name == self.message.name

    @cached_property
    def own_last(self) -> Message | None:
        return next(filter(self._is_own, reversed(self.before[-_RECENT:])), None)

    @cached_property
    def prompt(self) -> Message | None:
        """What someone else said just before."""
        last = self.before[-1] if self.before else None
        return last if last and last.role != "tool" and not self._is_own(last) else None

    @cached_property
    def question(self) -> Span | None:
        found = last_question(self.prompt.text) if self.prompt else None
        return Span(self.prompt, *found) if self.prompt and found else None

    @property
    def is_announced_paste(self) -> bool:
        own = self.own_last.text if self.own_last else ""
        return expects_paste(own, self.prompt.text if self.prompt else "")

    @property
    def setting(self) -> Setting:
        replies = (said for said in self.before[-_RECENT:] if said.role == "assistant")
        return Setting(
            discussing=any(len(reply.text) > _TAIL for reply in replies),
            opening=not any(map(self._is_own, self.before)),
            among_people=not self.addresses_assistant,
            question=self.question.text if self.question else "",
        )

    @property
    def addresses_assistant(self) -> bool:
        """False in a chat between people, where no assistant has spoken."""
        roles = {said.role for said in self.before if not self._is_own(said)}
        return "assistant" in roles or "user" not in roles

    def follows(self, test: Callable[[str], bool]) -> bool:
        """Whether the speaker's last turn passes the test, with no turn of theirs erased since."""
        last = self.own_last
        if last is None:
            return False
        since = sum(said.position > last.position for said in self.before[-_RECENT:])
        return self.message.position - last.position == since + 1 and test(last.text)

    def recent_words(self) -> Iterator[Said]:
        """Where an antecedent may be outside the message, nearest first, a sentence at a time."""
        if self.question:
            yield Said(swap_persons(straighten(self.question.text)), self.question, _TURN_DISTANCE)
        yield from self._own_sentences

    @cached_property
    def _own_sentences(self) -> list[Said]:
        found = []
        for back, said in enumerate(filter(self._is_own, reversed(self.before[-_RECENT:]))):
            offset = max(0, len(said.text) - _TAIL)
            words = straighten(said.text[offset:])
            for start, end in reversed(sentences(words)):
                # What was asked about is likelier to be still the topic than what was merely said.
                distance = _TURN_DISTANCE + back + 1.5 * (not is_request(words[start:end]))
                span = Span(said, offset + start, offset + end)
                found.append(Said(words[start:end], span, distance))
        return found


def turns(
    messages: Sequence[Message], earlier: Sequence[Message], hidden: set[str]
) -> Iterator[Turn]:
    """Give each message its context. Messages whose keys the caller adds to `hidden` drop out."""
    history = list(earlier[-CONTEXT_MESSAGES:])
    starts = lru_cache(maxsize=None)(starts_play)
    asks_fiction = lru_cache(maxsize=None)(asks_for_fiction)
    for message in messages:
        floor = message.position - CONTEXT_MESSAGES
        history = [
            said
            for said in history
            if said.position >= floor
            and said.session_id == message.session_id
            and said.key not in hidden
        ]
        playing = False
        for said in history if message.role == "user" else ():
            if said.role == "user" and (playing or starts(said.text)):
                changes = play_changes(straighten(said.text))
                playing = changes[-1][1] if changes else playing
        fiction = message.role == "user" and any(
            said.role == "user" and asks_fiction(said.text) for said in (*history, message)
        )
        yield Turn(message, history, playing, fiction)
        history = [*history, message]
