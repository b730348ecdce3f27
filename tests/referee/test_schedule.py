"""The seating of a tournament's heats."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from pbem.kit.registry import installed_games
from pbem.referee.tournaments.ranking import points_for
from pbem.referee.tournaments.schedule import draw, table_sizes
from tests.support.sizes import size

LARGEST = size([], [(33, 3, 0), (64, 6, 0)])
PLOTS, MESSENGER = (installed_games()[name] for name in ("plots", "messenger"))


def repeats(plan):
    tables = [[place.player for place in table] for heat in plan for table in heat]
    met = Counter(frozenset(pair) for table in tables for pair in combinations(table, 2))
    return sum(met.values()) - len(met)


@pytest.mark.parametrize(
    ("players", "size", "allowed", "sizes"),
    [
        (16, 4, range(2, 7), [4, 4, 4, 4]),
        (17, 4, range(2, 7), [4, 4, 3, 3, 3]),
        (5, 4, range(2, 7), [3, 2]),
        (5, 2, range(2, 7), [3, 2]),
        (5, 2, range(2, 3), [2, 2, 1]),
        (2, 4, range(2, 5), [2]),
    ],
)
def test_tables_are_as_even_as_the_game_allows(players, size, allowed, sizes):
    assert table_sizes(players, size, allowed) == sizes


@pytest.mark.parametrize(
    ("players", "heats", "fewest"),
    [(4, 2, 6), (8, 2, 4), (9, 2, 0), (12, 2, 3), (16, 2, 0), (16, 3, 0), *LARGEST],
)
@pytest.mark.parametrize("game", [PLOTS, MESSENGER], ids=lambda game: game.name)
def test_as_few_meet_twice_as_can_be(game, players, heats, fewest):
    plan = draw(game, players, heats, 4, Random(players))
    assert repeats(plan) == fewest
    for heat in plan:
        assert sorted(place.player for table in heat for place in table) == list(range(players))
        for table in heat:
            game.check_claims([place.claim for place in table])


def test_a_small_table_has_the_same_top_bottom_and_mean():
    assert points_for({"a": 0, "b": 1, "c": 2, "d": 3}, 4) == {"a": 4, "b": 3, "c": 2, "d": 1}
    assert points_for({"a": 0, "b": 1, "c": 2}, 4) == {"a": 4, "b": 2.5, "c": 1}
    assert points_for({"a": 0, "b": 0, "c": 2, "d": 2}, 4) == {
        "a": 3.5,
        "b": 3.5,
        "c": 1.5,
        "d": 1.5,
    }
