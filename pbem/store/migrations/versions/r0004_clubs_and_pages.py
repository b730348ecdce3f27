"""Clocks that name their decision, news that is owed, talk around a game, and the web pages."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_OF_A_MEMBER = {
    sa.String: ("clock_for", "last_tap", "replay_key"),
    sa.JSON: ("owed", "waiting_talk"),
    sa.Double: ("calls_off_until", "on_page", "put_off", "given_back"),
}
_FILL_IN = (
    "UPDATE members SET clock_for = COALESCE("
    "'round ' || CAST(sealed_round AS TEXT), 'decision ' || CAST(decision AS TEXT))",
    "UPDATE people SET chose_timezone = (timezone <> 'UTC')",
    # A question about a mail that was read again after a restore can no longer be answered.
    """UPDATE tickets SET held = NULL WHERE CAST(held AS TEXT) LIKE '%"restored"%'""",
)


def upgrade() -> None:
    for kind, names in _OF_A_MEMBER.items():
        for name in names:
            op.add_column("members", sa.Column(name, kind, nullable=True))
    for table, name, type_, default in (
        ("outbox", "purpose", sa.String(), "news"),
        ("people", "chose_timezone", sa.Boolean(), sa.false()),
        ("tables", "revision", sa.Integer(), "0"),
    ):
        op.add_column(table, sa.Column(name, type_, nullable=False, server_default=default))
    for statement in _FILL_IN:
        op.execute(statement)
    _list_what_waiting_mail_tells()
    link = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "browsers",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("person_id", link, sa.ForeignKey("people.id"), nullable=False, index=True),
        sa.Column("signed_in", sa.Boolean, nullable=False),
        sa.Column("code", sa.String, nullable=True),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("expires", sa.Double, nullable=False, index=True),
    )
    for name, table, key, rows in (
        ("inbox_set_aside", "inbox", "id", sa.text("stage = 'aside'")),
        ("members_replays", "members", "replay_key", sa.text("replay_key IS NOT NULL")),
    ):
        op.create_index(name, table, [key], sqlite_where=rows, postgresql_where=rows)


def _list_what_waiting_mail_tells() -> None:
    """It had only the first event. Telling a later one twice is better than losing any."""
    op.execute("ALTER TABLE outbox RENAME COLUMN news_from TO tells")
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
