"""A clock names its decision, and a mail says what it is for and which events it tells."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("members", sa.Column("clock_for", sa.String(), nullable=True))
    op.add_column("members", sa.Column("owed", sa.JSON(), nullable=True))
    op.execute(
        "UPDATE members SET clock_for = COALESCE("
        "'round ' || CAST(sealed_round AS TEXT), 'decision ' || CAST(decision AS TEXT))"
    )
    op.add_column(
        "outbox", sa.Column("purpose", sa.String(), nullable=False, server_default="news")
    )
    # A question about a mail that was read again after a restore can no longer be answered.
    op.execute("""UPDATE tickets SET held = NULL WHERE CAST(held AS TEXT) LIKE '%"restored"%'""")
    op.execute("ALTER TABLE outbox RENAME COLUMN news_from TO tells")
    _list_what_waiting_mail_tells()


def _list_what_waiting_mail_tells() -> None:
    """It had only the first event. Telling a later one twice is better than losing any."""
    outbox = sa.table("outbox", sa.column("id"), sa.column("tells", sa.JSON(none_as_null=True)))
    waiting = sa.text(
        "SELECT outbox.id, outbox.tells, tables.events FROM outbox"
        " JOIN members ON members.id = outbox.member_id JOIN tables ON tables.id = members.table_id"
        " WHERE outbox.stage = 'waiting' AND outbox.tells IS NOT NULL"
    ).columns(tells=sa.JSON)
    rows = op.get_bind().execute(waiting).all()
    op.execute("UPDATE outbox SET tells = NULL WHERE tells IS NOT NULL")
    for mail_id, firsts, events in rows:
        numbers = list(range(min(firsts.values()), events))
        op.execute(outbox.update().where(outbox.c.id == mail_id).values(tells=numbers))
