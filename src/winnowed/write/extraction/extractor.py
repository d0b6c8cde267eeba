"""The local extractor: cheap checks, then the gate, then statements that stand alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from winnowed.config import SECOND_PASS_FLOOR
from winnowed.domain.findings import Candidate, Directive, Finding, Rejection, Span, Vector
from winnowed.domain.messages import Message
from winnowed.models.encoder import Encoder, Encoding
from winnowed.text.dates import date_statement
from winnowed.workspace import Workspace
from winnowed.write.extraction.candidates import candidate_of
from winnowed.write.extraction.clauses import Clause, is_musing, is_request
from winnowed.write.extraction.completions import completion_of
from winnowed.write.extraction.directives import announces_privacy, directive_in
from winnowed.write.extraction.drafts import Draft, draft_statements, placed
from winnowed.write.extraction.frames import framed
from winnowed.write.extraction.gate import Gate, Verdict, gate_for
from winnowed.write.extraction.labels import REASONS, Label
from winnowed.write.extraction.leaning import Setting
from winnowed.write.extraction.reading import Reading, read, read_whole
from winnowed.write.extraction.scenes import played
from winnowed.write.extraction.turns import Turn, turns
from winnowed.write.extraction.wording import tags_of, tidy

_ROLES = {
    "assistant": "the assistant's own words",
    "tool": "tool output",
    "system": "a system prompt",
}
_MOST_ITEMISED = 100


def extract_findings(
    workspace: Workspace,
    messages: Sequence[Message],
    encodings: Mapping[str, Encoding],
    earlier: Sequence[Message],
) -> Iterator[Finding]:
    """Find the candidates, directives and rejections in consecutive messages of one session.

    `encodings` is keyed by message key, and `earlier` holds the turns before the first message.
    """
    settings, encoder = workspace.settings, workspace.encoder
    extractor = Extractor(
        encoder, gate_for(encoder.name), settings.threshold, settings.profile == "research"
    )
    return extractor.findings(messages, encodings, earlier)


def describe_statement(workspace: Workspace, text: str, at: datetime) -> Candidate:
    """Type, tag and date a statement that is to be stored as it is."""
    encoding = workspace.encoder.encode([text])[0]
    (verdict,) = gate_for(workspace.encoder.name).judge(read_whole(text), encoding)
    return Candidate(
        text=text,
        statement=text,
        type=verdict.type,
        category=verdict.category,
        vector=encoding.pool(),
        at=at,
        timing=date_statement(text, at),
        tags=tags_of(text, verdict.category),
    )


def score_text(workspace: Workspace, text: str) -> float:
    """The gate on its own: the best score of any clause of a text, from 0 to 1."""
    reading = read(text)
    if not reading.clauses:
        return 0.0
    encoding = workspace.encoder.encode([reading.text])[0]
    verdicts = gate_for(workspace.encoder.name).judge(reading, encoding)
    frames = framed(reading, verdicts)
    return max(0.0 if at in frames else verdict.score for at, verdict in enumerate(verdicts))


@dataclass(frozen=True, slots=True)
class Extractor:
    encoder: Encoder
    gate: Gate
    threshold: float
    second_pass: bool = False
    """Read each near miss again on its own, away from the request or chatter around it."""

    def findings(
        self,
        messages: Sequence[Message],
        encodings: Mapping[str, Encoding],
        earlier: Sequence[Message] = (),
    ) -> Iterator[Finding]:
        off_the_record: set[str] = set()
        for turn in turns(messages, earlier, off_the_record):
            found = self._of_turn(turn, encodings.get(turn.message.key))
            if any(isinstance(each, Directive) and each.action == "private" for each in found):
                off_the_record.add(turn.message.key)
            found.sort(key=lambda each: each.span.start if each.span else 0)
            yield from found if len(found) <= _MOST_ITEMISED else _summarised(found)

    def _of_turn(self, turn: Turn, encoding: Encoding | None) -> list[Finding]:
        message = turn.message
        whole = Span(message, 0, len(message.text))
        if message.role != "user":
            return [Rejection(whole, "screen", _ROLES[message.role])]
        if announces_privacy(message.text):
            return [Rejection(whole, "screen", "says that the next turn is off the record")]
        if turn.follows(announces_privacy):
            return [Directive("private", whole, (encoding or self._encode(message.text)).pool())]
        if turn.is_announced_paste:
            return [Rejection(whole, "screen", REASONS[Label.QUOTED])]
        reading = read(message.text)
        findings: list[Finding] = [
            Rejection(Span(message, region.start, region.end), "screen", str(region.foreign))
            for region in reading.screened
        ]
        if reading.clauses:
            if encoding is None or reading.needs_own_encoding:
                encoding = self._encode(reading.text)
            findings += self._of_clauses(turn, reading, encoding)
        return findings

    def _of_clauses(self, turn: Turn, reading: Reading, encoding: Encoding) -> Iterator[Finding]:
        verdicts = self._judge(reading, encoding, turn.setting)
        in_role = played(reading, turn.playing)
        frames = framed(reading, verdicts, turn.writing_fiction)
        completed = None if in_role else self._complete(turn, reading)
        kept: list[int] = []
        hosts: set[int] = set()
        for index, (clause, verdict) in enumerate(zip(reading.clauses, verdicts, strict=True)):
            span = Span(turn.message, clause.start, clause.end)
            passes = verdict.score >= self.threshold
            if clause.host is not None:
                if passes and clause.host in hosts:
                    kept.append(index)
            elif completed and completed.span.start <= clause.start < completed.span.end:
                continue
            elif index in in_role:
                yield Rejection(span, "screen", "said in a role-play")
            elif index in frames:
                yield Rejection(span, "gate", REASONS[frames[index]], 0.0)
            elif directive := directive_in(clause.text, verdict, verdicts):
                yield Directive(
                    directive[0], span, encoding.pool(span.start, span.end), directive[1]
                )
            elif passes:
                kept.append(index)
                if is_request(clause.text) or _only_brings_up(reading.clauses, index):
                    hosts.add(index)
            else:
                yield Rejection(span, "gate", REASONS[verdict.otherwise], verdict.score)
                if not verdict.is_borrowed:
                    hosts.add(index)
        # What was lifted out of a request stands in for it.
        replaced = {reading.clauses[index].host for index in kept}
        kept = [index for index in kept if index not in replaced]
        drafts = draft_statements(turn, reading.clauses, verdicts, kept)
        for draft in (completed, *drafts) if completed else drafts:
            yield candidate_of(draft, turn, encoding) if isinstance(draft, Draft) else draft

    def _encode(self, text: str) -> Encoding:
        return self.encoder.encode([text])[0]

    def _judge(self, reading: Reading, encoding: Encoding, setting: Setting) -> list[Verdict]:
        verdicts = self.gate.judge(reading, encoding, setting)
        for index, clause in enumerate(reading.clauses if self.second_pass else ()):
            first = verdicts[index]
            near_miss = SECOND_PASS_FLOOR <= first.score < self.threshold
            if near_miss and clause.host is None and not first.is_borrowed:
                second, _ = self._judge_alone(tidy(clause.text))
                verdicts[index] = max(first, second, key=lambda verdict: verdict.score)
        return verdicts

    def _judge_alone(self, statement: str) -> tuple[Verdict, Vector]:
        encoding = self._encode(statement)
        return self.gate.judge(read_whole(statement), encoding)[0], encoding.pool()

    def _complete(self, turn: Turn, reading: Reading) -> Draft | None:
        """The statement that a short answer or a repair makes, if it is worth keeping."""
        found = completion_of(turn, reading)
        if found is None:
            return None
        verdict, vector = self._judge_alone(found.statement)
        if verdict.score < self.threshold:
            return None
        statement = f"Correction: {found.statement}" if found.corrects else found.statement
        draft = Draft(statement, found.span, verdict, found.context, not found.corrects, vector)
        return draft if found.corrects else placed(draft, turn)


def _only_brings_up(clauses: Sequence[Clause], index: int) -> bool:
    """Whether a clause is a musing that says little beyond the statements lifted out of it."""
    host = clauses[index]
    if not is_musing(host.text):
        return False
    lifted = sum(clause.end - clause.start for clause in clauses if clause.host == index)
    return 2 * lifted > host.end - host.start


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
