"""Finds the motive points of the balanced deck: `python -m benchmarks.balance_tuning`.

It starts from the deck's [points], plays, moves each card's motive points toward the mean, and
repeats. It prints the best values that it found, for data/messenger/decks/balanced.toml.
"""

from fractions import Fraction
from itertools import combinations_with_replacement
from statistics import mean

from pbem.games.messenger import Messenger
from pbem.kit.simulation import play_games, settle
from pbem.kit.tally import Tally

TUNED_ON = ("shrewd", "dutiful", "greedy", "stubborn")
HELD_OUT = "easygoing"
STEP = Fraction(1, 2)
FIRST_GUESS = Fraction(3)
GAME = Messenger()


def mixed_games(setup, tempers, games, seed):
    """Two-player games, shared equally among the pairs of these tempers."""
    pairs = list(combinations_with_replacement(tempers, 2))
    for pair in pairs:
        yield from play_games(GAME, setup, pair, games // len(pairs), f"{seed} {pair}")


def tally_of(games):
    tally = Tally()
    for played in games:
        tally.add(played)
    return tally


def tune(setup, points, free, passes, games=12000):
    """The best motive points found by adjusting the cards named in `free`."""
    tried = []
    for number in range(passes):
        for card in cards_of(setup):
            card["motive_points"] = str(points[card["id"]])
        rows = tally_of(mixed_games(setup, TUNED_ON, games, f"tune {number}")).rows()["card"]
        middle = mean(row.score.mean for row in rows)
        worst = max(abs(row.score.mean / middle - 1) for row in rows)
        print(f"# Pass {number + 1}: the furthest card is {worst:.1%} from the mean.")
        tried.append((worst, points))
        points = points | {
            row.value: points[row.value] + STEP * round((middle - row.score.mean) / STEP)
            for row in rows
            if row.value in free
        }
    return min(tried, key=lambda trial: trial[0])[1]


def cards_of(setup):
    return setup["deck"]["freedonia"] + setup["deck"]["pottsylvania"]


def main():
    plain = settle(GAME, {"deck": "balanced", "languages": "none"})
    with_spies = settle(GAME, {"deck": "balanced", "languages": "none", "spy": "on"})
    usual = [card["id"] for card in cards_of(plain)]
    points = {card["id"]: FIRST_GUESS for card in cards_of(with_spies)}
    points = tune(plain, points, usual, passes=4)
    points = tune(with_spies, points, set(points) - set(usual), passes=2)
    for card, value in points.items():
        print(f"{card}.motive_points = {float(value):g}")


if __name__ == "__main__":
    main()
