"""An index of the mail that is set aside, which the status and each scrape of metrics count."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    aside = sa.text("stage = 'aside'")
    op.create_index("inbox_set_aside", "inbox", ["id"], sqlite_where=aside, postgresql_where=aside)
