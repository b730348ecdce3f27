"""The Plots bots. Their strength over 1,000 games is in studies/plots_rivals.py."""

import json
from random import Random
from statistics import fmean

import pytest

from pbem.games.plots.outlook import Outlook
from pbem.games.plots.state import Party
from pbem.games.plots.tempers import temper_at
from studies import plots_rivals
from studies.plots_arena import SETTINGS, Setting, play, showing
from studies.plots_strategies import STRATEGIES, rival
from tests.support.plots import GAME, Table
from tests.support.sizes import size

every_temper = pytest.mark.parametrize("temper", GAME.tempers)


def moves(table, seat, temper):
    return [GAME.bot_move(table.view(seat), Random(seed), temper) for seed in range(40)]


def dealt(reds_stance="COOPERATE"):
    table = Table("red", "blue", "green", "purple")
    return table.play(f"red: DEAL blue {reds_stance}", "blue: ACCEPT COOPERATE")


def faith_in_red(table):
    """What green, who is no party, makes of red's card in the last deal."""
    view = table.view("green")
    return Outlook(view, "green", temper_at(view, "loyal")).cooperates(view.deals[-1], "red")


def test_a_bot_reads_a_card_from_its_owners_rides_and_refusals():
    plain = faith_in_red(dealt())
    assert faith_in_red(dealt().play("red: RIDE 1 blue")) > plain + 0.1
    assert faith_in_red(dealt().play("red: RIDE 1 red")) < plain - 0.1
    assert faith_in_red(dealt().play("blue: REDEEM 1", "red: DECLINE")) < plain - 0.1


def test_a_bot_remembers_who_cheated():
    friend, cheat = (
        dealt(stance)
        .play("red: REDEEM 1", "blue: ACCEPT")
        .play("red: DEAL purple COOPERATE", "purple: ACCEPT COOPERATE")
        for stance in ("COOPERATE", "DISSENT")
    )
    assert faith_in_red(cheat) < 0.5 < faith_in_red(friend)


def test_a_raise_notes_what_a_dissent_would_sink_and_forgets_refusals():
    table = dealt().play("green: RIDE 1 red", "blue: REDEEM 1", "red: DECLINE", "red: RIDE 1 blue")
    assert table.view(None).deal(1).parties == (Party(11, 0, refusals=1), Party(11, 0))
    table.play("blue: RAISE 1 COOPERATE", "red: ACCEPT COOPERATE")
    assert table.view(None).deal(1).parties == (Party(9, temptation=-1), Party(10, temptation=1))


@every_temper
def test_a_bot_redeems_a_fair_deal_but_does_not_enrich_a_rider(temper):
    assert set(moves(dealt().play("red: REDEEM 1"), "blue", temper)) == {"ACCEPT"}
    for rider in ("green: RIDE 1 red", "red: RIDE 1 red", "red: RIDE 1 blue"):
        table = dealt().play(*[rider] * 8, "red: REDEEM 1")
        assert set(moves(table, "blue", temper)) == {"DECLINE"}


@every_temper
def test_a_bot_sinks_a_tall_rider_when_it_can(temper):
    table = dealt().play(*["green: RIDE 1 red"] * 3, "red: RAISE 1 COOPERATE")
    table.state.hands["blue"] = 1
    answers = moves(table, "blue", temper)
    assert answers.count("ACCEPT DISSENT") > answers.count("ACCEPT COOPERATE")


def test_the_sly_bot_cheats_more_than_the_loyal_one():
    table = Table("red", "blue", "green", "purple")
    table.state.hands["blue"] = 3
    table.play("red: DEAL blue COOPERATE")
    loyal, sly = (moves(table, "blue", name).count("ACCEPT DISSENT") for name in ("loyal", "sly"))
    assert sly > loyal + 5


@every_temper
def test_a_bot_stops_asking_somebody_who_always_declines(temper):
    table = Table("red", "blue").play("red: DEAL blue COOPERATE", "blue: ACCEPT COOPERATE")
    table.state.hands["blue"] = 0
    table.play("red: RIDE 1 blue")
    assert set(moves(table, "blue", temper)) == {"REDEEM 1"}
    for _ in range(3):
        table.play("blue: REDEEM 1", "red: DECLINE", "red: RIDE 1 blue")
    assert set(moves(table, "blue", temper)) == {"PASS"}


@every_temper
def test_a_bot_has_a_second_choice_for_a_deal_that_may_be_gone(temper):
    table = Table("red", "blue", "green", together=True).round("red: DEAL blue COOPERATE")
    table.round("blue: ACCEPT COOPERATE", "red: PASS").round("red: RIDE 1 blue")
    table.round("red: RIDE 1 blue").round("red: REDEEM 1")
    sheets = [move.split(" ELSE ") for move in moves(table, "green", temper)]
    assert all(sorted(plan.split()[0] for plan in sheet) == ["DEAL", "RIDE"] for sheet in sheets)


def test_a_bot_plays_on_from_a_state_without_the_tallies():
    saved = json.loads(GAME.codec.dump_json(dealt().play("red: REDEEM 1").state))
    del saved["dealt"], saved["deals"][0]["parties"]
    table = dealt()
    table.match.state = table.state = GAME.codec.validate_json(json.dumps(saved))
    vars(table.match).pop("waits", None)
    table.send("blue", moves(table, "blue", "loyal")[0])
    assert not table.state.proposal


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sleeper", "sure thing"])
@pytest.mark.parametrize("pace", ["turns", "together"])
def test_the_known_tricks_do_not_pay(name, pace):
    assert showing(rival(STRATEGIES[name]), Setting(4, pace), 20, "tricks").share.mean <= 1.2


def test_an_honest_player_is_dealt_with_and_paid():
    honest = rival(STRATEGIES["honest dealer"])
    assert showing(honest, Setting(4, "turns"), size(4, 10), "fair").score > 6


@pytest.mark.parametrize("players", [2, 4])
def test_games_between_bots_are_lively_and_short(players):
    states = [result.state for result in play(Setting(players, "together"), size(5, 15), "lively")]
    assert fmean(fmean(state.scores.values()) for state in states) > 6
    assert fmean(state.turns / players for state in states) < 18


def test_the_search_follows_its_seed(monkeypatch):
    monkeypatch.setattr(plots_rivals, "PROBES_PER_STEP", 1)
    start, setting = STRATEGIES["honest dealer"], Setting(3, "turns")
    first, again, other = (plots_rivals.search(start, setting, 2, seed) for seed in "aab")
    assert first == again != other


def test_every_saved_best_response_still_fits_the_bots():
    saved = json.loads(plots_rivals.BEST_RESPONSES.read_text("utf-8"))
    assert list(saved) == list(map(str, SETTINGS))
    assert all(saved[str(s)].keys() == plots_rivals.a_bots_weights(s).keys() for s in SETTINGS)
