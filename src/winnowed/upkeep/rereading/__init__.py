"""Read stored messages again with today's models, and mend the memories that came from them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from winnowed.domain.findings import Finding
from winnowed.domain.messages import Message
from winnowed.domain.upkeep import Reread, Rereading
from winnowed.errors import AccessError, InputError
from winnowed.store import messages, notes, rereading
from winnowed.store.rereading import Place
from winnowed.store.transaction import Transaction
from winnowed.text.tool_calls import is_coding
from winnowed.upkeep.refreshing import refresh_derived
from winnowed.upkeep.rereading.applying import apply
from winnowed.upkeep.rereading.matching import match
from winnowed.upkeep.rereading.past import Past, past_of
from winnowed.upkeep.upgrading.describing import describe_unread
from winnowed.workspace import Workspace
from winnowed.write.abridging import abridged, texts_to_embed
from winnowed.write.extraction import CONTEXT_MESSAGES, extract_findings
from winnowed.write.lessons import keep_lasting
from winnowed.write.reconcile import brief

MOST_LISTED = 1_000
_BATCH_MESSAGES, _BATCH_CHARS = 100, 100_000


def read_again(
    workspace: Workspace, dry_run: bool, limit: int | None, after: str | None
) -> Rereading:
    if workspace.scope != workspace.scope.whole_user():
        raise AccessError("`reread` covers all that a user has. Name no agent or project.")
    sum(describe_unread(workspace))
    with workspace.read() as tx:
        saved = None if dry_run else rereading.saved_place(tx)
        place = rereading.next_place(tx, _parsed(after) if after else saved)
    read, counts, listed = 0, Counter[str](), list[Reread]()
    while place and (limit is None or read < limit):
        room = _BATCH_MESSAGES if limit is None else min(_BATCH_MESSAGES, limit - read)
        if done := _read_batch(workspace.renewed(), place, room, dry_run):
            size, steps, place = done
            read += size
            counts.update(step.kind for step in steps)
            listed += steps[: MOST_LISTED - len(listed)]
    if not dry_run and (counts["withdrawn"] or counts["retracted"]):
        refresh_derived(workspace)
    with workspace.read() as tx:
        left = rereading.count_from(tx, place) if place else 0
    return Rereading(
        dry_run=dry_run,
        messages=read,
        left=left,
        next=f"{place.position}:{place.session_id}" if place else None,
        counts=dict(counts),
        steps=tuple(listed),
    )


def reread_session(workspace: Workspace, session_id: str, position: int) -> Iterator[int]:
    """From a position to its end. The place of a whole `reread` stays where it is."""
    place: Place | None = Place(session_id, position)
    while place and place.session_id == session_id:
        if done := _read_batch(
            workspace.renewed(), place, _BATCH_MESSAGES, False, saves_place=False
        ):
            size, steps, place = done
            if any(step.kind in ("withdrawn", "retracted") for step in steps):
                refresh_derived(workspace)
            yield size


def _parsed(after: str) -> Place:
    position, _, session_id = after.partition(":")
    if not (
        position.isdecimal() and len(position) < 10 and session_id.isprintable() and session_id
    ):
        raise InputError("`after` takes the `next` of an earlier call of `reread`.")
    return Place(session_id, int(position))


def _read_batch(
    workspace: Workspace, place: Place, room: int, dry_run: bool, *, saves_place: bool = True
) -> tuple[int, list[Reread], Place | None] | None:
    """How many messages it read, what changed, and where to go on. None to try again."""
    with workspace.read() as tx:
        (batch, past), revision = _load(tx, place, room), notes.revision(tx)
        if past is None:
            return 0, [], rereading.next_place(tx, place.past_its_session())
    tied = replace(workspace.scope, agent_id=batch[0].agent_id, project=batch[0].project)
    workspace = workspace.scoped(tied)
    matching = match(workspace, past, _findings(workspace, past, batch))
    briefing = brief(workspace, matching.findings, without=set(matching.held.values()))

    def mend(tx: Transaction) -> tuple[int, list[Reread], Place | None] | None:
        # Something may have been forgotten, pinned or edited while the models ran.
        if tx.revision != revision + 1 and _load(tx, place, len(batch)) != (batch, past):
            return None
        steps = apply(workspace, tx, past, matching, briefing)
        following = rereading.next_place(tx, place._replace(position=batch[-1].position + 1))
        if saves_place:
            rereading.save_place(tx, following)
        if dry_run:
            tx.roll_back()
        return len(batch), steps, following

    return briefing.commit(mend)


def _load(tx: Transaction, place: Place, room: int) -> tuple[list[Message], Past | None]:
    """A batch is of one agent and project."""
    session_id, start = place
    window = messages.between(tx, session_id, start - CONTEXT_MESSAGES, start + room)
    earlier = [each for each in window if each.position < start]
    waiting = window[len(earlier) :]
    sizes = accumulate((len(each.text) for each in waiting), initial=0)
    fitting = [each for each, size in zip(waiting, sizes, strict=False) if size < _BATCH_CHARS]
    batch = list(takewhile(lambda each: _ties(each) == _ties(fitting[0]), fitting))
    return batch, past_of(tx, [*earlier, *batch], batch) if batch else None


def _ties(message: Message) -> tuple[str | None, str | None]:
    return message.agent_id, message.project


def _findings(workspace: Workspace, past: Past, batch: Sequence[Message]) -> Sequence[Finding]:
    if not past.readable:
        return []
    visible = [each for each in past.window if each.visibility == "visible"]
    earlier = [each for each in visible if each.position < batch[0].position]
    said = visible[len(earlier) :]
    # What only a search entry needs is not encoded again.
    spoken = texts_to_embed(each for each in said if each.role == "user")
    encodings = workspace.encoder.start_encoding(spoken)
    found = extract_findings(workspace, abridged(said), encodings, abridged(earlier))
    findings = [each for each in found if each.span and each.span.message.key in past.readable]
    if is_coding(visible):
        findings = keep_lasting(workspace, findings, visible)
    if workspace.settings.llm:
        from winnowed.write.llm import rewrite_findings

        return rewrite_findings(workspace, findings, visible)[0]
    return findings
