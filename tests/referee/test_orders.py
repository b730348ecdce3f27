import pytest

from tests.support.direct import seats


@pytest.fixture
def order(office):
    return seats(office, "plots", 3).in_turn_order


def test_by_mail_an_order_is_reported_to_its_owner_alone(office):
    party = office.party("plots", 3)
    first, second, third = map(party.at, party[0].state["view"]["order"])
    assert second.reply(f"NEXT REDEEM 9 ELSE DEAL {third.seat} DISSENT").kind == "info"
    third.reply("ALWAYS IF RAISE THEN DECLINE\nNEXT REDEEM 9\nIF DEAL THEN DECLINE")
    first.reply("PASS")
    assert f"carried out: DEAL {third.seat} DISSENT" in second.last
    assert third.last.kind == "turn" and "could not be played" in third.last
    assert "#1 is ALWAYS IF RAISE THEN DECLINE" in third.last and "#2 is" not in third.last
    assert "no standing orders" in second.reply("ORDERS")
    assert not any("Your standing order" in mail for mail in first.mails)


def test_next_fires_on_the_players_turn(order):
    first, second, third = order
    second.do(f"NEXT REDEEM 9 ELSE DEAL {third.seat} DISSENT")
    assert not second.moves
    first.do("PASS")
    assert second.moves == [f"DEAL {third.seat} DISSENT"] and third.state["your_move"]


def test_an_order_is_checked_when_it_fires(order):
    first, second, _ = order
    second.do("NEXT REDEEM 9")
    first.do("PASS")
    assert second.state["your_move"] and not second.moves and not second.member.orders


def test_next_does_not_answer_a_proposal(order):
    first, second, _ = order
    second.do("NEXT PASS")
    first.do(f"DEAL {second.seat} COOPERATE")
    assert "DECLINE" in second.state["choices"]


def test_if_fires_once_and_always_until_cancelled(order):
    first, second, third = order
    third.do("ALWAYS IF DEAL THEN DECLINE", f"IF DEAL FROM {first.seat} THEN ACCEPT DISSENT")
    first.do(f"DEAL {third.seat} COOPERATE")
    second.do(f"DEAL {third.seat} COOPERATE")
    assert third.moves == ["ACCEPT DISSENT", "DECLINE"] and len(third.member.orders) == 1
    third.do("CANCEL 1", "PASS")
    first.do(f"DEAL {third.seat} COOPERATE")
    assert third.state["your_move"]


def test_an_order_for_the_open_decision_fires_at_once(order):
    order[0].do("NEXT PASS")
    assert order[0].moves == ["PASS"]


@pytest.mark.parametrize(
    "typed",
    ["IF DEAL THEN ACCEPT", "IF REDEEM THEN PASS", "NEXT DECLINE", "NEXT SAY hi", "CANCEL 3"],
)
def test_an_order_that_could_never_work_is_refused(office, typed):
    party = office.party("plots", 3)
    assert party.others(party.mover)[0].reply(typed).kind == "error"


def test_a_translator_can_forward_in_advance(office):
    table = seats(office, "messenger", 3, "languages=none")
    translator = next(player for player in table if "translator" in player.seat)
    translator.do("NEXT FORWARD")
    table.mover.do("OFFER 2 Cheap.")
    assert table.mover is not translator and table.mover.state["view"]["offer"]["price"] == 2


def test_an_order_does_not_answer_an_offer_that_its_owner_has_not_seen(office):
    table = seats(office, "messenger", 2, "languages=none")
    (second,) = table.others(first := table.mover)
    before_the_offer = second.context
    first.do("OFFER 6 Take it.")
    second.do("NEXT ACCEPT", answering=before_the_offer)
    assert table.mover is second


def test_the_words_of_a_failed_order_stay_text(office):
    party = office.party("messenger")
    first = party.mover
    (second,) = party.others(first)
    assert "on the same line" in second.reply("NEXT OFFER 4\nGood wood")
    second.reply("NEXT OFFER 7 ask <@1> or <@999>")
    first.reply("OFFER 3 Hello.")
    assert "| NEXT OFFER 7 ask <@1> or <@999>" in second.last and party.mover is second
