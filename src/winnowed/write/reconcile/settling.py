"""Settle a batch of findings against the stored memories, under the user's lock."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from winnowed.domain.findings import Candidate, Directive, Finding, Rejection, Span
from winnowed.domain.ids import new_id
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate, Stage
from winnowed.store import changes
from winnowed.store.transaction import Transaction
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.reconcile.briefing import Briefing, Key
from winnowed.write.reconcile.directives import carry_out
from winnowed.write.reconcile.drafting import as_memory
from winnowed.write.reconcile.hiding import Telling, echoes, hide_late_replies
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.nominees import may_meet
from winnowed.write.reconcile.placing import Placer, Result
from winnowed.write.reconcile.timeline import ALREADY_REPLACED, Arrival, Bearing, Timeline
from winnowed.write.reconcile.verdicts import AGREEING, REPLACING, Verdict
from winnowed.write.reconcile.withdrawing import (
    fingerprints_of,
    flag_dependants,
)

KEPT_OUT = "the speaker later asked to forget this"
_UNRELATED = Verdict("unrelated", 0.0, "nothing in common")
_STORED_AT_ONCE = "stored at the same moment by another writer, and not compared"


def settle(
    workspace: Workspace,
    tx: Transaction,
    briefing: Briefing,
    now: datetime,
    messages: Sequence[Message] = (),
) -> list[Fate]:
    """Write what the findings change, and return the fate of each, in their order.

    Call it within `briefing.commit`.
    `messages` are the ones that the findings came from, with the replies among them.
    """
    ledger = Ledger(tx, now)
    hide_late_replies(ledger, messages)
    results = Batch(workspace, ledger, briefing).settle()
    ledger.write()
    return [
        fate_of(each, each.stage, Result("rejected", each.reason, score=each.score))
        if isinstance(each, Rejection)
        else fate_of(each, "reconcile", results[at])
        for at, each in enumerate(briefing.findings)
    ]


class Batch:
    def __init__(self, workspace: Workspace, ledger: Ledger, briefing: Briefing) -> None:
        self.workspace = workspace
        self.ledger = ledger
        self.briefing = briefing
        self.timeline = Timeline(ledger, workspace.settings)
        self.results: dict[int, Result] = {}
        ledger.load(
            key for each in briefing.verdicts.values() for key in each if isinstance(key, str)
        )
        earliest = min((f.at for f in briefing.findings if isinstance(f, Candidate)), default=None)
        self.withdrawals = changes.withdrawals_since(ledger.tx, earliest) if earliest else []

    def settle(self) -> dict[int, Result]:
        by_message: dict[str | int, dict[int, Candidate | Directive]] = defaultdict(dict)
        for at, finding in enumerate(self.briefing.findings):
            if not isinstance(finding, Rejection):
                by_message[finding.span.message.key if finding.span else at][at] = finding
        for findings in by_message.values():
            self._settle_message(findings)
        for at, late in self.briefing.unjudged.items():
            self._queue_unjudged(at, late)
        return self.results

    def _queue_unjudged(self, at: int, late: Sequence[str]) -> None:
        """Both stay, whatever the setting for conflicts, and a person is asked."""
        held = {key: self.ledger.peek(id) for key, id in self._held_by([at, *late]).items()}
        if own := held.pop(at, None):
            for other in held.values():
                if own.status == other.status == "active" and own.id != other.id:
                    old, new = sorted((other, own), key=lambda each: each.said_at)
                    self.ledger.queue(old.id, new.id, _STORED_AT_ONCE, 0.5)

    def _settle_message(self, findings: dict[int, Candidate | Directive]) -> None:
        """A retraction waits for what follows it, which may show which memory was wrong."""
        waiting: dict[int, Directive] = {}
        for at, finding in findings.items():
            if isinstance(finding, Candidate):
                self.results[at] = self._settle_candidate(at, finding, correcting=bool(waiting))
            elif finding.action == "retract":
                waiting[at] = finding
            else:
                turns = self.briefing.turns.get(at, ())
                self.results[at] = carry_out(self.ledger, finding, self._named(at), turns)
        for at, directive in waiting.items():
            following = [
                self.results[place] for place in findings.keys() - waiting.keys() if place > at
            ]
            corrected = [each for each in following if each.outcome == "corrects"]
            self.results[at] = (
                replace(corrected[0], outcome="retracts", memory_id=None)
                if corrected
                else carry_out(self.ledger, directive, self._named(at))
            )

    def _named(self, at: int) -> list[str]:
        return list(dict.fromkeys(self._held_by(self.briefing.named.get(at, ())).values()))

    def _held_by(self, keys: Iterable[Key]) -> dict[Key, str]:
        """The memories that these still are, and that this scope sees."""
        ids = {key: key if isinstance(key, str) else self.results[key].memory_id for key in keys}
        self.ledger.load(filter(None, ids.values()))
        found = {key: self.ledger.peek(id) for key, id in ids.items() if id and id in self.ledger}
        sees = self.workspace.scope.sees
        return {key: each.id for key, each in found.items() if sees(each.agent_id, each.project)}

    def _settle_candidate(self, at: int, candidate: Candidate, *, correcting: bool) -> Result:
        workspace = self.workspace
        memory = as_memory(candidate, workspace.scope, workspace.settings, self.ledger.now)
        arrival = Arrival(candidate, memory)
        resolved: dict[Key, Verdict] = {each.memory_id: _UNRELATED for each in candidate.resolves}
        verdicts = {**resolved, **self.briefing.verdicts[at]}
        held = sorted(
            self._held_by(verdicts).items(), key=lambda e: verdicts[e[0]].relation != "unrelated"
        )
        bearings = list(
            {id: Bearing(self.ledger.peek(id), verdicts[key]) for key, id in held}.values()
        )
        if kept_out := self._keep_out(arrival, bearings):
            return kept_out
        if correcting or resolved or candidate.weighed:
            bearings = [_as_told(arrival, each, correcting) for each in bearings]
        result = Placer(self.ledger).place(arrival, self.timeline.locate(arrival, bearings))
        if result.outcome == "corrects" and result.target_id:
            flag_dependants(self.ledger, result.target_id, self.ledger.last_change)
        return result

    def _keep_out(self, arrival: Arrival, bearings: Sequence[Bearing]) -> Result | None:
        """Refuse a statement from before the speaker asked to forget it."""
        memory, candidate = arrival.memory, arrival.candidate
        later = [
            each
            for each in (*self.withdrawals, *self.ledger.withdrawals)
            if each.at > memory.said_at
        ]
        if not later:
            return None
        statements = [candidate.statement] + [
            self.ledger.statement(each.memory.id)
            for each in bearings
            if each.memory.status == "withdrawn" and each.verdict.relation in AGREEING
        ]
        fingerprints = {
            mark for each in statements for mark in fingerprints_of(terms(each), memory.speaker)
        }
        for withdrawal in later:
            seen = self.workspace.scope.sees(withdrawal.agent_id, withdrawal.project)
            if seen and withdrawal.fingerprint in fingerprints:
                said = [candidate.span.message] if candidate.span else []
                repeated = echoes(self.ledger, said, Telling.of(candidate.statement, memory))
                self.ledger.hide([*(each.key for each in said), *repeated], withdrawal.change_id)
                return Result("rejected", KEPT_OUT)
        return None


def _as_told(arrival: Arrival, bearing: Bearing, correcting: bool) -> Bearing:
    """Apply what the speaker, or an LLM, said of how the statement bears on a memory."""
    verdict, candidate, old = bearing.verdict, arrival.candidate, bearing.memory
    named = (each for each in candidate.resolves if each.memory_id == old.id)
    how, rest = next(((each.how, each.rest) for each in named), (None, None))
    if verdict.relation in AGREEING and (how is None or verdict.score == 1):
        return bearing
    if how and (how == "uncertain" or not may_meet(old, arrival.memory)):
        verdict = Verdict("uncertain", 0.5, "the model links statements about different subjects")
    elif not arrival.follows(old):
        verdict = ALREADY_REPLACED if how else verdict
    elif how:
        verdict = Verdict(how, 1.0, "the model found that it replaces this", rest)
    elif old.id in candidate.weighed:
        verdict = Verdict("unrelated", verdict.score, "the model found that both hold")
    elif correcting and verdict.relation in (*REPLACING, "uncertain"):
        verdict = replace(verdict, relation="corrects", reason="corrects an earlier statement")
    return replace(bearing, verdict=verdict)


def fate_of(finding: Finding, stage: Stage, result: Result) -> Fate:
    span: Span | None = finding.span
    if isinstance(finding, Rejection):
        text, at = finding.span.text, finding.span.message.at
    else:
        text, at = finding.text, finding.at
    # The record of a request to forget must not be the one place that keeps the words.
    asks_to_forget = isinstance(finding, Directive) and finding.action == "withdraw"
    return Fate(
        id=new_id("dec"),
        text="" if asks_to_forget or result.reason == KEPT_OUT else text,
        stage=stage,
        outcome=result.outcome,
        reason=result.reason,
        at=at,
        score=result.score,
        memory_id=result.memory_id,
        target_id=result.target_id,
        session_id=span.message.session_id if span else None,
        message_key=span.message.key if span else None,
        start=span.start if span else 0,
        end=span.end if span else 0,
    )
