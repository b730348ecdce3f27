"""The site's own commands, each declared once beside what it does."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from enum import Flag, StrEnum, auto
from functools import lru_cache
from typing import Any

from pbem.kit import Command, Move, Wordings
from pbem.kit.grammar import Grammar
from pbem.kit.match import AnyGame
from pbem.kit.talk import SAY
from pbem.reading.phrases import expand
from pbem.referee.actor import ReplyContext, Trust
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.slots import site_slots
from pbem.referee.site import Site
from pbem.referee.tables.talk import tell_at
from pbem.referee.tables.transaction import Transaction

Handler = Callable[[CommandContext, Move], None]
_ASKING = (
    "(can|could|would) you [please]",
    "(can|could|may) i",
    "what (is|are)",
    "(see|get|know)",
    "(send|show|give|tell|remind) [me]",
)
"""These may go with any command that only looks something up."""


class Scope(StrEnum):
    """What a command acts on. HELP has a section for each."""

    GENERAL = auto()
    STARTING = auto()
    TABLE = auto()
    ORDERS = auto()
    HOST = auto()
    TOURNAMENT = auto()
    SETTINGS = auto()
    ADMIN = auto()

    def command(
        self, pattern: str, summary: str, *, aliases: str = "", **more: Any
    ) -> Callable[[Handler], Handler]:
        """Declare a handler's command, with any fields of `SiteCommand` and of `Wordings`.

        Its `aliases` are one pattern. A host's command may name what it acts on, and a setting
        may be asked for anywhere.
        """
        said = {each.name: more.pop(each.name) for each in fields(Wordings) if each.name in more}
        if said.get("risk") == "none":
            said["details"] = (*_ASKING, *said.get("details", ()))
        elif said and self is Scope.HOST:
            said["details"] = ("(game|table|tournament)", *said.get("details", ()))
        elif said and self is Scope.SETTINGS:
            more["plain_at"] = Position.KNOWN
        more["wordings"] = Wordings(**said) if said else None
        more["aliases"] = tuple(" ".join(phrase).upper() for phrase in expand(aliases))

        def register(handler: Handler) -> Handler:
            COMMANDS[pattern] = SiteCommand(pattern, summary, scope=self, handler=handler, **more)
            return handler

        return register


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


@dataclass(frozen=True, eq=False, kw_only=True)
class SiteCommand(Command):
    """What a command does, and who may send it. It gets its slots in a `catalogue`."""

    scope: Scope
    handler: Handler
    needs: Trust = Trust.TOKEN
    answers: tuple[str, ...] = ()
    is_an_aside: bool = False
    """It is for a table, but does nothing to get its game played."""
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
    plain_at: Position = Position(0)  # noqa: RUF009 (it is immutable)
    """Where its wordings are listened for."""
    answers_at: Position = Position(0)  # noqa: RUF009
    """Where they are, as an answer to what our mail asks."""

    @property
    def looks_up(self) -> bool:
        return self.wordings is not None and self.wordings.risk == "none"

    @property
    def only_acts(self) -> bool:
        """Its answer is a mere receipt, which tells the writer nothing that they need."""
        return self.scope in ("table", "orders", "settings", "host") and not self.looks_up


COMMANDS: dict[str, SiteCommand] = {}
"""By pattern."""
WARNINGS: list[Callable[[Transaction, ReplyContext, Sequence[Move]], list[str]]] = []
"""Each gives sentences for a question about commands that do more than their writer may think."""


def warnings_for(tx: Transaction, context: ReplyContext, moves: Sequence[Move]) -> list[str]:
    return [warning for warn in WARNINGS for warning in warn(tx, context, moves)]


def spec_of(move: Move) -> SiteCommand | None:
    """None for a game's command."""
    return move.command if isinstance(move.command, SiteCommand) else None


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


def catalogue(site: Site, game: AnyGame | None, *, started: bool, over: bool = False) -> Catalogue:
    return _catalogue(tuple(site.games.values()), game, started=started, over=over)


@lru_cache(maxsize=64)
def _catalogue(
    games: Sequence[AnyGame], game: AnyGame | None, *, started: bool, over: bool
) -> Catalogue:
    slots = site_slots({each.name: each for each in games}, game)
    own = [
        replace(each, slots={name: slots[name] for name in re.findall(r"<(.*?)\.*>", pattern)})
        for pattern, each in COMMANDS.items()
    ]
    every_move = [command for each in games for command in each.commands]
    # A command whose blank nothing can fill, as IF in a game with no proposals, is left out.
    possible = [command for command in own if all(s.example for s in command.slots.values())]
    table_talk = [SAY, tell_at(game)] if game and (over or not started) else []
    moves = game.commands if game else [*every_move, SAY]
    commands = sorted(
        dict.fromkeys([*possible, *table_talk, *moves]),
        key=lambda each: (isinstance(each, SiteCommand) and each.before_start) == started,
    )
    return Catalogue(Grammar(commands), Grammar([*own, *every_move]))
