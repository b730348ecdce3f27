"""The inbox watcher against Dovecot."""

import itertools
import socket
import threading
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from pbem.mail.transport import imap, imap_cursor, imap_folder
from pbem.mail.transport.endpoint import Account, Endpoint
from tests.support.inbox import Watching, letter
from tests.support.servers import HOST, Dovecot, wait_until
from tests.support.smtp_sink import Remote

pytestmark = pytest.mark.real
DAY = 86400
_users = itertools.count()


@pytest.fixture(scope="module")
def secure():
    with Dovecot(tls=True, password="pässwörd") as server:
        yield server


@pytest.fixture
def user():
    return f"games{next(_users)}@games.test"


def account(server, user, scheme="imap", kind=Endpoint, **more):
    return Account(kind.parse(server.url(user, scheme), scheme), server.password, **more)


def append(server, user, raw, days_ago=0, flags=None):
    with server.imap(user) as client:
        assert client.append("INBOX", flags, time.time() - days_ago * DAY, raw)[0] == "OK"


def renumber(server, user):
    server.stop()
    server.renumber(user)
    server.start()


def test_a_used_inbox_is_left_alone_and_new_mail_is_taken_once(dovecot, user):
    dovecot.deliver(user, letter("old"))
    with Watching(account(dovecot, user)) as inbox:
        assert inbox.settle() == []
        dovecot.deliver(user.replace("@", "+token@"), letter("new"))
        assert inbox.settle() == ["new"]
    dovecot.deliver(user, letter("meanwhile"))
    with inbox:
        assert inbox.watcher.first_attempt.wait(10)
        assert inbox.subjects == ["new", "meanwhile"]
        assert inbox.settle() == ["new", "meanwhile"]
    with dovecot.imap(user) as client:
        assert client.search(None, "UNSEEN UNDELETED")[1] == [b"1 2 3"]
    assert inbox.problems == []


def test_idle_brings_mail_without_a_poll(dovecot, user, monkeypatch):
    monkeypatch.setattr(imap, "BUSY_POLL_SECONDS", 600)
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
        time.sleep(0.3)
        dovecot.deliver(user, letter("pushed"))
        assert wait_until(lambda: inbox.subjects) == ["pushed"]


def test_health_is_reported_while_idle(dovecot, user):
    with Watching(account(dovecot, user), poll_seconds=0.1) as inbox:
        wait_until(lambda: len(inbox.health) > 3)
    assert inbox.problems == []


def test_mail_that_a_person_has_read_is_taken_with_its_arrival(dovecot, user):
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
        append(dovecot, user, letter("read"), days_ago=2, flags=r"(\Seen)")
        assert inbox.settle() == ["read"]
    (delivery,) = inbox.deliveries
    assert (delivery.raw, delivery.size) == (letter("read"), len(letter("read")))
    assert delivery.arrived == pytest.approx(time.time() - 2 * DAY, abs=60)
    assert delivery.envelope_from is None


def test_only_the_headers_of_a_huge_mail_are_fetched(dovecot, user, monkeypatch):
    monkeypatch.setattr(imap_folder, "MAX_MAIL_BYTES", 1000)
    huge = letter("huge", "line\r\n" * 1000)
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
        append(dovecot, user, huge)
        inbox.settle()
    assert [(d.raw, d.size) for d in inbox.deliveries] == [(letter("huge", ""), len(huge))]


def test_a_store_that_fails_loses_nothing(dovecot, user):
    class Failing(Watching):
        failures = 2

        def keep(self, delivery, cursor):
            if delivery and self.failures:
                self.failures -= 1
                raise RuntimeError("INSERT of a secret")
            super().keep(delivery, cursor)

    with Failing(account(dovecot, user), delete=True) as inbox:
        inbox.settle()
        dovecot.deliver(user, letter("one"))
        dovecot.deliver(user, letter("two"))
        assert inbox.settle() == ["one", "two"]
    assert ["cannot be stored" in p and "secret" not in p for p in inbox.problems] == [True, True]


