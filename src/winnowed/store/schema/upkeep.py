"""What the nightly work keeps: its progress, pages, drift measurements and folders of notes."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Float, Integer, Text

from winnowed.store.schema.base import Key, Moment, ties, user_table

# Memories that have been compared with their neighbours. Undoing the change voids the row.
examined = user_table(
    "examined",
    Column("memory_id", Key, primary_key=True),
    Column("change_id", Key),
)

# Where an unfinished `reread` is to go on.
rereadings = user_table(
    "rereadings",
    Column("session_id", Key, nullable=False),
    Column("position", Integer, nullable=False),
)

# The first and last revisions that stored text which waits for the multilingual model.
waiting = user_table(
    "waiting",
    Column("first", BigInteger, nullable=False),
    Column("last", BigInteger, nullable=False),
)

# A page holds no text. It shows the memories on its subject that are active when it is read.
pages = user_table(
    "pages",
    Column("id", Key, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("change_id", Key, nullable=False),
)

drift_measurements = user_table(
    "drift_measurements",
    Column("id", Key, primary_key=True),
    *ties(),
    Column("window_days", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("score", Float, nullable=False),
    Column("p_value", Float, nullable=False),
    Column("drifted", Boolean, nullable=False),
    Column("earlier", Integer, nullable=False),
    Column("recent", Integer, nullable=False),
    Column("entity_id", Key),
    Column("rising", JSON, nullable=False),
    Column("falling", JSON, nullable=False),
)

# Every folder that has mirrored the user, so that `forget` reaches it whatever the settings.
note_folders = user_table(
    "note_folders",
    Column("path", Key, primary_key=True),
    # Written in the folder too, to tell it from the folder of another store.
    Column("token", Text, nullable=False),
    # Rises with each erasure. The folder records how many it has carried out.
    Column("erasures", Integer, nullable=False),
)

# A digest outlives its memory, so that importing a folder again brings back nothing forgotten.
imported_notes = user_table("imported_notes", Column("digest", Key, primary_key=True))
