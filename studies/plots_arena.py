"""Fast games of Plots for the studies: the real rules and views, without seals or a log."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from statistics import fmean

from pbem.games.plots import Plots, ties
from pbem.games.plots.state import State
from pbem.games.plots.view import View, view_of
from pbem.kit import Chance
from pbem.kit.simulation import settle
from pbem.kit.tally import Estimate
from studies.figures import estimate

GAME = Plots()
Player = Callable[[View, Random], str]
_parse = cache(GAME.grammar.parse)


@dataclass(frozen=True)
class Setting:
    players: int
    pace: str

    def __str__(self) -> str:
        return f"{self.players}, {self.pace}"


SETTINGS = [Setting(players, pace) for pace in ("turns", "together") for players in (3, 4, 6)]


@dataclass(frozen=True)
class Result:
    state: State
    seats: Sequence[str]
    """The guest's first, if there is one."""
    tempers: Sequence[str]
    """Of the bots, in the order of `seats`."""
    reached: Mapping[str, int]
    """After how many turns each seat had its final score."""


def bot(temper: str) -> Player:
    return lambda view, rng: GAME.bot_move(view, rng, temper)


def play(
    setting: Setting, games: int, seed: str, guest: Player | None = None, **options: str
) -> Iterator[Result]:
    """Bots whose tempers are drawn as the server draws them, and perhaps one guest."""
    setup = settle(GAME, {"pace": setting.pace, **options})
    for number in range(games):
        rng = Random(f"{seed} {setting} {number}")
        chance = Chance(rng.randbytes(32), 0)
        start = GAME.start(setup, [None] * setting.players, chance)
        tempers = rng.choices(GAME.tempers, k=setting.players - bool(guest))
        players = [guest] * bool(guest) + [bot(temper) for temper in tempers]
        state, seated = start.state, dict(zip(start.seats, players, strict=True))
        reached = dict.fromkeys(start.seats, 0)
        while asked := state.asked:
            seat, scores = asked[0], dict(state.scores)
            GAME.play(state, seat, _parse(seated[seat](view_of(state, seat), rng)), chance)
            if scores != state.scores:
                reached |= {
                    each: state.turns for each in scores if scores[each] < state.scores[each]
                }
        yield Result(state, start.seats, tempers, reached)


@dataclass(frozen=True)
class Showing:
    """How a guest did. Both ratios are 1 for a player who is as good as a bot."""

    share: Estimate
    """Wins over the fair share, where a win that n players share counts 1/n."""
    whole: float
    """Wins over those of the mean bot at the same tables, where a shared win counts whole."""
    score: float
    bots_score: float


def showing(guest: Player, setting: Setting, games: int, seed: str) -> Showing:
    shares, scores, totals, won, bots_won = [], [], [], 0, 0
    for result in play(setting, games, seed, guest):
        seat, winners = result.seats[0], ties.winners(result.state)
        shares.append(setting.players * (seat in winners) / len(winners))
        won += seat in winners
        bots_won += len(winners) - (seat in winners)
        scores.append(result.state.scores[seat])
        totals.append(sum(result.state.scores.values()))
    bots = setting.players - 1
    whole = won * bots / max(bots_won, 1)
    return Showing(estimate(shares), whole, fmean(scores), (fmean(totals) - fmean(scores)) / bots)
