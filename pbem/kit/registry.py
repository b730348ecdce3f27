"""Finding the installed games."""

import logging
from functools import cache
from importlib.metadata import entry_points

from pbem.kit.match import AnyGame

log = logging.getLogger(__name__)


@cache
def installed_games() -> dict[str, AnyGame]:
    """Every game under the `pbem.games` entry point. A broken one does not stop the others."""
    games = {}
    for point in entry_points(group="pbem.games"):
        try:
            game = point.load()()
        except Exception as error:
            log.error("the game %s cannot be loaded: %r", point.name, error)
        else:
            games[game.name] = game
    return games
