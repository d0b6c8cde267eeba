"""Runs operations on a Winnowed server, with the same records and errors as in process."""

import logging
import random
import secrets
import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import httpx
from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_json

from winnowed import errors, forks
from winnowed.api.operation import Operation
from winnowed.config import Settings
from winnowed.domain.scope import Scope
from winnowed.domain.zones import ZONE_HEADER
from winnowed.errors import AccessError, ConfigError, InputError, RemoteError, WinnowedError

FIRST_PAUSE_SECONDS = 0.1
MAX_FAILURES = 6
"""Tries of a server that is down or failing: about three seconds of pauses in all."""
MAX_CONNECT_SECONDS = 10

_GATEWAY_STATUSES = (502, 503, 504)
_UNNAMED = Scope()
_PROTECTIVE_SETTINGS = ("redaction", "keep_messages", "message_days")
log = logging.getLogger(__name__)


class Remote:
    """A write is retried under one idempotency key, so it happens once however often it is sent."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
        if not (key.isascii() and key.isprintable()):
            raise AccessError("The API key has characters that no key has. Copy it again.")
        try:
            address = httpx.URL(settings.store).copy_with(userinfo=b"")
        except httpx.InvalidURL as error:
            raise ConfigError(f"The server's URL is not valid: {error}.") from None
        if not address.host:
            raise ConfigError("The server's URL has no host. Write it as https://HOST:PORT.")
        self._address = str(address).rstrip("/").removesuffix("/v1")
        for name in _PROTECTIVE_SETTINGS:
            if name in settings.model_fields_set:
                log.warning("`%s` has no effect on a remote brain. Set it on the server.", name)
        headers = {"Content-Type": "application/json"}
        if settings.timezone:
            headers[ZONE_HEADER] = settings.timezone
        if key:
            headers["Authorization"] = f"Bearer {key}"
        # Loading the trusted certificates takes longer than a recall, and plain HTTP needs none.
        verify = address.scheme == "https" and httpx.create_ssl_context()
        self._connect = partial(httpx.Client, headers=headers, verify=verify)
        self._client = self._connect()
        forks.in_child(self, Remote._connect_again)

    def _connect_again(self) -> None:
        """On its parent's sockets, a child could read the reply that was meant for another."""
        if not self._client.is_closed:
            self._client = self._connect()

    def call(self, operation: Operation, scope: Scope, arguments: Mapping[str, Any]) -> Any:
        if operation.local:
            raise AccessError(
                f"`{operation.name}` works on the store's own machine, so no server offers it. "
                "Run it there, on the folder or the Postgres URL."
            )
        if self._client.is_closed:
            raise errors.StoreError("This brain is closed. Open a new one.")
        try:
            body = to_json(arguments)
        except PydanticSerializationError as error:
            raise InputError(f"{operation.name}: the arguments must be JSON: {error}.") from None
        # An operation that waits, as `job` does, has that long beside the usual time.
        waiting = arguments.get("wait")
        seconds = self.settings.timeout + (waiting if isinstance(waiting, float) else 0)
        request = self._client.build_request(
            "POST",
            f"{self._address}/v1/operations/{operation.name}",
            params=_named(scope),
            content=body,
            headers={"Idempotency-Key": secrets.token_hex(16)} if operation.writes else None,
            timeout=httpx.Timeout(seconds, connect=min(seconds, MAX_CONNECT_SECONDS)),
        )
        reply = self._send(request, seconds)
        try:
            return operation.result.validate_json(reply.content)
        except ValidationError:
            raise RemoteError(
                f"{self._address} gave an answer to `{operation.name}` that this version cannot "
                "read. Check the URL, and that the client and the server are the same version."
            ) from None

    def close(self) -> None:
        self._client.close()

    def _send(self, request: httpx.Request, seconds: float) -> httpx.Response:
        deadline, failures = time.monotonic() + seconds, 0
        while True:
            told: float | None = None
            try:
                reply = self._client.send(request)
            except httpx.RequestError as cause:
                error: WinnowedError = self._unreachable(cause, seconds)
            else:
                if reply.is_success:
                    return reply
                error, told = self._error_from(reply), _retry_after(reply)
                if told is None and reply.status_code not in _GATEWAY_STATUSES:
                    raise error
            failures += told is None
            pause = told or FIRST_PAUSE_SECONDS * 2 ** (failures - 1)
            pause *= random.uniform(1, 1.25)
            if failures >= MAX_FAILURES or time.monotonic() + pause >= deadline:
                raise error
            time.sleep(pause)

    def _unreachable(self, cause: httpx.RequestError, seconds: float) -> RemoteError:
        if isinstance(cause, httpx.ReadTimeout):
            return RemoteError(
                f"{self._address} did not answer within {seconds:g} seconds, and may still finish "
                "the call. Raise `timeout`, or pass `wait=False`."
            )
        return RemoteError(
            f"Cannot reach {self._address}: {str(cause) or type(cause).__name__}. "
            "Check the URL, and that `winnowed serve` is running."
        )

    def _error_from(self, reply: httpx.Response) -> WinnowedError:
        try:
            problem = reply.json()
            kind, detail = getattr(errors, problem["error"]), problem["detail"]
            if issubclass(kind, WinnowedError):
                known: WinnowedError = kind(detail)
                return known
        except (ValueError, LookupError, TypeError, AttributeError):
            pass  # Not one of our problems: a proxy or another program answered.
        return RemoteError(
            f"{self._address} answered {reply.status_code} {reply.reason_phrase}. "
            "Check that the URL is that of a Winnowed server, and any proxy before it."
        )


def _named(scope: Scope) -> dict[str, str]:
    """The parts of the scope that the caller chose. The key supplies the rest."""
    parts = {name: getattr(scope, name) for name in Scope.__slots__}
    named = {name: part for name, part in parts.items() if part != getattr(_UNNAMED, name)}
    if scope.space is not None:
        del named["user_id"]
        named["space"] = scope.space
    return named


def _retry_after(reply: httpx.Response) -> float | None:
    value = reply.headers.get("Retry-After", "")
    return max(float(value), FIRST_PAUSE_SECONDS) if value.isdecimal() else None
