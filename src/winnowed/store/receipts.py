"""Receipts of writes that came with an idempotency key."""

from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from winnowed.domain.time import utc_now
from winnowed.store.schema.access import receipts
from winnowed.store.transaction import Transaction
from winnowed.store.upsert import insert_into


class StoredReceipt(NamedTuple):
    request: str
    attempt: str
    state: Literal["started", "answered", "erased"]
    at: datetime
    reply: bytes | None


def find(connection: Connection, tenant: str, receipt_id: str) -> StoredReceipt | None:
    query = select(*receipts.c[StoredReceipt._fields]).where(*_this(tenant, receipt_id))
    return next(map(StoredReceipt._make, connection.execute(query).all()), None)


def claim(tx: Transaction, receipt_id: str, request: str, attempt: str) -> bool:
    """Write the receipt or renew it. False if it belongs to another attempt."""
    now, scope = utc_now(), tx.scope
    row = {"tenant": scope.tenant, "user_id": scope.user_id, "id": receipt_id, "at": now}
    statement = (
        insert_into(tx.connection, receipts)
        .values(**row, request=request, attempt=attempt, state="started")
        .on_conflict_do_update(
            index_elements=list(receipts.primary_key),
            set_={"at": now},
            where=receipts.c.attempt == attempt,
        )
        .returning(receipts.c.id)
    )
    return tx.connection.execute(statement).first() is not None


def answer(
    connection: Connection, tenant: str, receipt_id: str, attempt: str, reply: bytes
) -> None:
    statement = receipts.update().where(*_this(tenant, receipt_id), receipts.c.attempt == attempt)
    connection.execute(statement.values(state="answered", reply=reply))


def release(connection: Connection, tenant: str, receipt_id: str, attempt: str) -> None:
    mine = receipts.c.attempt == attempt
    connection.execute(receipts.delete().where(*_this(tenant, receipt_id), mine))


def erase_replies(tx: Transaction) -> None:
    """Drop the user's kept replies, which may quote what is being forgotten."""
    tx.update(receipts, receipts.c.state == "answered", state="erased", reply=None)


def expire(connection: Connection, before: datetime) -> None:
    connection.execute(receipts.delete().where(receipts.c.at < before))


def _this(tenant: str, receipt_id: str) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    return receipts.c.tenant == tenant, receipts.c.id == receipt_id
