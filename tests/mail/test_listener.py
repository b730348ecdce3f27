import smtplib
import socket
import threading
import time
import tracemalloc
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbem.errors import OperatorError
from pbem.mail import listener as module
from pbem.mail.endpoint import Endpoint
from pbem.mail.listener import Listener
from pbem.mail.message import Delivery
from tests.support.servers import HOST

OURS = "games@games.test"
ANN = "ann@players.test"
HEAD = b"Subject: hello\r\n\r\n"


@contextmanager
def listening(scheme="smtp", accept=None):
    taken = []
    listener = Listener(Endpoint(scheme, HOST, 0), OURS, accept or taken.append)
    listener.start()
    listener.taken = taken
    try:
        yield listener
    finally:
        listener.stop()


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


def test_a_full_disk_while_receiving_is_answered_451(monkeypatch):
    monkeypatch.setattr(module, "SpooledTemporaryFile", lambda _: open("/dev/full", "wb", 0))  # noqa: PTH123, SIM115
    with listening() as listener, talking(listener, OURS) as client:
        client.send(HEAD + b"QUIT\r\n" * 100_000 + b".\r\n")
        assert client.getreply()[0] == 451
        assert client.noop()[0] == 250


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


def test_a_mail_over_the_limit_is_handed_over_as_its_headers(monkeypatch):
    monkeypatch.setattr(module, "MAX_MAIL_BYTES", 1_000_000)
    block = (b"x" * 98 + b"\r\n") * 1000
    with listening() as listener, talking(listener, OURS) as client:
        tracemalloc.start()
        for piece in [HEAD, *[block] * 200, b".\r\n"]:
            client.send(piece)
        assert client.getreply()[0] == 250
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert listener.taken == [Delivery(HEAD, len(HEAD) + 20_000_000, ANN, (OURS,))]
    assert peak < 5_000_000


def test_a_mail_past_the_ceiling_is_refused(monkeypatch):
    monkeypatch.setattr(module, "CEILING_BYTES", 1_000_000)
    with listening() as listener, talking(listener, OURS) as client:
        client.send(HEAD + b"x" * 1_000_000 + b"\r\n.\r\n")
        assert client.getreply()[0] == 552
        assert client.mail(ANN, ["SIZE=1000001"])[0] == 552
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


def test_stopping_lets_a_mail_in_progress_finish():
    with listening() as listener, talking(listener, OURS) as busy, talking(listener) as idle:
        busy.send(HEAD)
        stopping = threading.Thread(target=listener.stop)
        stopping.start()
        assert idle.getreply()[0] == 421
        busy.send(b"late\r\n.\r\n")
        assert [busy.getreply()[0], busy.getreply()[0]] == [250, 421]
        stopping.join()
    assert [each.raw for each in listener.taken] == [HEAD + b"late\r\n"]


def test_stopping_does_not_wait_for_ever(monkeypatch):
    monkeypatch.setattr(module, "STOP_SECONDS", 0.05)
    with listening() as listener, talking(listener, OURS) as stuck:
        listener.stop()
        with pytest.raises(smtplib.SMTPServerDisconnected):
            stuck.getreply()


def test_connections_are_bounded(monkeypatch):
    monkeypatch.setattr(module, "MAX_CONNECTIONS", 1)
    with (
        listening() as listener,
        talking(listener),
        pytest.raises(smtplib.SMTPConnectError) as error,
    ):
        smtplib.SMTP(HOST, listener.port, "client.test")
    assert error.value.smtp_code == 421


def test_a_port_that_is_taken_gets_one_line():
    with listening() as first, pytest.raises(OperatorError, match=r"^listen: .*already in use$"):
        Listener(Endpoint("smtp", HOST, first.port), OURS, print).start()
