"""The user's projects."""

from winnowed.api.operation import reads, writes
from winnowed.upkeep.projects import create_project, list_projects


class ProjectOperations:
    projects = reads(list_projects)
    create_project = writes(create_project)
