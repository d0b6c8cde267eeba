"""Whose memory an operation reads and writes."""

from dataclasses import dataclass, replace

from winnowed.domain.limits import MAX_NAME_CHARS
from winnowed.errors import InputError

DEFAULT_TENANT = DEFAULT_USER = "default"
SPACE_PREFIX = "space:"


@dataclass(frozen=True, slots=True)
class Scope:
    tenant: str = DEFAULT_TENANT
    user_id: str = DEFAULT_USER
    agent_id: str | None = None
    project: str | None = None

    def __post_init__(self) -> None:
        check_name("tenant", self.tenant)
        check_name("user_id", self.user_id)
        for field, value in (("agent_id", self.agent_id), ("project", self.project)):
            if value is not None:
                check_name(field, value)

    @property
    def space(self) -> str | None:
        """The shared space that this scope is, if it is one."""
        is_space = self.user_id.startswith(SPACE_PREFIX)
        return self.user_id.removeprefix(SPACE_PREFIX) if is_space else None

    def in_space(self, name: str) -> "Scope":
        """A team's shared space, which is stored as a user of its own in the tenant."""
        check_name("space", name)
        return Scope(self.tenant, SPACE_PREFIX + name)

    def whole_user(self) -> "Scope":
        return replace(self, agent_id=None, project=None)

    def sees(self, agent_id: str | None, project: str | None) -> bool:
        """Whether a record of this user, tied as given, is visible here."""
        return _agrees(self.agent_id, agent_id) and _agrees(self.project, project)


def _agrees(asked: str | None, tied: str | None) -> bool:
    return asked is None or tied is None or asked == tied


def check_name(field: str, value: object) -> None:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{field} must be a non-empty string, not {value!r}.")
    if len(value) > MAX_NAME_CHARS or any(
        char < " " or "\ud800" <= char <= "\udfff" for char in value
    ):
        raise InputError(
            f"{field} must be at most {MAX_NAME_CHARS} characters, with no control characters: "
            f"{value[:40]!r}."
        )
