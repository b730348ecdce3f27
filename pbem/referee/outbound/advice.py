"""Options that a host is advised to take."""

from pbem.kit import Choice, Refusal
from pbem.kit.page import Block, Text
from pbem.referee.site import Site
from pbem.referee.tables import options
from pbem.referee.tables.describe import expected_days, in_real_time
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.notice import ReplyOptions

_LEAST_SAVING = 0.2
"""The share of a game's length that a change must save to be offered."""
_LEAST_DAYS_SAVED = 2


def faster_offer(site: Site, table: LockedTable) -> list[Block]:
    """Offers the host the game's faster options, if they would save enough days."""
    game, row = table.game, table.row
    days = expected_days(table, row.setup) if game.faster else None
    if not days:
        return []
    try:
        values = options.read_all(site, game, {**row.options, **game.faster})
        setup = options.setup_for(site, game, values)
    except Refusal:  # the site has changed since NEW, and no longer allows these options
        return []
    fewer = expected_days(table, setup) or days
    if days - fewer < max(_LEAST_DAYS_SAVED, days * _LEAST_SAVING):
        return []
    changes = [note for note in game.describe(setup) if note not in game.describe(row.setup)]
    purpose = f"To finish in about {in_real_time(table, fewer)}"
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
