"""What one caller of the tools may reach."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from winnowed.errors import AccessError, InputError, NotFoundError

if TYPE_CHECKING:
    from winnowed.brain import Brain

DEFAULT_BRAIN = "default"
"""The name of the user's memory as a whole, in no project."""


@dataclass(frozen=True, slots=True)
class Access:
    brain: "Brain"
    may_write: bool = True
    folders: tuple[Path, ...] = ()
    """Where files may be read. Relative paths start from the first."""
    may_fetch: bool = False
    """Whether this machine may download a page for the caller."""
    all_projects: bool = False
    """Whether a brain that is in a project may be led out of it."""

    @property
    def is_confined(self) -> bool:
        return self.brain.scope.project is not None and not self.all_projects

    def check_unconfined(self) -> None:
        if self.is_confined:
            raise AccessError(
                f"Only the brain {brain_id(self.brain)!r} can be used here. Leave `brain` out."
            )

    def check_writable(self) -> None:
        if not self.may_write:
            raise AccessError("Memory is read-only here. Tell the user that nothing was changed.")

    def project(self, name: str | None, *, create: bool = False) -> "Brain":
        """The brain for a tool's `brain` argument. It is always the same user's."""
        if not name or name == self.brain.scope.project:
            return self.brain
        if name == DEFAULT_BRAIN:
            return self.brain if self.is_confined else self.brain.scoped(project=None)
        found = self.brain.projects(name=name)
        if any(project.id == self.brain.scope.project for project in found):
            return self.brain
        self.check_unconfined()
        if not found and not create:
            raise NotFoundError(
                f"There is no brain {name!r}. Leave `brain` out, or take an id from "
                "memory_list_brains."
            )
        return self.brain.scoped(project=found[0].id if found else name)

    def file(self, path: str) -> Path:
        """The real place of a file, if that lies in an allowed folder."""
        if not self.folders:
            raise AccessError(
                "This server reads no files. Pass the text to memory_remember, or ask the user "
                "to start it with --allow FOLDER."
            )
        try:
            real = (self.folders[0] / Path(path).expanduser()).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"{path!r} is not a usable path: {error}.") from error
        if not any(real.is_relative_to(folder.resolve()) for folder in self.folders):
            raise AccessError(
                f"{path} is outside the allowed folders: {', '.join(map(str, self.folders))}. "
                "Ask the user to start the server with --allow FOLDER."
            )
        if not real.is_file():
            raise NotFoundError(f"There is no file at {path}. Give the path of one file.")
        return real


def brain_id(brain: "Brain") -> str:
    return brain.scope.project or DEFAULT_BRAIN
