"""The listener, the relay and OAuth2 against Postfix and Dovecot."""

from contextlib import closing
from dataclasses import replace

import pytest

from pbem.config import check_settings
from pbem.mail.transport import imap
from pbem.mail.transport.endpoint import Account, Endpoint
from pbem.mail.transport.listener import Listener
from pbem.mail.transport.relay import NoSuchMailbox, Refused, Relay, RelayDown
from pbem.wiring.accounts import imap_account, smtp_account
from pbem.wiring.oauth import Tokens
from tests.support.certificates import make_certificate
from tests.support.inbox import Watching, letter
from tests.support.servers import HOST, Dovecot, Postfix, free_port, wait_until
from tests.support.smtp_sink import Remote, Sink
from tests.support.token_server import TokenServer

pytestmark = pytest.mark.real
OURS = "games@games.test"
ANN = "ann@players.test"


def relay(account):
    return closing(Relay(account, "games.test"))


def test_postfix_hands_over_two_recipients_at_once_and_retries_after_a_451():
    attempts = []

    def accept(delivery):
        attempts.append(delivery)
        if len(attempts) == 1:
            raise OSError(28, "No space left on device")

    recipients = ("games+one@games.test", "games+two@games.test")
    with (
        Listener(Endpoint("lmtp", HOST, 0), OURS, accept) as listener,
        Postfix(listener.port) as postfix,
    ):
        postfix.send(ANN, recipients, letter("both", ".dot\r\n"))
        # Postfix puts a mail off by a minute if its retry finds the first attempt's lock.
        wait_until(lambda: postfix.log.count("status=sent") == 2, 150)
        assert postfix.log.count("status=deferred") == 2
    assert [(d.envelope_from, d.envelope_to) for d in attempts] == [(ANN, recipients)] * 2
    assert attempts[1].raw.endswith(b"\r\n\r\n.dot\r\n")


def test_mail_goes_through_postfix_with_tls_and_survives_its_restart():
    with Dovecot() as dovecot, Postfix(free_port(), mailboxes=dovecot, tls=True) as postfix:
        account = Account(Remote.parse(postfix.url, "smtp"), ca_file=postfix.certificate.file)
        with relay(account) as sender:
            sender.send(OURS, ANN, letter("one"))
            wait_until(lambda: dovecot.read(ANN))
            postfix.stop()
            with pytest.raises(RelayDown):
                sender.send(OURS, ANN, letter("never"))
            postfix.start()
            sender.send(OURS, ANN, letter("two", ".\r\n"))
        assert wait_until(lambda: dovecot.read(ANN, skip=1))[0].endswith(b"\r\n\r\n.\r\n")
        with (
            relay(replace(account, ca_file=None)) as sender,
            pytest.raises(RelayDown, match="trust"),
        ):
            sender.check()


def test_the_refusals_of_postfix_are_told_apart():
    settings = [
        "relay_recipient_maps = inline:{games@games.test=ok}",
        "smtpd_sender_restrictions = check_sender_access inline:{banned@games.test=REJECT}",
    ]
    with (
        Postfix(free_port(), settings=settings) as postfix,
        relay(Account(Endpoint.parse(postfix.url, "smtp"))) as sender,
    ):
        for recipient, bad_address in ("nobody@games.test", True), (ANN, False):
            with pytest.raises(Refused) as raised:
                sender.send(OURS, recipient, letter("refused"))
            assert (raised.type is NoSuchMailbox) is bad_address
        # Postfix says this only at RCPT, and it must not count against that recipient.
        with pytest.raises(Refused, match="Sender address rejected") as raised:
            sender.send("banned@games.test", OURS, letter("refused"))
        assert raised.type is Refused


@pytest.fixture
def provider(tmp_path):
    with TokenServer(make_certificate(tmp_path), OURS) as server:
        yield server


@pytest.mark.parametrize("tls", ["", "s"], ids=["starttls", "implicit"])
def test_oauth_with_dovecot_from_before_the_sign_in_to_a_revoked_token(
    provider, tmp_path, monkeypatch, tls
):
    monkeypatch.setattr(imap, "RETRY_SECONDS", (0.1,))
    monkeypatch.setattr(Endpoint, "loopback", False)
    with (
        Sink() as sink,
        Dovecot(
            tls=True, relay_port=sink.port, introspection_url=provider.introspection_url
        ) as dovecot,
    ):
        both = tmp_path / "both.pem"
        both.write_text(
            provider.certificate.file.read_text() + dovecot.certificate.file.read_text()
        )
        settings = check_settings(
            provider.settings(tmp_path / "data")
            | {"imap_url": dovecot.url(OURS, f"imap{tls}"), "tls_ca_file": both}
            | {"smtp_url": dovecot.url(OURS, f"smtp{tls}")}
        )
        with Watching(imap_account(settings)) as inbox, relay(smtp_account(settings)) as sender:
            assert "Run pbem login" in wait_until(lambda: inbox.health)[0]
            with pytest.raises(RelayDown, match="Run pbem login"):
                sender.check()

            tokens = Tokens(settings)
            tokens.finish_sign_in(provider.consent(tokens.begin_sign_in(OURS)))
            inbox.settle()
            sender.send(OURS, ANN, letter("signed-in"))

            provider.access_tokens.clear()
            with pytest.raises(RelayDown, match="refused the login") as raised:
                sender.check()
            assert not raised.value.login_refused
            sender.send(OURS, ANN, letter("renewed"))

            provider.access_tokens.clear()
            dovecot.stop()
            dovecot.start()
            dovecot.deliver(OURS, letter("renewed"))
            assert inbox.settle() == ["renewed"]
            assert "refused the login. Run pbem login" in inbox.problems[-1]
        assert dovecot.log.count("method=XOAUTH2") >= 4
    assert len(sink.mails) == 2


def test_submission_with_a_password():
    with Sink() as sink, Dovecot(tls=True, relay_port=sink.port) as dovecot:
        endpoint = Remote.parse(dovecot.url(OURS, "smtp"), "smtp")
        account = Account(endpoint, dovecot.password, ca_file=dovecot.certificate.file)
        with relay(account) as sender:
            sender.send(OURS, ANN, letter("one"))
        with (
            relay(replace(account, password="hunter2")) as sender,
            pytest.raises(RelayDown) as raised,
        ):
            sender.check()
    assert raised.value.login_refused
    assert [mail[:2] for mail in sink.mails] == [(OURS, ANN)]
