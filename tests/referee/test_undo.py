"""UNDO, and other commands that must mean what their writer was shown."""

import json

import pytest

from pbem.durations import DAY, HOUR
from pbem.kit.record import verify_record
from tests.support.direct import seats


@pytest.fixture
def trio(office):
    return seats(office, "plots", 3, "deadline=1d grace=0s").in_turn_order


def test_a_proposal_is_taken_back_and_its_answer_is_stale(office):
    party = office.party("plots", 3, "deadline=1d grace=0s")
    first, second, third = map(party.at, party[0].state["view"]["order"])
    first.reply(f"DEAL {second.seat} DISSENT")
    offer = second.last
    assert first.reply("Oops, undo that").played == [f"UNDO DEAL {second.seat} DISSENT"]
    assert "took back" in second.last and "DISSENT" not in second.last
    first.reply(f"DEAL {second.seat} COOPERATE")
    assert second.reply("ACCEPT COOPERATE", offer).kind == "error"
    assert first.reply("UNDO\nPASS").kind == "update"
    second.reply("PASS")
    record = json.loads(third.reply("PASS").part(name="record.json"))
    assert verify_record(record, office.site.games).finished


def test_only_ones_own_last_move_and_only_once(trio):
    first, second, _ = trio
    assert first.is_refused("UNDO")
    first.do("PASS")
    assert second.is_refused("UNDO")
    second.do("PASS")
    assert first.is_refused("UNDO")
    second.do("UNDO")
    assert second.is_refused("UNDO") and first.is_refused("UNDO")
    assert (first.moves, second.moves) == (["PASS"], [])


def test_not_after_a_revelation(office):
    first, second = seats(office).in_turn_order
    first.do(f"DEAL {second.seat} DISSENT")
    second.do("ACCEPT DISSENT")
    second.do("REDEEM 1")
    first.do("ACCEPT")
    assert first.is_refused("UNDO")


def test_an_offer_only_until_somebody_has_read_it(office):
    author = seats(office, "messenger", 3, "languages=mild").mover
    author.do("OFFER 3 Good wood.")
    author.do("UNDO")
    assert author.state["your_move"]
    author = seats(office, "messenger", 3, "languages=none", names=("Di", "Ed", "Flo")).mover
    author.do("OFFER 2 Bad wood.")
    assert author.is_refused("UNDO")


def test_it_wins_no_time(office, trio):
    first = trio[0]
    due = first.member.due
    office.advance(20 * HOUR)
    first.do("PASS")
    office.advance(2 * HOUR)
    first.do("UNDO")
    assert first.member.due == due
    first.do("PASS")
    office.advance(3 * HOUR)
    assert first.is_refused("UNDO")


def test_an_absence_is_not_counted_twice(office, trio):
    first = trio[0]
    first.do("AWAY 2d")
    first.do("PASS")
    first.do("UNDO")
    office.advance(3 * DAY - 1)
    assert first.moves == []
    office.advance(2)
    assert first.moves == ["missed"]


@pytest.mark.parametrize(
    "mails", [[["CANCEL 1", "CANCEL 2"]], [["CANCEL 1, 2"]], [["CANCEL 1"], ["CANCEL 2"]]]
)
def test_numbers_mean_the_orders_as_they_were_shown(trio, mails):
    third = trio[2]
    third.do("NEXT REDEEM 1", "NEXT REDEEM 2", "NEXT REDEEM 3")
    shown = third.context
    for commands in mails:
        third.do(*commands, answering=shown)
    assert third.member.orders == shown.orders[2:]
    assert third.is_refused("CANCEL 1", answering=shown)


def test_a_mail_remembers_the_orders_that_it_showed(office):
    party = office.party("plots", 3)
    player = party.others(party.mover)[0]
    shown = player.reply("NEXT REDEEM 1\nNEXT REDEEM 2")
    assert [player.reply("CANCEL 1", shown).kind == "error" for _ in range(2)] == [False, True]


def test_only_a_new_order_fires_on_an_open_decision(trio):
    first, second, _ = trio
    before_their_turn = second.context
    first.do("PASS")
    second.do("NEXT PASS", answering=before_their_turn)
    second.do("ALWAYS IF RAISE THEN DECLINE")
    assert second.state["your_move"] and not second.moves


def test_an_accusation_does_not_reach_into_the_next_round(office):
    ann, bo = office.party("messenger", 2, "rounds=2 languages=none")
    first_round = ann.last
    assert ann.reply(f"ACCUSE {bo.seat}", first_round).kind != "error"
    stale = ann.reply(f"ACCUSE {bo.seat}", first_round)
    assert stale.kind == "error" and stale.state["status"] == "playing"
    assert ann.reply(f"ACCUSE {bo.seat}").kind == "result"
