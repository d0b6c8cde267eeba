"""Lists in pages. A cursor is opaque, so callers page every list in one way."""

import base64
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, get_args, get_type_hints

from pydantic import BaseModel, TypeAdapter, create_model

from winnowed.api.arguments import plain
from winnowed.api.operation import Operation
from winnowed.domain.memory import Memory
from winnowed.domain.rivalry import later_first
from winnowed.domain.scope import Scope
from winnowed.errors import InputError
from winnowed.server.endpoint import OperationEndpoint, Reply, checked
from winnowed.server.service import Visit

T = TypeVar("T")
DEFAULT_PAGE_SIZE = 100
# The argument with which an operation continues: from a record's id, or from a count.
_BY_ID = ("after", "before")
_BY_COUNT = ("offset",)


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Null on the last."""


def encode_cursor(position: object) -> str:
    return base64.urlsafe_b64encode(str(position).encode()).decode().rstrip("=")


def decode_cursor(cursor: str) -> str:
    try:
        position: str = plain(
            base64.b64decode(cursor + "=" * (-len(cursor) % 4), "-_", True).decode()
        )
    except ValueError:
        raise InputError("The cursor is not valid. Pass `next_cursor` as it came.") from None
    return position


class Paged(OperationEndpoint):
    """An operation that lists, and takes a `limit` and a place to continue from."""

    def __init__(self, path: str, operation: Operation, name: str) -> None:
        super().__init__("GET", path, operation, name)
        parameters = operation.signature.parameters
        self._from = next(name for name in (*_BY_ID, *_BY_COUNT) if name in parameters)

    @cached_property
    def fields(self) -> type[BaseModel]:
        own = self.operation.arguments
        kept: dict[str, Any] = {
            name: (field.annotation, field)
            for name, field in own.model_fields.items()
            if name != self._from
        }
        kept["cursor"] = (str | None, None)
        return create_model(f"{own.__name__}Page", __config__=own.model_config, **kept)

    @cached_property
    def result(self) -> TypeAdapter[Any]:
        item = get_args(get_type_hints(self.operation.function)["return"])[0]
        return TypeAdapter(Page[item])  # type: ignore[valid-type]

    def answer(self, visit: Visit, scope: Scope, given: dict[str, Any]) -> Reply:
        checked(self.fields, given)
        if cursor := given.pop("cursor", None):
            given[self._from] = decode_cursor(cursor)
        arguments = self.operation.check({"limit": DEFAULT_PAGE_SIZE, **given})
        items = list(visit.call(self.operation, scope, arguments))
        following = None
        if items and len(items) == arguments["limit"]:
            by_id = self._from in _BY_ID
            position = items[-1].id if by_id else arguments.get(self._from, 0) + len(items)
            following = encode_cursor(position)
        if items and isinstance(items[0], Memory):
            items = later_first(items)
        return Reply(self.result.dump_json(Page(items, following)))
