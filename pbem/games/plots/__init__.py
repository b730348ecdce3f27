"""Plots, Patrick Taylor's game of sealed deals, riders and cheating."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from pbem import kit
from pbem.games.plots import bots, commands, display, prompts, rounds, ties, turns
from pbem.games.plots.dossier import dossier, honours
from pbem.games.plots.facts import Redemption, betrayal
from pbem.games.plots.legality import need_other_player
from pbem.games.plots.state import COLOURS, Conduct, State
from pbem.games.plots.tempers import TEMPERS, temper_at
from pbem.games.plots.view import View, redraw, view_of
from pbem.kit import EVERYONE, Chance, Event, Move, Option, Route, Setup, Start
from pbem.kit.page import Block
from pbem.kit.rulebook import read_rulebook
from pbem.kit.words import listing
from pbem.resources import DATA, read_toml

_DAYS_FOR_TWELVE_CARDS = {
    "turns": {2: 13, 3: 27, 4: 33, 5: 42, 6: 49},
    "together": {2: 9, 3: 13, 4: 14, 5: 14, 6: 14},
}
"""The days for each number of people. `python -m studies.pace --estimates` checks them."""
_CASHING_IN = {"turns": 1, "together": 2}
"""Redeeming the last deals takes about as long as playing this many cards."""
_TWO_PLAYERS = (
    "Plots is best with three or more. With two, whoever gets ahead can refuse everything and "
    "cannot lose, so such a game is not rated."
)


class Plots(kit.Game[State, View]):
    name = "plots"
    title = "Plots"
    version = 2
    pitch = (
        "Two players make a deal by each sealing a card: fair, or cheat.",
        "They can raise it with new cards. Only the top two count.",
        "Cash it in, and you score its height if your partner played fair.",
        "Anyone can ride a side, and scores when it does.",
        "Talk and lie freely. The best score wins.",
    )
    revealed = "Every card is shown at the end. Whispers and standing orders never are."
    players = range(2, 7)
    seat_names = COLOURS
    commands = commands.COMMANDS
    options = (
        Option.whole(
            "cards",
            "Cards for each player. Six is short.",
            range(1, 51),
            12,
            phrases={
                "6": (
                    "[just|only] [a] (few|fewer|less) cards",
                    "[make it] [a] (short|shorter) [game]",
                )
            },
        ),
        Option.among(
            "pace",
            "By turns, or everyone at once, which is much faster.",
            ("turns", "together"),
            "turns",
            phrases={
                "together": (
                    "(pace|move) together",
                    "(all|everyone|everybody) [moves|plays|move|play] at (once|the same time)",
                    "(move|moving|play|playing) at (once|the same time)",
                    "(simultaneous|simultaneously|in rounds)",
                    "[make it|make the game] (faster|quicker) [pace]",
                    "make it (fast|quick)",
                    "speed (it|things|the game) up",
                    "speed up",
                ),
                "turns": (
                    "(pace|take|by) turns",
                    "one at a time",
                    "[make it] slower [pace]",
                ),
            },
        ),
        Option.among(
            "ties",
            "Whether equal scores share the win. With pace=together they do not.",
            ("share", "break"),
            None,
            phrases={
                "share": ("share ties", "ties share", "share the win"),
                "break": ("break ties", "ties break"),
            },
        ),
    )
    faster: ClassVar = {"pace": "together"}
    tempers = tuple(TEMPERS)
    fixed_names = False
    calls_by_name = True
    state_type = State

    waiting = staticmethod(prompts.decisions)
    view = staticmethod(view_of)
    choices = staticmethod(prompts.choices)
    sheet = staticmethod(prompts.sheet)
    hints = staticmethod(prompts.hints)
    example = staticmethod(prompts.example)
    extras = staticmethod(prompts.extras)
    suggested_orders = staticmethod(prompts.suggested_orders)
    show = staticmethod(display.show)
    honours = staticmethod(honours)
    early_dossier = staticmethod(dossier)
    dossier = staticmethod(dossier)
    redraw = staticmethod(redraw)

    def at_version(self, version: int) -> kit.Game[Any, Any]:
        return _VERSION_1 if version == 1 else super().at_version(version)

    def period(self, view: View) -> str:
        return f"round {view.round}"

    def rules(self) -> Sequence[Block]:
        return read_rulebook(DATA / "plots" / "rules.txt", two_players=_TWO_PLAYERS, ties=ties.RULE)

    def setup(self, options: Mapping[str, Any], facilities: kit.Facilities) -> Setup:
        usual = "break" if options.get("pace") == "together" else "share"
        return {**options, "ties": options.get("ties") or usual}

    def describe(self, setup: Setup) -> list[str]:
        notes = []
        if setup.get("pace") == "together":
            notes.append("Everyone plays at once.")
        if setup.get("ties") == "break":
            notes.append("A tie goes to whoever cheated least.")
        return notes

    def plays_in_rounds(self, setup: Setup) -> bool:
        return setup.get("pace") == "together"

    def expected_days(self, setup: Setup, people: int, bots: int) -> float:
        pace = setup.get("pace", "turns")
        usual, cashing_in = _DAYS_FOR_TWELVE_CARDS[pace][people], _CASHING_IN[pace]
        return usual * (int(setup["cards"]) + cashing_in) / (12 + cashing_in)

    def caveat(self, players: int) -> str | None:
        return _TWO_PLAYERS if players == 2 else None

    def start(self, setup: Setup, claims: Sequence[str | None], chance: Chance) -> Start[State]:
        seats = chance.deal("colours", COLOURS, len(claims))
        order = tuple(chance.deal("turn order", seats))
        together = self.plays_in_rounds(setup)
        state = State(
            order=order,
            hands=dict.fromkeys(order, int(setup["cards"])),
            scores=dict.fromkeys(order, 0),
            conduct={a: {b: Conduct() for b in order if b != a} for a in order},
            break_ties=setup.get("ties") == "break",  # release 1 has no such option
            together=together,
            awaited=list(order) if together else [],
        )
        events = [] if together else [Event(EVERYONE, f"The order of play is {listing(order)}.")]
        return Start(state, seats, events)

    def sealed_round(self, state: State) -> int | None:
        return state.round if state.together else None

    def play(self, state: State, seat: str, move: Move, chance: Chance) -> Sequence[Event]:
        if state.together:
            return rounds.play(state, seat, move, crossing_agrees=self.version > 1)
        return turns.play(state, seat, move)

    def route(self, state: State, seat: str, talk: Move) -> Route:
        if not talk.args:
            return Route(EVERYONE)
        hearers = talk["colour"].split(",")
        for hearer in hearers:
            need_other_player(state, seat, hearer, "write to")
        return Route(hearers)

    def scores(self, state: State) -> Mapping[str, int]:
        return dict(state.scores)

    def winners(self, state: State) -> Sequence[str]:
        return ties.winners(state)

    def bot_move(self, view: View, rng: Random, temper: str) -> str:
        assert view.seat
        return bots.Bot(view, view.seat, temper_at(view, temper), rng).move()

    def bot_lines(self, view: View, temper: str, hearer: str, occasion: str) -> Sequence[str]:
        """Only the temper and the cards that all have seen turned decide them."""
        assert view.seat
        if occasion == "whispered" and view.conduct[hearer][view.seat].dissented:
            occasion = "whispered-by-a-cheat"
        return list(read_toml("plots/banter.toml")[temper][occasion])

    def betrayals(self, events: Sequence[Event]) -> Sequence[tuple[str, str]]:
        turned = (event.fact.tops for event in events if isinstance(event.fact, Redemption))
        return list(filter(None, map(betrayal, turned)))

    def traits(self, state: State, seat: str) -> Mapping[str, str]:
        return {"turn order": str(state.order.index(seat) + 1)}


class _PlotsVersion1(Plots):
    """Proposals that cross in one round stay two proposals."""

    version = 1


_VERSION_1 = _PlotsVersion1()
