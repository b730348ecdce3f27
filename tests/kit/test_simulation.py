from collections import Counter
from statistics import fmean, stdev

import pytest

from pbem.games.plots import Plots
from pbem.kit import Translation
from pbem.kit.simulation import RANDOM, Unplayable, play_game, play_games, settle, stand_in
from pbem.kit.tally import Tally
from tests.support.example_game import Bids


class HighOrLow(Bids):
    tempers = ("high", "low", "wild")

    def bot_move(self, view, rng, temper):
        return f"BID {({'high': view.playable[-1], 'low': view.playable[0], 'wild': 9})[temper]}"

    def traits(self, state, seat):
        return {"letters": str(len(seat) + 5)}


def tally(game, players, games, **options):
    counted = Tally()
    played = list(play_games(game, settle(game, options), players, games))
    for one in played:
        counted.add(one)
    return played, counted.rows()


def test_a_seed_decides_the_game():
    game = Plots()
    first, again, other = (play_game(game, settle(game), game.tempers, n) for n in (1, 1, 2))
    assert first.match.over
    assert first.entries == again.entries != other.entries


def test_players_rotate_and_take_turns_to_sit_out():
    game = HighOrLow()
    games = list(play_games(game, settle(game), ["high", "low", RANDOM], 6, size=2))
    firsts = Counter(played.players[played.match.seats[0]] for played in games)
    assert firsts == {"high": 2, "low": 2, RANDOM: 2}
    assert {len(played.players) for played in games} == {2}


def test_a_bot_that_is_refused_is_reported():
    with pytest.raises(Unplayable, match=r"seed 4: 'BID 9' by \w+ was refused"):
        play_game(HighOrLow(), {"rounds": 3}, ["wild", "wild"], 4)


def test_the_stand_in_gives_a_text_for_each_hop():
    assert stand_in(Translation(1, "Hello", ("en", "de", "fr", "en"))) == ["Hello"] * 3


def test_the_interval_is_the_textbook_one_for_one_seat_a_game():
    played, rows = tally(HighOrLow(), ["high", "low"], 50)
    scores = [p.match.state.scores[s] for p in played for s in p.players if p.players[s] == "high"]
    high = rows["temper"][0]
    assert (high.value, high.seats) == ("high", 50)
    assert high.score.mean == pytest.approx(fmean(scores))
    assert high.score.margin == pytest.approx(1.96 * stdev(scores) / 50**0.5, rel=1e-4)


def test_seats_of_one_game_are_not_taken_as_independent():
    _, rows = tally(Bids(), [RANDOM] * 4, 30)
    (everyone,) = rows["temper"]
    assert everyone.seats == 120
    assert (everyone.wins.mean, everyone.wins.margin) == pytest.approx((0.25, 0), abs=1e-6)


def test_rows_are_grouped_by_the_games_traits_in_numerical_order():
    _, rows = tally(HighOrLow(), ["high", "low", "low"], 4)
    assert [(row.value, row.seats) for row in rows["letters"]] == [("9", 4), ("10", 8)]
