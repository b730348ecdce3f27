"""The benchmark of days and mails, and the estimates that rest on it."""

import statistics

import pytest

from pbem.kit.registry import installed_games
from pbem.kit.simulation import settle
from studies.pace import play_by_mail, play_without_mail
from tests.support.sizes import size


@pytest.mark.slow
def test_playing_together_takes_fewer_days_and_mails(office):
    cards = size(3, 8)
    by_turns = play_by_mail(office, 6, f"cards={cards}", seed=1)
    together = play_by_mail(office, 6, f"cards={cards} pace=together", seed=2)
    assert together[0] < by_turns[0]
    assert together[1] < by_turns[1]


@pytest.mark.parametrize(
    ("name", "options", "people", "bots"),
    [
        ("plots", {"cards": "6"}, 4, 0),
        ("plots", {"pace": "together"}, 3, 1),
        ("messenger", {"rounds": "2"}, 4, 0),
    ],
)
def test_an_estimate_is_near_what_games_take(name, options, people, bots):
    game = installed_games()[name]
    setup = settle(game, options)
    days = statistics.mean(
        play_without_mail(game, setup, people, bots, n) for n in range(size(4, 12))
    )
    assert game.expected_days(setup, people, bots) == pytest.approx(days, rel=0.25)
