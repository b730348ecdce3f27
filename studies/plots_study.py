"""The Plots bots among themselves, for docs/plots-study.md: `python -m studies.plots_study`."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from pbem.cli.charts import Panel, draw
from pbem.games.plots import ties
from pbem.kit.simulation import RANDOM, play_games, settle
from pbem.kit.tally import Estimate, Tally
from studies.figures import IMAGES, estimate, print_table, share
from studies.plots_arena import GAME, SETTINGS, Result, Setting, play

PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th"]
Games = Mapping[Setting, Sequence[Result]]
Rule = Callable[[Result], list[str]]


def by(*measures: ties.Measure) -> Rule:
    return lambda result: ties.leaders(result.state, measures)


def turned(result: Result, seat: str) -> int:
    return -ties.fewer_deals(result.state, seat)


TIE_RULES: dict[str, Rule] = {
    "None": by(),
    "Most cards left": by(lambda table, seat: -table.hands[seat]),
    "Most deals redeemed": by(ties.fewer_deals),
    "First to the score": lambda result: by(lambda _, seat: result.reached[seat])(result),
    "Fewest dissents": by(ties.dissents),
    "Least by riding": by(ties.ridden),
    "Fewest dissents, then least by riding": by(ties.dissents, ties.ridden),
    "Those two, then most deals redeemed": by(ties.dissents, ties.ridden, ties.fewer_deals),
}


def against_random(games: int) -> list[list[Panel]]:
    panels, rows = [], []
    for size in (2, 4, 6):
        wins = {}
        for temper in GAME.tempers:
            tally = Tally()
            for played in play_games(GAME, settle(GAME), [temper, *[RANDOM] * (size - 1)], games):
                tally.add(played)
            wins[temper] = next(row.wins for row in tally.rows()["temper"] if row.value == temper)
        rows.append([str(size), f"{100 / size:.1f}", *map(share, wins.values())])
        panels.append(Panel(f"Wins at a table of {size} (par is {1 / size:.0%})", wins, True))
    print_table("One bot against random players: wins, %", ["Players", "Par", *GAME.tempers], rows)
    return [panels[:2], panels[2:]]


def print_play(games: Games) -> None:
    rows = []
    for setting, results in games.items():
        states = [result.state for result in results]
        cards = sum(turned(result, seat) for result in results for seat in result.seats)
        dissents = sum(ties.dissents(state, seat) for state in states for seat in state.order)
        means = (
            fmean(state.turns / setting.players for state in states),
            fmean(state.deals_made for state in states),
            cards / 2 / len(states),
            fmean(fmean(state.scores.values()) for state in states),
        )
        rows.append([str(setting), *(f"{m:.1f}" for m in means), f"{100 * dissents / cards:.0f}"])
    header = ["Players, pace", "Rounds", "Deals", "Redeemed", "Mean score", "Dissents, %"]
    print_table("How bots play", header, rows)


def print_tempers(results: Sequence[Result]) -> None:
    rows = []
    for temper in GAME.tempers:
        seats = [
            (result, seat)
            for result in results
            for seat, its in zip(result.seats, result.tempers, strict=True)
            if its == temper
        ]
        cards = sum(turned(result, seat) for result, seat in seats)
        dissents = sum(ties.dissents(result.state, seat) for result, seat in seats)
        means = (
            100 * fmean(_part(seat, ties.winners(result.state)) for result, seat in seats),
            fmean(result.state.scores[seat] for result, seat in seats),
            fmean(ties.ridden(result.state, seat) for result, seat in seats),
            cards / len(seats),
            100 * dissents / cards,
        )
        rows.append([temper, *(f"{mean:.1f}" for mean in means)])
    header = ["Temper", "Wins, %", "Mean score", "By riding", "Deals redeemed", "Dissents, %"]
    print_table("Tempers at four players", header, rows)


def print_tie_rules(games: Games) -> None:
    rows = []
    for name, rule in TIE_RULES.items():
        shared = [fmean(len(rule(result)) > 1 for result in results) for results in games.values()]
        gain = max(
            wins.mean - 1 / setting.players
            for setting, results in games.items()
            for wins in _wins_by_place(results, rule).values()
        )
        rows.append([name, *(f"{100 * figure:.1f}" for figure in (*shared, gain))])
    print_table("Shared wins, %", ["Rule", *map(str, games), "Best seat's gain"], rows)


def turn_order(games: Games) -> list[list[Panel]]:
    wins = {
        setting: _wins_by_place(results, lambda result: ties.winners(result.state))
        for setting, results in games.items()
    }
    rows = [[str(setting), *map(share, places.values())] for setting, places in wins.items()]
    print_table("Turn order with ties=break: wins, %", ["Players, pace", *PLACES], rows)
    return [
        [
            Panel(f"Wins by turn order, {size} players, {setting.pace}", places, True)
            for setting, places in wins.items()
            if setting.players == size
        ]
        for size in sorted({setting.players for setting in games})
    ]


def _wins_by_place(results: Sequence[Result], rule: Rule) -> dict[str, Estimate]:
    endings = [(result.state.order, rule(result)) for result in results]
    return {
        PLACES[place]: estimate([_part(order[place], winners) for order, winners in endings])
        for place in range(len(results[0].seats))
    }


def _part(seat: str, winners: Sequence[str]) -> float:
    return (seat in winners) / len(winners)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="4 times as many for ties")
    parser.add_argument("--draw", action="store_true", help="also redraw the plots in docs/images")
    arguments = parser.parse_args()
    broken = {s: list(play(s, 4 * arguments.games, "study", ties="break")) for s in SETTINGS}
    usual = {
        setting: list(play(setting, arguments.games, "study"))
        for setting in [Setting(2, "turns"), *SETTINGS[:3], Setting(2, "together"), *SETTINGS[3:]]
    }
    print_play(usual)
    print_tempers(broken[Setting(4, "together")])
    print_tie_rules(broken)
    plots = {
        "plots-turn-order.svg": turn_order(broken),
        "plots-against-random.svg": against_random(arguments.games // 2),
    }
    if arguments.draw:
        for name, panels in plots.items():
            (IMAGES / name).write_text(draw(panels), "utf-8")


if __name__ == "__main__":
    main()
