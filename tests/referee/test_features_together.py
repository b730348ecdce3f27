"""The five promises, where two features meet."""

import pytest

from pbem.durations import DAY, HOUR
from pbem.referee.tables import deadlines
from tests.support.direct import seats
from tests.support.office import RECEIVER, SIGNED
from tests.support.players import bounce, compose


@pytest.mark.parametrize(
    "mails",
    [
        [("AWAY 1d BOT", "BACK")],
        [("UNSUBSCRIBE", "BACK")],
        [("PAUSE",), ("AWAY 1d BOT",), ("BACK",), ("RESUME",)],
        [("PAUSE",), ("UNSUBSCRIBE",), ("BACK",), ("RESUME",)],
    ],
)
def test_leaving_and_coming_back_starts_no_new_clock(office, mails):
    host, other = table = seats(office)
    if table.mover is host:
        host.do("PASS")
    due = other.member.due
    office.advance(2 * DAY)
    for commands in mails:
        (host if commands[0] in ("PAUSE", "RESUME") else other).do(*commands)
    assert other.member.due == pytest.approx(due) and other.state["your_move"]


def test_a_game_waits_for_somebody_who_unsubscribes_only_as_long_as_for_an_absence(office):
    (ann,) = seats(office, "plots", 1, "bots=1")
    began = office.now
    while ann.state["status"] != "over" and office.now < began + 60 * DAY:
        ann.do("UNSUBSCRIBE")
        office.advance(6 * DAY)
        ann.do("BACK")
    assert ann.state["status"] == "over" and office.now - began <= deadlines.MAX_ABSENCE + 6 * DAY


def test_substitutes_get_time_only_while_the_hosts_allowance_lasts(office):
    table = seats(office)
    mover, first_due = table.mover, table.mover.member.due
    for number in range(7):
        office.advance(2.5 * DAY if number < 6 else 0)
        office.referee.administer(f"ADMIN REPLACE {table.name} {mover.seat} sub{number}@x.test")
        office.run()
    with office.referee.transaction() as tx:
        due = tx.table_named(table.name).seat_holder(mover.seat).due
    assert due == pytest.approx(first_due + deadlines.HOST_DELAY)


@pytest.mark.parametrize("command", ["TELL {}\nOur secret", "MUTE {}"])
def test_words_for_a_player_do_not_reach_their_substitute(office, command):
    table = seats(office, "plots", 3)
    ann, bo, _ = table
    before = ann.context
    office.referee.administer(f"ADMIN REPLACE {table.name} {bo.seat} sub@players.test")
    assert ann.is_refused(command.format(bo.seat), answering=before)
    ann.do(command.format(bo.seat))


def test_nor_do_words_that_were_being_translated(office):
    party = office.party("messenger", 4, "languages=mild")
    writer, hearer = party.at("freedonian-translator"), party.at("pottsylvanian-translator")
    office.translating = False
    writer.reply("ASIDE aaa aaa")
    office.referee.administer(f"ADMIN REPLACE {party.name} {hearer.seat} sub@players.test")
    office.translating = True
    office.advance(HOUR)
    assert "could no longer be delivered" in writer.last
    assert not any("translated:" in mail for mail in office.mailbox("sub@players.test"))


def test_a_late_undo_takes_back_no_later_move(office):
    first, second = seats(office).in_turn_order
    first.do(f"DEAL {second.seat} COOPERATE")
    receipt = first.context
    second.do("DECLINE")
    while not first.state["your_move"]:
        second.do("PASS")
    turn = first.context
    first.do(f"DEAL {second.seat} DISSENT")
    assert first.is_refused("UNDO", answering=receipt)
    first.do("UNDO", "PASS", answering=turn)
    assert first.moves[-1] == "PASS"


def test_a_late_undo_lends_no_move_to_a_later_round(office):
    ann, bo, cy = seats(office, "plots", 3, "pace=together")
    bo.do(f"DEAL {ann.seat} COOPERATE")
    ann.do("PASS")
    cy.do("PASS")
    second_round = ann.context
    ann.do("DECLINE", "PASS")
    bo.do("PASS")
    cy.do(f"DEAL {ann.seat} DISSENT")
    ann.do("PASS")
    assert ann.is_refused("UNDO", "ACCEPT COOPERATE", answering=second_round)


def test_resuming_fires_no_order_that_was_left_for_later(office):
    host, other = table = seats(office)
    if table.mover is host:
        host.do("PASS")
    other.do(f"DEAL {host.seat} COOPERATE")
    earlier = other.context
    host.do("DECLINE")
    while not other.state["your_move"]:
        host.do(f"DEAL {other.seat} COOPERATE")
    other.do("IF DEAL THEN DECLINE", "NEXT PASS", answering=earlier)
    moves = other.moves
    host.do("PAUSE", "RESUME")
    assert other.moves == moves and other.state["your_move"]


def test_nor_one_for_the_next_round(office):
    host, other = seats(office, "plots", 2, "pace=together")
    host.do("PASS")
    host.do(f"NEXT DEAL {other.seat} DISSENT")
    host.do("UNDO")
    host.do("PAUSE", "RESUME")
    assert host.state["your_move"] and len(host.member.orders) == 1


def test_a_forwarded_token_from_a_forged_address_must_be_confirmed(office):
    mover = office.party().mover
    failed = {"Authentication-Results": f"{RECEIVER}; dmarc=fail header.from=players.test"}
    turn, asked = mover.last, mover.reply("maybe a pass")
    assert mover.reply("1", asked, **failed).kind == "confirm"
    assert mover.reply("PASS", turn, **failed).kind == "confirm" and mover.state["your_move"]
    assert mover.reply("yes", **failed).played


def test_a_faked_bounce_of_a_forwarded_mail_stops_no_mail(office):
    host, guest = office.party()
    for mail in guest.mails[-2:]:
        office.deliver(bounce(mail.id, guest.address))
    assert sum("tests your address" in mail for mail in guest.mails) == 1
    host.reply("SAY still there?")
    office.advance(HOUR)
    assert "still there?" in guest.last and "bounces" not in host.last


def test_an_opponent_who_replies_to_all_never_becomes_a_second_address(office):
    party = office.party()
    mover, (opponent,) = party.mover, party.others(party.mover)
    turn = mover.last
    answer = opponent.send(compose(opponent.address, "PASS", turn))
    assert "was sent to another address" in answer and mover.last is turn


def test_an_order_fills_no_other_part_of_a_sheet_than_the_one_that_it_fits(office):
    ann, bo, cy = seats(office, "plots", 3, "pace=together")
    ann.do(f"ALWAYS IF DEAL THEN ACCEPT DISSENT FROM {bo.seat}", "PASS")
    for proposer in (bo, cy):
        proposer.do(f"DEAL {ann.seat} COOPERATE")
    assert ann.moves == ["PASS", f"ACCEPT DISSENT FROM {bo.seat}"] and ann.state["your_move"]


def test_a_sealed_move_that_one_mail_repeats_is_sealed_once(office):
    ann, _ = seats(office, "plots", 2, "pace=together")
    ann.do("PASS", "PASS")
    assert ann.moves == ["PASS"]


def test_a_message_for_an_unknown_table_is_shown_as_not_sent(office):
    ann, _ = office.party(names=("Ann", "Bo"))
    office.party(names=("Ann", "Cy"))
    assert ann.write("SAY apples", **SIGNED).is_question
    assert "went to nobody:\n| SAY\n| apples" in ann.reply("1")
