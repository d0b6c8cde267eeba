"""The projects that a user's records are tied to."""

from winnowed.domain.payloads import Project
from winnowed.domain.scope import check_name
from winnowed.errors import ConflictError
from winnowed.store.schema.core import sessions
from winnowed.store.schema.episodes import documents
from winnowed.store.schema.frameworks import payloads, projects
from winnowed.store.schema.memories import memories
from winnowed.workspace import Workspace

_TIED = (sessions, documents, memories, payloads)


def list_projects(workspace: Workspace, *, name: str | None = None) -> list[Project]:
    """The user's projects: those created by name, and those that hold anything.

    With `name`, only the one that has that id, or else those of that name.
    """
    with workspace.read() as tx:
        names = {row.id: row.name for row in tx.rows(tx.select(projects))}
        for table in _TIED:
            if name in names:
                break
            used = tx.select(table, table.c.project).where(table.c.project.is_not(None))
            used = used.distinct() if name is None else used.where(table.c.project == name).limit(1)
            names = {id: id for (id,) in tx.rows(used)} | names
    if name is not None and name in names:
        return [Project(name, names[name])]
    return [Project(*found) for found in sorted(names.items()) if name in (None, found[1])]


def create_project(workspace: Workspace, id: str, name: str | None = None) -> Project:
    """List a project before it holds anything. Writing to a project needs no such step."""
    project = Project(id, name or id)
    check_name("project", project.id)
    check_name("name", project.name)
    with workspace.write() as tx:
        taken = tx.rows(tx.select(projects).where(projects.c.id == id))
        if not taken:
            tx.insert(projects, [{"id": project.id, "name": project.name}])
        elif taken[0].name != project.name:
            raise ConflictError(f"{id!r} is already {taken[0].name!r}. Use it, or another slug.")
    return project
