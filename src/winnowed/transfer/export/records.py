"""The export format: a header, one record for each row of the user's tables, and a count."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Annotated, Any, get_type_hints

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    create_model,
)
from pydantic_core import to_json

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.domain.scope import check_name
from winnowed.errors import InputError
from winnowed.store import tables
from winnowed.store.tables import ColumnShape, PlainRow

FORMAT, VERSION = "winnowed-export", 1

Record = dict[str, Any]
"""`{"table": name, "row": {column: value}}`, in JSON's own types."""

_NAMES = ("agent_id", "project")
# Text columns that hold one of a few words, and the records that say which.
_CHOICES: dict[str, tuple[type, tuple[str, ...]]] = {
    "memories": (Memory, ("type", "status", "authority", "form", "ending")),
    "messages": (Message, ("role", "visibility")),
}


def to_record(table: str, row: PlainRow) -> Record:
    checked = _row_model(table).model_construct(**row)
    return {"table": table, "row": checked.model_dump(mode="json")}


def from_record(record: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Check a record against the schema, and give its values the types that the store takes."""
    table = str(record.get("table"))
    if table not in tables.exported():
        raise InputError(f"there is no table {table[:40]!r} to restore.")
    try:
        row = dict(_row_model(table).model_validate(record.get("row")))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, (table, *problem["loc"])))
        raise InputError(f"{where}: {problem['msg']}.") from None
    for name in _NAMES:
        if row.get(name) is not None:
            check_name(name, row[name])
    return table, row


def export_lines(records: Iterable[Record], user_id: str, now: datetime) -> Iterator[bytes]:
    yield to_json({"format": FORMAT, "version": VERSION, "user_id": user_id, "at": now}) + b"\n"
    count = 0
    for count, record in enumerate(records, 1):  # noqa: B007
        yield to_json(record) + b"\n"
    yield to_json({"end": FORMAT, "records": count}) + b"\n"


@cache
def _row_model(name: str) -> type[BaseModel]:
    fields: dict[str, Any] = {
        column.name: _field_of(name, column) for column in tables.shapes_of(name)
    }
    config = ConfigDict(extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")
    return create_model(name, __config__=config, **fields)


def _field_of(table: str, column: ColumnShape) -> tuple[Any, Any]:
    """An older export lacks the columns that were added since."""
    if column.is_optional:
        return _type_of(table, column) | None, None
    return _type_of(table, column), ... if column.default is None else column.default


def _type_of(table: str, column: ColumnShape) -> Any:
    record, names = _CHOICES.get(table, (object, ()))
    if column.name in names:
        return get_type_hints(record)[column.name]
    if column.holds is datetime:
        return AwareDatetime
    if column.bits:
        bound = 2 ** (column.bits - 1)
        return Annotated[int, Field(ge=-bound, lt=bound)]
    return column.holds or JsonValue
