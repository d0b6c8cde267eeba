"""The second schema."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("memories", sa.Column("form", sa.Text(), nullable=False, server_default="state"))
    op.add_column("memories", sa.Column("ending", sa.Text(), nullable=True))
    op.add_column("memories", sa.Column("hedged", sa.Boolean(), nullable=True))
    op.add_column("entries", sa.Column("topic", sa.LargeBinary(), nullable=True))
    op.add_column("entries", sa.Column("next_vector", sa.LargeBinary(), nullable=True))
    op.add_column("entries", sa.Column("next_words", sa.LargeBinary(), nullable=True))
    op.add_column("memories", sa.Column("is_read", sa.Boolean(), nullable=True))
    op.create_index(
        "memories_unread",
        "memories",
        ["tenant", "user_id", "id"],
        sqlite_where=sa.text("is_read IS NULL"),
        postgresql_where=sa.text("is_read IS NULL"),
    )
    op.create_table(
        "rereadings",
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("user_id", KEY, primary_key=True),
        sa.Column("session_id", KEY, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
    )
    op.create_table(
        "waiting",
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("user_id", KEY, primary_key=True),
        sa.Column("first", sa.BigInteger(), nullable=False),
        sa.Column("last", sa.BigInteger(), nullable=False),
    )
    op.add_column("scopes", sa.Column("trail", sa.Text(), nullable=True))
    op.add_column("payloads", sa.Column("hidden", sa.Boolean(), nullable=True))
    op.create_table(
        "metadata_parts",
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("user_id", KEY, primary_key=True),
        sa.Column("id", KEY, primary_key=True),
        sa.Column("fields", sa.Text(), nullable=False),
    )
    op.create_table(
        "traces",
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("user_id", KEY, primary_key=True),
        sa.Column("session_id", KEY, primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("trace", sa.JSON(), nullable=False),
    )
    op.create_table(
        "sign_outs",
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("session", KEY, primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
    )
    op.add_column("jobs", sa.Column("import_id", KEY, nullable=True))
    op.add_column("jobs", sa.Column("timekeeping", sa.JSON(), nullable=True))
    op.create_index("jobs_by_import", "jobs", ["tenant", "user_id", "import_id", "due_at"])
    op.create_table(
        "imports",
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("user_id", KEY, primary_key=True),
        sa.Column("id", KEY, primary_key=True),
        sa.Column("agent_id", KEY, nullable=True),
        sa.Column("project", KEY, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("formats", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("held_until", sa.BigInteger(), nullable=True),
    )
    op.create_table(
        "imported_memories",
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("user_id", KEY, primary_key=True),
        sa.Column("import_id", KEY, primary_key=True),
        sa.Column("memory_id", KEY, primary_key=True),
    )
    op.create_table(
        "snapshots",
        sa.Column("tenant", KEY, primary_key=True),
        sa.Column("user_id", KEY, primary_key=True),
        sa.Column("id", KEY, primary_key=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
    )
