"""API keys, what they allow, and the record of their use."""

from dataclasses import dataclass
from datetime import datetime

from winnowed.domain.limits import MAX_BATCH_MESSAGES
from winnowed.domain.scope import Scope

DEFAULT_RATE = 60_000
DEFAULT_MAX_BODY = 16 * 2**20


@dataclass(frozen=True, slots=True, kw_only=True)
class Grant:
    """What a key allows."""

    tenant: str
    user_id: str | None = None
    """The only user that it reaches. Unset: every user of the tenant or, with spaces, none."""
    spaces: tuple[str, ...] = ()
    """The only shared spaces that it reaches. A key with no user and no spaces reaches all."""
    read_only: bool = False
    rate: int = DEFAULT_RATE
    """Requests a minute, on each server."""
    max_body: int = DEFAULT_MAX_BODY
    max_batch: int = MAX_BATCH_MESSAGES

    @property
    def whole_tenant(self) -> bool:
        return self.user_id is None and not self.spaces

    def reaches(self, scope: Scope) -> bool:
        if scope.tenant != self.tenant:
            return False
        if scope.space is not None:
            return self.whole_tenant or scope.space in self.spaces
        return self.whole_tenant or scope.user_id == self.user_id


@dataclass(frozen=True, slots=True)
class Quota:
    """A tenant's allowance for each calendar month, in UTC. None is no limit."""

    requests: int | None = None
    bytes: int | None = None
    """Bytes of the requests that write."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ApiKey:
    id: str
    grant: Grant
    quota: Quota = Quota()
    label: str | None = None
    created_at: datetime
    revoked_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Usage:
    day: str
    operation: str
    requests: int
    bytes: int


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditEvent:
    id: str
    at: datetime
    key_id: str | None
    user_id: str | None
    operation: str
    record_id: str | None
    outcome: str
    """`ok`, or the name of the error."""
