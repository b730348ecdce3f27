"""Whether a zone was chosen, talk that waits, votes to call a game off, and the last tap."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column(
        "people",
        sa.Column("chose_timezone", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.execute("UPDATE people SET chose_timezone = (timezone <> 'UTC')")
    op.add_column("members", sa.Column("waiting_talk", sa.JSON(), nullable=True))
    op.add_column("members", sa.Column("calls_off_until", sa.Double(), nullable=True))
    op.add_column("members", sa.Column("last_tap", sa.String(), nullable=True))
