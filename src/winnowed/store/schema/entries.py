"""One row for everything that recall can find. The in-memory index is a view of these rows."""

from sqlalchemy import BigInteger, Column, LargeBinary, Text

from winnowed.store.schema.base import Key, user_index, user_table

# A removed entry keeps only its id and revision, which tells each process's index to drop it.
entries = user_table(
    "entries",
    Column("id", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    # What the index loads; store/index/layout.py describes the bytes.
    Column("session_id", Key),
    Column("speaker", Text),
    Column("facets", Text),
    Column("links", Text),
    Column("traits", LargeBinary),
    Column("terms", LargeBinary),
    Column("names", LargeBinary),
    Column("vector", LargeBinary),
    Column("words", LargeBinary),
    Column("topic", LargeBinary),
    # Another encoder's, which wait until the whole store has them. See store/encoders.py.
    Column("next_vector", LargeBinary),
    Column("next_words", LargeBinary),
    # What a hit shows.
    Column("text", Text),
    Column("card", Text),
    user_index("entries_by_revision", "revision"),
)

# The files from which an index starts; see store/snapshots.py. Postgres has none.
snapshots = user_table(
    "snapshots",
    Column("id", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    # A draft is being written. One that is spoilt holds something that has since been erased.
    Column("state", Text, nullable=False),
)
