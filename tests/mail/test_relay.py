import socket
from contextlib import closing

import pytest
from aiosmtpd.smtp import AuthResult

from pbem.mail.transport import relay as module
from pbem.mail.transport.endpoint import Account, Endpoint
from pbem.mail.transport.relay import NoSuchMailbox, Refused, Relay, RelayDown
from tests.support.certificates import make_certificate
from tests.support.servers import HOST
from tests.support.smtp_sink import Remote, Sink

OURS = "games@games.test"
ANN = "ann@players.test"
RAW = b"Subject: hello\r\n\r\n.\r\n..dots\r\n"

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture(scope="module")
def running():
    with Sink() as sink:
        yield sink


@pytest.fixture
def sink(running):
    for record in running.replies, running.mails, running.peers:
        record.clear()
    return running


@pytest.fixture(autouse=True)
def no_system_certificates(monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "/dev/null")  # they take 30 ms to load


def relay_to(port, scheme="smtp", kind=Endpoint, **account):
    return closing(Relay(Account(kind(scheme, HOST, port, OURS), **account), "games.test"))


def test_mails_arrive_whole_over_one_connection(sink):
    with relay_to(sink.port) as relay:
        relay.send(OURS, ANN, RAW)
        relay.send("", "bob@xn--bcher-kva.test", RAW)
        relay.send(OURS, "zoë@players.test", RAW)
    assert sink.mails == [
        (OURS, ANN, RAW),
        ("<>", "bob@xn--bcher-kva.test", RAW),
        (OURS, "zoë@players.test", RAW),
    ]
    assert len(sink.peers) == 1


def test_a_connection_that_has_lain_idle_is_not_trusted(sink, monkeypatch):
    monkeypatch.setattr(module, "STALE_SECONDS", 0)
    with relay_to(sink.port) as relay:
        relay.send(OURS, ANN, RAW)
        relay.send(OURS, ANN, RAW)
    assert len(sink.peers) == 2


def test_a_connection_that_the_relay_dropped_is_opened_again(sink):
    with relay_to(sink.port) as relay:
        relay.send(OURS, ANN, RAW)
        sink.stop()
        sink.start()
        relay.send(OURS, ANN, RAW)
    assert len(sink.mails) == 2


@pytest.mark.parametrize(
    ("step", "reply", "error"),
    [
        ("MAIL", "550 5.7.1 Not you", RelayDown),
        ("MAIL", "451 4.3.0 Later", RelayDown),
        ("RCPT", "421 4.3.2 Closing", Refused),
        ("RCPT", "530 5.7.0 Log in first", Refused),
        ("RCPT", "553 5.7.1 <games@games.test>: Sender address rejected", Refused),
        ("RCPT", "550 5.1.0 <games@games.test>: Sender address rejected: User unknown", Refused),
        ("RCPT", "450 4.2.0 Greylisted", Refused),
        ("RCPT", "450 4.1.1 User unknown", Refused),
        ("DATA", "452 4.3.1 Out of room", Refused),
        ("RCPT", "550 5.1.1 <ann@players.test>: User unknown in relay table", NoSuchMailbox),
        ("RCPT", "550 No such user", NoSuchMailbox),
        ("RCPT", "550 5.5.0 Requested action not taken: mailbox unavailable", NoSuchMailbox),
        ("RCPT", "554 5.7.1 Relay access denied", Refused),
        ("RCPT", "550 5.1.1 Relaying denied", Refused),
        ("RCPT", "552 5.2.2 Mailbox full", Refused),
        ("RCPT", "550 5.2.1 The user is receiving mail at a rate that prevents more", Refused),
        ("RCPT", "550 5.7.1 Mailbox unavailable", Refused),
        ("RCPT", "550 No", Refused),
        ("DATA", "554 5.7.1 Spam", Refused),
    ],
)
def test_a_refusal_blames_the_right_party_and_spares_the_next_mail(sink, step, reply, error):
    sink.replies[step] = reply
    with relay_to(sink.port) as relay:
        with pytest.raises(error, match=reply[:3]) as raised:
            relay.send(OURS, ANN, RAW)
        sink.replies.clear()
        relay.send(OURS, "bob@players.test", RAW)
    assert raised.type is error
    assert not getattr(raised.value, "login_refused", False)
    assert sink.mails == [(OURS, "bob@players.test", RAW)]


