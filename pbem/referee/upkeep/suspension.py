"""A table whose game is not installed stands still, and goes on when the game is back."""

from sqlmodel import Session, col, select

from pbem.kit.page import Text
from pbem.referee.dates import clock_time_between
from pbem.referee.site import Site
from pbem.referee.tables import deadlines, play
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep.alerts import alert_moderators
from pbem.store.models import LIVE, Role, Status, Table


def tables_to_review(session: Session, site: Site) -> list[int]:
    """Finds the tables whose game has just been uninstalled, or has just come back."""
    live = select(Table.id, Table.game, Table.rules_version, Table.suspended)
    return [
        table_id
        for table_id, game, version, suspended in session.exec(
            live.where(col(Table.status).in_(LIVE))
        )
        if bool(suspended) == bool(site.rules(game, version))
    ]


def review(tx: Transaction) -> None:
    """For the end of a transaction: bring each of its tables into line with what is installed."""
    for table in list(tx.in_use.values()):
        if not table.has_game:
            _stop(tx, table)
        elif table.row.suspended:
            _go_on(table)


def _stop(tx: Transaction, table: LockedTable) -> None:
    """Stop all of a table's clocks, since none of its mail can be drawn without its game."""
    row = table.row
    for member in table.members:
        member.alarm = member.mail_due = None
    if not table.live:
        row.suspended = None
        if row.ended == table.now:
            present = (table.people.get(m.id) for m in table.members if m.role != Role.GONE)
            news = Text(f"The table {row.name} is over, with no winner.", "strong")
            why = Text("Its game is not installed here any more.")
            tx.tell(filter(None, present), "A table has ended", news, why, unplaced=True)
        return
    if not row.suspended:
        text = (
            f"The game {row.game} is not installed at version {row.rules_version}, so its tables, "
            f"such as {row.name}, stand still. Install it again, or end them with ADMIN TERMINATE."
        )
        alert_moderators(tx, f"game {row.game}", text)
    lifetime = {"lifetime": row.expires - table.now} if row.expires else {}
    row.suspended, row.expires = (row.suspended or {"since": table.now}) | lifetime, None


def _go_on(table: LockedTable) -> None:
    row = table.row
    assert row.suspended
    since, lifetime = row.suspended["since"], row.suspended.get("lifetime")
    row.suspended = None
    if lifetime is not None and row.status in (Status.FORMING, Status.PAUSED):
        row.expires = row.expires or table.now + lifetime
    if not table.in_play:
        return
    if row.paused:
        row.paused = min(row.paused + table.now - since, table.now)
    deadlines.extend(table, clock_time_between(since, table.now, row.weekend_zone))
    table.announce("The game is installed again, and no clock has run meanwhile.", key=False)
    play.open_decisions(table)
    table.newly_asked |= {member.id for member in table.seated if table.waits_for(member)}
