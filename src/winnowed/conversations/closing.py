"""Close sessions: finish their jobs, then write their episodes."""

from datetime import datetime, timedelta
from functools import partial
from typing import Annotated

from pydantic import Field

from winnowed.conversations.receiving import work_now
from winnowed.domain.episodes import Episode
from winnowed.domain.time import utc_now
from winnowed.episodes import coding
from winnowed.episodes.reading import get_episode
from winnowed.episodes.writing import Summariser, write_episode
from winnowed.store import episodes, jobs
from winnowed.upkeep.refreshing import refresh_derived
from winnowed.workspace import Workspace


def reflect(workspace: Workspace, session_id: str) -> Episode:
    """Close a session with an account of what was discussed, decided and left open.

    Messages that are still queued are worked first. Reflecting again updates the same episode.
    """
    with workspace.read() as tx:
        unfinished = jobs.unfinished(tx, session_id)
    # A failed job too: until it has run, nobody knows what in it is off the record.
    for job in unfinished:
        if workspace.scope.sees(job.agent_id, job.project):
            work_now(workspace.scoped(jobs.scope_of(job)), job.id)
    episode_id = write_episode(workspace, session_id, summariser(workspace))
    with workspace.read() as tx:
        return get_episode(tx, episode_id)


def reflect_idle(
    workspace: Workspace,
    *,
    idle_minutes: Annotated[float, Field(ge=0, le=10**7)] = 30,
    now: datetime | None = None,
) -> list[Episode]:
    """Reflect each session that has gone quiet and has grown since it was last reflected.

    One with a failed job is left until that job has been retried.
    """
    refresh_derived(workspace)
    quiet_since = (now or utc_now()) - timedelta(minutes=idle_minutes)
    with workspace.read() as tx:
        ready = [
            session_id
            for session_id in episodes.unreflected_sessions(tx, quiet_since)
            if all(job.status != "failed" for job in jobs.unfinished(tx, session_id))
        ]
    return [reflect(workspace, session_id) for session_id in ready]


def summariser(workspace: Workspace) -> Summariser:
    """Who writes the account."""
    if not workspace.settings.llm:
        return partial(coding.summarise, workspace)
    from winnowed.episodes import generated

    return partial(generated.summarise, workspace.settings)
