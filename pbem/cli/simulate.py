"""`pbem simulate`: many games between bots, and what each seat, temper and trait was worth."""

from collections.abc import Sequence
from itertools import cycle, islice
from math import isfinite
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table

from pbem.cli.options import Configured
from pbem.errors import OperatorError, explain_os_error
from pbem.kit import Refusal
from pbem.kit.match import AnyGame
from pbem.kit.registry import installed_games
from pbem.kit.simulation import RANDOM, Unplayable, play_games, settle
from pbem.kit.tally import Estimate, Row, Tally
from pbem.kit.words import count, did_you_mean, listing


def simulate(
    settings: Configured,
    name: Annotated[str, typer.Argument(metavar="GAME", help="Such as plots or messenger.")],
    options: Annotated[
        list[str] | None,
        typer.Argument(metavar="[OPTION=VALUE]...", help="Table options, as after NEW."),
    ] = None,
    players: Annotated[
        int | None, typer.Option(help="Default: one for each of --bots, or the game's fewest.")
    ] = None,
    games: Annotated[int, typer.Option(min=1, help="How many games to play.")] = 1000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same games.")] = 0,
    bots: Annotated[
        str | None,
        typer.Option(
            metavar="TEMPER,...",
            help="Who plays: tempers, or random. Default: the game's tempers, in turn.",
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the table, as an SVG file.")
    ] = None,
) -> None:
    game = installed_games()[_one_of(sorted(installed_games()), name.casefold(), "game")]
    typed, known = _pairs(options or ()), list(dict.fromkeys([*game.tempers, RANDOM]))
    named = (bots or "").casefold().replace(",", " ").split()
    tempers = [_one_of(known, each, f"{game.title} bot") for each in named or game.tempers]
    size = _size(game, typed.pop("players", players), len(tempers) if bots else 0)
    if plot and (plot.suffix.lower() != ".svg" or not plot.parent.is_dir()):
        raise OperatorError(f"--plot {plot}: name a .svg file in a folder that exists")
    tally, progress = Tally(), Console(stderr=True)
    try:
        setup = settle(game, typed, settings.data_dir)
        lineup = list(islice(cycle(tempers), max(size, len(tempers))))
        for played in track(
            play_games(game, setup, lineup, games, seed, size),
            f"Playing {game.title}",
            total=games,
            console=progress,
            transient=True,
            disable=not progress.is_terminal,
        ):
            tally.add(played)
    except (Refusal, Unplayable) as error:
        raise OperatorError(str(error)) from None
    # A trait that every seat shares, such as the only temper, compares nothing.
    traits = {trait: rows for trait, rows in tally.rows().items() if len(rows) > 1}
    console = Console(markup=False, highlight=False)
    console.print(
        f"{game.title}: {count(games, 'game')} of {size} players, seed {seed}, "
        f"{tally.inputs / games:.1f} moves a game."
    )
    console.print(_table(traits))
    console.print("± gives the 95% interval. A shared win is split.")
    if plot:
        from pbem.cli.charts import draw, score_and_wins  # its library is slow to load

        with explain_os_error(f"--plot {plot}"):
            plot.write_text(draw([score_and_wins(*trait) for trait in traits.items()]), "utf-8")


def _one_of(known: list[str], typed: str, kind: str) -> str:
    if typed not in known:
        hint = f"{did_you_mean(typed, known)} The {kind}s are {listing(known)}."
        raise OperatorError(f"There is no {kind} called {typed}.{hint}")
    return typed


def _pairs(options: Sequence[str]) -> dict[str, str]:
    pairs = {}
    for option in options:
        name, equals, value = option.casefold().partition("=")
        if not equals:
            raise OperatorError(f"{option} is not an option. Write it as name=value.")
        pairs[name] = value
    return pairs


def _size(game: AnyGame, asked: int | str | None, bots: int) -> int:
    fewest, most = game.players[0], game.players[-1]
    if asked is None:
        return min(max(fewest, bots), most)
    if str(asked) not in map(str, game.players):
        raise OperatorError(f"{game.title} is for {fewest} to {most} players, not {asked}.")
    return int(asked)


def _table(traits: dict[str, list[Row]]) -> Table:
    table = Table("By", "", box=box.SIMPLE_HEAD)
    for heading in ("Seats", "Mean score", "Wins, %"):
        table.add_column(heading, justify="right", no_wrap=True)
    for trait, rows in traits.items():
        for row in rows:
            figures = (str(row.seats), _figure(row.score, 1, 2), _figure(row.wins, 100, 1))
            table.add_row(trait if row is rows[0] else "", row.value, *figures)
        table.add_section()
    return table


def _figure(estimate: Estimate, scale: int, places: int) -> str:
    margin = f"{estimate.margin * scale:.{places}f}" if isfinite(estimate.margin) else "?"
    return f"{estimate.mean * scale:.{places}f} ± {margin}"
