"""Pack what is known of a record into the columns of its search entry."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np

from winnowed.domain.hits import Kind
from winnowed.domain.memory import MemoryType, Status
from winnowed.domain.time import Period, to_micros
from winnowed.store.index.layout import (
    KINDS,
    NEVER,
    NO_TYPE,
    STATUSES,
    TRAITS,
    TYPES,
    Flag,
)

Entry = dict[str, Any]

Packed = Mapping[str, bytes | None]
"""A meaning as it is stored: the columns `vector` and `words`, and perhaps `topic`."""


def pack_traits(
    kind: Kind,
    flags: int,
    length: int,
    at: datetime,
    period: Period | None,
    *,
    position: int = 0,
    type: MemoryType | None = None,
    status: Status = "active",
    confidence: float = 1.0,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
) -> bytes:
    about = period or Period(at, at)
    row = (
        KINDS.index(kind),
        TYPES.index(type) if type else NO_TYPE,
        STATUSES.index(status),
        flags | Flag.DATED * (period is not None),
        position,
        length,
        confidence,
        *map(to_micros, (at, about.start, about.end, valid_from or at)),
        to_micros(valid_to) if valid_to else NEVER,
    )
    return np.array(row, TRAITS).tobytes()


def pack_card(at: datetime, **fields: Any) -> str:
    shown = {name: value for name, value in fields.items() if value}
    return json.dumps({"at": at.isoformat(), **shown}, ensure_ascii=False)
