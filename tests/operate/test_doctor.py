import os
import re
import smtplib
import socket
import tempfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pbem.cli import build
from pbem.cli.doctor import run_checks
from pbem.cli.status import site_status
from pbem.config import load_settings
from pbem.daemon.daemon import Daemon
from pbem.errors import OperatorError
from pbem.health.status_file import Process, status_file
from pbem.mail.auth.signing import Signer, generate_key
from pbem.store.database import SQLITE_FILE
from pbem.wiring.opening import open_database
from tests.support.players import SERVER, compose
from tests.support.servers import HOST, free_port, wait_until
from tests.support.smtp_sink import Sink
from tests.support.tiny_models import build_package, install_tiny_models


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    """While it is empty, DNS gives no answer."""
    records = {}

    def look_up(name, kind):
        if not records:
            raise OperatorError("DNS gives no answer")
        return records.get((name, kind), [])

    monkeypatch.setattr("pbem.operate.dns_check.look_up", look_up)
    return records


class Site:
    """Its relay is its own listener, so the probe comes straight back."""

    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "pbem.toml"
        self.port = free_port()
        self.values = {"address": SERVER, "moderators": "mod@players.test", "models_dir": "models"}
        self.set(data_dir="data")
        self.relay = Forwarder(self.port)
        self.set(listen=f"smtp://{HOST}:{self.port}", smtp_url=f"smtp://{HOST}:{self.relay.port}")

    def set(self, **values):
        self.values |= values
        self.file.write_text("".join(f'{key} = "{value}"\n' for key, value in self.values.items()))

    def said(self, topic, timeout=10):
        """Stops there, and so spares the later checks."""
        lines = []
        for name, finding in run_checks(self.file, timeout):
            if name == topic:
                assert finding.fix or finding.verdict in ("ok", "skipped")
                lines.append(f"{finding.verdict} {finding.text} | {finding.fix}")
            elif lines:
                break
        return "\n".join(lines)


class Forwarder(Sink):
    def __init__(self, onward):
        super().__init__()
        self.onward = onward
        self.change = lambda raw: [raw]
        self.refusals = []

    async def handle_DATA(self, server, session, envelope):
        for raw in self.change(envelope.content):
            with smtplib.SMTP(HOST, self.onward, "relay.test") as smtp:
                try:
                    smtp.sendmail(envelope.mail_from, envelope.rcpt_tos, raw)
                except smtplib.SMTPDataError as refusal:
                    self.refusals.append(refusal.smtp_code)
        return "250 OK"


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    with site.relay:
        yield site


@pytest.fixture(scope="module")
def signer(tmp_path_factory):
    file = tmp_path_factory.mktemp("dkim") / "key"
    file.touch(0o600)
    file.write_text(generate_key())
    return Signer("games.test", "pbem", file), file


def run(site):
    return CliRunner().invoke(build(["doctor"]), ["doctor", "--config", str(site.file)])


def test_a_new_site_passes_and_is_left_unmade(site):
    done = run(site)
    assert done.exit_code == 0, done.output
    assert re.search(r"ok +probe: a mail to games\+probe\w+@games.test reached smtp", done.output)
    assert "Fix: pbem models install classic" in done.output
    assert os.listdir(site.folder) == ["pbem.toml"]  # noqa: PTH208


def test_a_failure_has_a_fix_and_an_exit_status(site):
    site.set(adress="x")
    done = run(site)
    assert done.exit_code == 1
    assert re.search(r"FAILED +configuration: .*Did you mean address\?\n +Fix: ", done.output)


def test_a_relay_that_is_down_fails_and_the_probe_is_skipped(site):
    site.set(smtp_url=f"smtp://{HOST}:{free_port()}")
    assert re.match("FAILED .*Connection refused.*smtp_url", site.said("relay"))
    assert site.said("probe").startswith("skipped")


def test_without_plus_addressing_the_probe_goes_to_the_plain_address(site):
    site.set(plus_addressing="off")
    assert site.said("probe").startswith(f"ok a mail to {SERVER} reached")


def test_a_lost_probe_fails(site):
    site.relay.change = lambda raw: []
    assert re.match("FAILED .*did not reach .*postfix.cf", site.said("probe", timeout=0))


def test_a_bounce_that_quotes_the_probe_is_no_arrival(site):
    site.relay.change = lambda raw: [b"From: mailer-daemon@games.test\r\n\r\n" + raw]
    assert re.match("FAILED .* bounced", site.said("probe"))


def test_a_players_mail_during_the_probe_stays_with_its_sender(site):
    site.relay.change = lambda raw: [compose("ann@players.test", "PASS"), raw]
    assert site.said("probe").startswith("ok")
    assert site.relay.refusals == [451]


def test_another_program_on_the_listeners_port_is_named(site):
    with socket.create_server((HOST, site.port)):
        assert re.match("FAILED listen: .*already in use", site.said("probe"))


