"""Every route under /v1. Each operation has one, and the main ones a REST spelling too."""

from functools import cache

from winnowed.api.operations import OPERATIONS
from winnowed.server import tenant, xtrace
from winnowed.server.endpoint import Endpoint, OperationEndpoint
from winnowed.server.paging import Paged

_LISTS = {
    "/v1/memories": "memories",
    "/v1/entities": "entities",
    "/v1/reviews": "reviews",
    "/v1/sessions": "sessions",
    "/v1/imports": "imports",
    "/v1/decisions": "decisions",
}
_SPELLINGS = {
    "POST /v1/recall": "recall",
    "POST /v1/context": "context",
    "GET /v1/profile": "profile",
    "GET /v1/agenda": "agenda",
    "GET /v1/memories/{id}": "get",
    "PATCH /v1/memories/{id}": "update",
    "DELETE /v1/memories/{id}": "forget",
    "GET /v1/memories/{id}/history": "history",
    "GET /v1/sessions/{session_id}/messages": "transcript",
    "POST /v1/sessions/{session_id}/reflect": "reflect",
    "DELETE /v1/imports/{id}": "undo_import",
    "POST /v1/imports/{id}/redo": "redo_import",
    "GET /v1/jobs": "jobs",
    "GET /v1/jobs/{id}": "job",
    "POST /v1/jobs/{id}/retry": "retry",
    "GET /v1/stats": "stats",
}


@cache
def endpoints() -> tuple[Endpoint, ...]:
    served = {name: operation for name, operation in OPERATIONS.items() if not operation.local}
    found: list[Endpoint] = [
        OperationEndpoint("POST", f"/v1/operations/{name}", operation, name)
        for name, operation in served.items()
    ]
    found += [Paged(path, served[name], f"list_{name}") for path, name in _LISTS.items()]
    for spelling, name in _SPELLINGS.items():
        method, path = spelling.split()
        found.append(OperationEndpoint(method, path, served[name], f"{method.lower()}_{name}"))
    return (*found, *xtrace.ENDPOINTS, *tenant.ENDPOINTS)
