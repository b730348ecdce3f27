"""Mail mentions a command at the moment when it would help, and at no other."""

import random

import pytest

from pbem.durations import DAY, HOUR
from tests.support.buttons import commands_on, tap
from tests.support.gallery import eager, haggler

ORDERS = ("IF ", "NEXT ")


def offered(mail, verbs):
    return [command for command in commands_on(mail) if command.startswith(verbs)]


def in_turn_order(party):
    return [party.at(seat) for seat in party[0].state["view"]["order"]]


@pytest.fixture
def order(office):
    return in_turn_order(office.party("plots", 3))


@pytest.mark.parametrize("answer", ["ACCEPT COOPERATE", "ACCEPT DISSENT", "DECLINE"])
def test_a_tapped_order_answers_the_next_offer(order, answer):
    first, second, _ = order
    first.reply("PASS")
    tap(first, f"IF DEAL THEN {answer}")
    second.reply(f"DEAL {first.seat} COOPERATE")
    assert f"Your standing order was carried out: {answer}" in first.reply("HISTORY")


def test_tapped_orders_cash_in_a_deal_with_no_wait(order):
    first, second, third = order
    first.reply(f"DEAL {second.seat} COOPERATE")
    second.reply("ACCEPT COOPERATE")
    second.reply("PASS")
    tap(second, "IF REDEEM THEN ACCEPT")
    third.reply(f"DEAL {second.seat} COOPERATE")
    second.reply("DECLINE")
    tap(first, "REDEEM 1")
    assert first.state["view"]["scores"][first.seat] == 1


def test_a_tapped_order_plays_the_next_turn(order):
    first, second, third = order
    first.reply(f"DEAL {second.seat} COOPERATE")
    second.reply("ACCEPT COOPERATE")
    second.reply("PASS")
    tap(second, "NEXT REDEEM 1")
    third.reply(f"DEAL {first.seat} COOPERATE")
    first.reply("ACCEPT COOPERATE")
    first.reply("PASS")
    assert "wants to cash in deal 1" in first.last


def test_an_order_can_be_tapped_after_the_game_has_moved_on(order):
    first, second, third = order
    offer = first.reply("PASS")
    second.reply(f"DEAL {third.seat} COOPERATE")
    assert "Your standing order is noted" in tap(first, "IF DEAL THEN DECLINE", offer)


def test_a_translator_can_forward_in_advance(office):
    party = office.party("messenger", 3, "languages=mild")
    party.mover.reply("OFFER 3 We need your wood.")
    translator = party.mover
    translator.reply("FORWARD")
    assert [player for player in party if offered(player.last, ORDERS)] == [translator]
    tap(translator, "NEXT FORWARD")
    countering = party.mover
    countering.reply("OFFER 4 It is worth more.")
    assert party.mover not in (translator, countering)


def test_orders_are_offered_only_as_a_wait_begins(office):
    party = office.party("plots", 3, "cards=3")
    seen = {player: len(player.mails) for player in party}
    party.play_out(eager(random.Random(1)))
    mails = [mail for player in party for mail in player.mails[seen[player] :]]
    offering = [mail for mail in mails if offered(mail, ORDERS)]
    assert offering
    assert all(mail.kind == "update" and mail.answers for mail in offering)
    assert not any(offered(mail, ("AWAY", "RESUME", "MUTE")) for mail in mails)


def test_orders_are_not_offered_to_one_who_has_some_or_asks_something_else(order):
    first, second, _ = order
    assert not offered(second.reply("STATUS"), ORDERS)
    first.reply("IF REDEEM THEN DECLINE")
    assert not offered(first.reply("PASS"), ORDERS)


def test_orders_are_not_offered_where_only_bots_would_wait(office):
    office.translating = False
    hosts = [office.player(f"Host{number}") for number in range(6)]
    starts = [host.command("SET JSON on\nNEW messenger bots=3 languages=mild") for host in hosts]
    assert any(m.kind == "update" and m.state["seat"].endswith("translator") for m in starts)
    assert not any(offered(mail, ORDERS) for mail in starts)


def test_a_reminder_offers_away_which_moves_the_deadline(office, order):
    first = order[0]
    assert not offered(first.last, "AWAY")
    office.advance(60 * HOUR)
    assert first.last.kind == "reminder"
    tap(first, "AWAY 3d")
    office.advance(2 * DAY)
    assert first.reply("STATUS").state["your_move"]


def test_a_reminder_offers_no_absence_that_is_used_up(office, order):
    first = order[0]
    first.reply("AWAY 21d")
    office.advance(21 * DAY + 60 * HOUR)
    assert first.last.kind == "reminder"
    assert not offered(first.last, "AWAY")


def test_a_pause_offers_resume_to_the_host_alone(office):
    host, guest = party = office.party()
    host.reply("PAUSE")
    assert not offered(guest.reply("STATUS"), "RESUME")
    assert not offered(tap(host, "RESUME"), "RESUME")
    office.admin(f"PAUSE {party.name}")
    assert "The game is paused." in host.reply("STATUS")
    assert not offered(host.last, "RESUME")


@pytest.mark.parametrize(("messages", "floods"), [(4, False), (5, True)])
def test_a_flood_offers_mute(order, messages, floods):
    first, second, third = order
    first.reply("\n".join(f"SAY Message {number}" for number in range(messages)))
    first.reply("PASS")
    mutes = {command for mail in second.mails for command in offered(mail, "MUTE")}
    assert mutes == ({f"MUTE {first.seat}"} if floods else set())
    assert not any(offered(mail, "MUTE") for mail in first.mails)
    assert not offered(third.reply("HISTORY"), "MUTE")


def test_a_tapped_mute_ends_the_flood(order):
    first, second, _ = order
    first.reply("\n".join(f"SAY Message {number}" for number in range(5)))
    tap(second, f"MUTE {first.seat}")
    first.reply("SAY One more")
    assert "One more" not in second.reply("STATUS")


@pytest.mark.parametrize(
    ("count", "told", "ends"),
    [(2, "Right or wrong, it ends the talks", True), (4, "puts you out.\n", False)],
)
def test_an_accusation_says_what_it_would_end(office, count, told, ends):
    party = office.party("messenger", count, "languages=mild")
    accuser = party.mover
    assert told in accuser.last
    tap(accuser, offered(accuser.last, "ACCUSE")[0])
    assert (accuser.state["status"] == "over") == ends


def test_an_accusation_names_whose_removal_would_end_the_talks(office):
    party = office.party("messenger", 3, "languages=mild")
    delegates = party[0].state["view"]["delegates"]
    countries = [delegate["country"] for delegate in delegates]
    (alone,) = (d["seat"] for d in delegates if countries.count(d["country"]) == 1)
    assert "Without you, the talks end" in party.at(alone).last
    for other in party.others(party.at(alone)):
        assert f"Without {party.at(alone).name}" in other.last


def test_the_warning_comes_only_with_the_buttons_that_accuse(office):
    party = office.party("messenger", 3, "languages=mild")
    party.play_out(haggler(2))
    mails = [mail for player in party for mail in player.mails]
    found = {(bool(offered(mail, "ACCUSE")), "puts you out" in mail) for mail in mails}
    assert found == {(True, True), (False, False)}
