"""Deadlines are shown at the offset of somebody's last mail, until they choose a zone."""

import pytest

from pbem.mail.message import Delivery
from pbem.mail.parse.reader import read_mail
from tests.support.players import compose

IN_DELHI = "Mon, 4 Jan 2027 14:30:00 +0530"


def test_a_deadline_follows_the_last_mail_until_a_zone_is_set(office):
    mover = office.party(options="deadline=1d").mover
    assert "14:30 UTC+05:30" in mover.reply("STATUS", Date=IN_DELHI)
    assert "14:30 UTC+05:30" in mover.reply("STATUS")
    assert "04:00 UTC-05:00" in mover.reply("STATUS", Date="Mon, 4 Jan 2027 04:00:00 -0500")
    mover.reply("SET TIMEZONE UTC")
    assert "09:00 UTC" in mover.reply("STATUS", Date=IN_DELHI)


def test_an_unproved_mail_changes_nobodys_zone(office):
    mover = office.party(options="deadline=1d").mover
    turn = mover.last
    mover.write("HELP", Date=IN_DELHI)
    assert "09:00 UTC" in mover.reply("STATUS", turn)


@pytest.mark.parametrize("date", ["soon", "4 Jan 2027 09:00 -0000", "4 Jan 2027 09:00 +9999", ""])
def test_a_date_that_tells_no_offset_gives_none(date):
    raw = compose("ann@players.test", "HELP", headers={"Date": date})
    assert read_mail(Delivery(raw, len(raw))).timezone is None
