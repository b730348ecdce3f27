"""A game that was written from an earlier release's manual still works on today's kit."""

from pathlib import Path

import pytest

from pbem.kit.conformance import check_all
from tests.support.example_game import load_bids

EXAMPLES = Path(__file__).parents[1] / "fixtures" / "example-games"


@pytest.fixture(params=["release_1.py", "release_2.py"])
def game(request):
    return load_bids(EXAMPLES / request.param)()


def test_it_passes_its_checks(game):
    check_all(game)


def test_it_is_played_by_mail(game, open_office):
    party = open_office(games={"bids": game}).party("bids")
    party.play_out(lambda state: state["choices"][0])
    assert party.over
