"""Tenants, their API keys, and what a server records about calls. None of it is readable text."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, LargeBinary, Table
from sqlalchemy.schema import SchemaItem

from winnowed.store.schema.base import Key, Moment, metadata


def _tenant_table(name: str, *items: SchemaItem) -> Table:
    return Table(name, metadata, Column("tenant", Key, primary_key=True), *items)


tenants = _tenant_table(
    "tenants",
    Column("monthly_requests", BigInteger),
    Column("monthly_bytes", BigInteger),
    Column("created_at", Moment, nullable=False),
)

api_keys = _tenant_table(
    "api_keys",
    Column("id", Key, primary_key=True),
    Column("digest", Key, nullable=False),
    Column("label", Key),
    Column("user_id", Key),
    Column("spaces", JSON, nullable=False),
    Column("read_only", Boolean, nullable=False),
    Column("rate", Integer, nullable=False),
    Column("max_body", Integer, nullable=False),
    Column("max_batch", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
    Index("api_keys_by_digest", "digest"),
)

sign_outs = _tenant_table(
    "sign_outs", Column("session", Key, primary_key=True), Column("at", Moment, nullable=False)
)

usage = _tenant_table(
    "usage",
    Column("day", Key, primary_key=True),
    Column("operation", Key, primary_key=True),
    Column("requests", BigInteger, nullable=False),
    Column("bytes", BigInteger, nullable=False),
)

audit_events = _tenant_table(
    "audit_events",
    Column("id", Key, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("key_id", Key),
    Column("user_id", Key),
    Column("operation", Key, nullable=False),
    Column("record_id", Key),
    Column("outcome", Key, nullable=False),
)

# A receipt commits with the write that it stands for. The reply is added afterwards, encrypted
# with secrets that only the caller holds.
receipts = _tenant_table(
    "receipts",
    Column("id", Key, primary_key=True),
    Column("user_id", Key, nullable=False),
    Column("request", Key, nullable=False),
    Column("attempt", Key, nullable=False),
    Column("state", Key, nullable=False),
    Column("reply", LargeBinary),
    Column("at", Moment, nullable=False),
    Index("receipts_by_user", "tenant", "user_id"),
    Index("receipts_by_time", "at"),
)
