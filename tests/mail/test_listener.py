import errno
import smtplib
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbem.errors import OperatorError
from pbem.mail.message import Delivery
from pbem.mail.transport import listener as module
from pbem.mail.transport.endpoint import Endpoint
from pbem.mail.transport.listener import Listener
from tests.support.servers import HOST, wait_until

OURS = "games@games.test"
ANN = "ann@players.test"
HEAD = b"Subject: hello\r\n\r\n"


@contextmanager
def listening(scheme="smtp", accept=None, spool_dir=None):
    taken, health = [], []
    endpoint = Endpoint(scheme, HOST, 0)
    with Listener(endpoint, OURS, accept or taken.append, health.append, spool_dir) as listener:
        listener.taken, listener.health = taken, health
        yield listener


@contextmanager
def talking(listener, *recipients):
    """A client. With recipients, the server is waiting for the mail itself."""
    kind = smtplib.LMTP if listener.endpoint.scheme == "lmtp" else smtplib.SMTP
    client = kind(HOST, listener.port, "client.test", timeout=10)
    try:
        client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.ehlo()
        if recipients:
            client.mail(ANN)
            assert {client.rcpt(each)[0] for each in recipients} == {250}
            assert client.docmd("DATA")[0] == 354
        yield client
    finally:
        client.close()


@pytest.mark.parametrize("scheme", ["smtp", "lmtp"])
def test_a_mail_arrives_as_it_was_sent(scheme):
    raw = HEAD + b".dot\r\n..\r\n.\r\n\xff\x00" + b"long " * 200_000 + b"\r\n"
    with listening(scheme) as listener, talking(listener) as client:
        client.sendmail(ANN, ["Games+ToKen@GAMES.test"], raw)
        client.sendmail("", [OURS], HEAD)
    assert listener.taken == [
        Delivery(raw, len(raw), ANN, ("Games+ToKen@GAMES.test",)),
        Delivery(HEAD, len(HEAD), "", (OURS,)),
    ]


@pytest.mark.parametrize(
    "address",
    [
        ANN,
        "gamesx@games.test",
        "games@games.test.example",
        "games@gamesXtest",
        "games",
        "x+" + OURS,
    ],
)
def test_mail_for_others_is_refused(address):
    with listening() as listener, talking(listener) as client:
        client.mail(ANN)
        assert client.rcpt(address)[0] == 550
        assert client.docmd("DATA")[0] == 503


def test_recipients_are_bounded():
    with listening() as listener, talking(listener) as client:
        client.mail(ANN)
        assert [client.rcpt(OURS)[0] for _ in range(101)] == [250] * 100 + [452]


def fail(delivery):
    raise RuntimeError("INSERT games+secrettoken@games.test")


@pytest.mark.parametrize(("accept", "code"), [(None, 250), (fail, 451)])
def test_lmtp_answers_once_for_each_recipient(accept, code, caplog):
    caplog.set_level(1)
    with (
        listening("lmtp", accept) as listener,
        talking(listener, OURS, "games+secrettoken@games.test") as client,
    ):
        client.send(HEAD + b".\r\n")
        replies = [client.getreply(), client.getreply()]
        assert client.noop() == (250, b"OK")
    assert [reply[0] for reply in replies] == [code, code]
    assert len(listener.taken) == (code == 250)
    assert "secrettoken" not in caplog.text + str(replies)


def test_a_full_disk_is_answered_451_and_the_next_mail_starts_afresh():
    def accept(delivery):
        if delivery.envelope_from == ANN:
            raise OSError(errno.ENOSPC, "No space left on device")

    with listening(accept=accept) as listener, talking(listener, OURS) as client:
        client.send(HEAD + b"QUIT\r\n" * 1000 + b".\r\n")
        assert client.getreply()[0] == 451
        assert client.sendmail("bob@players.test", [OURS], HEAD) == {}


def test_a_slow_store_stalls_nobody_else():
    second_taken = threading.Event()

    def accept(delivery):
        if delivery.envelope_from == ANN:
            assert second_taken.wait(10)

    with listening(accept=accept) as listener, talking(listener, OURS) as slow:
        slow.send(HEAD + b".\r\n")
        with talking(listener) as quick:
            quick.sendmail("bob@players.test", [OURS], HEAD)
        second_taken.set()
        assert slow.getreply()[0] == 250


@pytest.mark.parametrize(("scheme", "replies"), [("smtp", 1), ("lmtp", 2)])
def test_a_mail_over_the_limit_is_refused(monkeypatch, scheme, replies):
    monkeypatch.setattr(module, "MAX_MAIL_BYTES", 1_000_000)
    with listening(scheme) as listener, talking(listener, OURS, OURS) as client:
        client.send(HEAD + b"x" * 1_000_000 + b"\r\n.\r\n")
        assert [client.getreply()[0] for _ in range(replies)] == [552] * replies
        assert client.noop()[0] == 250
        assert client.mail(ANN, ["SIZE=1000001"])[0] == 552
    assert listener.taken == []


