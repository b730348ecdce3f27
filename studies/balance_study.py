"""The figures and plots of docs/balance.md: `python -m studies.balance_study`."""

import argparse
from collections import Counter
from itertools import combinations_with_replacement
from statistics import mean

from pbem.cli.charts import Panel, draw, score_and_wins
from pbem.games.messenger import Messenger
from pbem.kit.simulation import RANDOM, play_games, settle
from pbem.kit.tally import Tally
from studies.balance_tuning import GAME, HELD_OUT, TUNED_ON
from studies.figures import IMAGES, points, print_table, share


class WithAccuser(Messenger):
    """All are shrewd, but the accuser spends its first move on the other side's negotiator."""

    def bot_move(self, view, rng, temper):
        if temper == "accuser" and not view.removed:
            target = next(d for d in view.delegates if d.country != view.stakes.country)
            return f"ACCUSE {target.seat}"
        return super().bot_move(view, rng, "shrewd")


def setup(**options):
    return settle(GAME, {"languages": "none", **options})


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


def by_value(rows):
    return {row.value: row for row in rows}


def figures(rows):
    return [[row.value, points(row.score), share(row.wins)] for row in rows]


def by_score(rows):
    return sorted(rows, key=lambda row: -row.score.mean)


def noting_endings(games, endings):
    for played in games:
        endings[played.match.state.round.ending] += 1
        yield played


def classic(games):
    endings = Counter()
    played = mixed_games(setup(), GAME.tempers, 20 * games, "classic")
    table = tally_of(noting_endings(played, endings)).rows()
    for trait in ("card", "country", "spoke first", "temper"):
        header = [trait.capitalize(), "Mean score", "Wins, %"]
        print_table(f"Two players, by {trait}", header, figures(by_score(table[trait])))
    print(f"\nDeals: {endings['accepted'] / endings.total():.1%}")
    return [score_and_wins("card", by_score(table["card"]))]


def seats(games):
    panels = []
    for size in (3, 4):
        played = play_games(GAME, setup(), GAME.tempers, 4 * games, "seats", size)
        rows = tally_of(played).rows()["seat"]
        print_table(f"{size} players", ["Seat", "Mean score", "Wins, %"], figures(rows))
        panels.append(score_and_wins(f"seat, {size} players", rows))
    return panels


def accusing(games):
    rows = []
    for size in GAME.players:
        cells = []
        for player in ("accuser", "control"):
            # The control is the same bot in the same games, under a name of its own.
            lineup = [player, *["shrewd"] * (size - 1)]
            played = play_games(WithAccuser(), setup(), lineup, 2 * games, "accusing")
            row = by_value(tally_of(played).rows()["temper"])[player]
            cells += [points(row.score), share(row.wins)]
        rows.append([str(size), *cells])
    header = ["Players", "Accusing: score", "Wins, %", "Bargaining: score", "Wins, %"]
    print_table("Accusing at once", header, rows)


def against_random(games):
    rows = []
    for size in GAME.players:
        for temper in GAME.tempers:
            lineup = [temper, *[RANDOM] * (size - 1)]
            found = by_value(tally_of(play_games(GAME, setup(), lineup, games)).rows()["temper"])
            bot, rest = found[temper], found[RANDOM]
            cells = [points(bot.score), points(rest.score), share(bot.wins), share(rest.wins)]
            rows.append([str(size), temper, *cells])
    header = ["Players", "Bot", "Its score", "Random's", "Its wins, %", "Random's"]
    print_table("One bot against random players", header, rows)


def spread(table):
    """How far the worst and best cards are from the mean, and Pottsylvania from Freedonia."""
    cards = by_score(table["card"])
    middle = mean(row.score.mean for row in cards)
    buyer, seller = (row.score for row in table["country"])
    return [
        f"{middle:.2f}",
        *(
            f"{row.score.mean / middle - 1:+.1%} ± {row.score.margin / middle:.1%}"
            for row in (cards[-1], cards[0])
        ),
        f"{seller.mean / buyer.mean - 1:+.1%} ± {(buyer.margin + seller.margin) / buyer.mean:.1%}",
    ]


def levers(games):
    balanced = {"deck": "balanced"}
    trials = {
        "classic, all five": ({}, GAME.tempers),
        "classic with spy=on": ({"spy": "on"}, GAME.tempers),
        "classic with special_price=country": ({"special_price": "country"}, GAME.tempers),
        "classic with rounds=2": ({"rounds": "2"}, GAME.tempers),
        "balanced, all five": (balanced, GAME.tempers),
        "balanced, the four tuned on": (balanced, TUNED_ON),
        **{f"balanced, {temper} alone": (balanced, [temper]) for temper in (HELD_OUT, *TUNED_ON)},
    }
    tables = {
        name: tally_of(mixed_games(setup(**options), tempers, 12 * games, "levers")).rows()
        for name, (options, tempers) in trials.items()
    }
    header = ["Deck and bots", "Mean", "Worst card", "Best card", "Pottsylvania's lead"]
    print_table("Levers", header, [[name, *spread(table)] for name, table in tables.items()])
    order = [row.value for row in by_score(tables["classic, all five"]["card"])]

    def panel(name):
        rows = by_value(tables[name]["card"])
        return Panel(f"Mean score: {name}", {card: rows[card].score for card in order})

    return [
        [panel("classic, all five"), panel("balanced, all five")],
        [panel("balanced, the four tuned on"), panel(f"balanced, {HELD_OUT} alone")],
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="each part plays a multiple")
    parser.add_argument("--draw", action="store_true", help="also redraw the plots in docs/images")
    arguments = parser.parse_args()
    plots = {
        "messenger-cards.svg": classic(arguments.games),
        "messenger-seats.svg": seats(arguments.games),
        "messenger-balanced.svg": levers(arguments.games),
    }
    accusing(arguments.games)
    against_random(arguments.games)
    if arguments.draw:
        for name, panels in plots.items():
            (IMAGES / name).write_text(draw(panels), "utf-8")


if __name__ == "__main__":
    main()
