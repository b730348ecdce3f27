"""The time that a table has been given back since each player's last move."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("members", sa.Column("given_back", sa.Double(), nullable=True))
