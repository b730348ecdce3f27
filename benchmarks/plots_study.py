"""The figures and plots of docs/plots-study.md: `python -m benchmarks.plots_study`."""

import argparse
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from pbem.cli.charts import Panel, draw, score_and_wins
from pbem.games.plots import Plots
from pbem.kit.simulation import RANDOM, play_games, settle
from pbem.kit.tally import Estimate, Row, Tally

GAME = Plots()
IMAGES = Path(__file__).parent.parent / "docs" / "images"


def tally(players: Sequence[str], size: int, games: int) -> dict[str, list[Row]]:
    counted = Tally()
    for played in play_games(GAME, settle(GAME), players, games, size=size):
        counted.add(played)
    return counted.rows()


def share(estimate: Estimate) -> str:
    return f"{100 * estimate.mean:.1f} ± {100 * estimate.margin:.1f}"


def points(estimate: Estimate) -> str:
    return f"{estimate.mean:.2f} ± {estimate.margin:.2f}"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join([*cells, *[''] * (len(header) - len(cells))])} |")


def against_random(games: int) -> list[list[Panel]]:
    panels, rows = [], []
    for size in (2, 4, 6):
        wins = {}
        for temper in GAME.tempers:
            by_temper = tally([temper, *[RANDOM] * (size - 1)], size, games)["temper"]
            wins[temper] = next(row.wins for row in by_temper if row.value == temper)
        rows.append([str(size), f"{100 / size:.1f}", *map(share, wins.values())])
        panels.append(Panel(f"Wins at a table of {size} (par is {1 / size:.0%})", wins, True))
    print_table("One bot against random players: wins, %", ["Players", "Par", *GAME.tempers], rows)
    return [panels[:2], panels[2:]]


def among_bots(games: int) -> list[list[Panel]]:
    tables = {}
    for size in GAME.players:
        lineup = list(islice(cycle(GAME.tempers), max(size, len(GAME.tempers))))
        tables[size] = tally(lineup, size, games)
    orders = {size: table["turn order"] for size, table in tables.items()}
    header = ["Players", "1st", "2nd", "3rd", "4th", "5th", "6th"]
    wins = [[str(size), *(share(row.wins) for row in rows)] for size, rows in orders.items()]
    scores = [[str(size), *(points(row.score) for row in rows)] for size, rows in orders.items()]
    tempers = [[row.value, points(row.score), share(row.wins)] for row in tables[4]["temper"]]
    print_table("One bot of each temper", ["Temper", "Mean score", "Wins, %"], tempers)
    print_table("Turn order: wins, %", header, wins)
    print_table("Turn order: mean score", header, scores)
    return [score_and_wins(f"turn order, {size} players", rows) for size, rows in orders.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--games", type=int, default=1000, help="against random; 4 times among bots"
    )
    parser.add_argument("--draw", action="store_true", help="also redraw the plots in docs/images")
    arguments = parser.parse_args()
    plots = {
        "plots-against-random.svg": against_random(arguments.games),
        "plots-turn-order.svg": among_bots(4 * arguments.games),
    }
    if arguments.draw:
        for name, panels in plots.items():
            (IMAGES / name).write_text(draw(panels), "utf-8")


if __name__ == "__main__":
    main()
