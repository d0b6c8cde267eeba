"""Write a session's episode, and make it searchable."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from winnowed.domain.episodes import Account, account_text
from winnowed.domain.ids import digest
from winnowed.domain.messages import Message
from winnowed.domain.passages import Passage
from winnowed.domain.time import in_offset, offset_seconds, utc_now
from winnowed.episodes import coding
from winnowed.episodes.material import Material, gather
from winnowed.errors import ConflictError, NotFoundError
from winnowed.indexing.searchable import index_passages
from winnowed.store import entries, episodes, messages
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace

Summariser = Callable[[Material], Account]
"""Runs outside any transaction. What it returns is stored as it is, so it must be redacted."""

_TRIES = 3


def write_episode(workspace: Workspace, session_id: str, summarise: Summariser) -> str:
    """Summarise all of a session that the scope sees, and return the episode's id."""
    with workspace.read() as tx:
        said = messages.between(tx, session_id)
    covered = [each for each in said if workspace.scope.sees(each.agent_id, each.project)]
    if not covered:
        raise NotFoundError(f"There is no session {session_id!r}. Give the id used in `extract`.")
    return _write(workspace, [each.key for each in covered], len(said), summarise)


def rewrite_stale(workspace: Workspace) -> int:
    """Rebuild, from what is still visible, the episodes that a withdrawal or erasure wiped."""
    with workspace.read() as tx:
        stale = episodes.find(tx, state="stale")
    summarise = partial(coding.summarise, workspace)
    for episode in stale:
        _write(workspace, episode.message_keys, episode.message_count, summarise, episode.id)
    return len(stale)


def stored_passages(tx: Transaction) -> list[Passage]:
    """The search entries that the episodes should have, with no new summary."""
    passages = []
    for episode in episodes.find(tx, state="current"):
        account = episode.account
        if (
            _says_something(account)
            or material_of(tx, covered_messages(tx, episode.message_keys)).works
        ):
            passages.append(
                Passage(
                    id=episode.id,
                    kind="episode",
                    text=account_text(account),
                    at=in_offset(episode.ended_at, episode.utc_offset),
                    citation=account.title,
                    session_id=episode.session_id,
                    message_ids=account.quoted_ids,
                    agent_id=episode.agent_id,
                    project=episode.project,
                )
            )
    return passages


def _says_something(account: Account) -> bool:
    return bool(account.discussed or account.decided or account.open)


def covered_messages(tx: Transaction, keys: Sequence[str]) -> list[Message]:
    return sorted(messages.by_keys(tx, keys), key=lambda message: message.position)


def material_of(tx: Transaction, covered: Sequence[Message]) -> Material:
    """Gathered so that no memory or artifact is in it that a reader of the episode may not see."""
    ties = _ties(covered)
    found = gather(tx, covered)
    allowed = [
        memory
        for memory in found.memories
        if (memory.agent_id is None or ties["agent_id"])
        and (memory.project is None or ties["project"])
    ]
    return replace(found, memories=allowed)


def _write(
    workspace: Workspace,
    keys: Sequence[str],
    length: int,
    summarise: Summariser,
    replacing: str | None = None,
) -> str:
    for _ in range(_TRIES):
        with workspace.read() as tx:
            covered = covered_messages(tx, keys)
            material = material_of(tx, covered)
        if not covered:
            with workspace.write() as tx:
                episodes.blank(tx, [replacing or ""], "erased")
            return replacing or ""
        account = summarise(material)
        passage = _passage(workspace, covered, account, replacing)
        worth_finding = _says_something(account) or material.works
        meanings = workspace.encoder.encode([passage.text]) if worth_finding else []
        with workspace.write() as tx:
            # Something may have been forgotten while the models ran.
            if material_of(tx, covered_messages(tx, keys)) != material:
                continue
            _save(tx, passage, account, covered, length)
            if meanings:
                index_passages(tx, [passage], {passage.id: meanings[0]})
            else:
                entries.remove(tx, [passage.id])
            return passage.id
    raise ConflictError("The session kept changing while it was summarised. Reflect it again.")


def _ties(covered: Sequence[Message]) -> dict[str, str | None]:
    """An episode that spans two projects is tied to neither, and seen only by the whole user."""
    return {
        tie: " + ".join(sorted({getattr(message, tie) for message in covered} - {None})) or None
        for tie in ("agent_id", "project")
    }


def _passage(
    workspace: Workspace, covered: Sequence[Message], account: Account, known_id: str | None
) -> Passage:
    scope, session_id, ties = workspace.scope, covered[0].session_id, _ties(covered)
    return Passage(
        id=known_id or f"epi_{digest(scope.tenant, scope.user_id, session_id, *ties.values())}",
        kind="episode",
        text=account_text(account),
        at=max(message.at for message in covered),
        citation=account.title,
        session_id=session_id,
        message_ids=account.quoted_ids,
        agent_id=ties["agent_id"],
        project=ties["project"],
    )


def _save(
    tx: Transaction, passage: Passage, account: Account, covered: Sequence[Message], length: int
) -> None:
    episode = episodes.StoredEpisode(
        id=passage.id,
        session_id=covered[0].session_id,
        agent_id=passage.agent_id,
        project=passage.project,
        account=account,
        message_keys=[message.key for message in covered],
        message_count=length,
        started_at=min(message.at for message in covered),
        ended_at=passage.at,
        utc_offset=offset_seconds(passage.at),
        reflected_at=utc_now(),
    )
    episodes.save(tx, episode)
