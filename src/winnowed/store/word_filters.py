"""Conditions that let the database pass over the rows that cannot hold some words.

They only narrow a search: the caller still tests each row that comes back.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Protocol

from sqlalchemy import JSON, ColumnElement, Integer, Text, cast, false, func, or_, true
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from winnowed.store.transaction import Condition

_MOST_WORDS = 40
# SQLite refuses a pattern of over 50,000 bytes.
_LONGEST_WORD = 100


class Sought(Protocol):
    """Folded words, and the test of a row that came back."""

    @property
    def words(self) -> Sequence[str]: ...

    def are_in(self, text: str) -> bool: ...


class _ByteLength(FunctionElement[int]):
    type = Integer()
    inherit_cache = True


@compiles(_ByteLength)
def _byte_length(element: _ByteLength, compiler: SQLCompiler, **options: Any) -> str:
    text = compiler.process(element.clauses, **options)
    # SQLite has had `octet_length` only since 3.43.
    is_sqlite = compiler.dialect.name == "sqlite"
    return f"length(CAST({text} AS BLOB))" if is_sqlite else f"octet_length({text})"


def is_beyond_ascii(text: ColumnElement[str]) -> Condition:
    return _ByteLength(text) != func.length(text)


def holding(columns: Iterable[ColumnElement[Any]], words: Collection[str]) -> Condition:
    """Any of the columns may have any of the folded words, in any case and with any accents."""
    if len(words) > _MOST_WORDS:
        return true()
    plain = sorted({word[:_LONGEST_WORD] for word in words if word.isascii()})
    ways: list[Condition] = []
    for column in columns:
        text = cast(column, Text)
        ways += [text.icontains(word, autoescape=True) for word in plain]
        # SQL can fold only ASCII, and JSON holds other letters as escapes.
        ways.append(is_beyond_ascii(text))
        if isinstance(column.type, JSON):
            ways.append(text.contains("\\u", autoescape=True))
    return or_(false(), *ways)
