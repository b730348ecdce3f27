"""A Plots table set up by hand, and played in the players' own words."""

from pbem.games.plots import Plots
from pbem.games.plots.state import Conduct, State
from pbem.kit.match import Entry, Match

GAME = Plots()


class Table:
    def __init__(self, *order, cards=12, together=False, game=GAME):
        self.state = State(
            order=order,
            hands=dict.fromkeys(order, cards),
            scores=dict.fromkeys(order, 0),
            conduct={a: {b: Conduct() for b in order if b != a} for a in order},
            together=together,
            awaited=list(order) * together,
        )
        self.match = Match(game, b"key", self.state, seats=order)
        self.events = []

    def play(self, *lines):
        """Each line is `seat: command`. Those whose turns come in between pass."""
        for line in lines:
            seat, command = line.split(": ")
            while self.state.asked not in ([seat], []) and not self.state.proposal:
                self.send(self.state.asked[0], "PASS")
            self.send(seat, command)
        return self

    def round(self, *lines):
        """One round played together. What the lines leave out is declined or passed."""
        number = self.state.round
        for line in lines:
            self.send(*line.split(": "))
        while self.match.sealed_round == number:
            self.events += self.match.apply(Entry("missed", self.state.awaited[0])).events
        return self

    @property
    def story(self):
        return next(
            event.text for event in reversed(self.events) if event.text.startswith("In round")
        )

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


def intrigue(covered="COOPERATE", top="DISSENT"):
    table = Table("red", "blue", "green")
    table.play(f"red: DEAL blue {covered}", "blue: ACCEPT COOPERATE", "green: RIDE 1 red")
    table.play(f"red: RAISE 1 {top}", "blue: ACCEPT COOPERATE")
    return table.play(f"red: DEAL green {top}")
