"""Memories, where they came from, and the journal of what became of them."""

from datetime import datetime

from sqlalchemy import JSON, Boolean, Column, ColumnElement, Float, Integer, Text, and_, or_, text

from winnowed.store.schema.base import Key, Moment, ties, user_index, user_table

_UNREAD = text("is_read IS NULL")

memories = user_table(
    "memories",
    Column("id", Key, primary_key=True),
    *ties(),
    Column("text", Text, nullable=False),
    # What the judge reads, where it differs: in the speaker's voice, with no quoted context.
    Column("statement", Text),
    Column("type", Text, nullable=False),
    Column("status", Key, nullable=False),
    Column("category", Text, nullable=False),
    Column("tags", JSON, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("repetitions", Integer, nullable=False),
    Column("authority", Text, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("flag", Text),
    Column("subject", Key),
    Column("attribute", Key),
    Column("speaker", Text),
    Column("occurred_start", Moment),
    Column("occurred_end", Moment),
    Column("said_at", Moment, nullable=False),
    Column("last_said_at", Moment, nullable=False),
    Column("utc_offset", Integer, nullable=False),
    Column("valid_from", Moment, nullable=False),
    Column("valid_to", Moment),
    Column("recorded_at", Moment, nullable=False),
    Column("changed_at", Moment, nullable=False),
    Column("lineage", Key, nullable=False),
    Column("superseded_by", Key),
    Column("source", Text),
    Column("session_id", Key),
    Column("metadata", JSON, nullable=False),
    Column("form", Text, nullable=False, server_default="state"),
    Column("ending", Text),
    Column("hedged", Boolean),
    # Null until the reader has seen it, as in a store from before there was one.
    Column("is_read", Boolean),
    user_index("memories_unread", "id", sqlite_where=_UNREAD),
    user_index("memories_by_status", "status", "id"),
    user_index("memories_by_lineage", "lineage"),
    user_index("memories_by_session", "session_id"),
    user_index("memories_by_attribute", "subject", "attribute", "said_at"),
)

memory_sources = user_table(
    "memory_sources",
    Column("memory_id", Key, primary_key=True),
    Column("message_key", Key, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, nullable=False),
    Column("message_id", Key, nullable=False),
    Column("session_id", Key, nullable=False),
    Column("at", Moment, nullable=False),
    user_index("memory_sources_by_message", "message_key"),
)

# The digest of a withdrawn claim outlives its text, to keep older statements of it out.
withdrawals = user_table(
    "withdrawals",
    Column("fingerprint", Key, primary_key=True),
    Column("change_id", Key, primary_key=True),
    *ties(),
    Column("at", Moment, nullable=False),
    user_index("withdrawals_by_time", "at"),
)

changes = user_table(
    "changes",
    Column("id", Key, primary_key=True),
    *ties(),
    Column("kind", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("undone_at", Moment),
)

# `before` and `after` hold the state fields that changed: statuses, times and ids, never text.
change_steps = user_table(
    "change_steps",
    Column("change_id", Key, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("record_id", Key, nullable=False),
    Column("before", JSON, nullable=False),
    Column("after", JSON, nullable=False),
    user_index("change_steps_by_record", "record_id"),
)

reviews = user_table(
    "reviews",
    Column("id", Key, primary_key=True),
    *ties(),
    Column("old_id", Key, nullable=False),
    Column("new_id", Key, nullable=False),
    Column("reason", Text, nullable=False),
    Column("score", Float, nullable=False),
    Column("status", Key, nullable=False),
    Column("change_id", Key),
    Column("created_at", Moment, nullable=False),
    Column("decided_at", Moment),
    user_index("reviews_by_status", "status", "id"),
    user_index("reviews_by_old", "old_id"),
    user_index("reviews_by_new", "new_id"),
)


HAS_ENDED = and_(
    memories.c.status.in_(("superseded", "expired")),
    or_(
        memories.c.ending.in_(("changed", "ended")),
        and_(memories.c.ending.is_(None), memories.c.valid_to > memories.c.valid_from),
    ),
)
"""It once held. A wording that was edited or absorbed never did, apart from its later version."""
ONCE_HELD = HAS_ENDED | memories.c.status.in_(("expired", "archived"))


def held_at(moment: datetime) -> ColumnElement[bool]:
    """The condition that a memory was true at a time, as far as is known now."""
    return and_(
        memories.c.status.not_in(("retracted", "withdrawn")),
        memories.c.valid_from <= moment,
        or_(memories.c.valid_to.is_(None), memories.c.valid_to > moment),
    )
