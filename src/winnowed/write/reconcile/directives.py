"""Carry out "that was wrong" and "forget that". Where no target is clear, nothing happens."""

from collections.abc import Sequence

from winnowed.domain.findings import Directive, Span
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.store import memories, messages
from winnowed.text.terms import terms
from winnowed.write.reconcile import moves
from winnowed.write.reconcile.hiding import hide_turns, without_memories
from winnowed.write.reconcile.ledger import Ledger
from winnowed.write.reconcile.placing import Result
from winnowed.write.reconcile.withdrawing import flag_dependants, telling_of, withdraw

_LOOK_BACK = 12
_SURE = 0.7
"""Below this score, a directive acts only on the memories that it names."""
_SURE_OF_A_TURN, _SURE_WITH_NO_TARGET = 0.8, 0.95


def carry_out(
    ledger: Ledger, directive: Directive, named: Sequence[str], named_turns: Sequence[str] = ()
) -> Result:
    """`named` are the memories that the judge takes it to be about, and `named_turns` the turns."""
    targets = list(named)
    if directive.reach != "named" and directive.span and directive.score >= _SURE:
        targets = _within_reach(ledger, directive, directive.span)
    ledger.load(targets, sources=True)
    targets = [each for each in targets if _may_act_on(directive, ledger.get(each))]
    turns = without_memories(ledger, _turns_meant(ledger, directive, named_turns, bool(targets)))
    if not (targets or turns):
        _hide_request(ledger, directive)
        return Result("rejected", "no memory is clearly meant")
    if directive.action == "retract":
        change = ledger.begin("retract")
        for target in targets:
            moves.retract(ledger, target, directive.at, change)
            flag_dependants(ledger, target, change)
        return Result("retracts", "the speaker took it back", None, targets[0], directive.score)
    if directive.reach == "named":
        targets = _with_earlier_values(ledger, directive, targets)
    request = directive.span.message if directive.span else None
    unsaid = directive.reach in ("last", "chat")
    change = withdraw(ledger, targets, directive.at, request=request, as_if_unsaid=unsaid)
    if turns:
        hide_turns(ledger, turns, request, change)
    first = next(iter(targets), None)
    return Result("withdraws", "the speaker asked to forget it", None, first, directive.score)


def _hide_request(ledger: Ledger, directive: Directive) -> None:
    """With nothing left to forget, the request would itself tell what it names."""
    span = directive.span
    is_sure = directive.reach == "named" and directive.score >= _SURE_WITH_NO_TARGET
    if span and is_sure and directive.action == "withdraw" and _fills_its_turn(span):
        for message in without_memories(ledger, [span.message]):
            ledger.hide([message.key], ledger.begin("withdraw"))


def _fills_its_turn(span: Span) -> bool:
    return 2 * len(span.text) > len(span.message.text)


def _turns_meant(
    ledger: Ledger, directive: Directive, named: Sequence[str], has_memories: bool
) -> list[Message]:
    span = directive.span
    if directive.reach == "named" or directive.action != "withdraw" or span is None:
        return messages.by_keys(ledger.tx, named)
    # "Forget that, do it in Rust" drops a request, and asks for no erasure.
    is_plain = directive.score >= _SURE_OF_A_TURN and _fills_its_turn(span)
    is_whole_chat = directive.reach != "last"
    if not is_plain or (has_memories and not is_whole_chat):
        return []
    return _own_turns(ledger, span.message, is_whole_chat)


def _own_turns(ledger: Ledger, message: Message, is_whole_chat: bool) -> list[Message]:
    """The speaker's earlier turns, or just the last of them."""
    start = 0 if is_whole_chat else message.position - _LOOK_BACK
    earlier = messages.between(ledger.tx, message.session_id, start, message.position)
    own = [each for each in earlier if (each.role, each.name) == ("user", message.name)]
    return own if is_whole_chat else own[-1:]


def _with_earlier_values(ledger: Ledger, directive: Directive, targets: list[str]) -> list[str]:
    """ "Forget where I live" covers where I lived before."""
    asked = set(terms(directive.text))
    lineages = {
        memory.lineage
        for memory in map(ledger.peek, targets)
        if not telling_of(ledger, memory).value <= asked
    }
    versions = (each for lineage in sorted(lineages) for each in ledger.versions(lineage))
    return list(dict.fromkeys([*targets, *(v.id for v in versions if v.status != "withdrawn")]))


def _within_reach(ledger: Ledger, directive: Directive, span: Span) -> list[str]:
    message = span.message
    if directive.reach == "all" and directive.action == "withdraw":
        stored = memories.find_bare(ledger.tx)
        return list(dict.fromkeys(each.id for each in (*stored, *ledger.edited())))
    same = _from(ledger, [message.key], before=span.start)
    is_whole_chat = directive.reach == "chat"
    if same and not is_whole_chat:
        return same
    own = [each.key for each in _own_turns(ledger, message, is_whole_chat)]
    return [*_from(ledger, own), *same]


def _from(ledger: Ledger, keys: list[str], before: int | None = None) -> list[str]:
    ids = {*memories.ids_citing(ledger.tx, keys), *(each.id for each in ledger.edited())}
    ledger.load(ids, sources=True)
    return [
        memory.id
        for memory in map(ledger.get, sorted(ids))
        if memory.status == "active"
        and any(
            source.message_key in keys and (before is None or source.start < before)
            for source in memory.sources
        )
    ]


def _may_act_on(directive: Directive, memory: Memory) -> bool:
    # An old conversation that is imported late cannot take back what was said after it.
    if memory.status == "withdrawn" or memory.last_said_at > directive.at:
        return False
    if directive.action == "retract" and memory.status not in ("active", "archived"):
        return False
    return directive.speaker is None or (memory.speaker == directive.speaker and not memory.pinned)
