"""What a session's earlier turns keep out of its next one.

It is built from traces alone, one turn at a time, so it is the same however turns are delivered.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from winnowed.domain.messages import Role
from winnowed.text.redaction import KnownValues
from winnowed.text.redaction.spans import MaskSpan
from winnowed.text.redaction.views import PlainView
from winnowed.write.privacy.key import TraceKey
from winnowed.write.privacy.masked_values import MaskedValues
from winnowed.write.privacy.remarks import PrivateRemark, find_repeats, tags_in
from winnowed.write.privacy.traces import Trace, is_distinctive


class Reach:
    def __init__(self, key: TraceKey) -> None:
        self.key = key
        self.values = MaskedValues(key)
        self.announced: set[str] = set()
        """The speakers whose next turn is private."""
        self._own = key.id
        self._remarks: list[PrivateRemark] = []
        # These last until a person next speaks.
        self._words = MaskedValues(key)
        self._answered: PrivateRemark | None = None
        self._answers_unknown = False
        self._remarker = ""

    @property
    def awaits_speaker(self) -> bool:
        """Whether a person's turn would end something, and so must leave a trace."""
        return bool(self.announced or self._words or self._answered or self._answers_unknown)

    def follow(self, trace: Trace, *, near: bool = True) -> None:
        """Take in the next trace. `near` says that the turns to come may be answers to its turn."""
        is_own = trace.key == self._own
        if trace.speaker:
            self.announced.discard(trace.speaker)
            self._words, self._answered, self._answers_unknown = MaskedValues(self.key), None, False
            self._remarker = trace.speaker
        if trace.announces:
            self.announced.add(trace.speaker)
        for remark in self._remarks if trace.released else ():
            remark.terms.difference_update(trace.released)
            remark.telling.difference_update(trace.released)
        for value in trace.values:
            echoes = self._words if value.replies_only else self.values
            if is_own:
                echoes.add(value)
            elif near or is_distinctive(value.shape):
                echoes.add_shape(value)
        if trace.private and is_own:
            self._answered = PrivateRemark(
                set(trace.private), set(trace.telling), len(trace.private)
            )
            self._remarks.append(self._answered)
        elif trace.private:
            self._answers_unknown = True

    def find(self, text: str, role: Role, speaker: str = "") -> Iterator[MaskSpan]:
        """What a turn repeats. What people say again themselves, they say on the record."""
        yield from self.values.find(text)
        if role == "user":
            if self._answered and speaker != self._remarker:
                yield from find_repeats(text, [self._answered], None, self.key)
            return
        yield from self._words.find(text)
        if role == "assistant" and self._answers_unknown:
            yield MaskSpan(0, len(text), "private")
        answered = self._answered if role == "assistant" else None
        yield from find_repeats(text, self._remarks, answered, self.key)

    def released_by(self, text: str) -> list[str]:
        said = tags_in(text, self.key) if self._remarks else set()
        return sorted({tag for remark in self._remarks for tag in remark.terms & said})


@dataclass(frozen=True, slots=True)
class KeptOut:
    """All that is kept out of one turn because of others."""

    reach: Reach
    role: Role
    speaker: str = ""
    in_call: KnownValues = field(default_factory=KnownValues)

    def find(self, text: str) -> Iterator[MaskSpan]:
        yield from self.in_call.find(text)
        yield from self.reach.find(text, self.role, self.speaker)

    def find_in_original(self, text: str) -> list[MaskSpan]:
        """Also behind escapes and colour codes."""
        view = PlainView(text)
        return list(map(view.in_original, self.find(view.text)))
