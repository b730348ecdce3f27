"""A Plots table set up by hand, and played in the players' own words."""

from pbem.games.plots import Plots
from pbem.games.plots.state import Conduct, State
from pbem.kit.match import Entry, Match

GAME = Plots()


class Table:
    def __init__(self, *order, cards=12):
        self.state = State(
            order=order,
            hands=dict.fromkeys(order, cards),
            scores=dict.fromkeys(order, 0),
            conduct={a: {b: Conduct() for b in order if b != a} for a in order},
        )
        self.match = Match(GAME, b"key", self.state, seats=order)
        self.events = []

    def play(self, *lines):
        """Each line is `seat: command`. Those whose turns come in between pass."""
        for line in lines:
            seat, command = line.split(": ")
            while self.state.asked not in (seat, None) and not self.state.proposal:
                self.send(self.state.asked, "PASS")
            self.send(seat, command)
        return self

    def send(self, seat, command):
        self.events += self.match.apply(Entry("move", seat, command)).events

    def view(self, seat):
        return self.match.view(seat)

    def choices(self, seat):
        return [choice.command for choice in GAME.choices(self.view(seat))]

    @property
    def prompt(self):
        return self.match.decisions[0].prompt

    @property
    def dossier(self):
        return GAME.dossier(self.state, [event.fact for event in self.events])
