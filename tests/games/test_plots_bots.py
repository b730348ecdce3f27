"""The Plots bots. Their strength over 1,000 games is in benchmarks/plots_study.py."""

from random import Random

import pytest

from pbem.kit.simulation import RANDOM, play_games, settle
from pbem.kit.tally import Tally
from tests.support.plots import GAME, Table


def moves(table, seat, temper):
    return {GAME.bot_move(table.view(seat), Random(seed), temper) for seed in range(20)}


def after_one_deal(reds_stance):
    table = Table("red", "blue", "green")
    table.play(f"red: DEAL blue {reds_stance}", "blue: ACCEPT COOPERATE")
    return table.play("red: REDEEM 1", "blue: ACCEPT")


@pytest.mark.parametrize("temper", GAME.tempers)
def test_a_bot_remembers_who_cheated(temper):
    friend = after_one_deal("COOPERATE").play("red: DEAL blue COOPERATE")
    assert moves(friend, "blue", temper) == {"ACCEPT COOPERATE"}
    cheat = after_one_deal("DISSENT")
    assert moves(cheat, "blue", temper) == {"DEAL green COOPERATE"}
    cheat.play("red: DEAL blue COOPERATE")
    assert moves(cheat, "blue", temper) <= {"ACCEPT DISSENT", "DECLINE"}


@pytest.mark.parametrize("temper", GAME.tempers)
def test_a_bot_weighs_the_riders(temper):
    table = Table("red", "blue", "green")
    table.play("red: DEAL blue COOPERATE", "blue: ACCEPT COOPERATE", "red: REDEEM 1")
    assert moves(table, "blue", temper) == {"ACCEPT"}
    table.play("blue: DECLINE", *["green: RIDE 1 red"] * 5, "red: REDEEM 1")
    assert moves(table, "blue", temper) == {"DECLINE"}
    table.play("blue: DECLINE")
    assert moves(table, "blue", temper) == {"RAISE 1 DISSENT"}


def test_tempers_differ_when_the_stake_is_high():
    table = Table("red", "blue").play("red: DEAL blue COOPERATE", "blue: ACCEPT COOPERATE")
    table.play("red: RAISE 1 COOPERATE", "blue: ACCEPT COOPERATE", "red: RAISE 1 COOPERATE")
    assert moves(table, "blue", "loyal") == {"ACCEPT COOPERATE"}
    assert "ACCEPT DISSENT" in moves(table, "blue", "sly")


@pytest.mark.parametrize("temper", GAME.tempers)
def test_a_bot_stops_asking_somebody_who_always_declines(temper):
    table = Table("red", "blue")
    table.play("red: DEAL blue COOPERATE", "blue: ACCEPT COOPERATE")
    table.state.hands["blue"] = 0
    for _ in range(5):
        table.play("red: RIDE 1 red", "blue: REDEEM 1", "red: DECLINE")
    table.play("red: RIDE 1 red")
    assert moves(table, "blue", temper) == {"PASS"}


@pytest.mark.parametrize("temper", GAME.tempers)
def test_a_bot_beats_the_random_player(temper):
    tally = Tally()
    for played in play_games(GAME, settle(GAME), [temper, RANDOM], 80):
        tally.add(played)
    (bot,) = (row for row in tally.rows()["temper"] if row.value == temper)
    assert bot.wins.low > 0.5
