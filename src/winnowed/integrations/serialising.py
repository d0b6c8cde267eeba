"""What the framework adapters share: how a value becomes a payload."""

import json
from collections.abc import Iterable

from winnowed.api.arguments import plain
from winnowed.domain.payloads import MAX_INDEXED_CHARS
from winnowed.errors import InputError


def dump(value: object) -> str:
    """JSON with every character escaped that a database cannot hold."""
    try:
        return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Only JSON values can be stored: {error}. Convert it first.") from error


def searchable(texts: Iterable[str]) -> tuple[str, ...]:
    """As much of the texts as a payload may index. The value itself is always kept whole."""
    kept, room = [], MAX_INDEXED_CHARS
    for text in texts:
        kept.append(plain(text[:room]))
        room -= len(kept[-1])
    return tuple(kept)
