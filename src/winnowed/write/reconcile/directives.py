"""Carry out "that was wrong" and "forget that". Where no target is clear, nothing happens."""

from collections.abc import Set
from dataclasses import dataclass

from winnowed.domain.entities import OWNER
from winnowed.domain.findings import Directive
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.store import memories, messages
from winnowed.write.reconcile.judge.readings import Reading
from winnowed.write.reconcile.judge.verdicts import Judge
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.nominees import Nominator
from winnowed.write.reconcile.placing import Result
from winnowed.write.reconcile.targets import (
    Request,
    attributes_asked,
    best_matches,
    covered,
    names_value,
    only_match,
    parse_request,
    quotes,
)
from winnowed.write.reconcile.withdrawing import retract_with_dependants, withdraw

_NOMINEES = 40
_LOOK_BACK = 12
_LEAD_IN = 160
"""In characters."""
_ACKNOWLEDGEMENT = 60
"""In characters. A longer reply may hold a list of its own for "the first one" to point at."""
_SURE = 0.5
"""Below this score, a directive must name a memory in full or point back in so many words."""


@dataclass(frozen=True, slots=True)
class Executor:
    ledger: Ledger
    nominator: Nominator
    judge: Judge

    def carry_out(self, directive: Directive, spared: Set[str | None] = frozenset()) -> Result:
        """`spared` are the memories stated after it in the same message."""
        message = directive.span.message
        if message.role != "user" or not (message.owner or message.name):
            return Result("rejected", "only the owner or a named speaker can take a memory back")
        text = self._wording(directive)
        request = parse_request(text)
        asked = self.judge.read(text, directive.vector, _speaker(message))
        known = self._named(directive, text, request, asked) if request.topic else {}
        known = {each: reading for each, reading in known.items() if each not in spared}
        targets = self._best(directive, request, asked, known)
        is_sure = directive.score >= _SURE
        if not is_sure:
            targets = [each for each in targets if request.topic <= covered(known[each])]
        pointed = not targets and (not request.topic or (request.is_vague and is_sure))
        if request.reach == "everything" and is_sure and directive.action == "withdraw":
            targets, pointed = self._everything(), False
        elif request.place is not None:
            targets = self._picked(directive, request.place)
        # "Correction: …" introduces a statement, and by itself takes nothing back.
        elif pointed and (request.points_back or (is_sure and not spared)):
            targets = self._pointed_at(directive, request)
        if not targets and is_sure and directive.action == "retract":
            targets = only_match(request, known)
        self.ledger.load(targets, sources=True)
        targets = [each for each in targets if _may_act_on(directive, self.ledger.get(each))]
        if not targets or request.reach == "nothing":
            return Result("rejected", "no memory is clearly meant")
        if directive.action == "retract":
            change = self.ledger.begin("retract")
            for target in targets:
                retract_with_dependants(self.ledger, self.nominator, target, message.at, change)
            return Result("retracts", "the speaker took it back", None, targets[0], directive.score)
        if not pointed and request.topic:
            targets = self._with_earlier_values(request, targets, known)
        withdraw(self.ledger, targets, message.at, request=message, as_if_unsaid=pointed)
        return Result(
            "withdraws", "the speaker asked to forget it", None, targets[0], directive.score
        )

    def _wording(self, directive: Directive) -> str:
        """ "I said the wedding is in Porto. That was wrong." names its topic before it asks."""
        span = directive.span
        before = span.message.text[max(0, span.start - _LEAD_IN) : span.start]
        is_bare = not parse_request(span.text).topic
        return f"{before} {span.text}" if is_bare and quotes(before) else span.text

    def _best(
        self, directive: Directive, request: Request, asked: Reading, known: dict[str, Reading]
    ) -> list[str]:
        """ "I shouldn't have told you my salary" goes along with the memory that it names."""
        message = directive.span.message
        explaining = [
            each
            for each in self._from([message.key], before=directive.span.start)
            if each in known and quotes(self.ledger.peek(each).text)
        ]
        others = {each: reading for each, reading in known.items() if each not in explaining}
        named = best_matches(request, asked, others)
        return [*named, *explaining] if named else best_matches(request, asked, known)

    def _named(
        self, directive: Directive, text: str, request: Request, asked: Reading
    ) -> dict[str, Reading]:
        message = directive.span.message
        ids = self.nominator.stored(asked, text, _NOMINEES)
        ids += self.nominator.fresh(asked, _NOMINEES)
        for attribute in attributes_asked(request):
            ids += self.nominator.on_attribute(_speaker(message) or OWNER, attribute)
        readings = self.nominator.readings(ids)
        return {
            memory_id: reading
            for memory_id, reading in readings.items()
            if _may_act_on(directive, self.ledger.peek(memory_id))
        }

    def _with_earlier_values(
        self, request: Request, targets: list[str], known: dict[str, Reading]
    ) -> list[str]:
        """ "Forget where I live" covers where I lived before."""
        lineages = {
            self.ledger.peek(each).lineage
            for each in targets
            if not names_value(request, known[each])
        }
        versions = (each for lineage in sorted(lineages) for each in self.ledger.versions(lineage))
        return list(dict.fromkeys([*targets, *(v.id for v in versions if v.status != "withdrawn")]))

    def _everything(self) -> list[str]:
        stored = memories.find_bare(self.ledger.tx)
        return list(dict.fromkeys(each.id for each in (*stored, *self.ledger.edited())))

    def _pointed_at(self, directive: Directive, request: Request) -> list[str]:
        """The memories from earlier in this message, or else from the speaker's last one."""
        message, tx = directive.span.message, self.ledger.tx
        if same := self._from([message.key], before=directive.span.start):
            return same
        start = 0 if request.reach == "session" else message.position - _LOOK_BACK
        earlier = messages.between(tx, message.session_id, start, message.position)
        own = [
            each for each in earlier if each.role == "user" and _speaker(each) == _speaker(message)
        ]
        return self._from([each.key for each in (own if request.reach == "session" else own[-1:])])

    def _picked(self, directive: Directive, place: int) -> list[str]:
        """One of the memories from earlier in this message, or from the speaker's last turn."""
        message = directive.span.message
        keys = [message.key]
        said = self._from(keys, before=directive.span.start)
        if not said:
            keys = self._last_turn(message)
            said = self._from(keys)
        if len(said) < max(2, place + 1):
            return []

        def position(memory_id: str) -> tuple[int, int]:
            sources = self.ledger.get(memory_id).sources
            return max(
                (keys.index(s.message_key), s.start) for s in sources if s.message_key in keys
            )

        return [sorted(said, key=position)[place]]

    def _last_turn(self, message: Message) -> list[str]:
        """The keys of the speaker's last run of messages, if it was no more than acknowledged."""
        start, keys = message.position - _LOOK_BACK, list[str]()
        earlier = messages.between(self.ledger.tx, message.session_id, start, message.position)
        for each in reversed(earlier):
            if each.role == "user" and _speaker(each) == _speaker(message):
                keys.insert(0, each.key)
            elif keys or len(each.text) > _ACKNOWLEDGEMENT:
                break
        return keys

    def _from(self, keys: list[str], before: int | None = None) -> list[str]:
        ids = {*memories.ids_citing(self.ledger.tx, keys), *(m.id for m in self.ledger.edited())}
        self.ledger.load(ids, sources=True)
        return [
            memory.id
            for memory in map(self.ledger.get, sorted(ids))
            if memory.status == "active"
            and any(
                s.message_key in keys and (before is None or s.start < before)
                for s in memory.sources
            )
        ]


def _speaker(message: Message) -> str | None:
    return None if message.owner else message.name


def _may_act_on(directive: Directive, memory: Memory) -> bool:
    message = directive.span.message
    # An old conversation that is imported late cannot take back what was said after it.
    if memory.status == "withdrawn" or memory.last_said_at > message.at:
        return False
    if directive.action == "retract" and memory.status not in ("active", "archived"):
        return False
    return message.owner or (memory.speaker == message.name and not memory.pinned)
