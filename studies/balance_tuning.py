"""Finds the points on the balanced deck's cards: `python -m studies.balance_tuning`.

It keeps the deck's [points], and changes one card at a time while that makes the cards and the
countries more equal for each temper. It prints what goes into data/messenger/decks/balanced.toml.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product
from math import inf
from random import Random
from statistics import mean

from pbem.games.messenger import Messenger
from pbem.games.messenger.options import rules_of
from pbem.games.messenger.seats import COUNTRIES, NEGOTIATORS
from pbem.games.messenger.state import Player, Round, State
from pbem.kit import Chance
from pbem.kit.simulation import settle

TUNED_ON = ("shrewd", "dutiful", "greedy", "stubborn")
HELD_OUT = "easygoing"
GAME = Messenger()
RULES = rules_of(settle(GAME, {"deck": "balanced", "languages": "none", "spy": "on"}))
HALF = Fraction(1, 2)
STEPS = [(HALF, 0), (-HALF, 0), (0, 1), (0, -1), (-HALF, 1), (HALF, -1)]
"""Changes to a card's motive and special points."""
REPEATS = 3


@cache
def duel(cards, temper, repeats):
    """Both mean scores when two cards meet, over every market and first speaker. Going through
    these in turn leaves far less noise than dealing them would."""
    scores = []
    for seed, (market, first, _) in enumerate(product(range(1, 7), COUNTRIES, range(repeats))):
        players = {
            seat: Player(seat, country, "negotiator", card)
            for seat, country, card in zip(NEGOTIATORS, COUNTRIES, cards, strict=True)
        }
        state, rng = State(RULES, Round(1, market, players, first, first)), Random(seed)
        while seat := state.round.awaited:
            move = GAME.grammar.parse(GAME.bot_move(GAME.view(state, seat), rng, temper))
            GAME.play(state, seat, move, Chance(b"", 0))
        scores.append([float(score) for score in GAME.scores(state).values()])
    return [mean(column) for column in zip(*scores, strict=True)]


def card_scores(sides, temper, repeats=REPEATS):
    """The mean score of each Freedonian card, and of each Pottsylvanian one."""
    grid = [[duel((buyer, seller), temper, repeats) for seller in sides[1]] for buyer in sides[0]]
    buyers = [mean(scores[0] for scores in row) for row in grid]
    sellers = [mean(scores[1] for scores in column) for column in zip(*grid, strict=True)]
    return buyers, sellers


def unfairness(sides):
    """The squared misses of all tempers, each as a share of its target: 10% and 5%."""
    misses = []
    for temper in TUNED_ON:
        buyers, sellers = card_scores(sides, temper)
        middle = mean(buyers + sellers)
        misses += [(score / middle - 1) / 0.10 for score in buyers + sellers]
        misses.append((mean(sellers) / mean(buyers) - 1) / 0.05)
    return sum(miss**2 for miss in misses)


def tune(sides, free):
    """Change the cards that `free` picks, in place, until no single step helps."""
    best = inf
    while unfairness(sides) < best:
        best = unfairness(sides)
        print(f"# Unfairness {best:.1f}", flush=True)
        for side in sides:
            for place, card in enumerate(side):
                if free(card):
                    trials = {}
                    for trial in [card, *neighbours(card)]:
                        side[place] = trial
                        trials[trial] = unfairness(sides)
                    side[place] = min(trials, key=trials.get)


def neighbours(card):
    steps = ((card.motive_points + motive, card.special_points + win) for motive, win in STEPS)
    return [replace(card, motive_points=m, special_points=s) for m, s in steps if min(m, s) >= 1]


def is_spy(card):
    return card.special == "other-government"


def main():
    guess = {"motive_points": Fraction(3), "special_points": Fraction(1)}
    decks = [[replace(card, **guess) for card in RULES.deck.cards(c)] for c in COUNTRIES]
    sides = [[card for card in deck if not is_spy(card)] for deck in decks]
    tune(sides, lambda card: True)
    for side, deck in zip(sides, decks, strict=True):
        side += filter(is_spy, deck)
    tune(sides, is_spy)
    for country, side in zip(COUNTRIES, sides, strict=True):
        print(f"\n[{country.lower()}]")
        for card in side:
            motive, special = float(card.motive_points), card.special_points
            print(f"{card.id} = {{ motive_points = {motive:g}, special_points = {special} }}")


if __name__ == "__main__":
    main()
