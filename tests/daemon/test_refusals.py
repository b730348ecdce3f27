"""Only "no such mailbox" counts against a player. No other refusal or bounce costs a turn."""

import random
import re
from itertools import product

import pytest

from pbem.durations import DAY, HOUR
from pbem.health.parts import DELIVERY
from pbem.mail.refusals import is_no_such_mailbox
from pbem.referee.tables import deadlines
from pbem.store import queues
from tests.support.club import Club
from tests.support.office import SIGNED
from tests.support.players import compose
from tests.support.provider import bounce
from tests.support.sizes import sample, size

ABOUT_US = [
    "550 5.4.5 Daily user sending limit exceeded",
    "554 5.2.0 STOREDRV.Submission.Exception:OutboundSpamException; Failed; RefuseQuota",
    "550 5.1.90 You have reached your daily limit for message recipients",
    "550 5.2.251 Sender throttled due to continuous mailbox full errors",
    "550 5.2.253 Sender throttled due to continuous invalid license errors",
    "550 5.2.255 Sender throttled due to continuous invalid recipients errors",
    "550 5.1.8 Access denied, bad outbound sender",
    "550 5.4.6 Unusual sending activity detected",
    "550 Connections not accepted from servers without reverse DNS",
    "550 SPF check failed",
    "550 5.7.25 This IP address has no PTR record",
    "452 4.5.3 Sending quota exceeded",
    "554 Your account is disabled",
    "550 5.2.1 Mailbox full",
    "550 Mailbox unavailable: your IP is blacklisted",
    "550 Domain of sender does not exist",
    "550 A wording that nobody has thought of",
]


def table(office, names=("Ann", "Bo")):
    party = office.party("plots", 2, "deadline=1d grace=1h", names=names)
    return party.mover, party.others(party.mover)[0]


def missed(office):
    with office.database.reading() as session:
        return session.connection().exec_driver_sql("SELECT sum(missed) FROM members").scalar()


@pytest.mark.parametrize("reply", ABOUT_US)
def test_a_refusal_that_is_about_us_blames_no_mailbox(reply):
    assert not is_no_such_mailbox(reply)


@pytest.mark.parametrize(
    ("how", "reply"), sample(product(["after DATA", "as a bounce"], ABOUT_US), 2)
)
def test_a_refusal_that_is_about_us_costs_no_turn(open_provider, reply, how):
    office = open_provider()
    mover, partner = table(office)
    if how == "after DATA":
        office.relay.replies["DATA"] = reply
    else:
        office.bounce_with = reply
    heard, tried = len(partner.mails), len(office.relay.tried)
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    office.pass_time(2 * DAY, 4 * HOUR)
    assert reply[:40] in office.problems[DELIVERY] and len(partner.mails) == heard
    assert len(office.relay.tried) - tried < 50

    office.relay.replies.clear()
    office.bounce_with = None
    office.pass_time(DAY, 4 * HOUR)
    assert "offers you a deal" in partner.mails[heard] and partner.mails[heard].kind == "turn"
    assert not missed(office) and not office.problems
    assert any("out of reach" in mail for mail in office.player("Mod").mails)
    assert partner.reply("ACCEPT COOPERATE", partner.mails[heard]).played


@pytest.mark.slow
def test_the_whole_deadline_is_left_after_the_mail_gets_through(open_provider):
    office = open_provider()
    mover, partner = table(office)
    office.relay.replies["DATA"] = ABOUT_US[0]
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    office.pass_time(2 * HOUR)
    refusal = office.relay.replies.pop("DATA")
    assert office.player("Lucky").write("HELP")  # one mail is no sign that the site is well
    office.relay.replies["DATA"] = refusal
    office.pass_time(6 * DAY, 6 * HOUR)
    office.relay.replies.clear()
    office.pass_time(DAY + HOUR)
    assert not missed(office)
    office.pass_time(2 * HOUR)
    assert missed(office) == 1


