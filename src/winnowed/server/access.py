"""Who is calling, and what they may reach."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from starlette.requests import Request

from winnowed.api.operation import Operation
from winnowed.domain.access import ApiKey, Grant, Quota
from winnowed.domain.scope import SPACE_PREFIX, Scope
from winnowed.errors import AccessError, InputError, LimitError
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace

SCOPE_FIELDS = {
    "user_id": "Whose memory. Unset: the key's own user, or `default`.",
    "agent_id": "Act as this agent.",
    "project": "Work in this project.",
    "space": "Work in this shared space instead of a user's memory.",
    "tenant": "Only the SDK sends this, to have it checked against the key's.",
}


@dataclass(frozen=True, slots=True)
class Principal:
    """An authenticated caller, whether it showed a key or a session."""

    id: str
    """Names it in the audit trail and the rate limit: the key's id."""
    grant: Grant
    secret: str = field(repr=False)
    """What it showed. Its kept replies are encrypted with this."""
    quota: Quota = field(default_factory=Quota)

    @classmethod
    def of(cls, key: ApiKey, secret: str) -> Self:
        return cls(key.id, key.grant, secret, key.quota)


Authenticator = Callable[[Request], Principal | None]
"""Another way in, tried when a request has no key. It runs on a thread, and may use the store."""


def shown_key(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() in ("bearer", "token"):
        return secret.strip()
    return request.headers.get("x-api-key")


def scope_for(grant: Grant, named: Mapping[str, Any]) -> Scope:
    """The scope that a request names, completed from its key. It is not yet checked."""
    given = {name: named[name] for name in SCOPE_FIELDS if named.get(name) is not None}
    space = given.pop("space", None)
    # A backend whose customer has no id would otherwise mix that customer with the default user.
    if named.get("user_id", "") is None and grant.user_id is None and space is None:
        raise InputError("user_id is null. Name the user, or leave it out to mean `default`.")
    scope = Scope(**{"tenant": grant.tenant, "user_id": grant.user_id or "default", **given})
    if scope.space is not None:
        raise InputError(f"A user_id may not begin with {SPACE_PREFIX!r}. Use `space`.")
    if space is None:
        return scope
    return Scope(scope.tenant, scope.in_space(space).user_id, scope.agent_id, scope.project)


def check_reach(grant: Grant, scope: Scope) -> None:
    if grant.reaches(scope):
        return
    if scope.tenant != grant.tenant:
        raise AccessError(f"This key is not for the tenant {scope.tenant!r}. Leave `tenant` out.")
    if scope.space is not None:
        raise AccessError(
            f"This key does not reach the space {scope.space!r}. Ask for one that does."
        )
    if grant.user_id is None:
        raise AccessError(
            f"This key reaches no user, only the spaces {', '.join(grant.spaces)}. Name one with "
            "`space`, or ask for a key made with --user."
        )
    raise AccessError(f"This key reaches only the user {grant.user_id!r}. Leave `user_id` out.")


def check_call(
    grant: Grant, operation: Operation, scope: Scope, arguments: Mapping[str, Any]
) -> None:
    if operation.local:
        raise AccessError(f"`{operation.name}` works on the store's own machine. Run it there.")
    check_reach(grant, scope)
    for space in arguments.get("spaces") or ():
        check_reach(grant, scope.in_space(space))
    if operation.writes and grant.read_only:
        raise AccessError(f"This key is read-only, and `{operation.name}` writes. Use another key.")
    for name, value in arguments.items():
        if isinstance(value, list | tuple) and len(value) > grant.max_batch:
            raise LimitError(
                f"This key may send {grant.max_batch:,} {name} in one call, not {len(value):,}. "
                "Send them in parts."
            )


@dataclass(frozen=True, slots=True)
class Confined(Workspace):
    """A workspace that cannot be led outside a grant, whatever an operation's arguments name."""

    grant: Grant
    on_write: Callable[[Transaction], None] | None

    def scoped(self, scope: Scope) -> Workspace:
        check_reach(self.grant, scope)
        return Workspace.scoped(self, scope)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with Workspace.write(self) as tx:
            if self.on_write is not None:
                self.on_write(tx)
            yield tx
