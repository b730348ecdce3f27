"""What seats, tempers and traits were worth over many games."""

from collections import defaultdict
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


@dataclass
class _Mean:
    """A mean over seats. Seats of one game are not independent, so games are the samples."""

    games: int = 0
    seats: int = 0
    total: float = 0
    seats_squared: int = 0
    total_squared: float = 0
    products: float = 0

    def add(self, values: list[float]) -> None:
        seats, total = len(values), sum(values)
        self.games += 1
        self.seats += seats
        self.total += total
        self.seats_squared += seats * seats
        self.total_squared += total * total
        self.products += seats * total

    def estimate(self) -> Estimate:
        mean = self.total / self.seats
        if self.games < 2:
            return Estimate(mean, inf)
        residue = self.total_squared - 2 * mean * self.products + mean * mean * self.seats_squared
        variance = max(residue, 0) * self.games / (self.games - 1)
        return Estimate(mean, _Z95 * sqrt(variance) / self.seats)


class Tally:
    """Mean score and share of wins, by seat, by temper and by each of the game's traits."""

    def __init__(self) -> None:
        self.games = 0
        self.inputs = 0
        self._scores: dict[tuple[str, str], _Mean] = defaultdict(_Mean)
        self._wins: dict[tuple[str, str], _Mean] = defaultdict(_Mean)

    def add(self, played: Playthrough) -> None:
        game, state = played.match.game, played.match.state
        scores, winners = game.scores(state), game.winners(state)
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for seat, player in played.players.items():
            for group in {"temper": player, "seat": seat, **game.traits(state, seat)}.items():
                groups[group].append(seat)
        for group, seats in groups.items():
            self._scores[group].add([float(scores[seat]) for seat in seats])
            self._wins[group].add([1 / len(winners) if s in winners else 0 for s in seats])
        self.games += 1
        self.inputs += len(played.entries)

    def rows(self) -> dict[str, list[Row]]:
        """For each trait, a row for each of its values."""
        table: dict[str, list[Row]] = defaultdict(list)
        for (trait, value), score in self._scores.items():
            wins = self._wins[trait, value]
            table[trait].append(Row(value, score.seats, score.estimate(), wins.estimate()))
        return {trait: sorted(rows, key=_natural) for trait, rows in table.items()}


def _natural(row: Row) -> str:
    return row.value.zfill(9) if row.value.isdecimal() else row.value
