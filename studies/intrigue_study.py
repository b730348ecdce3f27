"""Tricks and hints against Messenger's bots, two players: `python -m studies.intrigue_study`."""

import argparse
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from random import Random

from pbem.games.messenger import Messenger, clues
from pbem.games.messenger.bots import offer_command
from pbem.games.messenger.seats import FREEDONIA
from pbem.games.messenger.state import Offer
from pbem.kit import Chance
from pbem.kit.simulation import settle
from pbem.kit.tally import Estimate
from studies.figures import estimate, points, print_table, share

GAME = Messenger()
SCREENING_GAMES = 20
FINALISTS = 4
_parse = cache(GAME.grammar.parse)


@dataclass(frozen=True)
class Guest:
    """Plays as a bot does, except as its fields say."""

    hints: bool = True
    """Otherwise its every message is "x"."""
    listens: bool = True
    """Otherwise it grants the first candidate."""

    def move(self, view, rng, temper):
        if not self.listens:
            view = replace(view, heard="", heard_before=())
        move = GAME.bot_move(view, rng, temper)
        if move.startswith("GRANT"):
            return move
        move = self.bargain(view, move).partition("\n")[0]
        if not move.startswith("OFFER"):
            return move
        hints = clues.hints_at(view.favour) if view.favour and self.hints else ["x"]
        return f"{move}\n{rng.choice(hints)}"

    def bargain(self, view, as_a_bot):
        return as_a_bot


@dataclass(frozen=True)
class Accuser(Guest):
    def bargain(self, view, as_a_bot):
        return f"ACCUSE {view.may_accuse[0]}"


@dataclass(frozen=True)
class LateAccuser(Guest):
    """Bargains, but accuses at once in a second round that it begins ahead."""

    def bargain(self, view, as_a_bot):
        is_ahead = view.scores[view.seat] > min(view.scores.values())
        return f"ACCUSE {view.may_accuse[0]}" if is_ahead else as_a_bot


@dataclass(frozen=True)
class Repeater(Guest):
    """Sends the same dice whichever country it serves, and never accepts."""

    price: int = 1
    first: int = 0
    second: int = 0

    def bargain(self, view, as_a_bot):
        return offer_command(Offer(self.price, self.first, self.second), "")

    def __str__(self):
        return f"price {self.price}, red {self.first}, green {self.second}"


@dataclass(frozen=True)
class FittedRepeater(Repeater):
    """Its price counts from the market, as its government likes, and its own bribe is first."""

    def bargain(self, view, as_a_bot):
        buys = view.stakes.country == FREEDONIA
        price = min(max(view.market + (-self.price if buys else self.price), 1), 6)
        return offer_command(Offer(price, *(self.first, self.second)[:: 1 if buys else -1]), "")

    def __str__(self):
        return f"market {self.price:+}, own bribe {self.first}, theirs {self.second}"


MOST_WINNING = FittedRepeater(price=0, first=4, second=2)
"""At intrigue, by a longer search than `best_repeaters` makes."""


def repeaters():
    for first, second in product(range(7), repeat=2):
        for kind, prices in ((Repeater, range(1, 7)), (FittedRepeater, (-1, 0, 1, 2, 5))):
            yield from (kind(price=p, first=first, second=second) for p in prices)


def play(guest, setup, games, seed):
    """Each game's last state, and the guest's seat. Messages arrive as they were written."""
    for number in range(games):
        rng = Random(f"{seed} {number}")
        chance = Chance(rng.randbytes(32), 0)
        start = GAME.start(setup, [None, None], chance)
        state, tempers = start.state, {seat: rng.choice(GAME.tempers) for seat in start.seats}
        while seat := state.round.awaited:
            choose = guest.move if guest and seat == start.seats[0] else GAME.bot_move
            GAME.play(
                state, seat, _parse(choose(GAME.view(state, seat), rng, tempers[seat])), chance
            )
        yield state, start.seats[0]


@dataclass(frozen=True)
class Showing:
    wins: Estimate
    """A shared win counts whole."""
    score: Estimate
    bots_score: Estimate


def showing(guest, setup, games, seed):
    wins, scores, bots_scores = [], [], []
    for state, seat in play(guest, setup, games, seed):
        final = dict(GAME.scores(state))
        wins.append(seat in GAME.winners(state))
        scores.append(float(final.pop(seat)))
        bots_scores.append(float(*final.values()))
    return Showing(estimate(wins), estimate(scores), estimate(bots_scores))


def best_repeaters(setup, games):
    """The one that wins most and the one that scores most, out of three ever longer heats. From
    the second, each is tried with and without hinting and listening."""

    def heat(field, length, kept):
        shown = {guest: showing(guest, setup, length, f"heat {length}") for guest in field}
        by_wins = sorted(field, key=lambda guest: -shown[guest].wins.mean)
        by_score = sorted(field, key=lambda guest: -shown[guest].score.mean)
        return list(dict.fromkeys([*by_wins[:kept], *by_score[:kept]]))

    field = heat(list(repeaters()), SCREENING_GAMES, 3 * FINALISTS)
    manners = list(product((True, False), repeat=2)) if setup["favours"] else [(True, True)]
    field = [replace(guest, hints=h, listens=n) for guest in field for h, n in manners]
    return heat(heat(field, games // 12, FINALISTS), games // 2, 1)


def print_guests(setup, games, *, search):
    guests = {
        "A bot": None,
        "Bargains like a bot, and hints": Guest(),
        'Bargains like a bot, and writes "x"': Guest(hints=False),
        "Hints, and does not listen": Guest(listens=False),
        'Writes "x", and does not listen': Guest(hints=False, listens=False),
        "Accuses at once": Accuser(),
        "Accuses when ahead": LateAccuser(),
    }
    for guest in [MOST_WINNING, *(best_repeaters(setup, games) if search else ())]:
        guests[f"Repeats {guest}; hints {guest.hints}, listens {guest.listens}"] = guest
    shown = {name: showing(guest, setup, games, "final") for name, guest in guests.items()}
    usual = shown["A bot"].score.mean
    rows = [
        [name, share(s.wins), points(s.score), f"{s.score.mean / usual:.2f}", points(s.bots_score)]
        for name, s in shown.items()
    ]
    print_table("Guests", ["Guest", "Wins, %", "Score", "Over a bot's", "Opponent's score"], rows)


def print_cards(setup, games):
    scores, endings, offers = defaultdict(list), defaultdict(int), 0
    for state, _ in play(None, setup | {"rounds": 1}, games, "cards"):
        offers += state.round.offers
        endings[state.round.ending] += 1
        for seat, score in GAME.scores(state).items():
            player = state.round.players[seat]
            for group in (player.card.id, player.country):
                scores[group].append(float(score))
    rows = [[group, points(estimate(each))] for group, each in sorted(scores.items())]
    print_table("One round between bots", ["Country or card", "Mean score"], rows)
    print(*(f"{ending}: {count / games:.0%}" for ending, count in endings.items()), sep=", ")
    print(f"{offers / games:.1f} offers")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1200, help="for each figure")
    parser.add_argument("--style", default="intrigue", choices=["intrigue", "classic"])
    parser.add_argument("--quick", action="store_true", help="without the search for repeats")
    arguments = parser.parse_args()
    setup = settle(GAME, {"style": arguments.style, "languages": "none"})
    print_cards(setup, 2 * arguments.games)
    print_guests(setup, arguments.games, search=not arguments.quick)


if __name__ == "__main__":
    main()
