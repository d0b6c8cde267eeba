"""The application: routes, probes and housekeeping around one engine."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from winnowed.api.embedded import Engine
from winnowed.domain.time import utc_now
from winnowed.errors import InputError, NotFoundError, StoreError, WinnowedError
from winnowed.server import console
from winnowed.server.edge import Edge
from winnowed.server.endpoint import Endpoint
from winnowed.server.handling import respond
from winnowed.server.idempotency import KEPT_FOR
from winnowed.server.mcp import McpRoute
from winnowed.server.metrics import Metrics
from winnowed.server.openapi import document
from winnowed.server.options import ServerOptions
from winnowed.server.problems import for_caller, problem, response_for
from winnowed.server.routes import endpoints
from winnowed.server.service import Service
from winnowed.store import receipts

FLUSH_SECONDS = 2
EXPIRY_SECONDS = 600
log = logging.getLogger(__name__)


def create_app(engine: Engine, options: ServerOptions | None = None) -> FastAPI:
    """The API on an engine that the caller will close. Its `state.service` is the `Service`."""
    options = options or ServerOptions()
    service = Service(engine)
    metrics, mcp = Metrics(service.database), McpRoute(service)
    app = FastAPI(
        lifespan=partial(_lifespan, service, mcp),
        # FastAPI's own pages of documentation load scripts from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={WinnowedError: _refused, HTTPException: _unrouted},
    )
    app.state.service = service
    app.openapi = cache(lambda: document(endpoints()))  # type: ignore[method-assign]
    _add_api(app, service)
    _add_probes(app, service, metrics)
    app.add_route("/mcp", mcp, ["POST"], name="mcp", include_in_schema=False)  # type: ignore[arg-type]
    console.install(app)
    if options.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=options.allowed_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Location", "Retry-After", "Idempotency-Replayed", "X-Request-Id"],
        )
    app.add_middleware(Edge, options=options, metrics=metrics)
    return app


def _add_api(app: FastAPI, service: Service) -> None:
    by_path: dict[str, dict[str, Endpoint]] = {}
    for endpoint in endpoints():
        by_path.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    # Paths are tried in order, so /v1/memories/search must come before /v1/memories/{id}.
    for path in sorted(by_path, key=lambda path: "{" in path):
        handler = partial(respond, service, by_path[path])
        app.add_route(path, handler, list(by_path[path]), name=path, include_in_schema=False)


def _add_probes(app: FastAPI, service: Service, metrics: Metrics) -> None:
    alive = {"status": "ok", "version": version("winnowed")}

    @app.get("/health")
    async def health() -> Response:
        return JSONResponse(alive)

    @app.get("/ready")
    async def ready() -> Response:
        await service.on_thread(service.database.ping)
        return JSONResponse(alive)

    @app.get("/metrics")
    def prometheus(request: Request) -> Response:
        service.authenticate(request)
        return Response(metrics.render(), media_type=CONTENT_TYPE_LATEST)


@asynccontextmanager
async def _lifespan(service: Service, mcp: McpRoute, app: FastAPI) -> AsyncIterator[None]:
    keeping_house = asyncio.create_task(_keep_house(service))
    try:
        yield
    finally:
        keeping_house.cancel()
        await mcp.close()
        await asyncio.to_thread(service.close)
        _tidy(service, expire=False)


async def _keep_house(service: Service) -> None:
    next_expiry = 0.0
    while True:
        await asyncio.sleep(FLUSH_SECONDS)
        if expire := time.monotonic() >= next_expiry:
            next_expiry = time.monotonic() + EXPIRY_SECONDS
        await service.on_thread(_tidy, service, expire, slow=True)


def _tidy(service: Service, expire: bool) -> None:
    try:
        service.meter.flush()
        if expire:
            with service.database.connect(write=True) as connection:
                receipts.expire(connection, utc_now() - KEPT_FOR)
    except StoreError as error:
        log.warning("Usage counts are not saved yet. %s", error)


async def _refused(request: Request, error: Any) -> Response:
    return response_for(for_caller(error))


async def _unrouted(request: Request, error: Any) -> Response:
    kind = NotFoundError if error.status_code == 404 else InputError
    detail = f"{error.detail}. /openapi.json lists this server's routes."
    return problem(error.status_code, kind, detail, error.headers)
