"""Imports. The messages that one brought are those of the jobs that carry its id."""

from sqlalchemy import JSON, Column, Text

from winnowed.store.schema.base import Key, Moment, ties, user_table

imports = user_table(
    "imports",
    Column("id", Key, primary_key=True),
    *ties(),
    Column("name", Text, nullable=False),
    Column("formats", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    # While more is coming, workers leave its jobs, so that they can begin with the oldest.
    Column("held_until", Moment),
)

# Memories that came as such from another system.
imported_memories = user_table(
    "imported_memories",
    Column("import_id", Key, primary_key=True),
    Column("memory_id", Key, primary_key=True),
)
