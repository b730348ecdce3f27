"""Mails that arrive faster than they are handled."""

import threading

import pytest

from pbem.mail.message import Delivery
from pbem.store import inbox
from tests.support.players import compose


def arrive(office, player, text):
    raw = compose(player.address, text, player.last)
    office.intake.accept(Delivery(raw, len(raw)))


@pytest.mark.parametrize("second", ["SAY two", "REDEEM 9"])
def test_each_is_answered_once_and_in_order_even_if_one_is_refused(office, second):
    party = office.party()
    mover = party.mover
    before = len(mover.mails)
    for text in ("SAY one", second, "SET NAME Zed\nPASS"):
        arrive(office, mover, text)
    office.run()
    first, middle, last = mover.mails[before:]
    assert "| one" in first and "| one" not in middle and "PASS" in last.played
    assert (middle.kind == "error") == (second == "REDEEM 9")
    assert party.mover is not mover


def test_mails_that_arrive_at_once_are_all_stored(office):
    mails = [compose(f"p{number}@players.test", "HELP") for number in range(24)]
    threads = [
        threading.Thread(target=office.intake.accept, args=[Delivery(raw, len(raw))])
        for raw in mails
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with office.database.reading() as session:
        waiting = inbox.waiting(session, 100)
        assert {inbox.load(session, item_id).raw for item_id, *_ in waiting} == set(mails)
