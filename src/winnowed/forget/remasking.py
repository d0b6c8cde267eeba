"""`reread` as users call it: it ends by masking the secrets that an older release let through."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from winnowed.domain.messages import Message
from winnowed.domain.upkeep import Rereading
from winnowed.forget.finishing import finish
from winnowed.forget.hindsight import mask_values
from winnowed.store import messages, rereading
from winnowed.text.redaction import KnownValues, redact
from winnowed.text.redaction.spans import Policy
from winnowed.upkeep.rereading import read_again
from winnowed.workspace import Workspace
from winnowed.write.cleaning import secrets_to_follow
from winnowed.write.intake import conversation_policy
from winnowed.write.privacy.key import trace_key

_WINDOW = 500


def reread(
    workspace: Workspace,
    *,
    dry_run: bool = False,
    limit: Annotated[int, Field(ge=1, le=2**31)] | None = None,
    after: Annotated[str, Field(max_length=1_000)] | None = None,
) -> Rereading:
    """Read the user's stored messages again with today's models, and mend their memories.

    What was stored, edited, pinned, retracted or forgotten by hand stays so, and old wordings stay
    in history. It goes on where an unfinished call stopped. With `limit` it stops after that many
    messages. A `dry_run` keeps no place: pass its `next` as `after` to go on.
    """
    done = read_again(workspace, dry_run, limit, after)
    masked = 0 if done.next else _mask_sessions(workspace, done.dry_run)
    return replace(done, counts={**done.counts, "masked": masked}) if masked else done


def _mask_sessions(workspace: Workspace, dry_run: bool) -> int:
    """How many messages held a secret."""
    key, count = trace_key(workspace.settings, workspace.scope), 0
    unembedded: dict[str, str] = {}
    for session_id in _sessions(workspace):
        if not (secrets := set(_secrets(workspace, session_id))):
            continue
        known = KnownValues(secrets)
        for window in _windows(workspace, session_id):
            holding = [each.key for each in window if any(known.find(each.text))]
            count += len(holding)
            if holding and not dry_run:
                with workspace.renewed().write() as tx:
                    unembedded |= mask_values(tx, messages.by_keys(tx, holding), known, key) or {}
    if count and not dry_run:
        finish(workspace.renewed(), unembedded)
    return count


def _secrets(workspace: Workspace, session_id: str) -> Iterator[str]:
    # The user may have stored contact details on purpose, under the settings of the time.
    policy: Policy = {**conversation_policy(workspace.settings), "email": "keep", "phone": "keep"}
    question = ""
    for window in _windows(workspace, session_id):
        for message in window:
            redacted = redact(message.text, policy, question=question)
            yield from secrets_to_follow(redacted, message.role)
            question = message.text


def _sessions(workspace: Workspace) -> Iterator[str]:
    place = None
    while True:
        with workspace.read() as tx:
            place = rereading.next_place(tx, place and place.past_its_session())
        if place is None:
            return
        yield place.session_id


def _windows(workspace: Workspace, session_id: str) -> Iterator[list[Message]]:
    with workspace.read() as tx:
        session = messages.find_session(tx, session_id)
    for start in range(0, session.message_count if session else 0, _WINDOW):
        with workspace.read() as tx:
            window = messages.between(tx, session_id, start, start + _WINDOW)
        yield window
