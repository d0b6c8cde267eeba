"""What a route is: enough to answer it, and to describe it in OpenAPI."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, TypeAdapter, ValidationError

from winnowed.api.arguments import check_breadth, first_problem, plain
from winnowed.api.operation import Operation
from winnowed.api.operations import PUBLIC
from winnowed.domain.reports import Job
from winnowed.domain.scope import Scope
from winnowed.errors import InputError
from winnowed.server.service import Visit
from winnowed.store.jobs import OPEN

M = TypeVar("M", bound=BaseModel)

# These wait on something other than the processor.
_WAITING = {"ask", "job"}
_QUICK = {"recall", "context", "get", "history", "payloads"}
# These know what they have already done.
_RESUMABLE = (
    "extract",
    "ingest",
    "reflect",
    "consolidate",
    "forget",
    "restore",
    "finish",
    "import_messages",
    "redo_import",
)


@dataclass(frozen=True, slots=True)
class Reply:
    body: bytes
    status: int = 200
    location: str | None = None
    replayed: bool = False


class Endpoint(ABC):
    method: str
    path: str
    name: str
    description: str
    writes = False
    slow = False
    waits = False
    may_queue = False
    is_public = True
    scoped = True
    """Whether it works on a user's memory, as opposed to the key's tenant."""
    queries: tuple[str, ...] = ()
    """Fields that go in the query string even though it has a body."""
    aliases: Mapping[str, str] = {}
    """Other names for the fields of a scope."""

    @property
    @abstractmethod
    def fields(self) -> type[BaseModel]:
        """What it takes from the path, the query string and the body."""

    @property
    @abstractmethod
    def result(self) -> TypeAdapter[Any]: ...

    @abstractmethod
    def answer(self, visit: Visit, scope: Scope, given: dict[str, Any]) -> Reply: ...

    def is_resumable(self, given: Mapping[str, Any]) -> bool:
        """Whether running this write again after an interruption would only complete it."""
        return False

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @cached_property
    def shapes(self) -> dict[str, set[str]]:
        """The JSON types of each field, which say how to read it from a query string."""
        return {
            name: {choice.get("type", "") for choice in schema.get("anyOf", [schema])}
            for name, schema in self.fields.model_json_schema()["properties"].items()
        }


class OperationEndpoint(Endpoint):
    """An operation, with its own arguments and result."""

    def __init__(self, method: str, path: str, operation: Operation, name: str) -> None:
        self.method, self.path, self.operation, self.name = method, path, operation, name
        self.description = operation.doc or ""
        self.writes = operation.writes
        self.is_public = operation.name in PUBLIC
        self.slow = operation.name not in _QUICK
        self.waits = operation.name in _WAITING
        self.may_queue = operation.writes and operation.signature.return_annotation is Job

    @property
    def fields(self) -> type[BaseModel]:
        return self.operation.arguments

    @property
    def result(self) -> TypeAdapter[Any]:
        return self.operation.result

    def is_resumable(self, given: Mapping[str, Any]) -> bool:
        return self.operation.name.startswith(_RESUMABLE)

    def answer(self, visit: Visit, scope: Scope, given: dict[str, Any]) -> Reply:
        result = visit.call(self.operation, scope, self.operation.check(given))
        body = self.result.dump_json(result)
        return job_reply(body, result, scope) if self.may_queue else Reply(body)


def job_reply(body: bytes, result: object, scope: Scope) -> Reply:
    """202 and where to ask, if the result is a job that has not ended."""
    if not isinstance(result, Job) or result.status not in OPEN:
        return Reply(body)
    owner = {"space": scope.space} if scope.space else {"user_id": scope.user_id}
    return Reply(body, 202, f"/v1/jobs/{result.id}?{urlencode(owner)}")


def checked(model: type[M], given: Mapping[str, Any]) -> M:
    check_breadth(given)
    try:
        return model.model_validate(plain(given))
    except ValidationError as error:
        raise InputError(f"Bad field {first_problem(model, error)}") from None
