"""The options that every table has, and what a table's options come to."""

from collections.abc import Mapping
from typing import Any

from pbem.durations import DAY, format_duration, read_duration
from pbem.kit import Option, Setup
from pbem.kit.match import AnyGame
from pbem.kit.options import read_options
from pbem.kit.slots import matching
from pbem.referee.site import Site
from pbem.store.models import Person

_NOT_NAMES = "game|table|the|now|please|thanks"
TABLE_NAME = matching(
    rf"(?!(?:{_NOT_NAMES})$)[a-z0-9][a-z0-9-]{{2,19}}", "a table's name", "amber-fox", ("table",)
)
_NO_AND_YES = ("no", "yes", "off", "on", "false", "true")
_USUAL_DEADLINE = 3 * DAY
_LONGEST_DEADLINE = 30 * DAY


def table_options(game: AnyGame, shortest: float) -> list[Option]:
    def length(typed: str, least: float) -> float:
        seconds = 0 if typed.rstrip("smhd") == "0" or typed == "off" else read_duration(typed)
        if seconds is None or seconds > _LONGEST_DEADLINE or (typed != "off" and seconds < least):
            raise ValueError(typed)
        return seconds

    def name(typed: str) -> str:
        if not TABLE_NAME.read(typed) or typed in ("all", "club"):
            raise ValueError(typed)
        return typed

    longest = format_duration(_LONGEST_DEADLINE)
    return [
        Option.whole(
            "players", "How many seats; those left over are open to anyone", game.players, None
        ),
        Option.whole("bots", "How many seats bots play", range(game.players[-1]), 0),
        Option(
            "name",
            "The table's name",
            name,
            '3 to 20 letters, digits or hyphens, and no word such as "all", "club" or "game"',
        ),
        Option(
            "deadline",
            "The time for each move, or for each round played together",
            lambda typed: length(typed, shortest),
            f"off, or from {format_duration(shortest)} to {longest}, written like 12h or 3d",
            max(_USUAL_DEADLINE, shortest),
        ),
        Option(
            "grace",
            "Extra time after the deadline",
            lambda typed: length(typed, 0),
            f"up to {longest}, written like 0s, 30m or 12h",
        ),
        Option(
            "playing",
            "Whether you take a seat yourself",
            lambda typed: bool(_NO_AND_YES.index(typed) % 2),
            "yes or no",
            True,
        ),
        Option.switch("weekends", "Whether the clock runs at weekends", True),
    ]


def read_all(site: Site, game: AnyGame, typed: Mapping[str, str]) -> dict[str, Any]:
    """The value of each option of the table and of its game. Raises `Refusal`."""
    return read_options([*table_options(game, site.min_deadline), *game.options], typed)


def setup_for(site: Site, game: AnyGame, values: Mapping[str, Any]) -> Setup:
    own = {option.name: values[option.name] for option in game.options}
    return game.setup(own, site.facilities)


def columns_for(
    site: Site, game: AnyGame, host: Person, values: Mapping[str, Any]
) -> dict[str, Any]:
    """The fields of `Table` that follow from the options, apart from its name and its seats."""
    return {
        "setup": setup_for(site, game, values),
        "deadline": values["deadline"] or None,
        "grace": values["deadline"] / 6 if values["grace"] is None else values["grace"],
        "weekend_zone": None if values["weekends"] else host.timezone,
    }


def as_typed(typed: Mapping[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in typed.items())