class Cutter:
    """A proxy that hangs up, once, when the server sends `marker`."""

    def __init__(self, port, marker):
        self.upstream, self.marker = port, marker
        self.socket = socket.create_server((HOST, 0))
        self.port = self.socket.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with suppress(OSError):
            while True:
                ends = self.socket.accept()[0], socket.create_connection((HOST, self.upstream))
                for pair in ends, ends[::-1]:
                    threading.Thread(target=self.pump, args=pair, daemon=True).start()

    def pump(self, source, target):
        with source, suppress(OSError):
            while data := source.recv(65536):
                if self.marker and self.marker in data:
                    target.sendall(data[: data.index(self.marker)])
                    self.marker = None
                    break
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)


def test_a_connection_dropped_mid_fetch_hands_over_no_half_mail(dovecot, user):
    cutter = Cutter(dovecot.imap_port, b"CUT HERE")
    mails = [letter("one"), letter("two", "First half.\r\nCUT HERE\r\nRest.\r\n"), letter("three")]
    inbox = Watching(Account(Endpoint("imap", HOST, cutter.port, user), dovecot.password))
    with cutter.socket:
        with inbox:
            inbox.settle()
        for mail in mails:
            append(dovecot, user, mail)
        with inbox:
            inbox.settle()
    assert [each.raw for each in inbox.deliveries] == mails
    assert len(inbox.problems) == 1


def test_it_reconnects_after_a_restart_and_does_not_spin(dovecot, user):
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
        dovecot.stop()
        wait_until(lambda: inbox.watcher.poll() or len(inbox.problems) >= 2)
        dovecot.start()
        dovecot.deliver(user, letter("after"))
        assert inbox.settle() == ["after"]
    assert len(inbox.problems) < 8


def test_a_new_uidvalidity_loses_nothing_and_leaves_old_mail(dovecot, user, monkeypatch):
    monkeypatch.setattr(imap, "MAX_FINGERPRINTS", 1)
    monkeypatch.setattr(imap_folder, "SEARCH_WINDOW", 2)
    append(dovecot, user, letter("ancient"), days_ago=3)
    dovecot.deliver(user, letter("just-before"))
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
        dovecot.deliver(user, letter("taken"))
        inbox.settle()
    before = inbox.cursor.uidvalidity
    dovecot.deliver(user, letter("waiting"))
    renumber(dovecot, user)
    with inbox:
        inbox.settle()
        dovecot.deliver(user, letter("later"))
        assert sorted(inbox.settle()) == ["later", "taken", "taken", "waiting"]
    assert inbox.cursor.uidvalidity != before


def test_a_renumbering_repeats_nothing_that_the_store_has_forgotten(dovecot, user):
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
        append(dovecot, user, letter("forgotten"), days_ago=60)
        inbox.settle()
    inbox.cursor = replace(inbox.cursor, began=time.time() - 90 * DAY)
    append(dovecot, user, letter("waited-long"), days_ago=imap_cursor.SAFE_TO_REPEAT / DAY + 10)
    renumber(dovecot, user)
    with inbox:
        assert inbox.settle() == ["forgotten", "waited-long"]


def test_uids_that_went_backwards_count_as_a_renumbering(dovecot, user):
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
    inbox.cursor = replace(inbox.cursor, last_uid=500, began=inbox.cursor.began - 5)
    dovecot.deliver(user, letter("low"))
    with inbox:
        assert inbox.settle() == ["low"]


def test_another_mailbox_is_a_first_start(dovecot, user):
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
    dovecot.deliver(f"other-{user}", letter("private"))
    inbox.account = account(dovecot, f"other-{user}")
    with inbox:
        assert inbox.settle() == []


@pytest.mark.parametrize(("server", "left"), [("dovecot", 2), ("bare", 3)])
def test_deleting_never_expunges_the_mail_of_others(request, user, server, left):
    server = request.getfixturevalue(server)
    append(server, user, letter("old"))
    append(server, user, letter("binned"), flags=r"(\Deleted)")
    with Watching(account(server, user), delete=True) as inbox:
        inbox.settle()
        server.deliver(user, letter("new"))
        assert inbox.settle() == ["new"]
    assert server.read(user)[:2] == [letter("old"), letter("binned")]
    assert len(server.read(user)) == left


