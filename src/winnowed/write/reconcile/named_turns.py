"""The turns that a request to forget is about. A question leaves no memory, yet is recalled."""

import numpy as np

from winnowed.domain.findings import Directive
from winnowed.domain.messages import Message
from winnowed.store import messages
from winnowed.store.index.arrays import best
from winnowed.store.index.layout import MESSAGE, Flag, term_key
from winnowed.store.transaction import Transaction
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.reconcile.verdicts import Comparer

_MOST, _LOOK_BACK, _LONGEST_TURN = 8, 12, 400
_SURE = 0.85


def named_turns(
    workspace: Workspace, tx: Transaction, comparer: Comparer, directive: Directive
) -> list[str]:
    """The keys of short, earlier turns of the same speaker's."""
    if directive.action != "withdraw" or directive.speaker:
        return []
    words = set(terms(directive.text))
    near = messages.by_keys(tx, _sharing_rare_words(workspace, tx, words))
    if request := directive.span and directive.span.message:
        near = [m for m in near if m.session_id != request.session_id or _precedes(m, request)]
        # Those of the same call are not in the index yet.
        start = request.position - _LOOK_BACK
        near += messages.between(tx, request.session_id, start, request.position)
    turns = {
        each.key: each.text
        for each in near
        if each.role == "user" and each.owner and each.visibility == "visible"
        if each.at <= directive.at and len(each.text) <= _LONGEST_TURN
        if not words.isdisjoint(terms(each.text))
    }
    judged = comparer.judgements([(text, directive.text) for text in turns.values()])
    chances = (each.of("names", "corrects", "ends") for each in judged)
    return [key for key, chance in zip(turns, chances, strict=True) if chance >= _SURE]


def _precedes(message: Message, request: Message) -> bool:
    return message.position < request.position


def _sharing_rare_words(workspace: Workspace, tx: Transaction, words: set[str]) -> list[str]:
    index = workspace.index(tx)
    with index.lock:
        said = index.visible(workspace.scope) & (index["kind"] == MESSAGE)
        said &= index["flags"] & Flag.MACHINE == 0
        which, rows, _ = index.terms.find([term_key(word) for word in sorted(words)])
        which, rows = which[said[rows]], rows[said[rows]]
        sharing, place = np.unique(rows, return_inverse=True)
        rarity = np.log1p(np.count_nonzero(said) / np.bincount(which)[which])
        return [index.ids[row] for row in sharing[best(np.bincount(place, rarity), _MOST)]]
