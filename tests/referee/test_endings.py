import pytest

from tests.support.unreliable import play_unreliably


def test_games_end_whatever_their_players_do(office):
    assert max(play_unreliably(office, seed) for seed in range(8)) > 0


@pytest.mark.real
@pytest.mark.parametrize("hundred", range(10))
def test_a_thousand_games_end(office, hundred):
    assert max(play_unreliably(office, 100 * hundred + seed) for seed in range(100)) > 0
