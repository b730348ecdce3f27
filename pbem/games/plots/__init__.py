"""Plots, Patrick Taylor's game of sealed deals, riders and cheating."""

from collections.abc import Mapping, Sequence
from random import Random

from pbem.games.plots import asking, bots, commands, dossier, rulebook, rules, showing
from pbem.games.plots.state import COLOURS, State
from pbem.games.plots.view import View, redraw, view_of
from pbem.kit import Chance, Choice, Decision, Event, Game, Move, Option, Route, Setup, Start
from pbem.kit.page import Block


class Plots(Game[State, View]):
    name = "plots"
    title = "Plots"
    pitch = rulebook.PITCH
    revealed = rulebook.REVEALED
    players = range(2, 7)
    seat_names = COLOURS
    commands = commands.COMMANDS
    options = (Option.whole("cards", "Cards for each player. Six is short.", range(1, 51), 12),)
    tempers = tuple(bots.TEMPERS)
    state_type = State

    def rules(self) -> Sequence[Block]:
        return rulebook.RULES

    def start(self, setup: Setup, claims: Sequence[str | None], chance: Chance) -> Start[State]:
        return rules.start(len(claims), setup["cards"], chance)

    def waiting(self, state: State) -> Sequence[Decision]:
        decision = asking.decision(state)
        return [decision] if decision else []

    def play(self, state: State, seat: str, move: Move, chance: Chance) -> Sequence[Event]:
        return rules.play(state, seat, move)

    def route(self, state: State, seat: str, talk: Move) -> Route:
        return rules.route(state, seat, talk)

    def must_be_last(self, move: Move) -> bool:
        return move.command is commands.ACCEPT_REDEMPTION

    def scores(self, state: State) -> Mapping[str, int]:
        return dict(state.scores)

    def view(self, state: State, seat: str | None) -> View:
        return view_of(state, seat)

    def choices(self, view: View) -> Sequence[Choice]:
        return asking.choices(view)

    def show(self, view: View) -> Sequence[Block]:
        return showing.show(view)

    def hints(self, view: View) -> Sequence[tuple[str, str]]:
        return asking.hints(view)

    def extras(self, view: View) -> Sequence[Choice]:
        return asking.extras(view)

    def dossier(self, state: State, facts: Sequence[object]) -> Sequence[Block]:
        return dossier.dossier(state, facts)

    def bot_move(self, view: View, rng: Random, temper: str) -> str:
        assert view.seat
        return bots.Bot(view, view.seat, bots.TEMPERS[temper], rng).move()

    def traits(self, state: State, seat: str) -> Mapping[str, str]:
        return {"turn order": str(state.order.index(seat) + 1)}

    def redraw(self, state: State, seat: str | None, rng: Random) -> None:
        redraw(state, seat, rng)
