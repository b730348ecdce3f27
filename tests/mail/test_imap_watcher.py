"""What needs no Dovecot: finding the cursor again, and servers that misbehave."""

import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from pbem.mail.transport import imap, imap_folder
from pbem.mail.transport.endpoint import Account, Endpoint
from pbem.mail.transport.imap_cursor import DAY, MAX_FINGERPRINTS, Cursor
from pbem.mail.transport.imap_folder import MailSummary
from tests.support.inbox import Watching
from tests.support.servers import HOST, wait_until

BEGAN = 1_800_000_000  # 15 January 2027


def mail(uid, arrived, name="", date="Fri, 15 Jan 2027 08:00:00 +0000"):
    return MailSummary(uid, 10, arrived, f"Date: {date}\r\nSubject: {name or uid}\r\n\r\n".encode())


def test_old_and_new_mail_of_one_second_are_told_apart():
    cursor = Cursor.first("box", 1, [mail(7, BEGAN, "old")], BEGAN + 0.5).renumbered(
        2, 3, BEGAN + 9
    )
    assert not cursor.wants(mail(1, BEGAN - 1))
    assert not cursor.wants(mail(2, BEGAN, "old"))
    assert cursor.wants(mail(3, BEGAN, "new"))
    assert cursor.wants(mail(4, BEGAN - DAY, "moved in later"))


def test_a_large_old_inbox_is_left_alone_even_if_a_move_changed_its_arrivals():
    old = [mail(uid, BEGAN - DAY) for uid in range(1, MAX_FINGERPRINTS + 1)]
    cursor = Cursor.first("box", 1, old, BEGAN).renumbered(2, 900, BEGAN + DAY)
    assert not cursor.wants(mail(500, BEGAN + DAY, date="Mon, 1 Jan 2024 00:00:00 +0000"))
    assert cursor.wants(mail(501, BEGAN + DAY))
    assert cursor.wants(mail(502, BEGAN + DAY, date="no date"))


def test_a_second_renumbering_in_the_middle_of_the_first_loses_nothing():
    now = BEGAN + 100 * DAY
    cursor = Cursor(1, 5, began=BEGAN, newest=BEGAN + DAY).renumbered(2, 9, now)
    cursor = cursor.after(mail(1, now)).renumbered(3, 9, now)
    assert cursor.wants(mail(2, BEGAN + 2 * DAY))
    assert not cursor.wants(mail(3, BEGAN + DAY))


SCRIPT = {
    "CAPABILITY": "* CAPABILITY IMAP4rev1 IDLE\r\n{tag} OK",
    "EXAMINE": "* 0 EXISTS\r\n* OK [UIDVALIDITY 1]\r\n{tag} OK [READ-ONLY]",
    "UID SEARCH": "* SEARCH\r\n{tag} OK",
    "IDLE": "+ idling",
}


