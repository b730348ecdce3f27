"""Sentences about a table and its people that several mails share."""

from pbem.durations import DAY, HOUR, MINUTE, format_duration
from pbem.kit import Setup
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


def outlook(table: LockedTable) -> str:
    """How long its game will take, and any drawback of a table of its size."""
    length, gap = "", _between_looks(table)
    if _people(table) < 2:
        length = "Bots answer at once, so you can finish this game in a day."
    elif days := expected_days(table, table.row.setup):
        often = "daily" if gap == DAY else f"every {format_duration(gap).removeprefix('1 ')}"
        length = f"It takes about {in_real_time(table, days)} if everyone answers {often}."
    return f"{length} {table.game.caveat(table.row.players) or ''}".strip()


def expected_days(table: LockedTable, setup: Setup) -> float | None:
    people = _people(table)
    return (
        table.game.expected_days(setup, people, table.row.players - people) if people > 1 else None
    )


def in_real_time(table: LockedTable, days: float) -> str:
    seconds = days * _between_looks(table)
    unit = next((unit for unit in (DAY, HOUR, MINUTE) if seconds >= unit), 1)
    return format_duration(round(seconds / unit) * unit)


def _people(table: LockedTable) -> int:
    """A seat that is still empty will probably be a person's."""
    return table.row.players - sum(member.person_id is None for member in table.seated)


def _between_looks(table: LockedTable) -> float:
    """People are taken to look at their mail once a day, or as often as the deadline needs."""
    return min(table.row.deadline or DAY, DAY)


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
