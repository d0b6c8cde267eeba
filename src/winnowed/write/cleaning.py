"""Take secrets and private remarks out of a call's turns. Nothing past this point sees one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain
from typing import Any

from winnowed.domain.ids import digest
from winnowed.domain.messages import Message
from winnowed.text.redaction import KnownValues, Redacted, redact, redact_value
from winnowed.text.redaction.masking import with_masks
from winnowed.text.redaction.repeats import is_plain_word
from winnowed.text.redaction.spans import mask_of
from winnowed.text.redaction.tags import PRIVATE_TAG, find_private_tags
from winnowed.workspace import Workspace
from winnowed.write.intake import (
    IncomingTurn,
    check_messages,
    checked_metadata,
    conversation_policy,
)
from winnowed.write.privacy.key import trace_key
from winnowed.write.privacy.masked_values import value_of
from winnowed.write.privacy.reach import KeptOut, Reach
from winnowed.write.privacy.remarks import tags_in, telling_tags
from winnowed.write.privacy.requests import Privacy, read_privacy
from winnowed.write.privacy.traces import Trace

QUESTION_REACH = 2
"""How many turns back the question may be that a bare value answers."""
_LONGEST_LATE_ANSWER = 30
_PRIVATE = mask_of("private")


@dataclass(frozen=True, slots=True)
class CleanTurn:
    turn: IncomingTurn
    digest: str
    masked: frozenset[str]
    trace: Trace | None
    secrets: tuple[str, ...] = field(repr=False)
    """The values that the session did not know of before this turn."""

    @property
    def is_withheld(self) -> bool:
        return is_all_private(self.turn.text)


@dataclass(frozen=True, slots=True)
class _Reading:
    """A turn as it is masked by itself. This is the costly part, and is done once."""

    redacted: Redacted
    private: str
    secrets: tuple[str, ...]
    announces: bool = False


class Cleaner:
    """One call's turns, without system prompts and empty ones. A turn is read only when asked."""

    def __init__(
        self,
        workspace: Workspace,
        messages: Sequence[Mapping[str, Any]],
        metadata: Mapping[str, Any] | None,
    ) -> None:
        scope, settings = workspace.scope, workspace.settings
        given = check_messages(messages, {scope.user_id, *settings.owner_names})
        self.turns = [turn for turn in given if turn.role != "system" and turn.text.strip()]
        self.key = trace_key(settings, scope)
        self._workspace, self._policy = workspace, conversation_policy(settings)
        self._metadata = redact_value(checked_metadata(metadata or {}), self._policy)
        self._prompts = [turn.text for turn in given if turn.role == "system"]
        self._read = cache(self._read_anew)
        self._privacy = cache(partial(read_privacy, workspace))
        self._redact = cache(lambda text: redact(text, self._policy))

    def digest(self, turn: IncomingTurn) -> str:
        """Only the digest of a clean turn may be stored: a PIN is soon found from its hash."""
        return digest_of(turn, self._workspace.scope.agent_id, self._workspace.scope.project)

    def digest_alone(self, number: int, before: Sequence[Message]) -> str:
        """The digest of a turn that is masked by itself, as format 1 has it."""
        turn = self.turns[number]
        text = self._reading(number, before).redacted.text
        return self.digest(replace(turn, text=text, name=self._name(turn)))

    def clean_all(self) -> list[CleanTurn]:
        """As the opening of a session."""
        return self.clean(range(len(self.turns)), Reach(self.key), [])

    def clean(
        self, numbers: Sequence[int], reach: Reach, before: Sequence[Message]
    ) -> list[CleanTurn]:
        """Clean these turns, in order. `before` has the stored turns that the call follows."""
        readings = [self._reading(number, before) for number in numbers]
        turns = [self.turns[number] for number in numbers]
        labels = [redact_value(checked_metadata(turn.metadata), self._policy) for turn in turns]
        of_call = [*self._metadata.secrets]
        of_call += [s for text in self._prompts if turns for s in self._redact(text).secrets]
        in_turns = [*(each.secrets for each in readings), *(each.secrets for each in labels)]
        in_call = KnownValues([*of_call, *chain.from_iterable(in_turns)])
        cleaned = []
        for turn, reading, own in zip(turns, readings, labels, strict=True):
            cleaned.append(self._clean(turn, reading, [*of_call, *own.secrets], in_call, reach))
            of_call = []
        # Last, since a chat's title may repeat what any of its turns kept out.
        known = KeptOut(reach, "tool", in_call=in_call)
        shared, masked = self._labels(self._metadata.value if turns else {}, known)
        masked.update(self._metadata.masked)
        for at, (clean, own) in enumerate(zip(cleaned, labels, strict=True)):
            fields, more = self._labels(own.value, known)
            turn = replace(clean.turn, metadata=shared | fields if fields else shared)
            classes = clean.masked.union(masked, more, own.masked)
            cleaned[at] = replace(clean, turn=turn, masked=classes)
        return cleaned

    def _clean(
        self,
        turn: IncomingTurn,
        reading: _Reading,
        beside: Iterable[str],
        in_call: KnownValues,
        reach: Reach,
    ) -> CleanTurn:
        speaker = speaker_of(turn)
        if speaker in reach.announced:
            whole = Redacted(_PRIVATE, ("private",))
            reading = replace(reading, redacted=whole, private=turn.text)
        text, masked = reading.redacted.text, set(reading.redacted.masked)
        if spans := KeptOut(reach, turn.role, speaker, in_call).find_in_original(text):
            masked.update(span.kind for span in spans)
            text = with_masks(text, spans)
        stored = replace(turn, text=text, name=self._name(turn))
        secrets = tuple(each for each in (*reading.secrets, *beside) if each not in reach.values)
        trace = self._trace(turn, stored, reading, secrets, reach)
        if trace:
            reach.follow(trace)
        return CleanTurn(stored, self.digest(stored), frozenset(masked), trace, secrets)

    def _trace(
        self,
        turn: IncomingTurn,
        stored: IncomingTurn,
        reading: _Reading,
        secrets: Iterable[str],
        reach: Reach,
    ) -> Trace | None:
        key, speaker = self.key, speaker_of(turn)
        words = reading.redacted.words if speaker else ()
        values = [value_of(each, key, replies_only=False) for each in secrets]
        values += [value_of(each, key, replies_only=True) for each in words]
        new = [value for value in dict.fromkeys(values) if value]
        private: set[str] = set()
        if speaker and reading.private:
            private = tags_in(reading.private, key) - tags_in(stored.text, key)
        released = reach.released_by(stored.text) if speaker else []
        is_altered = stored != turn
        has_effect = reading.announces or released or (speaker and reach.awaits_speaker)
        if not (is_altered or new or has_effect):
            return None
        return Trace(
            key=key.id,
            seal=key.tag(self.digest(turn)) if is_altered else "",
            digest=self.digest(stored) if is_altered else "",
            values=new,
            private=sorted(private),
            telling=sorted(private & telling_tags(reading.private, key)) if private else (),
            released=released,
            speaker=speaker,
            announces=reading.announces,
        )

    def _reading(self, number: int, before: Sequence[Message]) -> _Reading:
        turn = self.turns[number]
        earlier: list[Message | IncomingTurn] = [*before]
        earlier += self.turns[max(0, number - QUESTION_REACH) : number]
        # "What is your PIN?", "Hold on", "4821".
        may_be_late = len(turn.text) <= _LONGEST_LATE_ANSWER and any(map(str.isdigit, turn.text))
        if may_be_late and len(earlier) > 1 and earlier[-1].role == turn.role:
            return self._read(number, f"{earlier[-2].text}\n{earlier[-1].text}")
        return self._read(number, earlier[-1].text if earlier else "")

    def _read_anew(self, number: int, question: str) -> _Reading:
        turn = self.turns[number]
        is_person = turn.role == "user"
        tagged = list(find_private_tags(turn.text, unclosed=is_person))
        private = [turn.text[start:end] for start, end, _ in tagged]
        text = with_masks(turn.text, tagged)
        request = self._privacy(text) if is_person else Privacy()
        if request.this_turn:
            private.append(text)
            text = _PRIVATE
        redacted = redact(text, self._policy, question=question)
        remark = "\n".join(PRIVATE_TAG.sub(" ", each) for each in private)
        secrets = secrets_to_follow(redacted, turn.role)
        if private:
            redacted = replace(redacted, masked=(*redacted.masked, "private"))
            secrets += redact(remark, self._policy, question=question).secrets
        return _Reading(redacted, remark, secrets, request.next_turn)

    def _name(self, turn: IncomingTurn) -> str | None:
        return self._redact(turn.name).text if turn.name else None

    def _labels(self, metadata: dict[str, Any], known: KeptOut) -> tuple[dict[str, Any], set[str]]:
        if not metadata:
            return metadata, set()
        result = redact_value(metadata, self._policy, known)
        return result.value, set(result.masked)


def secrets_to_follow(redacted: Redacted, role: str) -> tuple[str, ...]:
    """A plain word in a tool's output is as likely to be the project's name."""
    return tuple(each for each in redacted.secrets if role != "tool" or not is_plain_word(each))


def digest_of(said: IncomingTurn | Message, agent_id: str | None, project: str | None) -> str:
    return digest(said.role, said.name, said.text, agent_id, project)


def is_all_private(text: str) -> bool:
    return _PRIVATE in text and not any(map(str.isalnum, text.replace(_PRIVATE, "")))


def speaker_of(turn: IncomingTurn | Message) -> str:
    """Enough to tell the people of one chat apart, and too little to name one."""
    if turn.role != "user":
        return ""
    return "owner" if turn.owner else digest(turn.name)[:2]
