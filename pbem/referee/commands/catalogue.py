"""The site's own commands, each declared once beside what it does."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import lru_cache
from typing import Any, Literal

from pbem.kit import Command, Move, Wordings
from pbem.kit.grammar import Grammar
from pbem.kit.match import AnyGame
from pbem.kit.talk import SAY
from pbem.referee.actor import ReplyContext, Trust
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.slots import site_slots
from pbem.referee.site import Site
from pbem.referee.tables.talk import tell_at
from pbem.referee.tables.transaction import Transaction

Handler = Callable[[CommandContext, Move], None]
Scope = Literal["general", "starting", "table", "orders", "host", "tournament", "settings", "admin"]
"""What a command acts on. HELP has a section for each."""


class Position(Flag):
    """Where somebody stands, which decides what their plain words can mean."""

    STRANGER = auto()
    """At no table, and with an address that has never been proved."""
    OUTSIDE = auto()
    INVITED = auto()
    OPENING = auto()
    """The host of a table that has not started."""
    JOINED = auto()
    """A guest who is seated there."""
    PLAYING = auto()
    VOTING = auto()
    """A player whom the others have asked to call the game off."""
    HOSTING = auto()
    """The host of a game under way, or the organiser of a tournament."""
    UNMOVED = auto()
    """The host of a game under way in which no person has moved."""
    WATCHING = auto()
    FINISHED = auto()
    ENTERED = auto()
    """In a tournament that has started, and not writing to one of its tables."""
    ORGANISING = auto()

    NO_TABLE = STRANGER | OUTSIDE
    AT_A_TABLE = INVITED | OPENING | JOINED | PLAYING | WATCHING | FINISHED | ENTERED
    IN_EARSHOT = OPENING | JOINED | PLAYING | WATCHING | FINISHED
    KNOWN = OUTSIDE | AT_A_TABLE
    ANYWHERE = STRANGER | KNOWN


@dataclass(frozen=True)
class CommandSpec:
    """A `Command` whose slots are not yet bound to a site, with what it does and who may."""

    pattern: str
    summary: str
    scope: Scope
    handler: Handler
    needs: Trust = Trust.TOKEN
    aliases: tuple[str, ...] = ()
    text: str | None = None
    in_footers: bool = False
    is_an_aside: bool = False
    """It is for a table, but does nothing to get its game played."""
    must_be_last: bool = False
    adds_up: bool = False
    """Twice does more than once, so a tap that is sent twice must be noticed."""
    needs_the_moment: bool = False
    """What it does depends on the decision at hand, so a question about it lapses with that."""
    outlives_a_restore: bool = False
    """It is carried out even from a mail that a restore has the server read again."""
    before_start: bool = False
    """It wins over a command of the same name only until the game starts."""
    precheck: Handler | None = None
    """Refuses what is bound to fail, so that nobody is asked to confirm it first."""
    wordings: Wordings | None = None
    plain_at: Position = Position(0)  # noqa: RUF009 (it is immutable)
    """Where its wordings are listened for."""
    answers_at: Position = Position(0)  # noqa: RUF009
    """Where it is an answer to what our mail asks."""
    refused_at: Position = Position(0)  # noqa: RUF009
    """Where it cannot be done, and a mail that asks for nothing else is told why."""

    @property
    def looks_up(self) -> bool:
        return self.wordings is not None and self.wordings.risk == "none"

    @property
    def only_acts(self) -> bool:
        """Its answer is a mere receipt, which tells the writer nothing that they need."""
        return self.scope in ("table", "orders", "settings", "host") and not self.looks_up


SPECS: dict[str, CommandSpec] = {}
"""By pattern."""
WARNINGS: list[Callable[[Transaction, ReplyContext, Sequence[Move]], list[str]]] = []
"""Each gives sentences for a question about commands that do more than their writer may think."""


def warnings_for(tx: Transaction, context: ReplyContext, moves: Sequence[Move]) -> list[str]:
    return [warning for warn in WARNINGS for warning in warn(tx, context, moves)]


def command(
    pattern: str, summary: str, scope: Scope, **fields: Any
) -> Callable[[Handler], Handler]:
    """Register a handler. `fields` are the other fields of `CommandSpec`."""

    def register(handler: Handler) -> Handler:
        SPECS[pattern] = CommandSpec(pattern, summary, scope, handler, **fields)
        return handler

    return register


@dataclass(frozen=True, eq=False)
class SiteCommand(Command):
    spec: CommandSpec | None = None


def spec_of(move: Move) -> CommandSpec | None:
    """None for a game's command."""
    return move.command.spec if isinstance(move.command, SiteCommand) else None


def counts_as_play(moves: Sequence[Move]) -> bool:
    """Whether any of them plays a part in a game, which a robot's mail never does."""
    return not all(
        spec and (spec.scope in ("general", "settings") or spec.looks_up or spec.is_an_aside)
        for spec in map(spec_of, moves)
    )


def picks_a_table(move: Move) -> bool:
    """It names or opens a table or a tournament, which the commands after it are then about."""
    spec = spec_of(move)
    opens = spec and spec.scope in ("starting", "tournament") and move.get("game")
    return bool(spec and (move.get("table") or opens))


def needs_a_table(move: Move) -> bool:
    """It is for whichever table its mail is about."""
    spec = spec_of(move)
    at_a_table = not spec or spec.scope in ("starting", "table", "orders", "host")
    return at_a_table and not picks_a_table(move)


@dataclass(frozen=True, eq=False)
class Catalogue:
    """All that can be typed at one kind of table."""

    grammar: Grammar
    elsewhere: Grammar
    """The commands of every game, to recognise one that was sent to the wrong table."""
    specs: dict[Command, CommandSpec]
    """For the site's commands. The rest are a game's."""


def catalogue(site: Site, game: AnyGame | None, *, started: bool, over: bool = False) -> Catalogue:
    return _catalogue(tuple(site.games.values()), game, started=started, over=over)


@lru_cache(maxsize=64)
def _catalogue(
    games: Sequence[AnyGame], game: AnyGame | None, *, started: bool, over: bool
) -> Catalogue:
    slots = site_slots({each.name: each for each in games}, game)
    specs: dict[Command, CommandSpec] = {
        SiteCommand(
            spec.pattern,
            spec.summary,
            {name: slots[name] for name in re.findall(r"<(.*?)\.*>", spec.pattern)},
            text=spec.text,
            aliases=spec.aliases,
            answers=(),
            in_footers=spec.in_footers,
            wordings=spec.wordings,
            spec=spec,
        ): spec
        for spec in SPECS.values()
    }
    every_move = [command for each in games for command in each.commands]
    # A command whose blank nothing can fill, as IF in a game with no proposals, is left out.
    possible = [command for command in specs if all(s.example for s in command.slots.values())]
    table_talk = [SAY, tell_at(game)] if game and (over or not started) else []
    commands = [
        *dict.fromkeys([*possible, *table_talk, *(game.commands if game else [*every_move, SAY])])
    ]
    commands.sort(key=lambda c: (c in specs and specs[c].before_start) == started)
    return Catalogue(Grammar(commands), Grammar([*specs, *every_move]), specs)
