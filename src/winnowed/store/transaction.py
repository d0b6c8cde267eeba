"""A transaction bound to one scope. Statements built through it cannot reach another user."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    FromClause,
    Row,
    Select,
    Table,
    bindparam,
    func,
    or_,
    select,
)

from winnowed.domain.scope import Scope

T = TypeVar("T")
Condition = ColumnElement[bool]
RowReader = Callable[[Iterator[tuple[Any, ...]]], None]
READER_OPTION = "row_reader"
MAX_PARAMETERS = 5_000


@dataclass(frozen=True, slots=True)
class Transaction:
    connection: Connection
    scope: Scope
    revision: int = 0
    """In a write, the user's new revision."""
    trail: str = ""
    """In a write, the marks of the writes before it."""
    began: float = 0
    """By `time.monotonic`. It sees all that was committed by then."""
    metadata_parts: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False)
    """Those that this transaction has read or written, by id."""

    def mine(self, table: Table) -> tuple[Condition, Condition]:
        return table.c.tenant == self.scope.tenant, table.c.user_id == self.scope.user_id

    def visible(self, table: FromClause) -> list[Condition]:
        """`Scope.sees` in SQL, for a table with ties."""
        asked = ((table.c.agent_id, self.scope.agent_id), (table.c.project, self.scope.project))
        return [or_(column.is_(None), column == name) for column, name in asked if name]

    def select(self, table: Table, *columns: Any) -> Select[*tuple[Any, ...]]:
        return select(*(columns or (table,))).select_from(table).where(*self.mine(table))

    def rows(self, statement: Executable, **parameters: Any) -> Sequence[Row[*tuple[Any, ...]]]:
        """Run a query. A prebuilt one may bind `scope_tenant` and `scope_user`."""
        return self.connection.execute(statement, self.parameters(**parameters)).all()

    def stream(self, statement: Executable, reader: RowReader, **parameters: Any) -> None:
        """Hand `reader` the driver's own rows as they arrive. It must not use this transaction."""
        options = {READER_OPTION: reader}
        self.connection.execute(statement, self.parameters(**parameters), execution_options=options)

    def parameters(self, **more: Any) -> dict[str, Any]:
        return {"scope_tenant": self.scope.tenant, "scope_user": self.scope.user_id, **more}

    def count(self, table: Table, *conditions: Condition) -> int:
        return int(self.rows(self.select(table, func.count()).where(*conditions))[0][0])

    def tally(self, table: Table, column: str, *conditions: Condition) -> dict[str, int]:
        """How many of the visible rows have each value of a column."""
        query = self.select(table, table.c[column], func.count()).group_by(table.c[column])
        rows = self.rows(query.where(*self.visible(table), *conditions))
        return {row[0]: row[1] for row in sorted(rows)}

    def insert(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        owner = {"tenant": self.scope.tenant, "user_id": self.scope.user_id}
        if owned := [{**row, **owner} for row in rows]:
            self.connection.execute(table.insert(), owned)

    def update(self, table: Table, *conditions: Condition, **values: Any) -> int:
        statement = table.update().where(*self.mine(table), *conditions).values(**values)
        return self.connection.execute(statement).rowcount

    def delete(self, table: Table, *conditions: Condition) -> int:
        statement = table.delete().where(*self.mine(table), *conditions)
        return self.connection.execute(statement).rowcount

    def roll_back(self) -> None:
        """End it, and keep nothing that it wrote."""
        self.connection.rollback()

    @property
    def is_open(self) -> bool:
        return self.connection.in_transaction()


def equal_to(table: Table, **wanted: object) -> list[Condition]:
    """That columns have these values. None asks for nothing."""
    return [table.c[name] == value for name, value in wanted.items() if value is not None]


def in_chunks(values: Iterable[T], size: int = MAX_PARAMETERS) -> Iterator[list[T]]:
    """The default size suits an IN list, since both databases cap a statement's parameters."""
    listed = list(values)
    for start in range(0, len(listed), size):
        yield listed[start : start + size]


def in_scope(table: Table) -> tuple[Condition, Condition]:
    """`Transaction.mine` for a statement on a hot path, which is built once and run many times."""
    return table.c.tenant == bindparam("scope_tenant"), table.c.user_id == bindparam("scope_user")