def test_a_mail_that_cannot_be_spooled_is_put_off_and_none_of_it_is_a_command(
    monkeypatch, tmp_path
):
    monkeypatch.setattr(module, "LARGE_BYTES", 10)
    another = f"\r\nMAIL FROM:<{ANN}>\r\nRCPT TO:<{OURS}>\r\nDATA\r\n.\r\n".encode()
    with listening(spool_dir=tmp_path / "gone") as listener, talking(listener, OURS) as client:
        client.send(b"x" * 2000 + another)
        assert client.getreply()[0] == 421
        with pytest.raises(smtplib.SMTPServerDisconnected):
            client.getreply()
    assert listener.taken == []


def test_the_end_of_a_mail_is_found_however_the_bytes_arrive():
    @settings(derandomize=True, database=None, deadline=None, max_examples=60)
    @given(st.lists(st.sampled_from([b"\r\n", b".", b"\r", b"\n", b"a"]), max_size=8), st.data())
    def check(pieces, data):
        raw = b"".join([*pieces, b"\r\n"]) if pieces else b""
        wire = (b"\r\n" + raw).replace(b"\r\n.", b"\r\n..")[2:] + b".\r\nRSET\r\n"
        with talking(listener, OURS) as client:
            while wire:
                size = data.draw(st.integers(1, 6))
                client.send(wire[:size])
                wire = wire[size:]
                time.sleep(0.001)
            assert [client.getreply()[0], client.getreply()[0]] == [250, 250]
        assert listener.taken.pop().raw == raw

    with listening() as listener:
        check()


def test_half_a_mail_is_not_taken():
    with listening() as listener, talking(listener, OURS) as client:
        client.send(HEAD + b"DEAL blue\r\n")
        client.close()
    assert listener.taken == []


def test_stopping_answers_a_mail_that_is_being_stored_and_puts_off_the_others():
    storing, may_finish = threading.Event(), threading.Event()
    with ExitStack() as clients:
        with listening(accept=lambda _: storing.set() or may_finish.wait(10)) as listener:
            stored, unfinished = (clients.enter_context(talking(listener, OURS)) for _ in range(2))
            idle = clients.enter_context(talking(listener))
            unfinished.send(HEAD)
            stored.send(HEAD + b".\r\n")
            assert storing.wait(10)
            threading.Timer(0.05, may_finish.set).start()
        replies = [client.getreply()[0] for client in (stored, stored, unfinished, idle)]
    assert replies == [250, 421, 421, 421]


def test_a_full_listener_keeps_mail_out_and_says_so_until_there_is_room(monkeypatch):
    monkeypatch.setattr(module, "MAX_CONNECTIONS", 1)
    with listening() as listener:
        with talking(listener, OURS):
            with pytest.raises(smtplib.SMTPConnectError, match="421"):
                smtplib.SMTP(HOST, listener.port, "client.test")
            assert ["refuses mail" in line for line in listener.health] == [True]
        wait_until(lambda: listener.health[-1] is None)
        with talking(listener) as newcomer:
            assert newcomer.sendmail(ANN, [OURS], HEAD) == {}


def test_a_silent_sender_loses_its_place(monkeypatch):
    monkeypatch.setattr(module, "SILENCE_SECONDS", 0.05)
    with listening() as listener, socket.create_connection((HOST, listener.port), 10) as silent:
        assert silent.makefile("rb").read().startswith(b"220 ")  # read up to its end


def test_large_mails_are_stored_one_at_a_time_and_hold_up_no_small_one(monkeypatch):
    monkeypatch.setattr(module, "LARGE_BYTES", 1000)
    large, storing, may_finish = HEAD + b"x\r\n" * 1000, [], threading.Event()

    def accept(delivery):
        storing.append(delivery.raw)
        assert delivery.raw == HEAD or may_finish.wait(10)

    with listening(accept=accept) as listener, ExitStack() as stack:
        clients = [stack.enter_context(talking(listener, OURS)) for _ in range(3)]
        for client in clients:
            client.send(large + b".\r\n")
        wait_until(lambda: storing)
        stack.enter_context(talking(listener)).sendmail(ANN, [OURS], HEAD)
        assert storing == [large, HEAD]
        may_finish.set()
        assert [client.getreply()[0] for client in clients] == [250] * 3
    assert storing == [large, HEAD, large, large]


def test_a_port_that_is_taken_gets_one_line():
    with listening() as first, pytest.raises(OperatorError, match=r"^listen: .*already in use$"):
        Listener(Endpoint("smtp", HOST, first.port), OURS, print).__enter__()
