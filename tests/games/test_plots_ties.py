"""`ties=break`. What it does to thousands of games is in studies/plots_study.py."""

from pbem.kit.conformance import lines_of
from studies.plots_arena import Setting, play
from tests.support.plots import GAME, Table
from tests.support.sizes import size


def cash_in(table, first, second, stances=("COOPERATE", "COOPERATE"), riders=()):
    """One deal, from its proposal to its redemption. The riders back `first`."""
    number = table.state.deals_made + 1
    table.play(f"{first}: DEAL {second} {stances[0]}", f"{second}: ACCEPT {stances[1]}")
    table.play(*(f"{rider}: RIDE {number} {first}" for rider in riders))
    return table.play(f"{first}: REDEEM {number}", f"{second}: ACCEPT")


def finished(table, break_ties=True):
    table.state.break_ties = break_ties
    while not table.state.over:
        table.send(table.state.mover, "PASS")
    return table


def cheat_and_rider():
    """Red cheats blue, and green rides red: each of the two has a point."""
    table = Table("red", "blue", "green")
    return cash_in(table, "red", "blue", ("DISSENT", "COOPERATE"), riders=["green"])


def text_of(table):
    return "\n".join(lines_of(table.dossier))


def test_dissents_count_before_riding():
    table = finished(cheat_and_rider())
    assert GAME.winners(table.state) == ["green"]
    assert (
        "red and green had the same score. Times caught cheating: red 1 and green 0. So green won."
    ) in text_of(table)


def test_riding_decides_among_those_whom_dissents_do_not_part():
    table = cash_in(cheat_and_rider(), "blue", "green", riders=["red"])
    cash_in(table, "blue", "green", ("DISSENT", "COOPERATE"))
    cash_in(table, "green", "red", ("DISSENT", "DISSENT"))
    assert GAME.winners(finished(table).state) == ["blue"]
    assert "Points from riding: blue 0 and green 1. So blue won." in text_of(table)


def test_more_deals_decide_last():
    table = cash_in(Table("red", "blue", "green", "yellow"), "red", "blue")
    cash_in(table, "red", "blue")
    table.play("green: DEAL yellow COOPERATE", "yellow: ACCEPT COOPERATE")
    table.play("green: RAISE 3 COOPERATE", "yellow: ACCEPT COOPERATE")
    table.play("green: REDEEM 3", "yellow: ACCEPT")
    assert GAME.winners(finished(table).state) == ["red", "blue"]
    assert "Deals cashed in: red 2, blue 2, green 1 and yellow 1." in text_of(table)


def test_a_dissent_that_was_never_turned_does_not_count():
    table = cash_in(Table("red", "blue", "green"), "red", "blue", riders=["green"])
    table.play("red: DEAL green DISSENT", "green: ACCEPT COOPERATE")
    assert GAME.winners(finished(table).state) == ["red", "blue"]
    assert "So red and blue won." in text_of(table)


def test_a_better_score_wins_however_it_was_made():
    table = cash_in(Table("red", "blue"), "red", "blue", ("DISSENT", "COOPERATE"), riders=["red"])
    assert GAME.winners(finished(table).state) == ["red"]
    assert "tie" not in text_of(table)


def test_a_table_that_shares_ties_breaks_none():
    table = finished(cheat_and_rider(), break_ties=False)
    assert GAME.winners(table.state) == ["red", "green"]
    assert "tie" not in text_of(table)


def test_the_dossier_of_a_stopped_game_names_no_winner():
    table = cheat_and_rider()
    table.state.break_ties = True
    assert "won" not in text_of(table)


def test_bots_seldom_share_a_win():
    games = size(10, 40)
    results = play(Setting(4, "together"), games, "ties")
    assert sum(len(GAME.winners(result.state)) > 1 for result in results) <= games / 5
