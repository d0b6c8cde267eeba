"""The OpenAPI document, made from the same types that check requests and write replies."""

import inspect
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Literal

from pydantic import TypeAdapter

from winnowed.domain.limits import MAX_NAME_CHARS
from winnowed.server.access import SCOPE_FIELDS
from winnowed.server.endpoint import Endpoint
from winnowed.server.idempotency import MAX_KEY_CHARS
from winnowed.server.problems import MEDIA_TYPE, Problem

Json = dict[str, Any]
_REFERENCE = "#/components/schemas/"
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Sending the request again with the same key repeats the answer, not the write.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_KEY_CHARS},
}
_SCOPE = [
    {
        "name": name,
        "in": "query",
        "description": description,
        "schema": {"type": "string", "minLength": 1, "maxLength": MAX_NAME_CHARS},
    }
    for name, description in SCOPE_FIELDS.items()
    if name != "tenant"
]


def document(served: Sequence[Endpoint]) -> Json:
    endpoints = [endpoint for endpoint in served if endpoint.is_public]
    types: list[tuple[str, Literal["validation", "serialization"], TypeAdapter[Any]]] = [
        ("problem", "serialization", TypeAdapter(Problem))
    ]
    for endpoint in endpoints:
        types.append((endpoint.name, "validation", TypeAdapter(endpoint.fields)))
        types.append((endpoint.name, "serialization", endpoint.result))
    schemas, shared = TypeAdapter.json_schemas(types, ref_template=_REFERENCE + "{model}")
    definitions = shared["$defs"]
    problem = {MEDIA_TYPE: {"schema": schemas["problem", "serialization"]}}
    paths: dict[str, Json] = {}
    for endpoint in endpoints:
        fields = definitions[schemas[endpoint.name, "validation"]["$ref"].removeprefix(_REFERENCE)]
        result = {"application/json": {"schema": schemas[endpoint.name, "serialization"]}}
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = {
            **_describe(endpoint),
            **_inputs(endpoint, fields),
            "responses": {
                "200": {"description": "Done.", "content": result},
                **_accepted(endpoint, result),
                "default": {"description": "Refused, or failed.", "content": problem},
            },
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Winnowed", "version": version("winnowed")},
        "paths": paths,
        "security": [{"key": []}],
        "components": {
            "schemas": definitions,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(endpoint: Endpoint) -> Json:
    summary, _, rest = inspect.cleandoc(endpoint.description).partition("\n\n")
    tags = [endpoint.path.split("/")[2]]
    return {"operationId": endpoint.name, "tags": tags, "summary": summary, "description": rest}


def _inputs(endpoint: Endpoint, fields: Json) -> Json:
    parameters, body, required = [], {}, fields.get("required", [])
    for name, schema in fields["properties"].items():
        if f"{{{name}}}" in endpoint.path:
            parameters.append({"name": name, "in": "path", "required": True, "schema": schema})
        elif endpoint.has_body and name not in endpoint.queries:
            body[name] = schema
        elif name not in SCOPE_FIELDS:
            is_json = "object" in endpoint.shapes[name]
            form = {"content": {"application/json": {"schema": schema}}} if is_json else {}
            place = {"name": name, "in": "query", "required": name in required}
            parameters.append(place | (form or {"schema": schema}))
    parameters += _SCOPE if endpoint.scoped else []
    parameters += [_IDEMPOTENCY_KEY] if endpoint.writes else []
    if not body:
        return {"parameters": parameters}
    needed = [name for name in required if name in body]
    content = {"application/json": {"schema": fields | {"properties": body, "required": needed}}}
    return {"parameters": parameters, "requestBody": {"required": bool(needed), "content": content}}


def _accepted(endpoint: Endpoint, result: Json) -> Json:
    if not endpoint.may_queue:
        return {}
    return {"202": {"description": "Stored. Ask at `Location` for the job.", "content": result}}