def test_a_running_server_gets_the_probe_and_does_not_answer(site):
    settings, sent = load_settings(site.file, {}), []
    site.relay.change = lambda raw: sent.append(raw) or [raw]
    with (
        Daemon(settings),
        status_file(settings.data_dir, Process(7, 0, "1", ["mail"])) as report,
    ):
        assert "reached the running server" in site.said("probe")
        wait_until(lambda: site_status(settings).figures.queues["inbox"].waiting == 0)
        assert site_status(settings).figures.queues["outbox"].waiting == 0
        assert len(sent) == 1
        assert site.said("database").startswith("ok SQLite")
        report({"relay": "it refused the login"})
        assert site.said("server").startswith("FAILED relay: it refused the login")


def test_a_secret_that_others_can_read_fails():
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        site = Site(Path(name))
        secret = site.folder / "password"
        secret.write_text("hunter2")
        site.set(smtp_password_file="password")
        assert site.said("files").startswith("warning")
        site.folder.chmod(0o755)
        assert re.fullmatch(rf"FAILED .* \| chmod 600 {secret}", site.said("files"))
        secret.chmod(0o600)
        assert site.said("files").startswith("ok")
        site.set(imap_url=f"imap://games:hunter2@{HOST}:{free_port()}")
        assert site.said("files").endswith(f"chmod 600 {site.file}")


def test_a_damaged_database_fails(site):
    open_database(load_settings(site.file, {})).close()
    with (site.folder / "data" / SQLITE_FILE).open("r+b") as file:
        file.seek(-8192, os.SEEK_END)
        file.write(b"\xff" * 8192)
    assert re.match("FAILED .*(damaged|malformed).*restore", site.said("database"))


def test_a_broken_model_and_a_bad_deck_fail(site):
    (site.folder / "models" / "half").mkdir(parents=True)
    (site.folder / "data" / "decks").mkdir(parents=True)
    (site.folder / "data" / "decks" / "house.toml").write_text('extends = "clasic"')
    assert re.match("FAILED .*pbem models remove half", site.said("models"))
    assert re.match("FAILED The deck file house.toml", site.said("games"))


def test_a_model_that_babbles_fails(site):
    build_package(
        install_tiny_models(site.folder / "models", ["de", "fr"]), "fr", "en", flaw="random"
    )
    assert re.match("ok .* de .*\nFAILED en-fr-en babbles.*--replace fr", site.said("models"))


def test_a_game_that_cannot_be_loaded_fails(site, monkeypatch):
    monkeypatch.setattr("pbem.cli.doctor.installed_games", dict)
    assert re.match(r"FAILED \d+ games cannot be loaded", site.said("games"))


def test_dns_is_asked_only_where_a_key_is_set(site, signer):
    assert site.said("DNS").startswith("skipped")
    site.set(dkim_key_file=signer[1])
    assert site.said("DNS").startswith("FAILED DNS gives no answer")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, None),
        ({("games.test", "MX"): []}, "FAILED games.test has no MX.* IN MX 10"),
        ({("mx.games.test", "A"): []}, "FAILED MX is mx.games.test, which has no address"),
        ({("192.0.2.1", "PTR"): ["vps.test"]}, "warning reverse DNS of 192.0.2.1"),
        ({("games.test", "TXT"): ["hello"]}, "FAILED SPF .* missing.*v=spf1 mx"),
        ({("games.test", "TXT"): ["v=spf1 a", "v=spf1 mx"]}, "FAILED .*several SPF"),
        ({("pbem._domainkey.games.test", "TXT"): []}, "FAILED DKIM .* missing.*p=MII"),
        ({("pbem._domainkey.games.test", "TXT"): ["v=DKIM1; p=AB"]}, "FAILED .*another key"),
        ({("_dmarc.games.test", "TXT"): []}, "FAILED DMARC .* missing.*v=DMARC1"),
    ],
)
def test_each_record_is_checked(site, zone, signer, change, expected):
    value = signer[0].record_value
    zone |= {
        ("games.test", "MX"): ["mx.games.test"],
        ("mx.games.test", "A"): ["192.0.2.1"],
        ("192.0.2.1", "PTR"): ["mx.games.test"],
        ("games.test", "TXT"): ["something else", "v=spf1 mx ~all"],
        ("pbem._domainkey.games.test", "TXT"): [f"{value[:99]} {value[99:]}"],
        ("_dmarc.games.test", "TXT"): ["v=DMARC1; p=none"],
    } | change
    site.set(dkim_key_file=signer[1])
    wrong = [line for line in site.said("DNS").splitlines() if not line.startswith("ok")]
    assert len(wrong) == bool(expected), wrong
    assert not expected or re.match(expected, wrong[0])


PUBLIC = "2a00:1:2:3::25"


@pytest.mark.parametrize(("names", "warns"), [([], True), (["mx.games.test"], False)])
def test_an_ipv6_address_needs_reverse_dns_of_its_own(site, zone, signer, names, warns):
    zone |= {
        ("games.test", "MX"): ["mx.games.test"],
        ("mx.games.test", "AAAA"): [PUBLIC],
        (PUBLIC, "PTR"): names,
    }
    site.set(dkim_key_file=signer[1])
    assert (f"reverse DNS of {PUBLIC} is not" in site.said("DNS")) == warns
