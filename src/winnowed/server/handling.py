"""From an HTTP request to an endpoint's answer."""

from collections.abc import AsyncIterator, Mapping
from typing import Any

from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import Response

from winnowed.domain.zones import calling_from
from winnowed.errors import InputError, LimitError
from winnowed.server.access import SCOPE_FIELDS, Principal, scope_for
from winnowed.server.endpoint import Endpoint, Reply
from winnowed.server.idempotency import IdempotentWrite
from winnowed.server.json_limits import check_value_count
from winnowed.server.service import Service, Visit

SMALL_BODY_BYTES = 65_536
"""A body this small is read before the key is checked, which saves a trip to a thread."""


async def respond(
    service: Service, endpoints: Mapping[str, Endpoint], request: Request
) -> Response:
    """Answer with the endpoint for the request's method, of those that share its path."""
    endpoint = endpoints["GET" if request.method == "HEAD" else request.method]
    request.state.route = endpoint.path
    if _stated_size(request) <= SMALL_BODY_BYTES and "transfer-encoding" not in request.headers:
        principal, body = None, await request.body()
    else:
        principal, body = await admit(service, request)
    reply = await service.on_thread(
        _answer,
        service,
        endpoint,
        request,
        principal,
        body,
        slow=endpoint.slow,
        waits=endpoint.waits,
    )
    headers = {"Location": reply.location} if reply.location else {}
    if reply.replayed:
        headers["Idempotency-Replayed"] = "true"
    return Response(reply.body, reply.status, headers, "application/json")


async def admit(service: Service, request: Request) -> tuple[Principal, bytes]:
    """Check the key, then read as much of the body as the key may send."""
    principal = await service.on_thread(service.authenticate, request)
    return principal, b"".join([chunk async for chunk in limited_body(request, principal)])


async def limited_body(request: Request, principal: Principal) -> AsyncIterator[bytes]:
    """The body as it arrives, until it passes the key's limit."""
    _check_size(_stated_size(request), principal)
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        _check_size(size, principal)
        yield chunk


def _answer(
    service: Service, endpoint: Endpoint, request: Request, principal: Principal | None, body: bytes
) -> Reply:
    principal = principal or service.authenticate(request)
    _check_size(len(body), principal)
    named, given = _fields(endpoint, request, body)
    scope, visit = scope_for(principal.grant, named), Visit(service, principal, len(body))
    key = request.headers.get("idempotency-key")

    @calling_from(service.zone_of(request))
    def answer() -> Reply:
        return endpoint.answer(visit, scope, given)

    if key is None or not endpoint.writes:
        return answer()
    target = f"{request.method} {request.scope['path']!a} {request.scope['query_string']!a}\n"
    receipt = IdempotentWrite(service.database, principal, key, target.encode() + body)
    visit.on_write = receipt.stamp
    resumable = endpoint.is_resumable(given)
    return receipt.once(answer, resumable=resumable)


def _fields(
    endpoint: Endpoint, request: Request, body: bytes
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that name the scope, and the rest. Either may come in the query string or the body."""
    given = _json_object(body) if body.strip() else {}
    named: dict[str, Any] = {}
    for name in [name for name in given if name not in endpoint.fields.model_fields]:
        if name in SCOPE_FIELDS:
            named[name] = given.pop(name)
    for alias, name in endpoint.aliases.items():
        _name_once(named, name, given.pop(alias, None))
    for name in request.query_params:
        values = request.query_params.getlist(name)
        if name in SCOPE_FIELDS:
            for value in values:
                _name_once(named, name, value)
        else:
            given[name] = _from_query(name, values, endpoint.shapes.get(name, set()))
    return named, given | request.path_params


def _name_once(named: dict[str, Any], name: str, value: Any) -> None:
    if value is None:
        return
    if named.get(name) not in (None, value):
        raise InputError(f"The request gives two values for {name}. Give one.")
    named[name] = value


def _from_query(name: str, values: list[str], shapes: set[str]) -> Any:
    if "array" in shapes:
        return values
    return _json_object(values[-1].encode(), f"`{name}`") if "object" in shapes else values[-1]


def _json_object(text: bytes, what: str = "The body") -> dict[str, Any]:
    check_value_count(text)
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"{what} is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object.")
    return value


def _stated_size(request: Request) -> int:
    return int(request.headers.get("content-length", 0))


def _check_size(size: int, principal: Principal) -> None:
    if size > (limit := principal.grant.max_body):
        raise LimitError(f"This key may send {limit:,} bytes in one request. Send it in parts.")
