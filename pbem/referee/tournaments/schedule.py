"""Who sits where in the heats: few meet twice, and few have the same kind of seat twice."""

from collections.abc import Sequence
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


@dataclass
class Place:
    claim: str | None
    """The seat to ask the game for. None leaves it to the lot."""
    player: int = 0


Seating = list[Place]
"""One table."""
_Chairs = list[tuple[Seating, Place]]
"""Where each player sits in one heat."""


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
    chairs = [
        rng.sample([(table, place) for table in heat for place in table], players) for heat in plan
    ]
    for heat in chairs:
        for player, (_, place) in enumerate(heat):
            place.player = player
    _anneal(game, chairs, min(_SWAPS_PER_SEAT * players * (heats - 1), _MAX_SWAPS), rng)
    return plan


def _claims(game: AnyGame, players: int, rng: Random) -> Sequence[str | None]:
    choices = list(combinations(game.claimable(players), players))
    for claims in rng.sample(choices, len(choices)):
        with suppress(Refusal):
            game.check_claims(claims)
            return claims
    return [None] * players


def _anneal(game: AnyGame, heats: list[_Chairs], swaps: int, rng: Random) -> None:
    """Swap two players of a heat again and again, and be ever less willing to lose by it."""
    players = range(len(heats[0]))

    def cost(player: int) -> int:
        own = [heat[player] for heat in heats]
        met = [other.player for table, place in own for other in table if other is not place]
        traits = [each for _, place in own if place.claim for each in game.seat_traits(place.claim)]
        return _MEETING_COST * _repeats(met) + _repeats(traits)

    for step in range(swaps):
        if step % len(players) == 0 and not any(map(cost, players)):
            return
        tolerance = _FIRST_TOLERANCE * (_LAST_TOLERANCE / _FIRST_TOLERANCE) ** (step / swaps)
        heat, pair = rng.choice(heats), rng.sample(players, 2)
        before = sum(map(cost, pair))
        _swap(heat, *pair)
        loss = sum(map(cost, pair)) - before
        if loss > 0 and rng.random() > exp(-loss / tolerance):
            _swap(heat, *pair)


def _swap(heat: _Chairs, one: int, other: int) -> None:
    heat[one], heat[other] = heat[other], heat[one]
    heat[one][1].player, heat[other][1].player = one, other


def _repeats(things: Sequence[object]) -> int:
    """Counts the pairs that are the same."""
    return (sum(map(things.count, things)) - len(things)) // 2
