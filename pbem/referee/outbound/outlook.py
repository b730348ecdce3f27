"""What to expect of a game, told before it is played: how long it takes, and what would help."""

from pbem.durations import DAY, HOUR, MINUTE, format_duration
from pbem.kit import Choice, Refusal, Setup
from pbem.kit.page import Block, Text
from pbem.referee.notice import ReplyOptions
from pbem.referee.site import Site
from pbem.referee.tables import options
from pbem.referee.tables.locked_table import LockedTable

_LEAST_SAVING = 0.2
"""The share of a game's length that a change must save to be offered."""
_LEAST_DAYS_SAVED = 2


def outlook(table: LockedTable) -> list[Block]:
    return [Text(text) for text in (_length(table), table.game.caveat(table.row.players)) if text]


def faster_offer(site: Site, table: LockedTable) -> list[Block]:
    """Offers the host the game's faster options, if they would save enough days."""
    game, row = table.game, table.row
    days = _expected_days(table, row.setup) if game.faster else None
    if not days:
        return []
    try:
        values = options.read_all(site, game, {**row.options, **game.faster})
        setup = options.setup_for(site, game, values)
    except Refusal:  # the site has changed since NEW, and no longer allows these options
        return []
    fewer = _expected_days(table, setup) or days
    if days - fewer < max(_LEAST_DAYS_SAVED, days * _LEAST_SAVING):
        return []
    changes = [note for note in game.describe(setup) if note not in game.describe(row.setup)]
    purpose = f"To finish in about {_rounded(table, fewer)}"
    command = f"SET {options.as_typed(game.faster)}"
    return [
        ReplyOptions([(purpose, command)], choices=[Choice(command, purpose, "Make it faster")]),
        *([Text(f"What would change: {' '.join(changes)}", "small")] if changes else []),
    ]


def recommendation(table: LockedTable) -> list[Block]:
    """Offers the host the recommended options, for their next game if this one has started."""
    if not (recommended := table.game.recommended(table.row.setup)):
        return []
    typed, purpose = options.as_typed(recommended[0]), recommended[1]
    if table.started:
        return [Text(f"{purpose}, we recommend adding {typed} to your next NEW.")]
    command = f"SET {typed}"
    purpose = f"{purpose} (recommended)"
    return [
        ReplyOptions([(purpose, command)], choices=[Choice(command, purpose, typed)], main=False)
    ]


def _length(table: LockedTable) -> str | None:
    if _people(table) < 2:
        return "Bots answer at once, so you can finish this game in a day."
    days = _expected_days(table, table.row.setup)
    if days is None:
        return None
    gap = _between_looks(table)
    often = "daily" if gap == DAY else f"every {format_duration(gap).removeprefix('1 ')}"
    return f"It takes about {_rounded(table, days)} if everyone answers {often}."


def _people(table: LockedTable) -> int:
    """A seat that is still empty will probably be a person's."""
    return table.row.players - sum(member.person_id is None for member in table.seated)


def _expected_days(table: LockedTable, setup: Setup) -> float | None:
    people = _people(table)
    bots = table.row.players - people
    return table.game.expected_days(setup, people, bots) if people > 1 else None


def _between_looks(table: LockedTable) -> float:
    """People are taken to look at their mail once a day, or as often as the deadline needs."""
    return min(table.row.deadline or DAY, DAY)


def _rounded(table: LockedTable, days: float) -> str:
    seconds = days * _between_looks(table)
    unit = next((unit for unit in (DAY, HOUR, MINUTE) if seconds >= unit), 1)
    return format_duration(round(seconds / unit) * unit)
