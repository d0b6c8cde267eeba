"""The store itself, its users, and their conversations and jobs."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Float, Index, Integer, Table, Text

from winnowed.store.schema.base import Key, Moment, metadata, ties, user_index, user_table

store_info = Table(
    "store_info",
    metadata,
    Column("name", Key, primary_key=True),
    Column("value", Text, nullable=False),
)

# A write starts by raising the revision: that takes the user's lock and tells caches to catch up.
# Its trail, the random marks of the latest writes, tells them when a backup has been restored.
scopes = user_table("scopes", Column("revision", BigInteger, nullable=False), Column("trail", Text))

sessions = user_table(
    "sessions",
    Column("id", Key, primary_key=True),
    *ties(),
    Column("started_at", Moment, nullable=False),
    Column("ended_at", Moment, nullable=False),
    Column("message_count", Integer, nullable=False),
    user_index("sessions_by_end", "ended_at"),
)

messages = user_table(
    "messages",
    Column("key", Key, primary_key=True),
    Column("id", Key, nullable=False),
    Column("session_id", Key, nullable=False),
    Column("position", Integer, nullable=False),
    *ties(),
    Column("role", Text, nullable=False),
    Column("name", Text),
    Column("owner", Boolean, nullable=False),
    Column("text", Text, nullable=False),
    # Outlives the text, so that a forgotten message is still recognised when it is sent again.
    Column("digest", Key, nullable=False),
    Column("at", Moment, nullable=False),
    Column("utc_offset", Integer, nullable=False),
    Column("metadata", JSON, nullable=False),
    Column("visibility", Text, nullable=False),
    user_index("messages_in_session", "session_id", "position", unique=True),
    user_index("messages_by_digest", "session_id", "digest"),
)

# Bulky metadata, once for all the rows that carry it. See store/metadata.py.
metadata_parts = user_table(
    "metadata_parts",
    Column("id", Key, primary_key=True),
    Column("fields", Text, nullable=False),
)

# How later turns are known to repeat what was kept out of a message. It holds only hashes, made
# with a key that is not in the store. See write/privacy/traces.py.
traces = user_table(
    "traces",
    Column("session_id", Key, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("trace", JSON, nullable=False),
)

# What was forgotten is not stored again, even under another session's id.
forgotten = user_table(
    "forgotten",
    Column("digest", Key, primary_key=True),
    Column("at", Moment, primary_key=True),
)

# A job covers the positions from `start` up to `stop`, and has worked those before `cursor`.
jobs = user_table(
    "jobs",
    Column("id", Key, primary_key=True),
    Column("session_id", Key, nullable=False),
    *ties(),
    Column("start", Integer, nullable=False),
    Column("cursor", Integer, nullable=False),
    Column("stop", Integer, nullable=False),
    # Raised by `forget`, so that a batch that was read before it cannot commit after it.
    Column("generation", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    # When a worker may next take it: the end of its lease or back-off. Null once it has ended.
    Column("due_at", Moment),
    Column("error", Text),
    Column("skipped", Integer, nullable=False),
    Column("masked", JSON, nullable=False),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    # For the messages of an import: which one, and how their times were read.
    Column("import_id", Key),
    Column("timekeeping", JSON),
    user_index("jobs_by_import", "import_id", "due_at"),
    user_index("jobs_in_session", "session_id", "status", "start"),
)
Index("jobs_due", jobs.c.due_at)

decisions = user_table(
    "decisions",
    Column("id", Key, primary_key=True),
    Column("job_id", Key),
    Column("session_id", Key),
    Column("message_key", Key),
    *ties(),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("text", Text, nullable=False),
    Column("stage", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("score", Float),
    Column("memory_id", Key),
    Column("target_id", Key),
    Column("at", Moment, nullable=False),
    user_index("decisions_by_job", "job_id"),
    user_index("decisions_by_memory", "memory_id"),
    user_index("decisions_by_outcome", "stage", "outcome", "reason", "agent_id", "project"),
)
