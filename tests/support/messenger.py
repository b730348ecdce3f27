"""A Messenger table whose luck a test can fix, with a machine that marks what it touches."""

import unicodedata
from dataclasses import replace
from fractions import Fraction
from functools import cache

from pydantic import TypeAdapter

from pbem.games.messenger import Messenger
from pbem.games.messenger.favours import favours_in
from pbem.games.messenger.view import View
from pbem.kit.match import Entry, Match, Opening
from pbem.kit.simulation import settle

GAME = Messenger()
F, P, FT, PT = GAME.seat_names
FAVOURS = {favour.id: favour for favour in favours_in("messenger/favours.toml")}
VIEW = TypeAdapter(View)


@cache
def setup(**options):
    return settle(GAME, options)


class Talks:
    """Freedonia offers first and the market is 4. Every card is selfish and wants a deal."""

    def __init__(self, *translators, market=4, **options):
        if not {"languages", "freedu"} & set(options):
            options["languages"] = "none"
        self.match, outcome = Match.begin(
            GAME, Opening(setup(**options), [F, P, *translators], "seed")
        )
        self.events = list(outcome.events)
        self.round.market = market
        self.round.first = self.round.turn = "Freedonia"
        self.deal(F, "sawmill-cousin").deal(P, "silent-partner")
        for seat in translators:
            self.deal(seat, "professor" if seat == FT else "quiet-pension")

    @property
    def round(self):
        return self.match.state.round

    @property
    def scores(self):
        return GAME.scores(self.match.state)

    @property
    def winners(self):
        return list(GAME.winners(self.match.state))

    @property
    def asked(self):
        (decision,) = self.match.decisions
        return decision

    def deal(self, seat, card_id, **changes):
        player = self.round.players[seat]
        cards = self.match.state.rules.deck.cards(player.country)
        player.card = replace(next(card for card in cards if card.id == card_id), **changes)
        return self

    def take(self, entry):
        events = self.match.apply(entry).events
        self.events += events
        return events

    def play(self, seat, command):
        return self.take(Entry("move", seat, command))

    def miss(self):
        return self.take(Entry("missed", self.asked.seat))

    def translate(self, *texts):
        job = self.match.translation
        marked = [f"{job.text} {code}" for code in job.path[1:]]
        return self.take(Entry("translation", texts=texts or marked))

    def offer(self, dice, message="Hello there."):
        """Make an offer for whoever is asked, and see it through to the other side."""
        self.play(self.asked.seat, f"OFFER {dice}\n{message}")
        while self.round.message:
            self.translate() if self.match.translation else self.play(self.asked.seat, "FORWARD")
        return self

    def close(self, dice, answer="ACCEPT"):
        self.offer(dice).play(self.asked.seat, answer)
        return self

    def view(self, seat):
        return VIEW.dump_python(self.match.view(seat), mode="json")

    def everything(self, seat):
        """All that this seat's mail could hold."""
        view = self.match.view(seat)
        events = [(e.text, e.quotes) for e in self.events if {"*", seat} & set(e.audience)]
        offered = GAME.choices(view), GAME.hints(view), GAME.extras(view)
        return repr([view, GAME.show(view), offered, self.match.decision(seat), events])

    def route(self, seat, command):
        return GAME.route(self.match.state, seat, GAME.grammar.parse(command))

    @property
    def facts(self):
        return [event.fact for event in self.events if event.fact is not None]

    def dossier(self):
        return GAME.dossier(self.match.state, self.facts)


def with_favours(*translators, **options):
    """Freedonia wants the yacht, and its translator the submarine. Pottsylvania wants the piano,
    and its translator the harp. The true favour is the second candidate."""
    talks = Talks(*translators, favours="on", **options)
    for country, names in (
        ("Freedonia", "canoe yacht submarine ferry gondola trawler"),
        ("Pottsylvania", "violin piano harp trumpet accordion bagpipes"),
    ):
        wish = talks.round.wishes[country]
        wish.candidates = [FAVOURS[name] for name in names.split()]
        wish.favour = wish.candidates[1]
        wish.translators_own = wish.translators_own and wish.candidates[2]
    return talks


def number(shown):
    """The value of a score as people read it, such as 9½."""
    whole = shown.rstrip("¼½¾")
    return int(whole or 0) + sum(Fraction(unicodedata.numeric(c)) for c in shown[len(whole) :])
