"""Which addresses name the same person, and which deliveries are the same mail."""

import base64

import pytest
from sqlmodel import func, select

from pbem.config import check_settings
from pbem.mail.message import Delivery
from pbem.mail.parse.reader import read_mail
from pbem.store.counters import increment
from pbem.store.models import Person
from tests.support.office import RECEIVER
from tests.support.players import compose

SPELLINGS = ["annlee@gmail.com", "a.n.n.lee@gmail.com", "ann.lee@googlemail.com"]


def at(office, address):
    player = office.player("Ann")
    player.address = address
    return player


@pytest.mark.parametrize("invited", SPELLINGS)
def test_a_gmail_guest_joins_under_their_own_spelling(office, invited):
    host, ann = office.player("Bo"), at(office, "ann.lee@gmail.com")
    host.command(f"NEW plots WITH {invited} players=3")
    [invitation] = office.mailbox(invited)
    assert "You have a seat" in ann.reply("JOIN", invitation)
    assert "You have uninvited" in host.reply(f"UNINVITE {invited}")
    assert "taken back" in ann.last and len(office.mailbox(invited)) == 1


@pytest.mark.parametrize("other", SPELLINGS)
def test_mail_goes_to_the_spelling_that_they_first_proved(office, other):
    ann = at(office, "ann.lee@gmail.com")
    ann.command("NEW plots players=3")
    signed = {"Authentication-Results": f"{RECEIVER}; dmarc=pass header.from={other.split('@')[1]}"}
    at(office, other).write("GAMES", **signed)
    assert "You are at 1 table" in ann.last and not office.mailbox(other)


def test_dots_matter_elsewhere_and_a_plus_makes_another_player(office):
    guests = "annlee@players.test, ann.lee@players.test, ann@gmail.com, ann+2@gmail.com"
    office.player("Bo").command(f"NEW plots WITH {guests}")
    assert all(office.mailbox(address) for address in guests.split(", "))


def test_nobody_is_invited_twice_under_two_spellings(office):
    ann = at(office, "ann.lee@gmail.com")
    lobby = ann.command(f"NEW plots WITH {', '.join(SPELLINGS)}, b.o@gmail.com, bo@gmail.com")
    assert "at a table for 2" in lobby


def test_a_ban_and_the_lists_of_moderators_and_hosts_cover_every_spelling(open_office):
    office = open_office(moderators=("m.od@googlemail.com",), hosts=("c.y@gmail.com",))
    assert "is banned" in at(office, "mod@gmail.com").command("ADMIN BAN ann.lee@gmail.com")
    assert [at(office, address).write("HELP") for address in SPELLINGS] == [None] * 3
    assert "Your table is called" in at(office, "cy@gmail.com").command("NEW plots")


def test_two_people_of_release_1_with_one_mailbox_stay_two(office):
    with office.database.transaction() as session:
        session.add(Person(address="annlee@gmail.com", created=0, proved=True))
        twin = {"address": "ann.lee@gmail.com", "mailbox": "annlee@gmail.com"}
        session.add(Person(**twin, created=0, proved=True))
    one, two = at(office, "annlee@gmail.com"), at(office, "ann.lee@gmail.com")
    one.command(f"SET JSON on\nNEW plots WITH {two.address}")
    two.reply("SET JSON on\nJOIN")
    mover = one if one.state["your_move"] else two
    assert one.seat != two.seat and mover.reply("PASS").played
    at(office, "a.nnlee@gmail.com").write("HELP")
    with office.database.reading() as session:
        assert session.exec(select(func.count()).select_from(Person)).one() == 2


def test_moderators_and_hosts_may_have_international_domains(open_office):
    lists = {"moderators": "Mod@Bücher.test", "hosts": "@straße.test, bo@müller.test"}
    settings = check_settings(lists)
    office = open_office(moderators=settings.moderators, hosts=settings.hosts)
    assert "live tables" in at(office, "mod@xn--bcher-kva.test").command("ADMIN TABLES")
    for address in "ann@xn--strae-oqa.test", "bo@xn--mller-kva.test":
        assert "Your table is called" in at(office, address).command("NEW plots")
    assert at(office, "ann@strasse.test").command("NEW plots").kind == "error"


ONE_ID = {"Message-ID": "<always@players.test>"}


def test_different_mails_with_one_message_id_are_each_answered(office):
    party = office.party()
    ann = party.mover
    assert "How" in ann.write("HELP", **ONE_ID).headers["Subject"]
    assert "rules" in ann.write("RULES plots", **ONE_ID).headers["Subject"]
    assert ann.write("", "HELP", **ONE_ID) and ann.write("", "LIST", **ONE_ID)
    for day in "4", "5":
        assert ann.write("LIST", Date=f"{day} Jan 2027 09:00:00 +0000", **ONE_ID)
    ann.reply("STATUS", next(mail for mail in ann.mails if mail.kind == "turn"))
    for _ in range(2):  # as by a button, whose mail differs only in its reply address
        assert ann.write("STATUS", To=ann.last.reply_to, **ONE_ID)


def test_a_second_copy_is_ignored_by_any_route(office):
    ann, bo = office.party()
    raw = compose(ann.address, "SAY Grüße", ann.last)
    head, body = raw.split(b"\r\n\r\n", 1)
    copies = [
        raw,
        b"Received: by another.test\r\nDelivered-To: alias@games.test\r\n" + raw,
        raw.replace(b"\r\n", b"\n"),
        raw.replace(b"Subject: ", b"Subject: [club] "),
        raw + b"\r\n-- \r\nScanned by the club's gateway\r\n",
        head + b"\r\nContent-Transfer-Encoding: base64\r\n\r\n" + base64.encodebytes(body),
    ]
    office.deliver(raw)
    sent = office.sent
    for copy in copies:
        office.deliver(copy)
    assert office.sent == sent and "Grüße" in bo.last


def test_a_copy_of_a_mail_that_release_1_handled_is_ignored(office):
    raw = compose("ann@players.test", "HELP")
    with office.database.transaction() as session:
        fingerprint = read_mail(Delivery(raw, len(raw))).fingerprint
        increment(session, f"mail {fingerprint}", office.now, 60)
    office.deliver(raw)
    assert not office.sent
