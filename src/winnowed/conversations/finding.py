"""Find conversations by their words and dates, and say how far each has been worked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Annotated, Literal

from pydantic import Field

from winnowed.domain.episodes import Episode
from winnowed.domain.messages import Session
from winnowed.domain.paging import Position
from winnowed.episodes.reading import get_episode
from winnowed.store import conversations as stored
from winnowed.store import episodes, jobs, messages
from winnowed.store.transaction import Transaction, in_chunks
from winnowed.text.clipping import clip
from winnowed.text.excerpts import excerpt
from winnowed.text.terms import fold, terms
from winnowed.workspace import Workspace

_MOST = 200
_TITLE_CHARS, _MATCH_CHARS = 80, 200
_WORDS_OF_A_TITLE = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    id: str
    """Its session's."""
    title: str
    """The one that it came with, or its episode's, or else its opening words."""
    started_at: datetime
    ended_at: datetime
    length: int
    """Its positions, including those of messages that are gone."""
    messages: int
    memories: int
    episode: Episode | None
    unsummarised: int
    """Messages that no episode covers."""
    reading: Literal["done", "waiting", "failed"]
    match: str | None = None
    """Part of a message that has the words that were looked for."""
    project: str | None = None


def conversations(
    workspace: Workspace,
    *,
    ids: Annotated[list[str] | None, Field(max_length=_MOST)] = None,
    contains: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    limit: Annotated[int, Field(ge=1, le=_MOST)] = 50,
    offset: Position = 0,
) -> list[Conversation]:
    """Sessions with their titles, episodes and state, the most recently active first.

    Each has every word of `contains` in its title, id or messages, and a message in the period.
    """
    words = list(dict.fromkeys(fold(contains or "").split()))
    with workspace.read() as tx:
        if words:
            dated = stored.find(tx, ids=ids, since=since, until=until)
            page = list(islice(_matching(tx, dated, words), offset, offset + limit))
        else:
            found = stored.find(tx, ids=ids, since=since, until=until, limit=limit, offset=offset)
            page = [(session, None) for session in messages.titled(tx, found)]
        shown = [session.id for session, _ in page]
        counts, accounts = stored.counts(tx, shown), episodes.ids_in_sessions(tx, shown)
        return [
            _described(tx, session, counts[session.id], accounts.get(session.id, ()), match)
            for session, match in page
        ]


def _matching(
    tx: Transaction, found: Sequence[Session], words: Sequence[str]
) -> Iterator[tuple[Session, str | None]]:
    for chunk in in_chunks(found, _MOST):
        ids = [session.id for session in chunk]
        said, titles = _saying(tx, ids, words), stored.episode_titles(tx, ids)
        for session in messages.titled(tx, chunk):
            named = fold(f"{session.id} {session.title or ''} {titles.get(session.id, '')}")
            texts = said.get(session.id, {})
            if all(word in texts or word in named for word in words):
                text = next(iter(texts.values()), None)
                yield session, text and excerpt(text, terms(" ".join(words)), _MATCH_CHARS)


def _saying(
    tx: Transaction, session_ids: Sequence[str], words: Sequence[str]
) -> dict[str, dict[str, str]]:
    """By session and then by folded word, the first message that has the word."""
    found: dict[str, dict[str, str]] = {}
    for session_id, text in stored.texts_holding(tx, session_ids, words):
        said = found.setdefault(session_id, {})
        if len(said) < len(words):
            folded = fold(text)
            said |= {word: text for word in words if word not in said and word in folded}
    return found


def _described(
    tx: Transaction,
    session: Session,
    counts: stored.Counts,
    episode_ids: Sequence[str],
    match: str | None,
) -> Conversation:
    found = (get_episode(tx, id) for id in episode_ids)
    episode = max(found, key=lambda each: each.reflected_at, default=None)
    is_waiting = not counts.job_statuses.isdisjoint(jobs.OPEN)
    return Conversation(
        id=session.id,
        title=session.title or (episode and episode.title) or _opening(tx, session.id),
        started_at=session.started_at,
        ended_at=session.ended_at,
        length=session.message_count,
        messages=counts.messages,
        memories=counts.memories,
        episode=episode,
        unsummarised=counts.unsummarised,
        reading="waiting"
        if is_waiting
        else "failed"
        if "failed" in counts.job_statuses
        else "done",
        match=match,
        project=session.project,
    )


def _opening(tx: Transaction, session_id: str) -> str:
    """Its first message that is more than a greeting."""
    texts = [text for text in stored.opening(tx, session_id) if text.strip()]
    telling = (text for text in texts if len(text.split()) >= _WORDS_OF_A_TITLE)
    return clip(next(telling, texts[0] if texts else session_id), _TITLE_CHARS)
