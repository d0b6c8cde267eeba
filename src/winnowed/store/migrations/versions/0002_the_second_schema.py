"""The second schema."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("scopes", sa.Column("trail", sa.Text(), nullable=True))
    op.add_column("payloads", sa.Column("hidden", sa.Boolean(), nullable=True))
