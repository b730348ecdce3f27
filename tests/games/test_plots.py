"""The rules of Plots, starting with the designer's own examples."""

from copy import deepcopy

import pytest

from pbem.games.plots.state import COLOURS, Rider
from pbem.kit import EVERYONE, Refusal
from pbem.kit.conformance import check_game
from pbem.kit.match import Entry
from pbem.kit.simulation import RANDOM, Playthrough, play_game, settle
from tests.support.plots import GAME, Table
from tests.support.sizes import sample


def dealt(*order, cards=12):
    """A table on which the first two players hold an honest deal."""
    first, second, *_ = order
    return Table(*order, cards=cards).play(
        f"{first}: DEAL {second} COOPERATE", f"{second}: ACCEPT COOPERATE"
    )


@pytest.mark.parametrize(
    ("red", "purple", "paid"),
    [
        ("COOPERATE", "COOPERATE", {"red": 1, "purple": 1}),
        ("DISSENT", "DISSENT", {"red": 0, "purple": 0}),
        ("COOPERATE", "DISSENT", {"red": 0, "purple": 1}),
        ("DISSENT", "COOPERATE", {"red": 1, "purple": 0}),
    ],
)
def test_source_single_level_payoffs(red, purple, paid):
    table = Table("red", "purple").play(f"red: DEAL purple {red}", f"purple: ACCEPT {purple}")
    table.play("purple: REDEEM 1", "red: ACCEPT")
    assert table.state.scores == paid
    assert table.state.hands == {"red": 11, "purple": 11}
    assert table.state.deals == []


def test_source_three_levels_with_two_riders():
    table = dealt("blue", "red", "green", "purple")
    table.play("green: RIDE 1 red", "purple: RIDE 1 blue")
    table.play("blue: RAISE 1 DISSENT", "red: ACCEPT COOPERATE")
    table.play("green: RIDE 1 red", "purple: RIDE 1 blue")
    table.play("blue: RAISE 1 COOPERATE", "red: ACCEPT DISSENT")
    table.play("green: RIDE 1 red", "green: RIDE 1 red", "red: REDEEM 1", "blue: ACCEPT")
    assert table.state.scores == {"blue": 0, "red": 3, "green": 4, "purple": 0}
    redemption = table.events[-1]
    assert redemption.text == (
        "blue and red cashed in deal 1: red had cheated. green took 4 and red 3."
    )
    assert [event for event in table.events if event.key or event.reveals] == [redemption]


@pytest.mark.parametrize(("orange", "points"), [("COOPERATE", 1), ("DISSENT", 0)])
def test_source_green_rides_blue_and_shares_its_fortune(orange, points):
    table = Table("orange", "blue", "green")
    table.play(f"orange: DEAL blue {orange}", "blue: ACCEPT COOPERATE", "green: RIDE 1 blue")
    table.play("orange: REDEEM 1", "blue: ACCEPT")
    assert table.state.scores == {"orange": 1, "blue": points, "green": points}


def test_source_yellow_rides_both_sides_of_its_own_deal():
    table = dealt("yellow", "blue").play("yellow: RIDE 1 yellow", "yellow: RIDE 1 blue")
    assert table.state.deals[0].riders == (Rider("yellow", "yellow", 1), Rider("yellow", "blue", 1))
    table.play("blue: REDEEM 1", "yellow: ACCEPT")
    assert table.state.scores == {"yellow": 3, "blue": 1}


def test_source_six_deals_fill_a_table_of_six_but_may_be_raised():
    table = Table(*COLOURS)
    for seat, partner in zip(COLOURS, (*COLOURS[1:], COLOURS[0]), strict=True):
        table.play(f"{seat}: DEAL {partner} COOPERATE", f"{partner}: ACCEPT COOPERATE")
    with pytest.raises(Refusal, match="table is full"):
        table.play("yellow: DEAL red COOPERATE")
    table.play("yellow: RAISE 1 DISSENT", "blue: ACCEPT DISSENT")
    assert [deal.height for deal in table.state.deals] == [2, 1, 1, 1, 1, 1]


def test_source_a_deal_that_one_party_will_not_redeem_is_lost():
    table = dealt("red", "blue").play("blue: REDEEM 1", "red: DECLINE", "red: PASS", "blue: PASS")
    assert table.match.over
    assert table.state.scores == {"red": 0, "blue": 0}
    assert GAME.winners(table.state) == ["red", "blue"]


def test_a_declined_proposal_costs_the_turn_and_no_card():
    table = Table("red", "blue", "green").play("red: DEAL green DISSENT", "green: DECLINE")
    assert table.state.asked == ["blue"]
    assert set(table.state.hands.values()) == {12}


def test_numbers_are_never_reused_and_a_pair_may_hold_two_deals():
    table = dealt("red", "blue").play("blue: DEAL red DISSENT", "red: ACCEPT DISSENT")
    table.play("red: REDEEM 2", "blue: ACCEPT", "blue: DEAL red DISSENT", "red: ACCEPT DISSENT")
    assert [deal.id for deal in table.state.deals] == [1, 3]


def test_twice_round_the_table_with_nothing_done_ends_the_game():
    table = Table("red", "blue")
    table.play("red: DEAL blue DISSENT", "blue: DECLINE")
    assert "ends" not in table.prompt
    table.play("blue: DEAL red DISSENT", "red: DECLINE")
    assert "ends in 2 turns" in table.prompt
    table.play("red: PASS", "blue: DEAL red DISSENT")
    assert "ends now" in table.prompt
    table.play("red: DECLINE")
    assert table.match.over
    assert table.events[-1].key


