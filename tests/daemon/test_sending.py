import time
from contextlib import contextmanager

from pbem.cli.status import site_status
from pbem.daemon.monitor.liveness import Liveness
from pbem.daemon.send.sender import relay_is_down
from pbem.health.parts import BUDGET, DELIVERY, RELAY
from pbem.mail.transport import relay
from pbem.store import outbox
from pbem.store.database import Database
from pbem.store.models import OutboxItem

ANN, BO = "ann@players.test", "bo@players.test"


def post(site, *mails, age=0):
    """Each is a recipient and a subject, and perhaps a lane and a priority."""

    def item(recipient, subject, lane=None, priority=1):
        raw = f"Subject: {subject}\r\n\r\nHello\r\n".encode()
        times = {"created": time.time() - age, "not_before": 0}
        fixed = {"kind": "update", "person_id": 99, "priority": priority, "raw": raw}
        return OutboxItem(lane=lane or recipient, recipient=recipient, **times, **fixed)

    with site.daemon.referee.database.transaction() as session:
        session.add_all([item(*mail) for mail in mails])


def subjects(site, address):
    return [mail.headers["Subject"] for mail in site.mailbox(address)]


def is_down(site):
    with site.daemon.referee.database.reading() as session:
        return relay_is_down(session)


def let_time_pass(site, seconds):
    with site.daemon.referee.database.transaction() as session:
        session.connection().exec_driver_sql(f"UPDATE outbox SET sent = sent - {seconds}")


def test_mail_waits_for_a_relay_that_is_down_and_keeps_its_order(site):
    site.relay.stop()
    post(site, (ANN, "1"), (BO, "x"), (ANN, "2"), (ANN, "3", None, 0))
    site.wait(lambda: RELAY in site.troubles)
    assert is_down(site)
    site.relay.start()
    site.wait(lambda: len(site.relay.mails) == 4 and not site.troubles)
    assert subjects(site, ANN) == ["1", "2", "3"]
    assert not is_down(site)


def test_no_mail_goes_out_before_what_it_tells_of_is_on_disk(site, monkeypatch):
    """A move does not wait for the disk, so the claim on its mail must."""
    transaction, claim, waits = Database.transaction, outbox.claim, []

    @contextmanager
    def marked(database, *, durable=True):
        with transaction(database, durable=durable) as session:
            session.info["durable"] = durable
            yield session

    def watched(session, locks, mails, now):
        waits.extend(session.info.get("durable", True) for _ in mails)
        claim(session, locks, mails, now)

    monkeypatch.setattr(Database, "transaction", marked)
    monkeypatch.setattr(outbox, "claim", watched)
    post(site, (ANN, "1"), (BO, "2"))
    site.wait(lambda: len(site.relay.mails) == 2)
    assert waits == [True, True]


def test_a_slow_recipient_with_many_tables_holds_up_nobody_else(site):
    site.relay.hanging.add(ANN)
    post(site, *[(ANN, str(n), f"table {n}") for n in range(30)], (BO, "1"), (BO, "2"))
    site.wait(lambda: subjects(site, BO) == ["1", "2"])
    assert not site.mailbox(ANN)
    site.relay.hanging.clear()
    site.wait(lambda: len(site.mailbox(ANN)) == 30)


def test_a_relay_that_hangs_on_one_recipient_is_not_down(site, monkeypatch):
    monkeypatch.setattr(relay, "TIMEOUT_SECONDS", 0.15)
    site.relay.hanging.add(ANN)
    post(site, (ANN, "1"))
    site.wait(lambda: site.relay.tried.count(ANN) >= 2)
    assert not is_down(site)
    site.relay.hanging.clear()
    site.wait(lambda: site.mailbox(ANN))


def test_a_4xx_holds_back_that_recipient_only_and_in_order(site):
    site.relay.replies[ANN] = "450 4.2.0 Greylisted"
    post(site, (ANN, "1"), (ANN, "2", None, 0), (BO, "x"))
    site.wait(lambda: site.mailbox(BO) and site.relay.tried.count(ANN) >= 2)
    assert not site.mailbox(ANN) and not site.troubles
    site.relay.replies.clear()
    site.wait(lambda: len(site.mailbox(ANN)) == 2)
    assert subjects(site, ANN) == ["1", "2"]


def test_a_mail_put_off_for_five_days_is_given_up(site):
    site.relay.replies[ANN] = "450 4.2.2 Mailbox full"
    post(site, (ANN, "1"), age=5.1 * 86400)
    site.wait(lambda: site.rows("SELECT stage, sent, raw FROM outbox") == [("done", None, None)])


def test_a_dead_mailbox_is_not_tried_again_but_suspended(site):
    site.relay.replies[BO] = "550 5.1.1 No such user"
    ann = site.player("Ann")
    ann.command(f"NEW plots WITH {BO}")
    site.wait(lambda: any("bounced" in mail for mail in ann.mails))
    site.wait(lambda: site.rows("SELECT DISTINCT stage FROM outbox") == [("done",)])
    assert site.relay.tried.count(BO) == 1
    assert site.rows(f"SELECT bouncing FROM people WHERE address = '{BO}'") == [(True,)]


def test_another_refusal_fails_the_health_check_until_the_mail_is_through(site):
    liveness = Liveness(site.daemon)
    site.relay.replies[BO] = "554 5.7.1 Spam"
    site.player("Ann").command(f"NEW plots WITH {BO}")
    assert "554 5.7.1 Spam" in site.wait(lambda: liveness.problems().get(DELIVERY))
    assert "554 5.7.1 Spam" in site_status(site.daemon.settings).problems[DELIVERY]
    site.relay.replies.clear()
    site.wait(lambda: site.mailbox(BO) and not liveness.problems())


def test_the_budget_goes_first_to_mail_that_needs_a_move(open_site):
    site = open_site(send_per_minute=3)
    news = [(f"watcher{n}@players.test", "news") for n in range(4)]
    post(site, *news, (ANN, "news"), (ANN, "turn", None, 0), (BO, "turn", None, 0))
    site.wait(lambda: len(site.relay.mails) == 3)
    time.sleep(0.2)
    assert len(site.relay.mails) == 3
    assert (subjects(site, ANN), subjects(site, BO)) == (["news", "turn"], ["turn"])
    let_time_pass(site, 61)
    site.wait(lambda: len(site.relay.mails) == 6)


def test_the_days_budget_outlasts_a_restart_and_is_not_spent_on_failures(open_site):
    site = open_site(send_per_day=2)
    site.relay.replies[ANN] = "550 5.7.1 No"
    post(site, (ANN, "0"), (BO, "1"), (BO, "2"), (BO, "3"))
    site.wait(lambda: len(site.relay.mails) == 2)
    site.stop()
    site.start()
    site.wait(lambda: BUDGET in site.troubles)
    assert subjects(site, BO) == ["1", "2"]
    let_time_pass(site, 86401)
    site.wait(lambda: len(site.relay.mails) == 3 and not site.troubles)


def test_a_clock_set_back_does_not_use_up_the_budget(open_site):
    site = open_site(send_per_minute=1)
    post(site, (BO, "1"), (BO, "2"))
    site.wait(lambda: site.rows("SELECT id FROM outbox WHERE stage = 'done'"))
    let_time_pass(site, -3600)
    site.wait(lambda: len(site.relay.mails) == 2)
