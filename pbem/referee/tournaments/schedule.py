"""Who sits where in the heats: few meet twice, and few have the same kind of seat twice."""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from math import ceil, exp
from random import Random

from pbem.kit import Refusal
from pbem.kit.match import AnyGame

_MEETING_COST = 20
"""The cost of meeting somebody again. Having some trait of a seat again costs 1."""
_SWAPS_PER_SEAT = 400
_MAX_SWAPS = 40_000
_FIRST_TOLERANCE = 5.0
_LAST_TOLERANCE = 0.1
_NOBODY = -1


@dataclass
class Place:
    claim: str | None
    """The seat to ask the game for. None leaves it to the lot."""
    player: int = _NOBODY


Seating = list[Place]
"""One table."""


def table_sizes(players: int, size: int, allowed: range) -> list[int]:
    """Shares the players out evenly. A table exceeds `size` only if the game demands it."""
    count = ceil(players / size)
    if players // count < allowed[0] and count > 1 and ceil(players / (count - 1)) in allowed:
        count -= 1
    return [players // count + (table < players % count) for table in range(count)]


def draw(game: AnyGame, players: int, heats: int, size: int, rng: Random) -> list[list[Seating]]:
    """The tables of each heat, for players numbered from 0."""
    sizes = table_sizes(players, size, game.players)
    plan = [
        [[Place(claim) for claim in _claims(game, seats, rng)] for seats in sizes]
        for _ in range(heats)
    ]
    places = [[(table, place) for table in heat for place in table] for heat in plan]
    repeats = _Repeats(game)
    for heat in places:
        for (table, place), player in zip(heat, rng.sample(range(players), players), strict=True):
            repeats.sit(table, place, player)
    _anneal(repeats, places, min(_SWAPS_PER_SEAT * players * (heats - 1), _MAX_SWAPS), rng)
    return plan


def _claims(game: AnyGame, players: int, rng: Random) -> Sequence[str | None]:
    choices = list(combinations(game.claimable(players), players))
    for claims in rng.sample(choices, len(choices)):
        with suppress(Refusal):
            game.check_claims(claims)
            return claims
    return [None] * players


def _anneal(
    repeats: "_Repeats", heats: list[list[tuple[Seating, Place]]], swaps: int, rng: Random
) -> None:
    """Swap two players of a heat again and again, and be ever less willing to lose by it."""
    for step in range(swaps):
        if not repeats.cost:
            return
        tolerance = _FIRST_TOLERANCE * (_LAST_TOLERANCE / _FIRST_TOLERANCE) ** (step / swaps)
        pair, before = rng.sample(rng.choice(heats), 2), repeats.cost
        repeats.swap(*pair)
        if repeats.cost > before and rng.random() > exp((before - repeats.cost) / tolerance):
            repeats.swap(*pair)


class _Repeats:
    """Counts how often each pair meets, and each player has each trait of a seat."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self._counts: Counter[Hashable] = Counter()
        self.cost = 0

    def swap(self, first: tuple[Seating, Place], second: tuple[Seating, Place]) -> None:
        one, other = self._rise(*first), self._rise(*second)
        self.sit(*first, other)
        self.sit(*second, one)

    def sit(self, table: Seating, place: Place, player: int) -> None:
        place.player = player
        for key, weight in self._experiences(table, place):
            self.cost += weight * self._counts[key]
            self._counts[key] += 1

    def _rise(self, table: Seating, place: Place) -> int:
        for key, weight in self._experiences(table, place):
            self._counts[key] -= 1
            self.cost -= weight * self._counts[key]
        player, place.player = place.player, _NOBODY
        return player

    def _experiences(self, table: Seating, place: Place) -> list[tuple[Hashable, int]]:
        others = [each.player for each in table if each is not place and each.player != _NOBODY]
        traits = self._game.seat_traits(place.claim) if place.claim else ()
        return [
            *((frozenset((place.player, other)), _MEETING_COST) for other in others),
            *(((place.player, trait), 1) for trait in traits),
        ]
