"""From what the reader found in a message to candidates, directives and rejections."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from winnowed.domain.findings import Candidate, Directive, Finding, Rejection, Span
from winnowed.domain.messages import UNNAMED_SPEAKER, Message
from winnowed.nlp.doc import ForgetRequest, Statement
from winnowed.nlp.labels import Label
from winnowed.nlp.runtime.encoder import Encoding
from winnowed.nlp.wording import Said, word
from winnowed.text.redaction.spans import MASK
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.extraction.candidates import candidate_of
from winnowed.write.extraction.reading import ReadMessage, read_messages

ACTIONS: dict[Label, Literal["retract", "withdraw", "private"]] = {
    Label.WRONG: "retract",
    Label.FORGET: "withdraw",
    Label.PRIVATE: "private",
    Label.PRIVATE_NEXT: "private",
}
_ROLES = {
    "assistant": "the assistant's own words",
    "tool": "tool output",
    "system": "a system prompt",
}
_REASONS = {
    Label.PLEASANTRY: "a pleasantry or reaction",
    Label.QUESTION: "a question",
    Label.REQUEST: "a one-off request",
    Label.ACTION: "a one-off request",
    Label.UNASSERTED: "not asserted",
    Label.PASSING: "passing state",
    Label.MACHINE: "machine output or a prompt",
    Label.QUOTED: "quoted, pasted or played",
    Label.GENERAL: "a general remark",
}
_VAGUE = "too vague to be of use"
_ASSISTANT = "Assistant"
_SURELY_PRIVATE = 0.92
_MOST_ITEMISED = 100
_TERMS_BESIDE_A_MASK = 4


def extract_findings(
    workspace: Workspace,
    messages: Sequence[Message],
    encodings: Mapping[str, Encoding],
    earlier: Sequence[Message],
) -> Iterator[Finding]:
    """Find the candidates, directives and rejections in consecutive messages of one session.

    `encodings` is keyed by message key, and `earlier` holds the turns before the first message.
    """
    readings = read_messages(workspace, messages, encodings, earlier)
    owners = {
        name.casefold() for name in (workspace.scope.user_id, *workspace.settings.owner_names)
    }
    has_assistant = any(each.role == "assistant" for each in (*earlier, *messages))
    for message in messages:
        found: list[Finding] = []
        if reading := readings.get(message.key):
            encoding = encodings.get(message.key) or workspace.encoder.encode([message.text])[0]
            found += _Extractor(reading, encoding, owners, has_assistant).findings()
        if message.role != "user" and not found:
            found = [Rejection(Span.whole(message), "screen", _ROLES[message.role])]
        found.sort(key=lambda each: each.span.start if each.span else 0)
        yield from found if len(found) <= _MOST_ITEMISED else _summarised(found)


@dataclass(frozen=True, slots=True)
class _Extractor:
    reading: ReadMessage
    encoding: Encoding
    owners: set[str]
    has_assistant: bool

    @property
    def message(self) -> Message:
        return self.reading.messages[0]

    def findings(self) -> Iterator[Finding]:
        doc, message = self.reading.doc, self.message
        yield from map(self._of_statement, doc.statements)
        if message.role != "user":
            return
        yield from map(self._of_request, doc.requests)
        for region in self.reading.screened:
            yield Rejection(Span(message, region.start, region.end), "screen", str(region.foreign))
        for remark in doc.remarks:
            span = Span(message, remark.start, remark.end)
            yield Rejection(span, "gate", _REASONS.get(remark.label, _VAGUE), remark.chance)

    def _speaker(self, label: str | None) -> str | None:
        """None for the owner, on whose word an assistant acts too."""
        if label and not (self.message.owner and label.casefold() in self.owners):
            return label
        is_own = self.message.owner or self.message.role == "assistant"
        return None if is_own else self.message.name or UNNAMED_SPEAKER

    def _of_request(self, request: ForgetRequest) -> Directive | Rejection:
        span = Span(self.message, request.start, request.end)
        # Intake has let this turn be stored, so to erase it now takes a sure reading.
        is_unsure = request.label is Label.PRIVATE and request.chance < _SURELY_PRIVATE
        if is_unsure or request.label is Label.PRIVATE_NEXT:
            return Rejection(span, "screen", "may ask for privacy", request.chance)
        return Directive(
            action=ACTIONS[request.label],
            text=span.text,
            vector=self.encoding.pool(span.start, span.end),
            at=self.message.at,
            reach=request.reach,
            span=span,
            speaker=self._speaker(request.speaker),
            score=request.chance,
        )

    def _of_statement(self, statement: Statement) -> Candidate | Rejection:
        message, seen = self.message, self.reading.messages
        span, speaker = (
            Span(message, statement.start, statement.end),
            self._speaker(statement.speaker),
        )
        if reason := self._against(statement, span, speaker):
            return Rejection(span, "extract", reason, statement.chance)
        wording = word(statement, [Said(each.text, self._if_another(each)) for each in seen])
        vector = self.encoding.pool(span.start, span.end)
        candidate = candidate_of(self.reading.doc, statement, wording, vector, message.at, speaker)
        return replace(
            candidate,
            text=f"{_ASSISTANT}: {wording.text}" if message.role == "assistant" else candidate.text,
            span=span,
            context=tuple(Span(seen[back], *place) for back, *place in wording.drawn_on if back),
            metadata=message.metadata,
        )

    def _against(self, statement: Statement, span: Span, speaker: str | None) -> str | None:
        said = terms(MASK.sub(" ", span.text))
        if MASK.search(span.text) and len(said) < _TERMS_BESIDE_A_MASK and not statement.names:
            return "nothing is left but a masked value"
        if not said:
            return "it does not stand alone"
        is_to_people = self.message.name and not self.has_assistant
        if statement.category == "instruction" and (
            speaker or is_to_people or not self.message.owner
        ):
            return "only the owner instructs the assistant"
        return None

    def _if_another(self, other: Message) -> str | None:
        if (other.role, other.name) == (self.message.role, self.message.name):
            return None
        return other.name or (_ASSISTANT if other.role == "assistant" else "User")


def _summarised(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Report each run of rejections in a very long message as one."""
    for _, run in groupby(findings, key=type):
        found = list(run)
        refused = [each for each in found if isinstance(each, Rejection)]
        if refused:
            whole = replace(refused[0].span, end=refused[-1].span.end)
            yield replace(max(refused, key=lambda each: each.score or 0), span=whole)
        else:
            yield from found
