"""Frameworks' exact payloads, and projects that were named before they held anything."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Float, Integer, Text

from winnowed.store.schema.base import Key, Moment, ties, user_index, user_table

payloads = user_table(
    "payloads",
    Column("id", Key, primary_key=True),
    *ties(),
    # A digest of the collection's name and the ties: each agent and project has its own keys.
    Column("shelf", Key, nullable=False),
    Column("namespace", Key, nullable=False),
    Column("key", Key, nullable=False),
    Column("position", BigInteger, nullable=False),
    Column("version", Key, nullable=False),
    Column("session_id", Key),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("ttl_seconds", Float),
    Column("expires_at", Moment),
    Column("citation", Text),
    Column("passage_count", Integer, nullable=False),
    # The masked texts from which its search entries are made.
    Column("passages", JSON, nullable=False),
    Column("value", Text, nullable=False),
    # If true, only a search of its own namespace finds it, and recall does not.
    Column("hidden", Boolean),
    user_index("payloads_in_order", "shelf", "namespace", "position"),
    user_index("payloads_by_session", "session_id"),
    user_index("payloads_by_expiry", "expires_at"),
)

projects = user_table(
    "projects",
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
)
