"""Browsers that are signed in, mail that waits for somebody on the page, and shared replays."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    link = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "browsers",
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("person_id", link, sa.ForeignKey("people.id"), nullable=False, index=True),
        sa.Column("signed_in", sa.Boolean(), nullable=False),
        sa.Column("code", sa.String(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False, index=True),
    )
    op.add_column("tables", sa.Column("revision", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("members", sa.Column("on_page", sa.Double(), nullable=True))
    op.add_column("members", sa.Column("put_off", sa.Double(), nullable=True))
    op.add_column("members", sa.Column("replay_key", sa.String(), nullable=True))
    shared = sa.text("replay_key IS NOT NULL")
    op.create_index(
        "members_replays", "members", ["replay_key"], sqlite_where=shared, postgresql_where=shared
    )
