"""The rules of `pace=together`."""

from dataclasses import replace

import pytest

from pbem.games.plots import Plots
from pbem.kit import EVERYONE, Event, Refusal
from pbem.kit.conformance import ConformanceError, check_game, lines_of
from pbem.kit.errors import Ambiguous
from pbem.kit.simulation import settle
from tests.support.plots import GAME, Table
from tests.support.sizes import size


def table_of_three(cards=12):
    return Table("red", "blue", "green", cards=cards, together=True)


def with_a_deal(cards=12):
    """#1 is between red and blue, and round 3 is open."""
    table = table_of_three(cards).round("red: DEAL blue COOPERATE")
    return table.round("blue: ACCEPT COOPERATE")


def two_proposals_to_red():
    return table_of_three().round("blue: DEAL red COOPERATE", "green: DEAL red DISSENT")


def private_news(table, seat):
    return [event.text for event in table.events if list(event.audience) == [seat]]


@pytest.mark.parametrize("players", size([2, 3], [2, 3, 4, 6]))
def test_it_conforms(players):
    check_game(GAME, players, {"pace": "together", "cards": size("2", "4")}, seed=players)


def test_ties_are_broken_by_default_only_when_playing_together():
    assert settle(GAME)["ties"] == "share"
    assert settle(GAME, {"pace": "together"})["ties"] == "break"
    assert settle(GAME, {"pace": "together", "ties": "share"})["ties"] == "share"


def test_a_sheet_is_asked_for_a_part_at_a_time():
    table = two_proposals_to_red()
    assert table.choices("red") == [
        "ACCEPT COOPERATE FROM blue",
        "ACCEPT DISSENT FROM blue",
        "DECLINE FROM blue",
    ]
    table.send("red", "DECLINE FROM blue")
    assert table.choices("red")[-1] == "DECLINE FROM green"
    table.send("red", "DECLINE FROM green")
    assert table.choices("red")[-1] == "PASS"
    table.send("red", "PASS")
    assert table.choices("red") == [] and table.match.awaited == "blue and green"


def test_the_last_word_on_each_part_counts():
    table = two_proposals_to_red()
    table.round(
        "red: DEAL blue DISSENT",
        "red: DECLINE FROM blue",
        "red: DECLINE FROM green",
        "red: ACCEPT DISSENT FROM blue",
        "red: PASS",
    )
    assert table.state.tops == {1: {"blue": "COOPERATE", "red": "DISSENT"}}
    assert table.state.proposals == []


@pytest.mark.parametrize("bare, readings", [("DECLINE", 2), ("ACCEPT DISSENT", 2), ("ACCEPT", 4)])
def test_a_bare_answer_to_several_proposals_is_ambiguous(bare, readings):
    with pytest.raises(Ambiguous) as doubt:
        two_proposals_to_red().send("red", bare)
    assert len(doubt.value.readings) == readings


@pytest.mark.parametrize(
    "line, why",
    [
        ("blue: DECLINE", "No proposal is waiting"),
        ("red: DECLINE FROM purple", "You can answer blue's offer of a deal and green's offer"),
        ("red: RIDE 1 blue", "There is no deal 1"),
        ("red: DEAL blue DISSENT ELSE REDEEM 4", "There is no deal 4"),
        ("red: DEAL blue DISSENT ELSE DEAL green DISSENT ELSE PASS", "only one second choice"),
    ],
)
def test_what_cannot_work_is_refused_at_once(line, why):
    with pytest.raises(Refusal, match=why):
        two_proposals_to_red().send(*line.split(": "))


def test_by_turns_there_is_no_else():
    with pytest.raises(Refusal, match="without the ELSE"):
        Table("red", "blue").send("red", "DEAL blue DISSENT ELSE PASS")


