"""The slow half of reconciling, which needs no lock: nominate, and ask the judge."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

import numpy as np

from winnowed.domain.findings import Candidate, Directive, Finding, Vector
from winnowed.domain.time import utc_now
from winnowed.locks import ModelUnderLockError
from winnowed.store import changes, memories
from winnowed.store.index.arrays import best
from winnowed.store.transaction import Transaction
from winnowed.workspace import MOST_TRIES, Workspace
from winnowed.write.extraction import describe
from winnowed.write.reconcile import nominees
from winnowed.write.reconcile.named_turns import named_turns
from winnowed.write.reconcile.odds import Claim, Claims, worth_judging
from winnowed.write.reconcile.verdicts import SAME, Comparer, Verdict, same_words

R = TypeVar("R")
Key = str | int
"""A stored memory's id, or the place of an earlier candidate among the findings."""
_NAMED, _MAY_TELL_OF_A_CHANGE = 0.5, 0.5


@dataclass(frozen=True, slots=True, eq=False)
class _Rival:
    key: Key
    claim: Claim
    speaker: str | None
    subject: str | None
    at: datetime


class Briefing:
    """For each finding, by its place: how it bears on memories, or which of them it names."""

    def __init__(
        self, workspace: Workspace, findings: Sequence[Finding], without: Container[str] = ()
    ) -> None:
        """`without` are the memories that these findings are, in their old words."""
        self.findings, self._without = findings, without
        self.verdicts: dict[int, dict[Key, Verdict]] = {}
        self.named: dict[int, list[Key]] = {}
        self.turns: dict[int, list[str]] = {}
        self.unjudged: dict[int, list[str]] = {}
        """Memories that other writers stored too late for the judge."""
        self._workspace, self._rehearsals = workspace, 0
        self._comparer = Comparer(workspace)
        self._candidates = {at: f for at, f in enumerate(findings) if isinstance(f, Candidate)}
        self._directives = {
            at: each
            for at, each in enumerate(findings)
            if isinstance(each, Directive) and each.action != "private" and each.reach == "named"
        }
        self._claims = {at: Claim.of(each) for at, each in self._candidates.items()}
        self._places = list(self._candidates)
        self._topics = np.array([each.topic for each in self._candidates.values()])
        self._read: dict[str, Vector] = {}
        self._weighed: set[str] = set()
        self._seen: tuple[object, int] | None = None

    def commit(self, work: Callable[[Transaction], R]) -> R:
        """Do `work` in a write that begins with the verdicts up to date."""

        def checked(tx: Transaction) -> R:
            try:
                self._catch_up(tx)
            except ModelUnderLockError:
                if self._rehearsals < MOST_TRIES:
                    raise
                self._leave_unjudged(tx)
            return work(tx)

        return self._workspace.commit(checked, self.rehearse)

    def rehearse(self, tx: Transaction) -> None:
        self._rehearsals += 1
        self._catch_up(tx)

    def _catch_up(self, tx: Transaction) -> None:
        """This asks the models nothing new, unless another writer has stored something related."""
        if self._candidates or self._directives:
            topics = self._workspace.index(tx).topics
            if self._seen != (present := (topics, len(topics.rows))):
                self._weigh(tx)
                self._seen = present

    def _leave_unjudged(self, tx: Transaction) -> None:
        """The verdicts so far stand. Of the later memories, only a repeat can be told."""
        for at, near in self._near(tx).items():
            late = memories.gists(tx, near.keys() - self._weighed)
            for row in late:
                candidate = self._candidates[at]
                if row.id in self._without or not nominees.may_meet(row, candidate):
                    continue
                if same_words(row.wording, candidate.statement):
                    self.verdicts[at][row.id] = SAME
                else:
                    self.unjudged.setdefault(at, []).append(row.id)

    def _near(self, tx: Transaction) -> dict[int, dict[str, Vector | None]]:
        index, scope = self._workspace.index(tx), self._workspace.scope
        earliest = min((each.at for each in self._candidates.values()), default=None)
        withdrawn = bool(earliest and changes.withdrawals_since(tx, earliest))
        return {
            at: nominees.stored_near(index, scope, each, withdrawn)
            for at, each in self._candidates.items()
        }

    def _weigh(self, tx: Transaction) -> None:
        near = self._near(tx)
        stored = self._rivals(
            tx, {id: topic for each in near.values() for id, topic in each.items()}
        )
        pairs = {
            (at, rival.key): self._pair(rival, at)
            for at, ids in near.items()
            for rival in self._chosen(at, [stored[id] for id in ids if id in stored])
        }
        verdicts = self._comparer.verdicts(list(pairs.values()))
        self.verdicts, self._weighed = {at: {} for at in self._candidates}, set(stored)
        for (at, key), verdict in zip(pairs, verdicts, strict=True):
            self.verdicts[at][key] = verdict
        self.named = {at: self._named_by(tx, at, each) for at, each in self._directives.items()}
        self.turns = {
            at: named_turns(self._workspace, tx, self._comparer, each)
            for at, each in self._directives.items()
        }

    def _rivals(self, tx: Transaction, topics: dict[str, Vector | None]) -> dict[str, _Rival]:
        rows = memories.gists(tx, (id for id in topics if id not in self._without))
        statements = {row.id: row.wording for row in rows}
        self._read_topics([statements[id] for id in statements if topics[id] is None])
        return {
            row.id: _Rival(
                row.id,
                Claim(
                    statements[row.id],
                    self._read[statements[row.id]] if (topic := topics[row.id]) is None else topic,
                    row.attribute,
                    row.form,
                    row.speaker,
                    _MAY_TELL_OF_A_CHANGE,
                ),
                row.speaker,
                row.subject,
                row.said_at,
            )
            for row in rows
        }

    def _read_topics(self, texts: Sequence[str]) -> None:
        if unread := [text for text in dict.fromkeys(texts) if text not in self._read]:
            described = describe(self._workspace, unread, utc_now())
            self._read |= {each.text: each.topic for each, _ in described}

    def _earlier(self, at: int, topic: Vector, limit: int) -> Iterator[_Rival]:
        count = int(np.searchsorted(self._places, at))
        # Among equals, such as repeats, the later is the one that still stands.
        cosines = self._topics[:count] @ topic + 1e-6 * np.arange(count) if count else np.zeros(0)
        for place in (self._places[each] for each in best(cosines, limit)):
            other = self._candidates[place]
            yield _Rival(place, self._claims[place], other.speaker, other.subject, other.at)

    def _chosen(self, at: int, stored: Sequence[_Rival]) -> list[_Rival]:
        candidate = self._candidates[at]
        rivals = [*self._earlier(at, candidate.topic, nominees.SHORTLIST), *stored]
        rivals = [each for each in rivals if nominees.may_meet(each, candidate)]
        twins = [each for each in rivals if same_words(each.claim.statement, candidate.statement)]
        judged = [
            e for e in rivals if e not in twins and e.claim.topic.any() and candidate.topic.any()
        ]
        chosen = worth_judging([self._pair(each, at) for each in judged])
        return [*twins, *(judged[each] for each in chosen)]

    def _pair(self, rival: _Rival, at: int) -> Claims:
        pair = rival.claim, self._claims[at]
        return pair if rival.at <= self._candidates[at].at else (pair[1], pair[0])

    def _named_by(self, tx: Transaction, at: int, directive: Directive) -> list[Key]:
        self._read_topics([directive.text])
        topic, workspace = self._read[directive.text], self._workspace
        ids = nominees.stored_named(workspace.index(tx), workspace.scope, directive, topic)
        ids = [id for id in ids if id not in self._without]
        told: dict[Key, str] = {r.id: r.wording for r in memories.gists(tx, ids)}
        earlier = sorted(
            (place for place in self._places if place < at),
            key=lambda place: -float(self._candidates[place].vector @ directive.vector),
        )
        told |= {
            place: self._candidates[place].statement for place in earlier[: 2 * nominees.SHORTLIST]
        }
        judged = self._comparer.judgements([(each, directive.text) for each in told.values()])
        chances = {
            key: each.of("names", "corrects", "ends")
            for key, each in zip(told, judged, strict=True)
        }
        return sorted(
            (key for key in told if chances[key] >= _NAMED), key=lambda key: -chances[key]
        )


def brief(
    workspace: Workspace, findings: Sequence[Finding], without: Container[str] = ()
) -> Briefing:
    briefing = Briefing(workspace, findings, without)
    with workspace.read() as tx:
        briefing.rehearse(tx)
    return briefing
