import pytest

from tests.support.sizes import size
from tests.support.unreliable import play_unreliably


@pytest.mark.slow
@pytest.mark.parametrize("hundred", range(size(1, 10)))
def test_games_end_whatever_their_players_do(office, hundred):
    seeds = range(100 * hundred, 100 * hundred + size(4, 100))
    assert max(play_unreliably(office, seed) for seed in seeds) > 0