def test_a_rider_cannot_join_a_deal_that_is_redeemed():
    table = with_a_deal().round("red: REDEEM 1")
    table.round("blue: ACCEPT", "green: RIDE 1 red", "red: RIDE 1 red ELSE DEAL green DISSENT")
    assert table.state.scores == {"red": 1, "blue": 1, "green": 0}
    assert table.state.hands == {"red": 11, "blue": 11, "green": 12}
    assert table.story == (
        "In round 4, red and blue cashed in deal 1: both played fair. red took 1 and blue 1."
    )
    assert "blue passed." in [event.text for event in table.events]
    assert "Your ride fell through. There is no deal 1." in private_news(table, "green")[0]


def test_a_redemption_comes_before_a_raise():
    table = with_a_deal().round("red: RAISE 1 DISSENT", "blue: REDEEM 1")
    table.round("red: ACCEPT", "blue: ACCEPT DISSENT")
    assert table.state.scores["blue"] == 1 and table.state.hands["red"] == 11
    assert "red and blue could not raise deal 1: it had been cashed in." in table.story
    assert "In round 4, red's raise of deal 1 was a trap." in lines_of(table.dossier)


def test_crossing_deals_are_one_deal_and_nobody_is_asked():
    table = table_of_three().round("red: DEAL blue COOPERATE", "blue: DEAL red DISSENT")
    assert table.state.tops == {1: {"red": "COOPERATE", "blue": "DISSENT"}}
    assert not table.state.proposals and table.state.hands == {"red": 11, "blue": 11, "green": 12}


def test_crossing_raises_put_the_newest_cards_on_top():
    table = with_a_deal().round("red: RAISE 1 DISSENT", "blue: RAISE 1 COOPERATE")
    assert table.state.tops == {1: {"red": "DISSENT", "blue": "COOPERATE"}}
    assert table.state.deal(1).height == 2 and not table.state.proposals


def test_a_crossing_redemption_comes_after_the_rides():
    table = with_a_deal().round("red: REDEEM 1", "blue: REDEEM 1", "green: RIDE 1 red")
    assert table.state.scores == {"red": 1, "blue": 1, "green": 1} and not table.state.proposals


def test_proposals_of_different_things_do_not_cross():
    table = with_a_deal().round("red: REDEEM 1", "blue: RAISE 1 DISSENT")
    assert len(table.state.proposals) == 2 and table.state.deal(1).height == 1


def test_an_agreement_that_takes_a_last_card_leaves_a_third_player_their_else():
    table = table_of_three(cards=1)
    table.round(
        "red: DEAL blue DISSENT", "blue: DEAL red DISSENT", "green: DEAL red DISSENT ELSE PASS"
    )
    assert len(table.state.deals) == 1 and not table.state.proposals
    assert "green passed." in [event.text for event in table.events]
    assert "red has no cards" in private_news(table, "green")[0]


def test_of_two_agreements_only_the_first_gets_the_last_place():
    table = Table("red", "blue", "green", "yellow", together=True)
    pairs = [("red", "blue"), ("blue", "red"), ("green", "yellow"), ("yellow", "green")]
    for crossing in pairs, pairs[:2], pairs:
        table.round(*(f"{seat}: DEAL {other} DISSENT" for seat, other in crossing))
    assert [deal.sides for deal in table.state.deals[3:]] == [("green", "yellow")]
    assert table.state.hands["red"] == 10 and not table.state.proposals


def test_in_version_1_crossing_proposals_stay_separate():
    table = Table("red", "blue", "green", together=True, game=GAME.at_version(1))
    table.round("red: DEAL blue COOPERATE", "blue: DEAL red DISSENT")
    table.round("red: ACCEPT COOPERATE", "blue: ACCEPT COOPERATE")
    assert [deal.sides for deal in table.state.deals] == [("blue", "red"), ("red", "blue")]
    table.round("red: REDEEM 1", "blue: REDEEM 1").round("red: ACCEPT", "blue: ACCEPT")
    assert sum(table.state.scores.values()) == 1 and len(table.state.deals) == 1


