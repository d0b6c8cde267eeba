"""The projects that a user's records are tied to."""

from winnowed.domain.payloads import Project
from winnowed.domain.scope import check_name
from winnowed.errors import ConflictError
from winnowed.store import projects
from winnowed.workspace import Workspace


def list_projects(workspace: Workspace, *, name: str | None = None) -> list[Project]:
    """The user's projects: those created by name, and those that hold anything.

    With `name`, only the one that has that id, or else those of that name.
    """
    with workspace.read() as tx:
        names = projects.created(tx)
        if name is None:
            names = {id: id for id in projects.ids_in_use(tx)} | names
        elif name not in names and projects.is_in_use(tx, name):
            names[name] = name
    if name is not None and name in names:
        return [Project(name, names[name])]
    return [Project(*found) for found in sorted(names.items()) if name in (None, found[1])]


def create_project(workspace: Workspace, id: str, name: str | None = None) -> Project:
    """List a project before it holds anything. Writing to a project needs no such step."""
    project = Project(id, name or id)
    check_name("project", project.id)
    check_name("name", project.name)
    with workspace.write() as tx:
        if (taken := projects.created(tx, id).get(id)) is None:
            projects.create(tx, project)
        elif taken != project.name:
            raise ConflictError(f"{id!r} is already {taken!r}. Use it, or another slug.")
    return project