def test_an_error_is_one_line_without_tokens(sink):
    sink.replies["DATA"] = "550-Not <games+abcdefgh@games.test>,\r\n550 nor <ijklmnop.1@games.test>"
    with relay_to(sink.port) as relay, pytest.raises(Refused) as raised:
        relay.send(OURS, ANN, RAW)
    assert str(raised.value) == f"smtp://{HOST}:{sink.port}: it refused the mail: 550 Not … nor …"


@pytest.mark.parametrize(
    "recipient", [f"{ANN}>\r\nRCPT TO:<eve@players.test", f"eve,{ANN}", f"eve:{ANN}", f"(eve){ANN}"]
)
def test_a_recipient_cannot_carry_a_command_or_another_address(sink, recipient):
    with relay_to(sink.port) as relay, pytest.raises(Refused):
        relay.send(OURS, recipient, RAW)
    assert sink.mails == []


@pytest.mark.parametrize(("listens", "reason"), [(False, "refused"), (True, "not answer in time")])
def test_a_dead_or_silent_relay_is_down(monkeypatch, listens, reason):
    monkeypatch.setattr(module, "CONNECT_SECONDS", 0.05)
    with socket.socket() as held:
        held.bind((HOST, 0))
        if listens:
            held.listen()
        with relay_to(held.getsockname()[1]) as relay, pytest.raises(RelayDown, match=reason):
            relay.check()


def guarded(certificate, attempts, **options):
    def authenticator(server, session, envelope, mechanism, given):
        attempts.append(mechanism)
        return AuthResult(success=given == (OURS.encode(), "pässwörd".encode()), handled=False)

    context = certificate.server_context()
    return Sink(tls_context=context, authenticator=authenticator, auth_required=True, **options)


@pytest.mark.parametrize(("lacking", "used"), [([], "PLAIN"), (["PLAIN"], "LOGIN")])
def test_it_logs_in_over_starttls_and_tries_a_wrong_password_once(tmp_path, lacking, used):
    certificate, attempts = make_certificate(tmp_path), []
    with guarded(certificate, attempts, auth_exclude_mechanism=lacking) as sink:
        trusting = {"kind": Remote, "ca_file": certificate.file}
        with relay_to(sink.port, password="pässwörd", **trusting) as relay:
            relay.send(OURS, ANN, RAW)
        with (
            relay_to(sink.port, password="hunter2", **trusting) as relay,
            pytest.raises(RelayDown, match="Check smtp_password") as raised,
        ):
            relay.send(OURS, ANN, RAW)
    assert raised.value.login_refused
    assert (attempts, len(sink.mails)) == ([used, used], 1)


@pytest.mark.parametrize("name", [None, "elsewhere.test"], ids=["unknown CA", "wrong name"])
def test_no_password_goes_to_an_unverified_host_unless_it_is_loopback(tmp_path, name):
    certificate, attempts = make_certificate(tmp_path, name), []
    account = {"password": "pässwörd", "ca_file": certificate.file if name else None}
    with guarded(certificate, attempts) as sink:
        with (
            relay_to(sink.port, kind=Remote, **account) as relay,
            pytest.raises(RelayDown, match="certificate is not trusted"),
        ):
            relay.check()
        assert attempts == []
        with relay_to(sink.port, **account) as relay:
            relay.check()
        assert attempts == ["PLAIN"]


@pytest.mark.parametrize(
    ("scheme", "reason"), [("smtp", "offer STARTTLS"), ("smtps", "TLS failed")]
)
def test_nothing_goes_to_a_remote_host_in_the_clear(sink, scheme, reason):
    with relay_to(sink.port, scheme, Remote) as relay, pytest.raises(RelayDown, match=reason):
        relay.send(OURS, ANN, RAW)
    assert sink.mails == []


@pytest.mark.parametrize("whose", ["Mailbox", "Tenant"])
def test_a_mailbox_with_smtp_turned_off_is_not_told_to_sign_in_again(whose):
    refusal = (
        "535 5.7.139 Authentication unsuccessful, "
        f"SmtpClientAuthentication is disabled for the {whose}."
    )

    class Microsoft(Sink):
        async def auth_XOAUTH2(self, server, arguments):
            return AuthResult(success=False, handled=False, message=refusal)

    with (
        Microsoft(auth_require_tls=False) as sink,
        relay_to(sink.port, access_token=lambda: "good") as relay,
        pytest.raises(RelayDown, match=r'turn on "Authenticated SMTP".*another relay') as raised,
    ):
        relay.check()
    assert "pbem login" not in str(raised.value)
    assert refusal in str(raised.value)
