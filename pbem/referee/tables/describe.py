"""Sentences about a table and its people that several mails share."""

from pbem.durations import format_duration
from pbem.kit.match import AnyGame
from pbem.kit.words import count, listing
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.store.models import Member, Role, Status, Table


def pace(row: Table, game: AnyGame) -> str:
    if not row.deadline:
        return "There is no deadline."
    weekends = ", not counting weekends" if row.weekend_zone else ""
    step = "round" if game.plays_in_rounds(row.setup) else "move"
    return f"Each {step} is due within {format_duration(row.deadline)}{weekends}."


def terms(table: LockedTable) -> str:
    return " ".join([pace(table.row, table.game), *table.game.describe(table.row.setup)])


def waiting_for(table: LockedTable, reader: Member) -> str:
    row = table.row
    if not table.live:
        return "The game is over." if table.started else "The table is closed."
    if row.status == Status.PAUSED:
        return "The game is paused."
    namer = SeatNamer(table, reader)
    if table.started:
        return namer.text(f"We are waiting for {table.match.awaited}.")
    missing = namer.all_of(invited := table.with_role(Role.INVITED))
    unclaimed = row.players - len(table.seated) - len(invited)
    if unclaimed:
        missing.append(count(unclaimed, "more player"))
    return f"We are waiting for {listing(missing)}."
