"""Settle a batch of findings against the stored memories."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from winnowed.domain.findings import Candidate, Directive, Finding, Rejection, Span
from winnowed.domain.ids import new_id
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate, Stage
from winnowed.store import changes
from winnowed.store.index.packing import memory_wording
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace
from winnowed.write.entities.spotting import spot
from winnowed.write.reconcile.arrivals import as_memory
from winnowed.write.reconcile.claims.claim import parse_claim
from winnowed.write.reconcile.directives import Executor
from winnowed.write.reconcile.judge.readings import Parties, Reading, parties
from winnowed.write.reconcile.judge.relations import AGREEING, Relation, Verdict
from winnowed.write.reconcile.judge.verdicts import may_bear
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.nominees import Nominator
from winnowed.write.reconcile.placing import Placer, Result
from winnowed.write.reconcile.policy import judge_for
from winnowed.write.reconcile.timeline import ALREADY_REPLACED, Arrival, Bearing, Timeline, weigh
from winnowed.write.reconcile.withdrawing import (
    echoes,
    flag_dependants,
    hide_late_replies,
    value_terms,
)

KEPT_OUT = "the speaker later asked to forget this"


def read_ahead(finding: Finding) -> Finding:
    """Do the parsing that `settle` will need, which is cached, while the encoder is still busy."""
    if isinstance(finding, Candidate):
        parse_claim(finding.statement)
        spot(finding.statement)
        memory_wording(finding.text)
    return finding


def settle(
    workspace: Workspace,
    tx: Transaction,
    findings: Sequence[Finding],
    now: datetime,
    messages: Sequence[Message] = (),
) -> list[Fate]:
    """Write what the findings change, and return the fate of each, in their order.

    `messages` are the ones that the findings came from, with the replies among them.
    """
    ledger = Ledger(tx, now)
    hide_late_replies(ledger, messages)
    acting = [each for each in findings if not isinstance(each, Rejection)]
    results = iter(_Batch(workspace, ledger, acting).settle() if acting else ())
    ledger.write()
    return [
        _fate(each, each.stage, Result("rejected", each.reason, score=each.score))
        if isinstance(each, Rejection)
        else _fate(each, "reconcile", next(results))
        for each in findings
    ]


class _Batch:
    def __init__(
        self, workspace: Workspace, ledger: Ledger, findings: Sequence[Candidate | Directive]
    ) -> None:
        self.workspace = workspace
        self.ledger = ledger
        self.findings = findings
        self.judge = judge_for(workspace)
        self.nominator = Nominator(workspace, ledger, self.judge)
        self.timeline = Timeline(ledger, self.nominator, workspace.settings)
        self.placer = Placer(ledger, self.nominator, self.judge)
        self.executor = Executor(ledger, self.nominator, self.judge)
        candidates = {at: f for at, f in enumerate(findings) if isinstance(f, Candidate)}
        self.readings = {
            at: self.judge.read(each.statement, each.vector, each.speaker)
            for at, each in candidates.items()
        }
        similar = {
            at: self.nominator.stored(self.readings[at], c.text) for at, c in candidates.items()
        }
        self.nominator.prepare(each for ids in similar.values() for each in ids)
        self.nominees = {
            at: self.nominator.shortlist(self.readings[at], similar[at]) for at in similar
        }
        ledger.load(each for ids in self.nominees.values() for each in ids)
        earliest = min((each.at for each in candidates.values()), default=None)
        self.withdrawals = changes.withdrawals_since(ledger.tx, earliest) if earliest else []

    def settle(self) -> list[Result]:
        by_message: dict[str | int, list[int]] = defaultdict(list)
        for at, finding in enumerate(self.findings):
            by_message[finding.span.message.key if finding.span else at].append(at)
        results: dict[int, Result] = {}
        for places in sorted(by_message.values(), key=lambda places: self._position(places[0])):
            results |= self._settle_message(sorted(places, key=self._position))
        return [results[at] for at in range(len(self.findings))]

    def _position(self, at: int) -> tuple[int, int]:
        span = self.findings[at].span
        return (span.message.position, span.start) if span else (0, at)

    def _settle_message(self, places: Sequence[int]) -> dict[int, Result]:
        """A retraction waits for what follows it, which may show which memory was wrong."""
        results: dict[int, Result] = {}
        waiting: dict[int, Directive] = {}
        for at in places:
            finding = self.findings[at]
            if isinstance(finding, Candidate):
                results[at] = self._settle_candidate(at, finding, correcting=bool(waiting))
            elif finding.action == "retract":
                waiting[at] = finding
            else:
                results[at] = self.executor.carry_out(finding)
        for at, directive in waiting.items():
            following = [
                result
                for place, result in results.items()
                if self._position(place) >= self._position(at)
            ]
            corrected = [each for each in following if each.outcome == "corrects"]
            spared = {each.memory_id for each in following}
            results[at] = (
                replace(corrected[0], outcome="retracts", memory_id=None)
                if corrected
                else self.executor.carry_out(directive, spared=spared)
            )
        return results

    def _settle_candidate(self, at: int, candidate: Candidate, *, correcting: bool) -> Result:
        workspace, reading = self.workspace, self.readings[at]
        memory = as_memory(candidate, reading, workspace.scope, workspace.settings, self.ledger.now)
        arrival = Arrival(candidate, memory, reading)
        resolved = [candidate.resolves.memory_id] if candidate.resolves else []
        fresh = self.nominator.shortlist(reading, self.nominator.fresh(reading))
        ids = [*self.nominees[at], *fresh, *resolved]
        bearings = (
            weigh(arrival, self.nominator.readings(ids), self.ledger, self.judge) if ids else []
        )
        if kept_out := self._keep_out(arrival, bearings):
            return kept_out
        if correcting or resolved:
            bearings = [_as_told(arrival, each, correcting) for each in bearings]
        result = self.placer.place(arrival, self.timeline.locate(arrival, bearings))
        if result.outcome == "corrects" and result.target_id:
            flag_dependants(self.ledger, self.nominator, result.target_id, self.ledger.last_change)
        return result

    def _keep_out(self, arrival: Arrival, bearings: Sequence[Bearing]) -> Result | None:
        """Refuse a statement from before the speaker asked to forget it."""
        memory = arrival.memory
        later = [
            each
            for each in (*self.withdrawals, *self.ledger.withdrawals)
            if each.at > memory.said_at
        ]
        if not later:
            return None
        readings: list[Reading] = [arrival.reading] + [
            each.reading
            for each in bearings
            if each.memory.status == "withdrawn" and each.verdict.relation in AGREEING
        ]
        fingerprints = {reading.claim.fingerprint(reading.speaker) for reading in readings}
        for withdrawal in later:
            seen = self.workspace.scope.sees(withdrawal.agent_id, withdrawal.project)
            if seen and withdrawal.fingerprint in fingerprints:
                said = [arrival.candidate.span.message] if arrival.candidate.span else []
                terms = value_terms(arrival.reading.claim, memory.attribute)
                keys = [*(message.key for message in said), *echoes(self.ledger, said, terms)]
                self.ledger.hide(keys, withdrawal.change_id)
                return Result("rejected", KEPT_OUT)
        return None


def _as_told(arrival: Arrival, bearing: Bearing, correcting: bool) -> Bearing:
    """Apply what the speaker, or an LLM, said of how the statement bears on a memory."""
    verdict, resolves = bearing.verdict, arrival.candidate.resolves
    is_named = resolves is not None and resolves.memory_id == bearing.memory.id
    if verdict.relation in AGREEING:
        return bearing
    pair = (bearing.reading, arrival.reading)
    if is_named and (parties(*pair) is Parties.DIFFERENT or not may_bear(*pair)):
        verdict = Verdict("uncertain", 0.5, "the model links statements about different subjects")
    elif not arrival.follows(bearing.memory):
        verdict = ALREADY_REPLACED if is_named else verdict
    elif resolves and is_named:
        relation: Relation = "corrects" if resolves.action == "retract" else "changes"
        verdict = Verdict(relation, 1.0, "the model found that it replaces this")
    elif correcting and verdict.relation != "unrelated":
        verdict = Verdict("corrects", verdict.score, "corrects an earlier statement")
    return replace(bearing, verdict=verdict)


def _fate(finding: Finding, stage: Stage, result: Result) -> Fate:
    span: Span | None = finding.span
    if isinstance(finding, Candidate):
        text, at = finding.text, finding.at
    else:
        text, at = finding.span.text, finding.span.message.at
    # The record of a request to forget must not be the one place that keeps the words.
    is_withdrawn = result.outcome == "withdraws" or result.reason == KEPT_OUT
    return Fate(
        id=new_id("dec"),
        text="" if is_withdrawn else text,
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
