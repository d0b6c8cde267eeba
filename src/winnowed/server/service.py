"""The one path from a caller to an operation: authenticate, permit, meter, run, audit."""

import asyncio
import logging
import os
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from starlette.requests import Request

from winnowed.api.embedded import Engine
from winnowed.api.operation import Operation
from winnowed.brain import Brain
from winnowed.config import Settings
from winnowed.domain.reports import Job
from winnowed.domain.scope import Scope
from winnowed.domain.zones import ZONE_HEADER
from winnowed.errors import AccessError, RateLimitError, StoreError, WinnowedError
from winnowed.nlp.languages import Languages
from winnowed.server.access import Authenticator, Confined, Principal, check_call, shown_key
from winnowed.server.limits import Meter, RateLimiter
from winnowed.server.problems import UnknownCallerError, for_caller, kind_of
from winnowed.store import audit, keys
from winnowed.store.jobs import OPEN
from winnowed.store.transaction import Transaction

T = TypeVar("T")
log = logging.getLogger(__name__)

# Reads are bound by the processor, and more threads would only fight over the interpreter.
QUICK_THREADS = min(8, 2 * (os.cpu_count() or 1))
SLOW_THREADS = 16
WAITING_THREADS = 64
WAIT_STEP_SECONDS = 1.0
_RECORD_ID = re.compile(r"[a-z]{2,8}_[0-9a-f]{18}")


class Service:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.database = engine.resources.database
        self.authenticators: list[Authenticator] = []
        self.meter = Meter(self.database)
        self._rates = RateLimiter()
        self._quick = ThreadPoolExecutor(QUICK_THREADS, "winnowed-quick")
        self._slow = ThreadPoolExecutor(SLOW_THREADS, "winnowed-slow")
        self._waiting = ThreadPoolExecutor(WAITING_THREADS, "winnowed-waiting")
        self.closing = False
        """Once set, callers who wait for a job are answered at once."""

    async def on_thread(
        self, work: Callable[..., T], *arguments: Any, slow: bool = False, waits: bool = False
    ) -> T:
        """Slow work cannot hold up recall, nor work that only waits hold up either."""
        threads = self._waiting if waits else self._slow if slow else self._quick
        return await asyncio.get_running_loop().run_in_executor(threads, work, *arguments)

    def authenticate(self, request: Request) -> Principal:
        """Call it once a request, on a thread. Keys are not cached, so revoking one is instant."""
        if (secret := shown_key(request)) is not None:
            if (key := keys.by_secret(self.database, secret)) is None:
                raise UnknownCallerError("This API key is unknown or revoked. Ask for a new one.")
            principal = Principal.of(key, secret)
        else:
            principal = self._without_key(request)
        request.state.principal = principal
        self._rates.admit(principal.id, principal.grant.rate)
        return principal

    def zone_of(self, request: Request) -> str | None:
        return request.headers.get(ZONE_HEADER) or self.engine.settings.timezone

    def brain(
        self, principal: Principal, scope: Scope, *, size: int = 0, zone: str | None = None
    ) -> Brain:
        """A brain that can do what the principal may. `size` is the bytes of its request."""
        visit = Visit(self, principal, size)
        if zone is not None:
            visit.settings = visit.settings.model_copy(update={"timezone": zone})
        return Brain.on(visit, scope)

    def close(self) -> None:
        for threads in (self._quick, self._slow, self._waiting):
            threads.shutdown(cancel_futures=True)

    def _without_key(self, request: Request) -> Principal:
        for authenticator in self.authenticators:
            if principal := authenticator(request):
                return principal
        raise UnknownCallerError(
            "This needs an API key: pass `api_key`, set WINNOWED_API_KEY, "
            "or send the header `Authorization: Bearer KEY`. "
            "`winnowed keys create NAME` makes one."
        )


@dataclass(slots=True)
class Visit:
    """The backend of one request."""

    service: Service
    principal: Principal
    size: int = 0
    """Bytes of the request that no write has been charged for yet."""
    on_write: Callable[[Transaction], None] | None = None
    settings: Settings = field(init=False)

    def __post_init__(self) -> None:
        self.settings = self.service.engine.settings

    def call(self, operation: Operation, scope: Scope, arguments: Mapping[str, Any]) -> Any:
        try:
            check_call(self.principal.grant, operation, scope, arguments)
            self._charge(operation)
            result = self._run(operation, scope, arguments)
        except WinnowedError as error:
            unheard = isinstance(error, StoreError | RateLimitError)
            if isinstance(error, AccessError) or (operation.writes and not unheard):
                self._audit(operation, scope, arguments.get("id"), kind_of(error).__name__)
            raise for_caller(error) from None
        if operation.writes:
            outcome = "dry run" if arguments.get("dry_run") else "ok"
            record = arguments.get("id") or getattr(result, "id", None)
            self._audit(operation, scope, record, outcome)
        return result

    def close(self) -> None:
        """The engine is the server's, and stays open."""

    def _run(self, operation: Operation, scope: Scope, arguments: Mapping[str, Any]) -> Any:
        engine = self.service.engine
        workspace = Confined(
            engine.resources,
            scope,
            engine.resources.encoder_name,
            Languages(engine.settings, engine.resources.look_for_chores),
            self.principal.grant,
            self.on_write,
        )
        if operation.name != "job":
            return engine.run(operation, workspace, arguments)
        # In steps, since a caller may wait for longer than a server takes to shut down.
        deadline = time.monotonic() + arguments.get("wait", 0)
        while True:
            step = min(WAIT_STEP_SECONDS, deadline - time.monotonic())
            job = engine.run(operation, workspace, {**arguments, "wait": max(step, 0)})
            ended = not isinstance(job, Job) or job.status not in OPEN
            if ended or step < WAIT_STEP_SECONDS or self.service.closing:
                return job

    def _charge(self, operation: Operation) -> None:
        tenant, meter = self.principal.grant.tenant, self.service.meter
        size = self.size if operation.writes else 0
        self.size -= size
        # A tenant that is over its quota can still erase its data.
        if operation.name not in ("forget", "undo_import"):
            meter.check(tenant, self.principal.quota, size)
        meter.count(tenant, operation.name, size)

    def _audit(self, operation: Operation, scope: Scope, record: object, outcome: str) -> None:
        tenant = self.principal.grant.tenant
        # A caller can put anything in an id, and the trail must never hold their text.
        record_id = record if isinstance(record, str) and _RECORD_ID.fullmatch(record) else None
        try:
            with self.service.database.connect(tenant, write=True) as connection:
                audit.record(
                    connection,
                    tenant,
                    operation.name,
                    key_id=self.principal.id,
                    user_id=scope.user_id,
                    record_id=record_id,
                    outcome=outcome,
                )
        except StoreError as error:
            # The operation has committed, so to fail the call now would be a lie.
            log.error(
                "%s by %s is not in the audit trail. %s", operation.name, self.principal.id, error
            )
