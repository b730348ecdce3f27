"""The contract between a game and the server.

A game has no clock, mail, database or luck of its own. It says what it waits for, and takes the
answer. Its state and its views are dataclasses of plain data.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Final, Generic, Literal, TypeVar

from pydantic import TypeAdapter

from pbem.kit.chance import Chance
from pbem.kit.command import TURN, Command, Move
from pbem.kit.errors import Refusal
from pbem.kit.grammar import Grammar
from pbem.kit.options import Option
from pbem.kit.page import Block, Choice, Items, Quote

State = TypeVar("State")
View = TypeVar("View")

Setup = dict[str, Any]
"""All that a table's options come to, decks included, as JSON data. It goes into the record."""

EVERYONE: Final = ("*",)
"""The audience of a public event: every seat, removed players and watchers too."""


@dataclass(frozen=True)
class Event:
    """Something that happened, in a sentence, and the seats that may know of it."""

    audience: Sequence[str]
    text: str
    quotes: Sequence[Quote] = ()
    key: bool = False
    """Its audience is mailed now, even those who need not act."""
    reveals: bool = False
    """It uncovers a secret, so no `UNDO` can go back past it."""
    fact: object = None
    """Whatever `Game.dossier` or `Game.betrayals` wants. It is never stored or shown, so it may be
    secret."""
    headline: str = field(default="", kw_only=True)
    """A short sentence on it, if it is big enough news to open the next mail."""
    passing: bool = field(default=False, kw_only=True)
    """The board shows it, and the next event will tell of it, so it is seldom told itself."""
    echoes: bool = field(default=False, kw_only=True)
    """It only repeats the move that was played, so the receipt for that move leaves it out."""


@dataclass(frozen=True)
class Decision:
    """A question that waits for one seat. That it waits is public; its prompt is not."""

    seat: str
    number: int
    """Differs from the seat's last question, and stays the same while this one is open."""
    prompt: str
    """What is asked, in a sentence or two for that seat."""
    default: str
    """The move that a missed deadline plays."""
    kind: str = TURN
    """What `IF <kind> FROM <source> THEN …` matches. `NEXT` matches `TURN`."""
    source: str | None = None
    last_warning: bool = False
    """A missed deadline first brings a warning and one more period."""
    is_private: bool = field(default=False, kw_only=True)
    """Others must not learn that `default` was played, so they are not told of a stand-in."""


@dataclass(frozen=True)
class Translation:
    """A text that must go along `path`, such as `("en", "de", "fr", "en")`, before play goes on."""

    number: int
    text: str
    path: tuple[str, ...]


@dataclass(frozen=True)
class SheetPart:
    """One of the things that a seat decides in a sealed round. See `Game.sheet`."""

    title: str
    """A short name for the part, such as "Blue's deal" or "Your move"."""
    prompt: str
    choices: Sequence[Choice]
    """Every legal way to fill it in. Each command says which part it is for."""
    hints: Sequence[tuple[str, str]]
    """What can be typed for this part, in the form of `Game.hints`."""
    default: str
    """What a missed deadline fills in."""
    sealed: str | None = None
    """The command that fills it now, if one does."""
    kind: str = TURN
    source: str | None = None
    """`kind` and `source` mean what they do in a `Decision`, and tell a sheet's parts apart."""


@dataclass(frozen=True)
class Honour:
    """Something worth counting in a game. A tournament adds it up, and names who did it most."""

    title: str
    deed: str
    """What follows the name, with `{}` for the amount, as in "made {} by riding"."""
    unit: str
    """What is counted, in the singular, such as "point"."""
    counts: Mapping[str, int]
    """The amount for each seat."""


@dataclass(frozen=True)
class Route:
    """Who hears a piece of talk, and along which languages it goes first, if any."""

    audience: Sequence[str]
    path: tuple[str, ...] = ()


@dataclass(frozen=True)
class Start(Generic[State]):
    state: State
    seats: Sequence[str]
    """The seat of each player, in the order of the claims."""
    events: Sequence[Event] = ()


@dataclass(frozen=True)
class Facilities:
    """What the site offers a new table."""

    languages: Callable[[], Collection[str]] = frozenset
    """The codes of the languages that can be translated both to and from English."""
    folder: Path | None = None
    """Where the operator keeps additions of their own, such as decks."""