@pytest.mark.slow
@pytest.mark.parametrize("how", ["refused", "bounced"])
def test_a_full_mailbox_holds_its_table_for_a_few_days_and_no_other(open_provider, how):
    office = open_provider(moderators=())
    mover, partner = table(office)
    idle, _ = table(office, ("Cy", "Di"))
    if how == "refused":
        office.relay.replies[partner.address] = "552 5.2.2 Mailbox full"
    else:
        office.bounce_with, office.bouncing = "552 5.2.2 Mailbox full", {partner.address}
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    office.pass_time(DAY + 4 * HOUR, 2 * HOUR)
    assert any("You missed your deadline" in mail for mail in idle.mails)
    office.pass_time(2 * DAY, 2 * HOUR)
    assert "deadline is put back" in mover.last
    office.pass_time(2 * DAY, 2 * HOUR)
    assert "turned down" in mover.reply("HISTORY")


def test_a_full_mailbox_cannot_stall_the_only_table_of_a_site(open_provider):
    office = open_provider(moderators=())
    mover, partner = table(office)
    office.bounce_with, office.bouncing = "552 5.2.2 Mailbox full", {partner.address}
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    office.pass_time(7 * DAY, size(12, 4) * HOUR)
    assert "turned down" in mover.reply("HISTORY")


@pytest.mark.slow
@pytest.mark.parametrize("how", ["refused", "bounced"])
def test_words_that_a_filter_refuses_do_not_keep_a_turn_away(open_provider, how):
    office = open_provider(send_per_day=450)
    mover, partner = table(office)
    office.relay.banned_word = b"viagra" if how == "refused" else None
    mover.reply("SET RECEIPTS off")
    for typed in ("SAY viagra", f"DEAL {partner.seat} COOPERATE"):
        mover.reply(typed)
    for _ in range(24):
        for mail in [mail for mail in partner.mails if "viagra" in mail]:
            partner.mails.remove(mail)
            office.deliver(bounce(mail, partner.address, "554 5.7.1 Content rejected"))
        office.advance(HOUR)
    assert "offers you a deal" in partner.last and not missed(office)


def test_a_bounce_does_not_tell_the_moderators_who_whispered(open_provider):
    office = open_provider()
    mover, partner = table(office)
    mover.reply(f"TELL {partner.seat} Psst")
    notice = f"Your message '{partner.last.message['Subject']}' could not be delivered."
    office.deliver(compose("mailer-daemon@games.test", notice, partner.last), envelope_from="")
    assert mover.name not in office.problems[DELIVERY]


def test_a_spammers_refused_address_stops_no_clock(open_provider):
    office = open_provider()
    table(office)
    office.relay.replies["spam@players.test"] = "421 4.7.0 Try again later"
    office.player("Spam").write("Cheap watches", **SIGNED)
    office.pass_time(DAY + 2 * HOUR)
    assert missed(office) == 1 and not office.problems


def test_news_in_a_bounced_mail_is_told_again(open_provider):
    office = open_provider()
    mover, partner = table(office)
    mover.reply("SAY Is anybody there?")
    office.deliver(bounce(partner.mails.pop(), partner.address, "552 5.2.2 Mailbox full"))
    assert "anybody" not in partner.last
    office.advance(60)
    assert "| Is anybody there?" in partner.last


def test_a_bounced_result_is_sent_again(open_provider):
    office = open_provider()
    party = office.party()
    party.play_out(lambda state: "PASS")
    office.deliver(bounce(party[0].mails.pop(), party[0].address, ABOUT_US[0]))
    office.advance(60)
    assert party[0].last.kind == "result"


@pytest.mark.slow
def test_a_tournament_outlasts_a_quota_that_bounces_each_of_its_mails(open_provider):
    office = open_provider()
    office.bounce_with, office.bouncing = ABOUT_US[0], {f"p{n}cup@players.test" for n in range(5)}
    club, rng = Club(office, 4, options="cards=1 heats=1 size=2 deadline=5d"), random.Random(1)
    office.pass_time(20 * HOUR)
    assert not any(guest.mails for guest in club.guests)
    office.bounce_with = None
    office.pass_time(13 * HOUR)
    assert [len(guest.bulletins("Invitation")) for guest in club.guests] == [1] * 4
    club.join().play_heats(rng)
    loser = next(guest for guest in club.guests if "cup-final" not in guest.tables)
    for subject, stage in (
        ("The heats are over", club.play_heats),
        ("The tournament", club.play_out),
    ):
        stage(rng)
        lost = loser.mails.pop()
        assert lost.headers["Subject"].startswith(subject)
        office.deliver(bounce(lost, loser.address, ABOUT_US[0]))
        assert not loser.bulletins(subject)
        office.pass_time(12 * HOUR)
        assert [mail.text.splitlines()[:-1] for mail in loser.bulletins(subject)] == [
            lost.text.splitlines()[:-1]
        ]


