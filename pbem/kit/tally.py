"""What seats, tempers and traits were worth over many games."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import inf, sqrt
from statistics import NormalDist

from pbem.kit.simulation import Playthrough

_Z95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float
    """Half the width of the 95% interval. It is infinite after a single game."""

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


@dataclass(frozen=True)
class Row:
    value: str
    seats: int
    """How many seats, over all games, had this value."""
    score: Estimate
    wins: Estimate
    """The share of games won. A win that n players share counts 1/n for each."""


_Samples = Counter[tuple[int, float]]
"""Counts the games in which so many seats of a group had such a total."""


def _estimate(samples: _Samples) -> Estimate:
    """Gives the mean over seats. Seats of one game are not independent, so games are sampled."""
    games, seats = samples.total(), _seats(samples)
    mean = sum(total * times for (_, total), times in samples.items()) / seats
    if games < 2:
        return Estimate(mean, inf)
    residue = sum((total - mean * size) ** 2 * times for (size, total), times in samples.items())
    return Estimate(mean, _Z95 * sqrt(residue * games / (games - 1)) / seats)


def _seats(samples: _Samples) -> int:
    return sum(size * times for (size, _), times in samples.items())


class Tally:
    """Mean score and share of wins, by seat, by temper and by each of the game's traits."""

    def __init__(self) -> None:
        self.games = 0
        self.inputs = 0
        self._scores: dict[tuple[str, str], _Samples] = defaultdict(Counter)
        self._wins: dict[tuple[str, str], _Samples] = defaultdict(Counter)

    def add(self, played: Playthrough) -> None:
        game, state = played.match.game, played.match.state
        scores, winners = game.scores(state), game.winners(state)
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for seat, player in played.players.items():
            for group in {"temper": player, "seat": seat, **game.traits(state, seat)}.items():
                groups[group].append(seat)
        for group, seats in groups.items():
            self._scores[group][len(seats), float(sum(scores[seat] for seat in seats))] += 1
            self._wins[group][len(seats), sum(1 / len(winners) for s in seats if s in winners)] += 1
        self.games += 1
        self.inputs += len(played.entries)

    def rows(self) -> dict[str, list[Row]]:
        """Gives each trait a row for each of its values."""
        table: dict[str, list[Row]] = defaultdict(list)
        for (trait, value), score in self._scores.items():
            wins = self._wins[trait, value]
            table[trait].append(Row(value, _seats(score), _estimate(score), _estimate(wins)))
        return {trait: sorted(rows, key=_natural) for trait, rows in table.items()}


def _natural(row: Row) -> str:
    return row.value.zfill(9) if row.value.isdecimal() else row.value
