import logging
import smtplib
import socket
import sqlite3
import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy.exc import OperationalError

from pbem.daemon import daemon, timekeeper, translator
from pbem.daemon.daemon import Daemon
from pbem.daemon.monitor.liveness import Liveness
from pbem.daemon.receive import intake, processor
from pbem.errors import OperatorError
from pbem.games.plots import Plots
from pbem.kit import Facilities
from pbem.kit.registry import installed_games
from pbem.mail.message import Delivery
from pbem.mail.transport import listener
from pbem.referee.tokens import TOKEN
from pbem.store import database
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import TranslationError
from tests.support.faulty_game import Faulty
from tests.support.live import ThreadedSite
from tests.support.office import garble
from tests.support.players import SERVER, compose
from tests.support.servers import HOST, wait_until


def refusal_of(site, raw):
    with pytest.raises(smtplib.SMTPDataError) as refused:
        site.deliver(raw)
    return refused.value.smtp_code


@pytest.mark.sqlite
def test_a_locked_database_gets_451_and_loses_nothing(open_site, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_MS", 50)
    site = open_site()
    raw = compose("ann@players.test", "HELP")
    with closing(sqlite3.connect(site.daemon.referee.database.url.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert refusal_of(site, raw) == 451
    assert site.player("Ann").send(raw)
    assert site.rows("SELECT stage FROM inbox") == [("done",)]

    site.stop()
    with closing(sqlite3.connect(site.daemon.referee.database.url.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(OperatorError, match="database is locked"):
            site.start()


@pytest.mark.sqlite
def test_a_full_disk_gets_451_and_the_mail_in_hand_waits(site, monkeypatch):
    def limit_pages(pages):
        for durable in (True, False):  # each has its own connections, and the limit is theirs
            with site.daemon.referee.database.transaction(durable=durable) as session:
                session.connection().exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    read = processor.read_mail
    monkeypatch.setattr(processor, "read_mail", lambda mail: limit_pages(1) or read(mail))
    site.deliver(compose("ann@players.test", "RULES plots"))
    assert "disk is full" in site.wait(lambda: site.troubles.get("intake"))
    assert refusal_of(site, compose("bo@players.test", "HELP\n" + "padding\n" * 9000)) == 451
    monkeypatch.setattr(processor, "read_mail", lambda mail: limit_pages(100_000) or read(mail))
    site.wait(lambda: site.mailbox("ann@players.test") and not site.troubles)
    assert site.rows("SELECT stage FROM inbox") == [("done",)]


def test_a_game_that_raises_stops_one_mail_and_leaks_nothing(open_site, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "pbem")
    monkeypatch.setitem(installed_games(), "faulty", Faulty())
    site = open_site()
    party = site.party("faulty")
    turn = party[0].reply("SAY secret words")
    for _ in range(2):
        assert "The server failed on it" in party[0].reply("SAY broken secret words", turn)
    assert party[0].reply("SAY all is well", turn).kind != "error"
    site.wait(lambda: site.rows("SELECT DISTINCT stage FROM outbox") == [("done",)])
    [alert] = site.mailbox("mod@players.test")
    assert "ValueError" in alert and "secret words" not in alert
    assert "is set aside" in caplog.text and "secret words" not in caplog.text
    assert not TOKEN.search(caplog.text)


def test_a_table_that_fails_at_its_deadline_holds_up_no_other(open_office):
    class Stuck(Plots):
        name = "stuck"

        def play(self, *_):
            raise ValueError

    office = open_office(games={"stuck": Stuck(), "plots": Plots()})
    office.party("stuck", 2, "deadline=1h", names=("Cy", "Di"))
    late = office.party("plots", 2, "deadline=1h").mover
    office.advance(7200)
    assert any("You missed your deadline" in mail for mail in late.mails)
    assert "cannot go on" in office.player("Mod").last


def test_a_mail_on_which_the_reader_raises_is_answered(office, monkeypatch):
    read = processor.read_mail
    monkeypatch.setattr(processor, "read_mail", lambda d: 1 / 0 if b"HELP" in d.raw else read(d))
    assert "The server failed on it" in office.player("Ann").write("HELP")


def test_large_mail_is_parsed_one_at_a_time_and_holds_up_only_its_sender(office, monkeypatch):
    read, parsing, may_finish = processor.read_mail, [], threading.Event()

    def slow_if_large(delivery):
        if delivery.size > intake._LARGE_BYTES:
            parsing.append(delivery)
            may_finish.wait(30)
        return read(delivery)

    monkeypatch.setattr(intake, "_LARGE_BYTES", 5000)
    monkeypatch.setattr(processor, "read_mail", slow_if_large)
    ann, bo, cy = map(office.player, ("Ann", "Bo", "Cy"))
    for player in ann, bo:
        office.deliver(compose(player.address, "RULES plots" + "\n" * 5000))
    office.deliver(compose(ann.address, "NEW plots"))
    wait_until(lambda: parsing)
    assert cy.write("HELP") and not ann.mails and len(parsing) == 1
    may_finish.set()
    wait_until(lambda: office.run() or (len(ann.mails) == 2 and bo.mails))
    assert ann.last.kind == "confirm"


def test_a_database_error_in_the_background_is_raised_and_the_mail_waits(office, monkeypatch):
    def down(*_):
        raise OperationalError(None, None, Exception("it is down"))

    monkeypatch.setattr(intake, "_LARGE_BYTES", 0)
    ann = office.player("Ann")
    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr(office.referee, "handle_mail", down)
        office.accept(compose(ann.address, "HELP"))
        wait_until(office.run)
    assert [mail.kind for mail in wait_until(lambda: office.run() or ann.mails)] == ["info"]


def test_a_mail_that_the_database_always_fails_on_holds_up_no_other(office, monkeypatch):
    handle = office.referee.handle_mail

    def fussy(item_id, mail, proof):
        if mail.sender == "ann@players.test":
            raise OperationalError(None, None, Exception("too big"))
        return handle(item_id, mail, proof)

    monkeypatch.setattr(office.referee, "handle_mail", fussy)
    for sender in ("ann@players.test", "bo@players.test"):
        raw = compose(sender, "HELP")
        office.intake.accept(Delivery(raw, len(raw), "odd\0sender"))
    for _ in range(2):
        with pytest.raises(OperationalError):
            office.intake.step()
    monkeypatch.undo()
    office.run()
    assert office.player("Bo").mails and office.player("Ann").mails
    with office.database.reading() as session:
        order = session.connection().exec_driver_sql("SELECT recipient FROM outbox ORDER BY id")
        assert order.scalars().all() == ["bo@players.test", "ann@players.test"]


def test_a_failing_translation_waits_and_delays_no_other_mail(site, monkeypatch):
    mended, tries = threading.Event(), []

    def translate(process, requests):
        tries.append(requests)
        if not mended.is_set():
            return [TranslationError("the model is missing")] * len(requests)
        return [garble(request.text, request.path) for request in requests]

    monkeypatch.setattr(TranslatorProcess, "translate", translate)
    monkeypatch.setattr(translator, "backoff", lambda *_: 0.01)
    referee = site.daemon.referee
    referee.site = replace(referee.site, facilities=Facilities(lambda: ("de", "fr", "zh")))
    party = site.party("messenger", 3)
    speaker = party.mover
    speaker.reply("OFFER 3 secret words")
    site.wait(lambda: len(tries) >= 2)
    assert site.player("Di").write("HELP") and not party.mover
    assert not any("secret words" in mail for each in party.others(speaker) for mail in each.mails)
    mended.set()
    site.wait(lambda: party.mover)
    assert garble("secret words", tries[0][0].path)[-1] in party.mover.last


@pytest.mark.sqlite
def test_a_second_daemon_on_one_sqlite_folder_is_refused(site):
    with pytest.raises(OperatorError, match=r"already running .* PostgreSQL"):
        Daemon(site.loaded_settings).__enter__()
    assert site.player("Ann").write("HELP")


def test_the_listener_opens_only_after_the_first_attempt_at_the_inbox(tmp_path, new_database_url):
    with socket.create_server((HOST, 0)) as imap:
        imap_url = f"imap://{SERVER.replace('@', '%40')}@{HOST}:{imap.getsockname()[1]}"
        site = ThreadedSite(
            tmp_path, database_url=new_database_url(), imap_url=imap_url, imap_password="secret"
        )
        starting = threading.Thread(target=site.__enter__)
        starting.start()
        imap.settimeout(20)
        with imap.accept()[0]:
            starting.join(0.2)
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection((HOST, site.port))
    starting.join()
    try:
        assert site.player("Ann").write("HELP")
        assert "inbox" in site.troubles
    finally:
        site.__exit__()


def test_moderators_hear_of_each_lasting_trouble_once(site, monkeypatch):
    site.relay.hanging.add("ann@players.test")
    site.deliver(compose("ann@players.test", "HELP"))
    site.wait(lambda: site.relay.tried)
    site.daemon.health.report("inbox", "it does not answer")
    to_moderators = "SELECT count(*) FROM outbox WHERE recipient = 'mod@players.test'"
    site.daemon.alert_if_stuck()
    assert site.rows(to_moderators) == [(0,)]
    monkeypatch.setattr(daemon, "STUCK_AFTER", 0)
    for _ in range(3):
        site.daemon.alert_if_stuck()
    assert site.rows(to_moderators) == [(2,)]
    site.wait(lambda: len(site.mailbox("mod@players.test")) == 2)
    stuck, down = site.mailbox("mod@players.test")
    assert "waited in the outbox" in stuck and "it does not answer" in down
    site.relay.hanging.clear()


def test_pruning_runs_soon_after_the_start(open_site, monkeypatch):
    monkeypatch.setattr(daemon, "_FIRST_PRUNING_DELAY", 0.1)
    site = open_site()
    site.player("Ann").write("HELP")
    with site.daemon.referee.database.transaction() as session:
        session.connection().exec_driver_sql("UPDATE inbox SET arrived = 1")
    site.stop()
    site.start()
    site.wait(lambda: not site.rows("SELECT id FROM inbox"))


def test_a_start_stops_the_tables_of_a_missing_game_and_a_later_one_goes_on(site, monkeypatch):
    mover = site.party().mover
    site.stop()
    with monkeypatch.context() as patch:
        patch.delitem(installed_games(), "plots")
        site.start()
        assert site.wait(lambda: not site.rows("SELECT id FROM members WHERE alarm IS NOT NULL"))
        assert "is not installed" in mover.command("GAMES")
        site.stop()
    site.start()
    assert site.wait(lambda: "installed again" in mover.last)
    assert mover.reply("PASS").played


@pytest.mark.slow
def test_while_the_listener_refuses_mail_clocks_stop_and_health_says_so(open_site, monkeypatch):
    site = open_site()
    site.party()
    [(due,)] = site.rows("SELECT max(due) FROM members")
    monkeypatch.setattr(listener, "MAX_CONNECTIONS", 1)
    with smtplib.SMTP(HOST, site.port, "players.test") as busy:
        busy.ehlo()
        busy.mail("ann@players.test")
        with pytest.raises(smtplib.SMTPConnectError):
            site.deliver(compose("bo@players.test", "HELP"))
        assert "refuses mail" in Liveness(site.daemon).problems()["listener"]
        time.sleep(timekeeper._MAX_TICK_GAP + 1)
    site.wait(lambda: not site.troubles)
    site.wait(lambda: site.rows("SELECT max(due) FROM members")[0][0] > due + 3)