@pytest.mark.slow
def test_an_invitation_that_always_bounces_is_given_up(open_provider):
    office = open_provider()
    office.bounce_with, office.bouncing = "552 5.2.2 Mailbox full", {"p1cup@players.test"}
    Club(office, 4)
    office.pass_time(6 * DAY, 3 * HOUR)
    assert sum(to in office.bouncing for _, to, _ in office.accepted) == 10


def test_gmails_notice_in_prose_counts_and_an_auto_reply_or_a_delay_does_not(open_provider):
    office = open_provider()
    mover, _ = table(office)
    turn = mover.last

    def notice(sender, text):
        office.deliver(compose(sender, text, turn), envelope_from="")
        return office.problems

    assert not notice(mover.address, "I am on holiday.")
    assert not notice("mailer-daemon@games.test", "Delivery is delayed. We will keep trying.")
    limit = "You have reached a limit for sending mail. Your message was not sent."
    assert "reached a limit" in notice("mailer-daemon@games.test", limit)[DELIVERY]


def test_a_clock_set_back_during_a_refusal_costs_no_turn(open_provider):
    office = open_provider()
    mover, other = table(office)
    office.relay.replies["DATA"] = ABOUT_US[0]
    mover.reply(f"DEAL {other.seat} COOPERATE")
    with office.database.transaction() as session:  # as the timekeeper does
        deadlines.shift_all(session, office.now, office.now - 2 * DAY)
        queues.retry_now(session)
    office.now -= 2 * DAY
    office.pass_time(30 * HOUR, 2 * HOUR)
    assert not missed(office)


def test_a_bounce_from_where_mail_is_forwarded_sends_the_turn_again(open_provider):
    office = open_provider()
    mover, other = table(office)
    mover.reply(f"DEAL {other.seat} COOPERATE")
    lost = other.last
    office.deliver(bounce(lost, "home@elsewhere.test", "550 5.1.1 User unknown"))
    assert "forwarded" in office.problems[DELIVERY]
    office.pass_time(HOUR)
    assert other.last is not lost and other.last.kind == "turn"


@pytest.mark.parametrize("name", ["bo", "blockley", "no.spam", "policy"])
def test_an_address_is_no_part_of_the_cause(open_provider, name):
    office, address = open_provider(), f"{name}@players.test"
    office.relay.replies[address] = f"550 5.1.1 <{address}>: User unknown"
    office.player("Ann").command(f"NEW plots WITH {address}")
    assert "bounced" in office.player("Ann").last and not office.problems


def test_the_commitment_is_told_again_if_its_mail_bounces(open_provider):
    office = open_provider()
    ann, bo = office.player("Ann"), office.player("Bo")
    office.bounce_with, office.bouncing = "452 4.2.2 Mailbox full", {bo.address}
    ann.command(f"NEW plots WITH {bo.address}")
    office.bounce_with = None
    office.advance(HOUR)
    bo.reply("JOIN")
    assert ["luck later" in mail for mail in bo.mails] == [True, False]


def test_a_turn_mail_that_a_quota_kept_back_is_not_sent_twice(open_provider):
    office = open_provider()
    mover, partner = table(office)
    before = len(partner.mails)
    office.relay.replies["DATA"] = ABOUT_US[0]
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    office.pass_time(3 * DAY, 3 * HOUR)
    office.relay.replies.clear()
    office.pass_time(2 * HOUR)
    assert re.search(r"Reply by (Thu 7|Fri 8) Jan", partner.last.text)
    assert sum("offers you a deal" in mail for mail in partner.mails[before:]) == 1
