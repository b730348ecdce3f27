"""The site's own commands, each declared once beside what it does."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from pbem.kit import Command, Move
from pbem.kit.grammar import Grammar
from pbem.kit.match import AnyGame
from pbem.referee.call import Call
from pbem.referee.site import Site
from pbem.referee.vocabulary import vocabulary

Handler = Callable[[Call, Move], None]


class Trust(IntEnum):
    """How sure we are of a mail's sender."""

    NONE = 0
    TOKEN = 1
    SURE = 2
    """By a signature or a fresh CONFIRM. A token is less, since turn mails get forwarded."""


@dataclass(frozen=True)
class Spec:
    pattern: str
    summary: str
    topic: str
    handler: Handler
    needs: Trust
    aliases: tuple[str, ...]
    text: str | None
    in_footers: bool
    fruitful: bool
    before_start: bool
    """It wins over a command of the same name only until the game starts."""
    precheck: Handler | None
    """Refuses what is bound to fail, so that nobody is asked to confirm it first."""


SPECS: list[Spec] = []


def command(
    pattern: str,
    summary: str,
    topic: str,
    *,
    needs: Trust = Trust.TOKEN,
    aliases: tuple[str, ...] = (),
    text: str | None = None,
    in_footers: bool = False,
    fruitful: bool = False,
    before_start: bool = False,
    precheck: Handler | None = None,
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        SPECS.append(
            Spec(
                pattern,
                summary,
                topic,
                handler,
                needs,
                aliases,
                text,
                in_footers,
                fruitful,
                before_start,
                precheck,
            )
        )
        return handler

    return register


@dataclass(frozen=True)
class Catalogue:
    """All that can be typed at one kind of table."""

    grammar: Grammar
    elsewhere: Grammar
    specs: dict[Command, Spec]
    """For the site's commands. The rest are a game's."""


@lru_cache(maxsize=64)
def catalogue(site: Site, game: AnyGame | None, *, started: bool) -> Catalogue:
    slots = vocabulary(site.games, game)
    specs = {
        Command(
            spec.pattern,
            spec.summary,
            {name: slots[name] for name in re.findall(r"<(.*?)>", spec.pattern)},
            text=spec.text,
            aliases=spec.aliases,
            answers=(),
            in_footers=spec.in_footers,
        ): spec
        for spec in SPECS
    }
    every_move = [command for each in site.games.values() for command in each.commands]
    # A command whose blank nothing can fill, as IF in a game with no proposals, is left out.
    possible = [command for command in specs if all(s.example for s in command.slots.values())]
    commands = [*possible, *(game.commands if game else every_move)]
    commands.sort(key=lambda c: (c in specs and specs[c].before_start) == started)
    return Catalogue(Grammar(commands), Grammar([*specs, *every_move]), specs)
