"""Tools that close, trace, settle and erase, and that list the user's brains."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict

from winnowed.domain.artifacts import Artifact
from winnowed.domain.erasure import UNASKED
from winnowed.domain.ids import digest
from winnowed.domain.memory import Memory
from winnowed.domain.payloads import Project
from winnowed.domain.reviews import Review
from winnowed.errors import InputError
from winnowed.mcp.access import DEFAULT_BRAIN, Access, brain_id
from winnowed.mcp.tool import BrainName

RecordId = Annotated[str, Field(description="An `id` from a hit or from memory_remember.")]


class Reflection(TypedDict):
    outcome: str
    should_record_episode: bool
    path: str
    title: str
    discussed: list[str]
    decided: list[str]
    open: list[str]


class Reflected(TypedDict):
    reflection_status: Literal["completed", "no_result"]
    reflection_attempted: bool
    ended_at: datetime
    reflection: Reflection


class WrappedResult(TypedDict):
    result: dict[str, Any]


class MemoryVersion(TypedDict):
    id: str
    content: str
    status: str
    progress: NotRequired[str]
    at: datetime


class History(TypedDict):
    versions: list[MemoryVersion]


class Conflict(TypedDict):
    id: str
    status: str
    reason: str
    old: MemoryVersion
    new: MemoryVersion


class Conflicts(TypedDict):
    items: list[Conflict]


class Forgotten(TypedDict):
    erased: dict[str, Any] | None
    plan: dict[str, Any] | None


class BrainItem(TypedDict):
    id: str
    slug: str
    name: str
    visibility: Literal["private"]


class Brains(TypedDict):
    items: list[BrainItem]
    current: str


def reflect(access: Access, session_id: str, brain: BrainName = None) -> Reflected:
    """Close a session stored with memory_extract, and record what was discussed, decided and left
    open. Call it when the conversation ends.
    """
    episode = access.project(brain).reflect(session_id)
    return Reflected(
        reflection_status="completed" if episode.summary else "no_result",
        reflection_attempted=True,
        ended_at=episode.ended_at,
        reflection=Reflection(
            outcome=episode.summary,
            should_record_episode=bool(episode.summary),
            path=f"episode/{episode.id}",
            title=episode.title,
            discussed=list(episode.discussed),
            decided=list(episode.decided),
            open=list(episode.open),
        ),
    )


def consolidate(access: Access, brain: BrainName = None) -> WrappedResult:
    """Merge duplicates, expire what has ended and archive what is stale. Call it only when the
    user asks to tidy memory.
    """
    return WrappedResult(result=to_jsonable_python(access.project(brain).consolidate()))


def history(access: Access, id: RecordId, brain: BrainName = None) -> History:
    """List every version of a memory or artifact, oldest first. Call it to learn what something
    used to be, or when it changed.
    """
    return History(versions=list(map(_version, access.project(brain).history(id))))


def review(
    access: Access,
    id: Annotated[str | None, Field(description="The conflict to settle.")] = None,
    decision: Annotated[
        Literal["accept", "reject", "keep_both"] | None,
        Field(description="accept: the new memory replaces the old. reject: the old one stands."),
    ] = None,
    brain: BrainName = None,
) -> Conflicts:
    """List pairs of memories that may disagree. To settle one, ask the user which is right, and
    call again with its id and their decision.
    """
    chosen = access.project(brain)
    if id is None and decision is None:
        return Conflicts(items=list(map(_conflict, chosen.reviews())))
    if id is None or decision is None:
        raise InputError("Give both `id` and `decision` to settle a conflict, or neither to list.")
    access.check_writable()
    decide = {"accept": chosen.accept, "reject": chosen.reject, "keep_both": chosen.keep_both}
    return Conflicts(items=[_conflict(decide[decision](id))])


def forget(
    access: Access,
    id: RecordId,
    dry_run: Annotated[bool, Field(description="Only return the plan.")] = False,
    confirm: Annotated[
        str | None, Field(description="A plan's `digest`, once the user has agreed to it.")
    ] = None,
    brain: BrainName = None,
) -> Forgotten:
    """Erase a record for good, with its earlier versions and source text. Call it only when the
    user asks to forget something. If a fact has merely changed, call memory_remember. If other
    records would go too, nothing is erased and `plan` lists them: show it to the user first.
    """
    chosen = access.project(brain)
    plan = chosen.forget(id, dry_run=True)
    is_wider = any(each.link in UNASKED and each.link != "version" for each in plan.records)
    if dry_run or (is_wider and confirm is None):
        return Forgotten(erased=None, plan=to_jsonable_python(plan))
    erased = chosen.forget(id, confirm=confirm or plan.digest)
    return Forgotten(erased=to_jsonable_python(erased), plan=None)


def create_brain(
    access: Access,
    name: Annotated[str, Field(min_length=1, max_length=128)],
    slug: Annotated[str | None, Field(pattern=r"^[a-z0-9][a-z0-9-]*$", max_length=64)] = None,
    visibility: Literal["private", "tenant", "public"] = "private",
) -> BrainItem:
    """Start a project whose memories stay apart from other projects'. Call it only when the user
    asks for one. Brains are always private to the user.
    """
    access.check_unconfined()
    if visibility != "private":
        raise InputError(
            "A brain is one of this user's own projects, and cannot be shared. Leave `visibility` "
            "out. Teams share memory through spaces on a Winnowed server."
        )
    words = re.findall(r"[a-z0-9]+", name.casefold())
    slug = slug or "-".join(words)[:64] or f"brain-{digest(name)[:8]}"
    if slug == DEFAULT_BRAIN:
        raise InputError(f"The brain {slug!r} always exists. Choose another name or slug.")
    return _item(access.brain.create_project(slug, name))


def list_brains(access: Access) -> Brains:
    """List the user's projects. Call it to find a value for the `brain` argument of other tools."""
    current = brain_id(access.brain)
    always = [Project(id, id) for id in (DEFAULT_BRAIN, current)]
    listed = {project.id: project for project in (*always, *access.brain.projects())}
    if access.is_confined:
        listed = {current: listed[current]}
    return Brains(items=list(map(_item, listed.values())), current=current)


def _item(project: Project) -> BrainItem:
    return BrainItem(id=project.id, slug=project.id, name=project.name, visibility="private")


def _version(record: object) -> MemoryVersion:
    if not isinstance(record, Memory | Artifact):
        raise InputError("Only memories and artifacts have versions. Give the id of one of those.")
    if isinstance(record, Artifact):
        status = "active" if record.latest else "superseded"
        return MemoryVersion(id=record.id, content=record.text, status=status, at=record.at)
    version = MemoryVersion(
        id=record.id, content=record.text, status=record.status, at=record.said_at
    )
    if record.progress:
        version["progress"] = record.progress
    return version


def _conflict(found: Review) -> Conflict:
    old, new = _version(found.old), _version(found.new)
    return Conflict(id=found.id, status=found.status, reason=found.reason, old=old, new=new)
