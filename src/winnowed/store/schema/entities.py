"""The people, places and things that memories name, and how they are related."""

from sqlalchemy import Column, Text

from winnowed.store.schema.base import Key, Moment, user_index, user_table

entities = user_table(
    "entities",
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

# An exact alias is a name that was used. A row with no name is only a hint: see `hint_keys`.
entity_aliases = user_table(
    "entity_aliases",
    Column("key", Key, primary_key=True),
    Column("entity_id", Key, primary_key=True),
    Column("name", Text),
    user_index("entity_aliases_by_entity", "entity_id"),
)

mentions = user_table(
    "mentions",
    Column("entity_id", Key, primary_key=True),
    Column("memory_id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    user_index("mentions_by_memory", "memory_id"),
)

# A relation has no status of its own: it holds while its memory does.
relations = user_table(
    "relations",
    Column("memory_id", Key, primary_key=True),
    Column("subject_id", Key, primary_key=True),
    Column("predicate", Key, primary_key=True),
    Column("object_id", Key, primary_key=True),
    user_index("relations_by_subject", "subject_id", "predicate"),
    user_index("relations_by_object", "object_id"),
)