class Game(ABC, Generic[State, View]):
    name: ClassVar[str]
    title: ClassVar[str]
    version: ClassVar[int] = 1
    """The version of the rules. Raise it when an old log would no longer replay the same."""
    pitch: ClassVar[Sequence[str]]
    """The rules in five short lines, for an invitation."""
    revealed: ClassVar[str] = "Every move is shown to all when the game ends."
    players: ClassVar[range]
    seat_names: ClassVar[Sequence[str]]
    commands: ClassVar[Sequence[Command]]
    options: ClassVar[Sequence[Option]] = ()
    competitive: ClassVar[bool] = True
    """Standings are by skill rating if true, else by mean score."""
    tempers: ClassVar[Sequence[str]] = ("random",)
    additions: ClassVar[Sequence[str]] = ()
    """The folders that it reads within `Facilities.folder`. They go into backups."""
    fixed_names: ClassVar[bool] = True
    """Players keep the names that they started with, so that a name cannot carry a message."""
    calls_by_name: ClassVar[bool] = False
    """A reader sees a player's name, or "you", in the place of each seat in the game's sentences.
    Otherwise the name is put beside the seat."""
    faster: ClassVar[Mapping[str, str]] = {}
    """Options, as typed, that make the game take fewer days. A host is offered them where
    `expected_days` shows that they would, and a tournament has them by default."""
    state_type: type[State]

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.commands)

    @cached_property
    def codec(self) -> TypeAdapter[State]:
        return TypeAdapter(self.state_type)

    def at_version(self, version: int) -> "Game[Any, Any]":
        """The rules under which an older game began. Override it when raising `version`."""
        if version != self.version:
            raise LookupError(f"version {version} of the rules of {self.name} is not installed")
        return self

    # Before the start

    def rules(self) -> Sequence[Block]:
        """The answer to `RULES`."""
        return [Items(self.pitch)]

    def table_rules(self, setup: Setup) -> Sequence[Block]:
        """The answer to `RULES` at a table, whose options may have changed them."""
        return self.rules()

    def setup(self, options: Mapping[str, Any], facilities: Facilities) -> Setup:
        """Settle the options once, at `NEW`. Raises `Refusal` if the site cannot host them."""
        return dict(options)

    def check_additions(self, facilities: Facilities) -> Sequence[str]:
        """For `pbem doctor`: a sentence for each of the operator's files that cannot be used."""
        return ()

    def describe(self, setup: Setup) -> Sequence[str]:
        """Sentences about this table's options, for its first mail and for STATUS."""
        return ()

    def plays_in_rounds(self, setup: Setup) -> bool:
        """Whether a deadline at this table is for a whole `sealed_round`, and not for one move."""
        return False

    def expected_days(self, setup: Setup, people: int, bots: int) -> float | None:
        """How long the game takes if each of two or more people looks at their mail once a day.
        Bots answer at once."""
        return None

    def recommended(self, setup: Setup) -> tuple[Mapping[str, str], str] | None:
        """Options, as typed, that would make this a better game, and a few words on why, such as
        "To make words matter". Its host is offered them."""
        return None

    def caveat(self, players: int) -> str | None:
        """A sentence or two on why so many players make a poor contest, if they do. They are told
        before they play, and their game does not count in the standings."""
        return None

    def claimable(self, players: int) -> Sequence[str]:
        """The seats that `JOIN AS` may ask for at a table of this size."""
        return ()

    def seat_traits(self, seat: str) -> Sequence[str]:
        """What one of those seats has in common with others, such as its side. A tournament's heats
        give a player each trait as seldom as they can."""
        return (seat,)

    def check_claims(self, claims: Sequence[str | None]) -> None:
        """Raise `Refusal` unless a table of one player for each claim can honour them all."""
        wanted = [claim for claim in claims if claim]
        offered = self.claimable(len(claims))
        for claim in wanted:
            if not offered:
                raise Refusal("Seats in this game are drawn by lot. A plain JOIN will do.")
            if claim not in offered:
                raise Refusal(f"With {len(claims)} players the seats are {', '.join(offered)}.")
            if wanted.count(claim) > 1:
                raise Refusal(f"The seat {claim} is taken. Ask for another, or for none.")

    # The rules

    @abstractmethod
    def start(self, setup: Setup, claims: Sequence[str | None], chance: Chance) -> Start[State]:
        """Begin with one player for each claim."""

    @abstractmethod
    def waiting(self, state: State) -> Sequence[Decision | Translation]:
        """At most one decision a seat, and one translation. Nothing means the game is over."""

    @abstractmethod
    def play(self, state: State, seat: str, move: Move, chance: Chance) -> Sequence[Event]:
        """Change the state, or raise `Refusal` and leave it alone.

        The server has already checked that the move answers the kind of decision that waits for
        this seat, or may be sent at any time. Whether it is refused must not depend on a secret.
        """

    def lapse(self, state: State, decision: Decision, chance: Chance) -> Sequence[Event]:
        """A deadline was missed."""
        return [
            event
            for command in self.defaults(state, decision)
            for event in self.play(state, decision.seat, self.grammar.parse(command), chance)
        ]

    def defaults(self, state: State, decision: Decision) -> Sequence[str]:
        """What a missed deadline plays. In a sealed round, that is all that the sheet lacks."""
        sheet = self.sheet(self.view(state, decision.seat))
        return [part.default for part in sheet if not part.sealed] or [decision.default]

    def sealed_round(self, state: State) -> int | None:
        """The number of the round in which several seats are sealing answers, if one is open.

        They share one deadline, and each may change their answers until the number changes. So
        `play` gets their moves whether or not a decision waits, and must itself refuse those that
        do not fit. Until then it may show others only whose sheet is complete.
        """
        return None

    def translated(self, state: State, texts: Sequence[str]) -> Sequence[Event]:
        """Take the waiting translation: one text for each language of its path after the first."""
        raise NotImplementedError

    def route(self, state: State, seat: str, talk: Move) -> Route:
        """Who hears a `talk` command. Raises `Refusal` if this seat may not send it."""
        raise NotImplementedError

    def stage(self, state: State) -> int:
        """Which part of the game this is, such as a round with new cards. A move that may be sent
        at any time is refused as stale if the mail that it answers is from another stage."""
        return 0

    @abstractmethod
    def scores(self, state: State) -> Mapping[str, Fraction | int]:
        """The scores as everyone may know them now."""

    def winners(self, state: State) -> Sequence[str]:
        scores = self.scores(state)
        return [seat for seat, score in scores.items() if score == max(scores.values())]

    # What a seat sees

    @abstractmethod
    def view(self, state: State, seat: str | None) -> View:
        """All that a seat may know, or with None a watcher. Mail, JSON and bots get only this."""

    @abstractmethod
    def choices(self, view: View) -> Sequence[Choice]:
        """Every legal answer to the decision that waits for the viewer; none if none does."""

    def sheet(self, view: View) -> Sequence[SheetPart]:
        """All that the viewer decides in the sealed round that is open. Their `Decision` and their
        `choices` are those of the first part that is not filled in."""
        return ()

    @abstractmethod
    def show(self, view: View) -> Sequence[Block]:
        """The table and the viewer's secrets."""

    def hints(self, view: View) -> Sequence[tuple[str, str]]:
        """What the viewer can type in answer, as few pairs of a purpose and a command or form."""
        return [(choice.group or "Reply", choice.command) for choice in self.choices(view)]

    def example(self, view: View) -> str | None:
        """A whole answer to the open decision in everyday words, which is legal as it stands."""
        return None

    def preview(self, view: View, move: Move) -> Sequence[Block]:
        """What the viewer should know of a message that they are still writing, legal or not."""
        return ()

    def extras(self, view: View) -> Sequence[Choice]:
        """What the viewer may send at any time, such as talk. Each `group` names its purpose."""
        return ()

    def suggested_orders(self, view: View) -> Sequence[Choice]:
        """A few standing orders, such as `NEXT PASS`, with which a viewer who is not asked could
        spare the others a wait. Each `group` says when they would be played."""
        return ()

    def seat_mentions(self) -> Mapping[str, str]:
        """The seat that each word or title in the game's sentences stands for. A title always
        keeps its words, and has the player's name put beside it."""
        return {word: seat for seat in self.seat_names for word in (seat, seat.capitalize())}

    def period(self, view: View) -> str:
        """Where the game has got to, such as "round 4", for the top line of a page."""
        return ""

    def words_from(self, view: View, seat: str) -> Sequence[Quote]:
        """What reached the viewer from that seat within moves, and not as talk. For `REPORT`."""
        return ()

    def words_by(self, facts: Sequence[object], seat: str) -> Sequence[Quote]:
        """All that the seat has written or changed within its moves, and no word of another's.
        `REPORT` shows it to the moderators, beside `words_from`, which knows only one view."""
        return ()

    def honours(self, state: State, facts: Sequence[object]) -> Sequence[Honour]:
        """Counts what was notable in a finished game."""
        return ()

    def dossier(self, state: State, facts: Sequence[object]) -> Sequence[Block]:
        """All that is revealed at the end, from the last state and the events' facts in order."""
        return ()

    def early_dossier(self, state: State, facts: Sequence[object]) -> Sequence[Block]:
        """The same for a game that a moderator ended, whose state may be any unfinished one.
        Without it, the result of such a game shows what `show` does."""
        return ()

    # Players that are not people

    def random_move(self, view: View, rng: Random) -> str:
        """Any legal answer. A game whose choices include forms fills them in here."""
        return rng.choice(self.choices(view)).command

    def bot_move(self, view: View, rng: Random, temper: str) -> str:
        """A good answer, by a bot of one of the `tempers`."""
        return self.random_move(view, rng)

    def bot_lines(
        self, view: View, temper: str, hearer: str, occasion: Literal["whispered", "cheated"]
    ) -> Sequence[str]:
        """What a bot might say to the seat that has whispered to it, or cheated it. The server
        takes the lines in turn. The bot has read nothing, so none may claim that it has, and none
        may depend on what the hearer must not know."""
        return ()

    def betrayals(self, events: Sequence[Event]) -> Sequence[tuple[str, str]]:
        """Each cheat, with their victim, whom these events of one input have shown to both."""
        return ()

    def traits(self, state: State, seat: str) -> Mapping[str, str]:
        """The seat's luck in a finished game, such as its card, by which `pbem simulate` groups."""
        return {}

    def redraw(self, state: State, seat: str | None, rng: Random) -> None:
        """Change at random all that the seat may not know, for the conformance checks."""
        return
