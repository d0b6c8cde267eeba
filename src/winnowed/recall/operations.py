"""The operations of the read path."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Unpack

from pydantic import Field

from winnowed.domain.hits import Context, Fusion, Hit, RecallTrace, RetrieverName
from winnowed.domain.limits import DEFAULT_BUDGET, MAX_TEXT_CHARS
from winnowed.domain.time import local_now
from winnowed.domain.where import compile_where
from winnowed.recall import pipeline
from winnowed.recall.context import context_for
from winnowed.recall.request import Options, Request
from winnowed.workspace import Workspace

MAX_LIMIT = 1_000

Query = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT)]


def recall(
    workspace: Workspace, query: Query, *, limit: Limit = 10, **options: Unpack[Options]
) -> list[Hit]:
    """Find what bears on a query, best first. The result is empty when nothing stored does.

    `kinds`, `types`, `tags`, `where` (metadata), `agents`, `sessions`, `since` and `until` filter
    before the cut to `limit`. `session_id` only favours a session, and `exclude_session` leaves out
    all but the memories of one that the agent already has before it. `as_of` asks what was true
    then. `now` anchors "last week" and freshness, and never filters. `spaces` adds shared spaces.
    `effort="high"` reranks with a cross-encoder. `abstain=False` returns the nearest regardless.
    """
    return list(pipeline.run(workspace, _request(workspace, query, limit, **options)).hits)


def explain(
    workspace: Workspace,
    query: Query,
    *,
    limit: Limit = 10,
    fusion: Fusion | None = None,
    without: Sequence[RetrieverName] = (),
    **options: Unpack[Options],
) -> RecallTrace:
    """Recall, and show the working: the plan, each retriever's candidates, and the timings.

    `fusion` overrides the setting, and `without` leaves retrievers out.
    """
    request = _request(workspace, query, limit, fusion=fusion, without=without, **options)
    return pipeline.run(workspace, request, explain=True)


def context(
    workspace: Workspace,
    query: Query = "",
    *,
    budget: Annotated[int, Field(ge=0)] = DEFAULT_BUDGET,
    limit: Limit = MAX_LIMIT,
    profile: bool = True,
    **options: Unpack[Options],
) -> Context:
    """A block for a prompt: instructions, the profile, then the evidence that the query needs.

    `budget`, in tokens, and `limit`, in pieces of evidence, are ceilings. With no query it holds
    only the first two parts, which suits the start of a session; with `profile=False`, only
    evidence. It is empty when there is nothing to say. The other arguments are those of `recall`.
    """
    request = _request(workspace, query, limit, **options)
    return context_for(workspace, request, budget=budget, profile=profile)


def _request(
    workspace: Workspace,
    query: str,
    limit: int,
    *,
    now: datetime | None = None,
    fusion: Fusion | None = None,
    **asked: Any,
) -> Request:
    # A bad filter is refused even when there is nothing to filter.
    compile_where(asked.get("where") or {})
    fusion = fusion or workspace.settings.fusion
    return Request(query=query, limit=limit, now=now or local_now(), fusion=fusion, **asked)
