"""Tools for who the user is now, and what they have open."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from winnowed.domain.zones import calling_from
from winnowed.mcp.access import Access, brain_id
from winnowed.mcp.tool import BrainName


class Listing(TypedDict):
    brain_id: str
    content: str


class MarkedMemory(TypedDict):
    id: str
    content: str
    status: str


def profile(access: Access, brain: BrainName = None) -> Listing:
    """Get who the user is now: name, home, work, people, health, standing instructions and tastes,
    with earlier values. Call it at the start of a conversation, and before giving personal advice.
    """
    chosen = access.project(brain)
    found = chosen.profile()
    with calling_from(chosen.settings.timezone):
        return Listing(brain_id=brain_id(chosen), content=found.as_text(ids=True))


def context(
    access: Access,
    query: Annotated[str, Field(max_length=8192, description="The task, if there is one.")] = "",
    budget: Annotated[int, Field(ge=100, le=20_000, description="In tokens.")] = 1_500,
    brain: BrainName = None,
) -> Listing:
    """Get one block of standing instructions, the profile, and what bears on a task. Call it when
    you start on something, unless a <winnowed-memory> block is already before you.
    """
    chosen = access.project(brain)
    return Listing(brain_id=brain_id(chosen), content=chosen.context(query, budget=budget).text)


def agenda(
    access: Access,
    now: Annotated[datetime | None, Field(description="Usually leave it out.")] = None,
    brain: BrainName = None,
) -> Listing:
    """List the user's open tasks and coming plans. Call it when they ask what is left to do, or
    what is coming up.
    """
    chosen = access.project(brain)
    found = chosen.agenda(now=now)
    with calling_from(chosen.settings.timezone):
        return Listing(brain_id=brain_id(chosen), content=found.as_text(ids=True))


def mark(
    access: Access,
    id: Annotated[str, Field(description="From memory_agenda, memory_profile or a hit.")],
    state: Literal["done", "cancelled", "no_longer_true"],
    brain: BrainName = None,
) -> MarkedMemory:
    """Close a task or plan, or end a fact. Call it when the user says so. It stays in history."""
    chosen = access.project(brain)
    close = {"done": chosen.complete, "cancelled": chosen.cancel, "no_longer_true": chosen.end}
    memory = close[state](id)
    return MarkedMemory(id=memory.id, content=memory.text, status=memory.progress or state)
