"""The options of a tournament, and what they come to for its tables."""

from collections.abc import Mapping
from typing import Any

from pbem.kit import Option, Refusal
from pbem.kit.match import AnyGame
from pbem.kit.options import read_options
from pbem.referee.site import Site
from pbem.referee.tables import options
from pbem.store.models import Person

MAX_PLAYERS = 64
_MAX_HEATS = 6
_USUAL_SIZE = 4
_NOT_FOR_TOURNAMENTS = {
    "players": "For the number of players at each table, write size=4.",
    "bots": "A tournament is for people. A bot only takes over from somebody who drops out.",
}


def tournament_options(game: AnyGame) -> list[Option]:
    size = min(game.players, key=lambda players: abs(players - _USUAL_SIZE))
    return [
        Option.whole("heats", "How many games each plays first", range(1, _MAX_HEATS + 1), 2),
        Option.whole("size", "How many sit at a table, and play the final", game.players, size),
    ]


def read_all(site: Site, game: AnyGame, typed: Mapping[str, str]) -> dict[str, Any]:
    """The value of each option of the tournament, its tables and its game. Raises `Refusal`."""
    for name in sorted(typed.keys() & _NOT_FOR_TOURNAMENTS.keys()):
        raise Refusal(f"A tournament has no option {name}. {_NOT_FOR_TOURNAMENTS[name]}")
    of_tables = options.table_options(game, site.min_deadline)
    known = [*tournament_options(game), *of_tables, *game.options]
    known = [option for option in known if option.name not in _NOT_FOR_TOURNAMENTS]
    return read_options(known, {**game.faster, **typed})


def columns_for(
    site: Site, game: AnyGame, organiser: Person, typed: Mapping[str, str]
) -> dict[str, Any]:
    """The fields of `Tournament` that follow from the options, apart from its name."""
    values = read_all(site, game, typed)
    return {
        "options": dict(typed),
        "heats": values["heats"],
        "size": values["size"],
        "table_columns": options.columns_for(site, game, organiser, values),
    }


def for_a_table(game: AnyGame, typed: Mapping[str, str]) -> dict[str, str]:
    """Gives the options as a table's host would have typed them, which a rematch needs."""
    own = {"name", "playing", *(option.name for option in tournament_options(game))}
    return {name: value for name, value in {**game.faster, **typed}.items() if name not in own}
