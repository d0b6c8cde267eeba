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
from sqlalchemy import JSON, BigInteger, Column, Integer, Table

from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.domain.scope import check_name
from winnowed.errors import InputError
from winnowed.store.schema import user_tables
from winnowed.store.schema.base import Moment

FORMAT, VERSION = "winnowed-export", 1

Record = dict[str, Any]
"""`{"table": name, "row": {column: value}}`, in JSON's own types."""

# The lock, the search index that is rebuilt from the rest, and paths on one machine.
_NOT_EXPORTED = ("scopes", "entries", "note_folders", "rereadings", "waiting")
_NAMES = ("agent_id", "project")
_OWNER = ("tenant", "user_id")
# Text columns that hold one of a few words, and the records that say which.
_CHOICES: dict[str, tuple[type, tuple[str, ...]]] = {
    "memories": (Memory, ("type", "status", "authority", "form", "ending")),
    "messages": (Message, ("role", "visibility")),
}


@cache
def exported_tables() -> dict[str, Table]:
    """By name. Jobs come last, so that no worker takes one whose messages are yet to come."""
    tables = sorted(user_tables(), key=lambda table: (table.name == "jobs", table.name))
    return {table.name: table for table in tables if table.name not in _NOT_EXPORTED}


def own_columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.columns if column.name not in _OWNER]


def key_columns(table: Table) -> list[Column[Any]]:
    return [column for column in own_columns(table) if column.primary_key]


def to_record(table: Table, row: Mapping[Any, Any]) -> Record:
    checked = _row_model(table.name).model_construct(**row)
    return {"table": table.name, "row": checked.model_dump(mode="json")}


def from_record(record: Mapping[str, Any]) -> tuple[Table, dict[str, Any]]:
    """Check a record against the schema, and give its values the types that the store takes."""
    table = exported_tables().get(str(record.get("table")))
    if table is None:
        raise InputError(f"there is no table {str(record.get('table'))[:40]!r} to restore.")
    try:
        row = dict(_row_model(table.name).model_validate(record.get("row")))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, (table.name, *problem["loc"])))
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
        column.name: _field_of(column) for column in own_columns(exported_tables()[name])
    }
    config = ConfigDict(extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")
    return create_model(name, __config__=config, **fields)


def _field_of(column: Column[Any]) -> tuple[Any, Any]:
    """An older export lacks the columns that were added since."""
    if column.nullable:
        return _type_of(column) | None, None
    return _type_of(column), getattr(column.server_default, "arg", ...)


def _type_of(column: Column[Any]) -> Any:
    record, names = _CHOICES.get(column.table.name, (object, ()))
    if column.name in names:
        return get_type_hints(record)[column.name]
    if isinstance(column.type, Moment):
        return AwareDatetime
    if isinstance(column.type, Integer):
        bound = 2**63 if isinstance(column.type, BigInteger) else 2**31
        return Annotated[int, Field(ge=-bound, lt=bound)]
    return JsonValue if isinstance(column.type, JSON) else column.type.python_type