@contextmanager
def scripted(changes, heard=None, **options):
    """A watcher of a server that answers each command as written, or never for None."""
    heard = [] if heard is None else heard

    def serve():
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection, connection.makefile() as lines:
                    connection.sendall(b"* OK ready\r\n")
                    for line in lines:
                        if line != "DONE\n":
                            tag, line = line.split(" ", 1)
                        heard.append(line.strip())
                        script = [*changes.items(), *SCRIPT.items()]
                        answer = next((a for c, a in script if line.startswith(c)), "{tag} OK")
                        if answer is not None:
                            connection.sendall(
                                f"{answer.format(tag=tag)} \r\n".replace(
                                    "SEARCH \r", "SEARCH\r"
                                ).encode()
                            )

    with socket.create_server((HOST, 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        account = Account(Endpoint("imap", HOST, server.getsockname()[1], "me"), "secret")
        inbox = Watching(account, **options)
        inbox.cursor, inbox.heard = Cursor(1, 0), heard
        with inbox:
            yield inbox
        server.shutdown(socket.SHUT_RDWR)


def test_stopping_does_not_wait_for_a_silent_server():
    with scripted({"LOGIN": None}) as inbox:
        wait_until(lambda: len(inbox.heard) == 2)
    assert inbox.health == []


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(imap_folder, "TIMEOUT_SECONDS", 0.05)
    with scripted({"NOOP": None}) as inbox:
        assert inbox.watcher.first_attempt.wait(10)
    assert inbox.health[0].endswith("did not answer in time")


def test_news_ahead_of_the_go_ahead_for_idle_is_acted_on(monkeypatch):
    monkeypatch.setattr(imap, "BUSY_POLL_SECONDS", 600)
    with scripted({"IDLE": "* 1 EXISTS\r\n+ idling"}) as inbox:
        wait_until(lambda: len(inbox.health) >= 3)
    assert inbox.problems == []


def test_a_server_that_offers_idle_and_refuses_it_is_polled():
    with scripted({"IDLE": "{tag} BAD what"}) as inbox:
        inbox.settle()
        inbox.settle()
    assert (inbox.heard.count("IDLE"), inbox.problems) == (1, [])


@pytest.mark.parametrize("answer", ["{tag} NO [UNAVAILABLE] later", "* BYE going down"])
def test_a_passing_failure_at_login_is_not_a_wrong_password(answer):
    with scripted({"LOGIN": answer}) as inbox:
        wait_until(lambda: len(inbox.problems) == 2)
    assert "imap_password" not in inbox.problems[0]


def test_a_mail_that_the_server_never_gives_up_does_not_block_the_rest(monkeypatch):
    monkeypatch.setattr(imap, "RETRY_SECONDS", (0.01,))
    monkeypatch.setattr(imap, "FETCH_RETRY_SECONDS", 0.1)
    two_mails = {
        "UID SEARCH": "* SEARCH 1 2\r\n{tag} OK",
        "UID FETCH 1,2": "* 1 FETCH (UID 1 FLAGS ())\r\n* 2 FETCH (UID 2 FLAGS ())\r\n{tag} OK",
        "UID FETCH 1 ": "{tag} NO it cannot be converted",
        "UID FETCH 2 ": '* 2 FETCH (UID 2 BODY[] "Subject: next")\r\n{tag} OK',
    }
    with scripted(two_mails) as inbox:
        assert wait_until(lambda: inbox.subjects) == ["next"]
    assert "cannot be converted" in inbox.problems[0]
    assert inbox.cursor == replace(Cursor(1, 0), last_uid=2)


EXCHANGE = "Request is throttled. Suggested Backoff Time: 299000 milliseconds"
ONE_MAIL_AND_JUNK = {
    "UID SEARCH UID 1:": "* SEARCH 1\r\n{tag} OK",
    "UID FETCH 1 (RFC822.SIZE": "* 1 FETCH (UID 1 FLAGS ())\r\n{tag} OK",
    "UID FETCH 1 (BODY": '* 1 FETCH (UID 1 BODY[] "Subject: one")\r\n{tag} OK',
    "LIST": '* LIST (\\Junk) "/" Bin\r\n{tag} OK',
    "STATUS": "* STATUS Bin (UIDVALIDITY 1 UIDNEXT 1 MESSAGES 0)\r\n{tag} OK",
}


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the watcher would have waited after each failure."""
    asked, handle = [], imap.InboxWatcher._handle_failure
    monkeypatch.setattr(
        imap.InboxWatcher, "_handle_failure", lambda *both: asked.append(handle(*both)) or 0.01
    )
    return asked


@pytest.mark.parametrize("refusal", ["{tag} BAD", "{tag} NO", "* BYE"])
@pytest.mark.parametrize("command", ["LOGIN", "EXAMINE", "NOOP", "IDLE", *ONE_MAIL_AND_JUNK])
def test_exchanges_backoff_is_honoured_at_any_command(waits, monkeypatch, command, refusal):
    monkeypatch.setattr(imap_folder, "TIMEOUT_SECONDS", 1)
    throttled = {command: f"{refusal} {EXCHANGE}"}
    with scripted(ONE_MAIL_AND_JUNK | throttled) as inbox:
        wait_until(lambda: waits)
    assert waits[0] == 300
    assert "the next try is in 5 minutes" in inbox.problems[0]
    assert "imap_password" not in inbox.problems[0]


@pytest.mark.parametrize(
    "words",
    [
        "[OVERQUOTA] Account exceeded command or bandwidth limits.",
        "[ALERT] Too many simultaneous connections. (Failure)",
        "[LIMIT] Slow down",
    ],
)
def test_throttling_that_names_no_time_gets_longer_and_longer_pauses(waits, words):
    with scripted({"LOGIN": f"{{tag}} NO {words}"}):
        wait_until(lambda: len(waits) >= 5)
    assert waits[:5] == [60, 300, 900, 1800, 1800]


def test_a_poll_does_not_cut_a_pause_short():
    with scripted({"NOOP": f"{{tag}} BAD {EXCHANGE}"}) as inbox:
        assert inbox.watcher.first_attempt.wait(10)
        for _ in range(10):
            inbox.watcher.poll()
            time.sleep(0.05)
    assert sum(line.startswith("LOGIN") for line in inbox.heard) == 1
    assert inbox.watcher.drained_at == 0


def test_a_mail_that_is_held_back_by_throttling_is_never_skipped(waits, monkeypatch):
    monkeypatch.setattr(imap, "FETCH_RETRY_SECONDS", 0)
    two_mails = {
        "UID SEARCH": "* SEARCH 1 2\r\n{tag} OK",
        "UID FETCH 1,2": "* 1 FETCH (UID 1 FLAGS ())\r\n* 2 FETCH (UID 2 FLAGS ())\r\n{tag} OK",
        "UID FETCH 1 ": f"{{tag}} NO {EXCHANGE}",
    }
    with scripted(two_mails) as inbox:
        wait_until(lambda: len(waits) >= 3)
    assert inbox.cursor.last_uid == 0


def test_a_quiet_mailbox_gets_four_commands_for_each_poll(monkeypatch):
    idled = []
    monkeypatch.setattr(imap_folder, "wait_to_read", lambda _, seconds: idled.append(seconds))
    with scripted(ONE_MAIL_AND_JUNK, poll_seconds=60) as box:
        wait_until(lambda: len(idled) >= 4)
    assert idled[:4] == [imap.BUSY_POLL_SECONDS, 60, 60, 60]
    commands = [line.split()[0] for line in box.heard if line != "DONE"]
    assert commands[commands.index("IDLE") + 1 :][:8] == ["NOOP", "UID", "STATUS", "IDLE"] * 2


def test_the_mailbox_counts_as_read_only_up_to_when_the_look_began():
    heard = []
    with scripted({}, heard, clock=heard.__len__) as inbox:
        inbox.settle()
    assert heard[inbox.watcher.drained_at] == "NOOP"


def test_a_junk_folder_that_cannot_be_read_is_reported_and_the_inbox_is_still_read():
    with scripted(ONE_MAIL_AND_JUNK | {"STATUS": "{tag} NO not yours"}) as inbox:
        assert (
            "junk folder Bin, which is read unless imap_junk" in wait_until(lambda: inbox.health)[0]
        )
    assert inbox.subjects == ["one"] and inbox.watcher.drained_at == 0