def test_the_warning_names_the_passes_when_they_would_end_the_game_sooner():
    table = Table("red", "blue", "green")
    table.play("red: DEAL blue DISSENT", "blue: DECLINE", "blue: DEAL red DISSENT", "red: DECLINE")
    table.play("green: PASS")
    assert "ends in 3 turns" in table.prompt and "or after 2 more passes" in table.prompt
    table.play("red: PASS", "blue: PASS")
    assert table.match.over


def test_a_card_played_puts_off_the_end():
    table = dealt("red", "blue").play("blue: PASS")
    assert "A pass now ends the game" in table.prompt
    table.play("red: RIDE 1 red", "blue: PASS")
    assert not table.match.over


def test_players_with_no_move_pass_unasked_and_the_warning_counts_them():
    table = dealt("red", "blue", "green", cards=1).play("green: RIDE 1 red", "red: PASS")
    assert table.choices("blue") == ["REDEEM 1", "PASS"]
    assert "A pass now ends the game" in table.prompt
    table.play("blue: PASS")
    assert table.events[-2].text == "green had no move."
    assert table.match.over


def test_missed_deadlines_pass_and_decline():
    table = Table("red", "blue", "green")
    assert table.match.apply(Entry("missed", "red")).events[0].text == "red passed."
    table.play("blue: DEAL red COOPERATE")
    (asked,) = table.match.decisions
    assert (asked.seat, asked.kind, asked.source) == ("red", "DEAL", "blue")
    assert (
        table.match.apply(Entry("missed", "red")).events[0].text == "red turned down blue's offer."
    )


@pytest.mark.parametrize(
    ("seat", "command", "says"),
    [
        ("green", "DEAL green DISSENT", "That is you. You can deal with red or blue."),
        ("green", "DEAL orange DISSENT", "Nobody plays orange here"),
        ("green", "DEAL red DISSENT", "red has no cards left"),
        ("green", "RAISE 1 DISSENT", "Only red and blue can raise deal 1"),
        ("green", "REDEEM 1", "Only red and blue can cash in deal 1"),
        ("green", "RIDE 7 red", "There is no deal 7. The table holds deal 1."),
        ("green", "RIDE 1 green", "The sides of deal 1 are red and blue"),
        ("green", "ACCEPT", "You can send RIDE 1 (red|blue) or PASS"),
        ("red", "PASS", "not your move"),
    ],
)
def test_a_refusal_says_what_would_work(seat, command, says):
    table = dealt("red", "blue", "green", cards=1).play("blue: PASS")
    before = deepcopy(table.state)
    with pytest.raises(Refusal, match=says):
        table.send(seat, command)
    assert table.state == before


def test_a_stance_is_never_guessed():
    table = Table("red", "blue").play("red: DEAL blue COOPERATE")
    with pytest.raises(Refusal, match="ACCEPT COOPERATE, ACCEPT DISSENT or DECLINE"):
        table.send("blue", "ACCEPT")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Deal with blue and co-operate.", "DEAL blue COOPERATE"),
        ("deal Blue, dissenting", "DEAL blue DISSENT"),
        ("DEAL yel coop", "DEAL yellow COOPERATE"),
        ("ride deal 2 on blue", "RIDE 2 blue"),
        ("Ride #2 blue", "RIDE 2 blue"),
        ("raise deal #2 - dissent", "RAISE 2 DISSENT"),
        ("Redeem deal number 2 please", "REDEEM 2"),
        ("ACC DIS", "ACCEPT DISSENT"),
        ("Accept, I cooperate", "ACCEPT COOPERATE"),
        ("acc", "ACCEPT"),
        ("DEC", "DECLINE"),
        ("Press to red and blue: hello", "TELL red,blue\nhello"),
        ("broadcast hello", "SAY\nhello"),
        ("deal blue", None),
        ("deal blue disent", None),
        ("accept don't cooperate", None),
        ("accept cooperate or dissent", None),
        ("ride 2", None),
    ],
)
def test_what_people_type(typed, meant):
    move = GAME.grammar.read(typed)
    assert (move and str(move)) == meant


def test_talk_reaches_only_those_named():
    state = Table("red", "blue", "green").state
    parse = GAME.grammar.parse
    assert GAME.route(state, "red", parse("TELL blue,green: hi")).audience == ["blue", "green"]
    assert GAME.route(state, "red", parse("SAY hi")).audience == EVERYONE
    with pytest.raises(Refusal, match="Nobody plays orange"):
        GAME.route(state, "red", parse("TELL blue,orange: hi"))


def test_only_accepting_a_redemption_must_come_last():
    moves = ("ACCEPT", "ACCEPT DISSENT", "DECLINE", "REDEEM 1")
    assert [m for m in moves if GAME.grammar.parse(m).command.must_be_last] == ["ACCEPT"]


def test_colours_and_order_are_drawn():
    starts = [Playthrough.begin(GAME, settle(GAME), [RANDOM] * 2, n).match for n in range(40)]
    assert {match.seats[0] for match in starts} == set(COLOURS)
    assert {match.state.order.index(match.seats[0]) for match in starts} == {0, 1}


def test_the_state_does_not_grow_with_the_game():
    long = play_game(GAME, settle(GAME, {"cards": "50"}), GAME.tempers)
    assert len(long.entries) > 200
    assert len(GAME.codec.dump_json(long.match.state)) < 2500


@pytest.mark.parametrize("players", sample(GAME.players, 3))
def test_conformance(players):
    assert check_game(GAME, players, {"cards": "3"}, seed=players).match.over
