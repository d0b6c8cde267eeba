"""What a caller may pass, given the type that an argument has once it is checked."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from datetime import date, datetime
from functools import reduce
from operator import or_
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, SecretStr

_OBJECT = Mapping[str, Any]
_CONVERTED: dict[type, Any] = {
    datetime: datetime | date | str,
    Path: str | Path,
    SecretStr: str | SecretStr,
}


def accepted_signature(checked: inspect.Signature) -> inspect.Signature:
    parameters = checked.parameters.values()
    return checked.replace(
        parameters=[each.replace(annotation=accepted(each.annotation)) for each in parameters]
    )


def accepted(hint: Any) -> Any:
    """Without pydantic's constraints, and with all that pydantic converts to it."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return accepted(parts[0])
    if origin in (Union, UnionType):
        return reduce(or_, map(accepted, parts))
    if origin in (list, Sequence) or (origin is tuple and parts[-1] is ...):
        # A provider's SDK gives its messages as models.
        item = _OBJECT | BaseModel if parts[0] == _OBJECT else accepted(parts[0])
        return Sequence[item]  # type: ignore[valid-type]
    if origin is dict:
        return Mapping[parts[0], accepted(parts[1])]  # type: ignore[valid-type,misc]
    if not isinstance(hint, type):
        return hint
    return hint | _OBJECT if is_dataclass(hint) else _CONVERTED.get(hint, hint)
