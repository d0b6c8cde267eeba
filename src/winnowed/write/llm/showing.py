"""Which turns the language model reads, and which stored facts it is shown beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from winnowed.domain.findings import Candidate, Directive, Finding, Rejection
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.store import memories
from winnowed.text.redaction import redact
from winnowed.text.tool_calls import CALL
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe
from winnowed.write.intake import conversation_policy
from winnowed.write.lessons.exchanges import Exchange
from winnowed.write.llm.prompt import Shown
from winnowed.write.reconcile import brief, nominees
from winnowed.write.reconcile.verdicts import REPLACING

ByMessage = Mapping[str, Sequence[Finding]]

_SURELY_JUNK, _MAY_MATTER, _SURE = 0.004, 0.15, 0.85
"""The reader's chances that some words are worth keeping."""
_TURNS_BEFORE = {"all": 4, "unsure": 2}
_CONTEXT_CHARS, _ACCOUNT_CHARS, _READ_CHARS = 240, 3_000, 6_000
_GAP = "[…]"


def to_read(workspace: Workspace, found: ByMessage, exchanges: Sequence[Exchange]) -> set[str]:
    """The keys of the messages."""
    is_sparing = workspace.settings.llm_reads == "unsure"
    keys = _in_doubt(workspace, found) if is_sparing else set()
    least = _MAY_MATTER if is_sparing else _SURELY_JUNK
    for key, own in found.items():
        said = own[0].span.message if own[0].span else None
        refused = (each for each in own if isinstance(each, Rejection) and each.stage == "gate")
        states = not is_sparing and any(isinstance(each, Candidate) for each in own)
        is_worth = states or any((each.score or 0) >= least for each in refused)
        if said and said.role == "user" and is_worth and len(said.text) <= _READ_CHARS:
            keys.add(key)
    for each in exchanges:
        if each.closing and each.closing.key in found:
            teaches = any(isinstance(f, Candidate) for f in found[each.closing.key])
            if (each.failures and not teaches) or (not is_sparing and (teaches or each.steps)):
                keys.add(each.closing.key)
    return keys


def _in_doubt(workspace: Workspace, found: ByMessage) -> set[str]:
    """Where the reader is unsure of a statement or a pronoun, or the judge of a change."""
    stated = [each for own in found.values() for each in own if isinstance(each, Candidate)]
    verdicts, keys = brief(workspace, stated).verdicts, set()
    for at, each in enumerate(stated):
        scores = [v.score for v in verdicts[at].values() if v.relation in (*REPLACING, "uncertain")]
        is_unplaced = each.changes > 0.5 and not scores
        leans = each.text != each.statement and each.speaker is None
        is_unsure = each.quality < _SURE or min(scores, default=1) < _SURE or not each.topic.any()
        said = each.span.message if each.span else None
        if said and said.role == "user" and len(said.text) <= _READ_CHARS:
            keys |= {said.key} if is_unplaced or leans or is_unsure else set()
    return keys


def shown(
    workspace: Workspace, talk: Sequence[Message], found: ByMessage, keys: set[str]
) -> list[Shown]:
    """Each turn that is read, after a few for context. What tools returned is never shown."""
    spoken = [m for m in talk if m.role in ("user", "assistant") and CALL not in m.metadata]
    reach, turns = _TURNS_BEFORE[workspace.settings.llm_reads], []
    for at, said in enumerate(spoken):
        text = _own_words(said, found.get(said.key, ()))
        if said.key in keys:
            turns.append(Shown(said, text if said.role == "user" else text[:_ACCOUNT_CHARS], True))
        elif any(each.key in keys for each in spoken[at + 1 : at + 1 + reach]):
            is_long = len(text) > _CONTEXT_CHARS
            half = _CONTEXT_CHARS // 2
            turns.append(
                Shown(said, f"{text[:half]}{_GAP}{text[-half:]}" if is_long else text, False)
            )
    return turns


def _own_words(said: Message, found: Sequence[Finding]) -> str:
    """Less what was pasted, and any request to forget, which would repeat what it is about."""
    text = said.text
    hidden = [
        each.span
        for each in found
        if each.span and said.role == "user"
        if isinstance(each, Directive) or (isinstance(each, Rejection) and each.stage == "screen")
    ]
    for span in sorted(hidden, key=lambda each: -each.start):
        text = text[: span.start] + _GAP + text[span.end :]
    return text


def known_facts(workspace: Workspace, batch: Sequence[Shown], found: ByMessage) -> list[Memory]:
    """The judge's nominees for what the turns say, the nearest of each first."""
    read = [each for each in batch if each.is_read]
    stated = [c for each in read for c in found[each.message.key] if isinstance(c, Candidate)]
    missed = [
        e.text for e in read if not any(isinstance(c, Candidate) for c in found[e.message.key])
    ]
    stated += (each for each, _ in describe(workspace, missed, read[0].message.at))
    with workspace.read() as tx:
        index = workspace.index(tx)
        near = [nominees.stored_near(index, workspace.scope, each, False) for each in stated]
        ids = list(dict.fromkeys(filter(None, (id for rank in zip_longest(*near) for id in rank))))
        held = {each.id: each for each in memories.by_ids(tx, ids) if each.status == "active"}
    chosen = [held[id] for id in ids if id in held][: workspace.settings.session_context_max_facts]
    # `remember` keeps contact details, but they do not leave the machine.
    policy = conversation_policy(workspace.settings)
    chosen.sort(key=lambda each: (each.said_at, each.text))
    return [replace(each, text=redact(each.text, policy).text) for each in chosen]
