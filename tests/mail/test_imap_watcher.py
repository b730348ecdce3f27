"""What needs no Dovecot: finding the place again, and servers that misbehave."""

import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from pbem.mail import imap, imap_folder
from pbem.mail.endpoint import Account, Endpoint
from pbem.mail.imap_folder import Listed
from pbem.mail.imap_place import DAY, MARKS, Place
from tests.support.inbox import Watching
from tests.support.servers import HOST, wait_until

BEGAN = 1_800_000_000  # 15 January 2027


def mail(uid, arrived, name="", date="Fri, 15 Jan 2027 08:00:00 +0000"):
    return Listed(uid, 10, arrived, f"Date: {date}\r\nSubject: {name or uid}\r\n\r\n".encode())


def test_old_and_new_mail_of_one_second_are_told_apart():
    place = Place.first("box", 1, [mail(7, BEGAN, "old")], BEGAN + 0.5).renumbered(2, 3, BEGAN + 9)
    assert not place.wants(mail(1, BEGAN - 1))
    assert not place.wants(mail(2, BEGAN, "old"))
    assert place.wants(mail(3, BEGAN, "new"))
    assert place.wants(mail(4, BEGAN - DAY, "moved in later"))


def test_a_large_old_inbox_is_left_alone_even_if_a_move_changed_its_arrivals():
    old = [mail(uid, BEGAN - DAY) for uid in range(1, MARKS + 1)]
    place = Place.first("box", 1, old, BEGAN).renumbered(2, 900, BEGAN + DAY)
    assert not place.wants(mail(500, BEGAN + DAY, date="Mon, 1 Jan 2024 00:00:00 +0000"))
    assert place.wants(mail(501, BEGAN + DAY))
    assert place.wants(mail(502, BEGAN + DAY, date="no date"))


def test_a_second_renumbering_in_the_middle_of_the_first_loses_nothing():
    now = BEGAN + 100 * DAY
    place = Place(1, 5, began=BEGAN, newest=BEGAN + DAY).renumbered(2, 9, now)
    place = place.after(mail(1, now)).renumbered(3, 9, now)
    assert place.wants(mail(2, BEGAN + 2 * DAY))
    assert not place.wants(mail(3, BEGAN + DAY))


SCRIPT = {
    "CAPABILITY": "* CAPABILITY IMAP4rev1 IDLE\r\n{tag} OK",
    "EXAMINE": "* 0 EXISTS\r\n* OK [UIDVALIDITY 1]\r\n{tag} OK [READ-ONLY]",
    "UID SEARCH": "* SEARCH\r\n{tag} OK",
    "IDLE": "+ idling",
}


@contextmanager
def scripted(changes):
    """A watcher of a server that answers each command as written, or never for None."""
    heard = []

    def serve():
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection, connection.makefile() as lines:
                    connection.sendall(b"* OK ready\r\n")
                    for line in lines:
                        if line != "DONE\n":
                            tag, line = line.split(" ", 1)
                        heard.append(line.strip())
                        script = (SCRIPT | changes).items()
                        answer = next((a for c, a in script if line.startswith(c)), "{tag} OK")
                        if answer is not None:
                            connection.sendall(
                                f"{answer.format(tag=tag)} \r\n".replace(
                                    "SEARCH \r", "SEARCH\r"
                                ).encode()
                            )

    with socket.create_server((HOST, 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        inbox = Watching(Account(Endpoint("imap", HOST, server.getsockname()[1], "me"), "secret"))
        inbox.place, inbox.heard = Place(1, 0), heard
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
    monkeypatch.setattr(imap, "IDLE_SECONDS", 600)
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
    monkeypatch.setattr(imap, "PATIENCE_SECONDS", 0.1)
    two_mails = {
        "UID SEARCH": "* SEARCH 1 2\r\n{tag} OK",
        "UID FETCH 1,2": "* 1 FETCH (UID 1 FLAGS ())\r\n* 2 FETCH (UID 2 FLAGS ())\r\n{tag} OK",
        "UID FETCH 1 ": "{tag} NO it cannot be converted",
        "UID FETCH 2 ": '* 2 FETCH (UID 2 BODY[] "Subject: next")\r\n{tag} OK',
    }
    with scripted(two_mails) as inbox:
        assert wait_until(lambda: inbox.subjects) == ["next"]
    assert "cannot be converted" in inbox.problems[0]
    assert inbox.place == replace(Place(1, 0), last_uid=2)