def test_a_proposal_reserves_its_card():
    table = table_of_three(cards=1).round("red: DEAL green DISSENT", "blue: DEAL red COOPERATE")
    table.round("red: ACCEPT COOPERATE", "green: ACCEPT COOPERATE")
    assert [deal.sides for deal in table.state.deals] == [("red", "green")]
    assert "red had no card to spare" in table.story and table.state.hands["blue"] == 1


def test_a_declined_proposal_frees_its_card():
    table = table_of_three(cards=1).round("red: DEAL green DISSENT", "blue: DEAL red COOPERATE")
    table.round("red: ACCEPT COOPERATE")
    assert [deal.sides for deal in table.state.deals] == [("blue", "red")]


def test_an_acceptance_takes_its_card_before_the_move():
    table = with_a_deal(cards=2).round("green: DEAL red COOPERATE")
    table.round("red: RIDE 1 red ELSE REDEEM 1", "red: ACCEPT COOPERATE")
    assert not table.state.deal(1).riders and table.state.hands["red"] == 0
    assert [proposal.kind for proposal in table.state.proposals] == ["REDEEM"]


@pytest.mark.parametrize("idle_rounds, first", [(0, "red"), (1, "blue")])
def test_the_last_place_on_the_table_goes_by_rotating_priority(idle_rounds, first):
    table = table_of_three().round("red: DEAL blue DISSENT", "blue: DEAL green DISSENT")
    table.round("blue: ACCEPT DISSENT", "green: ACCEPT DISSENT")
    for _ in range(idle_rounds):
        table.round("green: RIDE 1 blue")
    table.round("red: DEAL green DISSENT", "blue: DEAL green DISSENT")
    table.round("green: ACCEPT DISSENT FROM red", "green: ACCEPT DISSENT FROM blue")
    assert table.state.deals[-1].sides == (first, "green") and len(table.state.deals) == 3
    assert "the table was full" in table.story


def test_it_ends_when_all_pass_with_nothing_open():
    table = table_of_three().round("red: DEAL blue COOPERATE").round()
    assert not table.match.over
    assert with_a_deal().round().match.over


def test_it_ends_after_three_idle_rounds_and_warns_of_the_last():
    table = with_a_deal().round("red: REDEEM 1").round("red: RAISE 1 DISSENT")
    assert "The game ends with this round" in table.prompt
    assert table.round("green: DEAL red DISSENT").match.over
    assert "3 rounds went by" in table.events[-1].text
    assert any("round 5, green's offer to red was a trap" in x for x in lines_of(table.dossier))


def test_nobody_waits_for_a_player_who_can_only_pass():
    table = with_a_deal(cards=1).round("green: RIDE 1 red")
    assert table.match.awaited == "red and blue"


class ShowsProgress(Plots):
    def view(self, state, seat):
        begun = [s for s, sheet in state.sheets.items() if sheet.answers and s in state.awaited]
        return replace(super().view(state, seat), passes=state.passes - len(begun))

    def redraw(self, state, seat, rng):
        """Its author forgot the sheets here too."""


class AnnouncesMoves(Plots):
    def play(self, state, seat, move, chance):
        return [*super().play(state, seat, move, chance), Event(EVERYONE, f"{seat}: {move.name}?")]


class RefusesBySheet(Plots):
    def play(self, state, seat, move, chance):
        others = [sheet for other, sheet in state.sheets.items() if other != seat]
        if move.get("colour") == seat and any(p.stance for each in others for p in each.plans):
            raise Refusal("Somebody has other plans.")
        return super().play(state, seat, move, chance)


@pytest.mark.parametrize(
    "game, problem",
    [
        (ShowsProgress, "a secret leaks"),
        (AnnouncesMoves, "others are told of a sealed answer"),
        (RefusesBySheet, "depends on a secret"),
    ],
)
def test_the_checks_catch_a_sheet_that_shows(game, problem):
    with pytest.raises(ConformanceError, match=problem):
        for seed in range(5):
            check_game(game(), 3, {"pace": "together", "cards": "4"}, seed)
