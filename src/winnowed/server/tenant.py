"""Routes about the caller's own key and tenant."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from winnowed.domain.access import AuditEvent, Grant, Quota, Usage
from winnowed.domain.scope import Scope
from winnowed.errors import AccessError
from winnowed.server.endpoint import Endpoint, Reply, checked
from winnowed.server.limits import first_of_month
from winnowed.server.paging import Page, decode_cursor, encode_cursor
from winnowed.server.service import Visit
from winnowed.store import audit, entries


class KeyQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")


class UsageQuery(KeyQuery):
    since: date | None = Field(None, description="Unset: the first of this month, in UTC.")


class PageQuery(KeyQuery):
    limit: int = Field(100, ge=1, le=10_000)
    cursor: str | None = None


@dataclass(frozen=True, slots=True)
class OwnKey:
    id: str
    grant: Grant


@dataclass(frozen=True, slots=True)
class UsageReport:
    quota: Quota
    requests: int
    bytes: int
    days: list[Usage]


@dataclass(frozen=True, slots=True)
class Holder:
    """A user, or else a shared space."""

    user_id: str | None
    space: str | None


def own_key(visit: Visit, query: KeyQuery) -> OwnKey:
    """What the caller's key allows."""
    return OwnKey(visit.principal.id, visit.principal.grant)


def usage(visit: Visit, query: UsageQuery) -> UsageReport:
    """The tenant's quota, and its calls by day and operation."""
    tenant = _whole_tenant(visit)
    visit.service.meter.flush()
    with visit.service.database.connect(tenant) as connection:
        days = audit.usage_since(connection, tenant, str(query.since or first_of_month()))
    requests, size = sum(day.requests for day in days), sum(day.bytes for day in days)
    return UsageReport(visit.principal.quota, requests, size, days)


def audit_trail(visit: Visit, query: PageQuery) -> Page[AuditEvent]:
    """The tenant's writes, refused calls and changes of keys, newest first."""
    tenant = _whole_tenant(visit)
    before = decode_cursor(query.cursor) if query.cursor else None
    with visit.service.database.connect(tenant) as connection:
        events = audit.events(connection, tenant, before, query.limit)
    return Page(events, encode_cursor(events[-1].id) if len(events) == query.limit else None)


def users(visit: Visit, query: PageQuery) -> Page[Holder]:
    """The tenant's users and shared spaces that hold something, in order of name."""
    tenant = _whole_tenant(visit)
    after = decode_cursor(query.cursor) if query.cursor else ""
    with visit.service.database.connect(tenant) as connection:
        found = entries.holders(connection, tenant, after, query.limit)
    items = [Holder(None if each.space else each.user_id, each.space) for each in found]
    return Page(items, encode_cursor(found[-1].user_id) if len(found) == query.limit else None)


def _whole_tenant(visit: Visit) -> str:
    if not visit.principal.grant.whole_tenant:
        raise AccessError("This covers the whole tenant. Use a key with no user and no spaces.")
    return visit.principal.grant.tenant


class TenantEndpoint(Endpoint):
    method, scoped, slow = "GET", False, True

    def __init__(self, path: str, function: Callable[[Visit, Any], Any]) -> None:
        self.path, self._function = path, function
        self.name, self.description = function.__name__, function.__doc__ or ""

    @cached_property
    def fields(self) -> type[BaseModel]:
        model: type[BaseModel] = get_type_hints(self._function)["query"]
        return model

    @cached_property
    def result(self) -> TypeAdapter[Any]:
        return TypeAdapter(get_type_hints(self._function)["return"])

    def answer(self, visit: Visit, scope: Scope, given: dict[str, Any]) -> Reply:
        return Reply(self.result.dump_json(self._function(visit, checked(self.fields, given))))


ENDPOINTS = (
    TenantEndpoint("/v1/key", own_key),
    TenantEndpoint("/v1/users", users),
    TenantEndpoint("/v1/usage", usage),
    TenantEndpoint("/v1/audit", audit_trail),
)