def test_a_server_without_idle_or_uidplus_is_polled_and_emptied(bare, user):
    with Watching(account(bare, user), delete=True) as inbox:
        inbox.settle()
        bare.deliver(user, letter("polled"))
        assert inbox.settle() == ["polled"]
    assert (bare.read(user), inbox.problems) == ([], [])


@pytest.mark.parametrize("folder", ["Unwanted", "Spam", "Junk"])
def test_of_the_junk_only_what_is_wanted_and_new_is_fetched(dovecot, user, folder):
    dovecot.file_as_junk(user, letter("wanted-before-the-start"), folder)
    proxy = Cutter(dovecot.imap_port, b"CHEAP PILLS")
    through = Account(Endpoint("imap", HOST, proxy.port, user), dovecot.password)
    with proxy.socket:
        with Watching(through, delete=True) as inbox:
            inbox.settle()
            dovecot.file_as_junk(user, letter("spam", "CHEAP PILLS\r\n"), folder)
            dovecot.file_as_junk(user, letter("wanted-1"), folder)
            assert inbox.settle() == ["wanted-1"]
        dovecot.file_as_junk(user, letter("wanted-2"), folder)
        dovecot.deliver(user, letter("plain"))
        with inbox:
            assert inbox.settle() == ["wanted-1", "plain", "wanted-2"]
    assert proxy.marker, "the body of the spam was sent"
    assert (dovecot.read(user), inbox.problems) == ([], [])
    with dovecot.imap(user) as client:
        client.select(folder)
        assert client.search(None, "UNSEEN UNDELETED")[1] == [b"1 2 3 4"]


def test_a_junk_folder_may_come_and_go(dovecot, user):
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
    dovecot.file_as_junk(user, letter("wanted-1"))
    with inbox:
        assert inbox.settle() == ["wanted-1"]
        with dovecot.imap(user) as client:
            assert client.delete("Unwanted")[0] == "OK"
        dovecot.deliver(user, letter("plain"))
        inbox.settle()
        dovecot.file_as_junk(user, letter("wanted-2"))
        assert inbox.settle() == ["wanted-1", "plain", "wanted-2"]


def test_a_wrong_password_is_tried_once_however_often_we_poll(dovecot, user):
    with Watching(replace(account(dovecot, user), password="hunter2")) as inbox:
        assert inbox.watcher.first_attempt.wait(10)
        for _ in range(15):
            inbox.watcher.poll()
            time.sleep(0.1)
    (line,) = inbox.health
    assert "refused the login. Check imap_password" in line
    assert "hunter2" not in line


def test_a_missing_folder_is_named(dovecot, user):
    endpoint = Endpoint.parse(dovecot.url(user) + "/Spiele", "imap")
    with Watching(Account(endpoint, dovecot.password)) as inbox:
        assert "folder Spiele in imap_url" in wait_until(lambda: inbox.health)[0]


@pytest.mark.parametrize("scheme", ["imap", "imaps"])
def test_tls_needs_a_trusted_certificate(secure, user, scheme):
    with Watching(account(secure, user, scheme, Remote)) as inbox:
        assert "certificate is not trusted" in wait_until(lambda: inbox.health)[0]
    assert user not in secure.log
    with Watching(account(secure, user, scheme, Remote, ca_file=secure.certificate.file)) as inbox:
        inbox.settle()
        secure.deliver(user, letter("private"))
        assert inbox.settle() == ["private"]
    assert inbox.problems == []


def test_no_password_goes_to_a_remote_host_without_tls(dovecot, user):
    with Watching(account(dovecot, user, kind=Remote)) as inbox:
        assert "does not offer STARTTLS" in wait_until(lambda: inbox.health)[0]
    assert user not in dovecot.log


def test_the_log_holds_no_mail_and_no_password(dovecot, user, caplog):
    caplog.set_level(1)
    with Watching(account(dovecot, user)) as inbox:
        inbox.settle()
        dovecot.deliver(user, letter("private"))
        inbox.settle()
    assert caplog.text == ""
