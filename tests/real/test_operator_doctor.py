"""`pbem doctor` against a provider made of Dovecot and Postfix."""

import re
from contextlib import ExitStack

import pytest

from pbem.config import load_settings
from pbem.wiring.oauth import Tokens
from tests.support.certificates import make_certificate
from tests.support.live import LiveSite
from tests.support.players import SERVER
from tests.support.servers import Dovecot, Postfix, free_port
from tests.support.token_server import TokenServer

pytestmark = pytest.mark.real


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def at_provider(stack, folder, postfix=(), introspection_url=None, **settings):
    port = free_port()
    dovecot = Dovecot(tls=True, relay_port=port, introspection_url=introspection_url)
    relay = Postfix(dovecot.lmtp_port, settings=postfix)
    relay.smtp_port = port
    stack.enter_context(dovecot), stack.enter_context(relay)
    usual = {"listen": None, "tls_ca_file": dovecot.certificate.file}
    usual |= {f"{each}_url": dovecot.url(SERVER, f"{each}s") for each in ("imap", "smtp")}
    usual |= {f"{each}_password": dovecot.password for each in ("imap", "smtp")}
    return LiveSite(folder, **usual | settings), dovecot


def test_a_wrong_password_is_tried_once_and_never_shown(stack, tmp_path):
    site, dovecot = at_provider(stack, tmp_path, imap_password="hunter2")
    done = site.pbem("doctor")
    assert done.returncode == 1
    assert re.search("FAILED +inbox: .*Check imap_password", done.stdout)
    assert re.search("ok +relay: .*TLS with a verified certificate, logged in", done.stdout)
    assert "hunter2" not in done.stdout + done.stderr
    assert re.findall(r"auth failed, (\d+) attempts", dovecot.log) == ["1"]


def test_the_probe_is_seen_though_a_running_server_deletes_it(stack, tmp_path):
    site, _ = at_provider(stack, tmp_path, imap_delete="on")
    with site:
        done = site.pbem("doctor")
    assert done.returncode == 0, done.stdout
    assert "reached the running server" in done.stdout


def test_a_mailbox_without_plus_addressing_is_found_out(stack, tmp_path):
    site, _ = at_provider(stack, tmp_path, [f"relay_recipient_maps = inline:{{ {SERVER}=ok }}"])
    done = site.pbem("doctor")
    assert done.returncode == 1
    assert re.search(r"FAILED +probe: .*\n +Fix: .*set plus_addressing = false", done.stdout)
    site.settings["plus_addressing"] = "false"
    assert site.pbem("doctor").returncode == 0


def test_oauth_asks_for_a_sign_in_and_then_passes(stack, tmp_path):
    provider = stack.enter_context(TokenServer(make_certificate(tmp_path), SERVER))
    oauth = {k: v for k, v in provider.settings(tmp_path).items() if k.startswith("oauth_")}
    oauth |= {"imap_password": None, "smtp_password": None, "tls_ca_file": tmp_path / "both.pem"}
    site, dovecot = at_provider(stack, tmp_path, (), provider.introspection_url, **oauth)
    trusted = provider.certificate.file.read_text() + dovecot.certificate.file.read_text()
    (tmp_path / "both.pem").write_text(trusted)
    assert len(re.findall("FAILED .*Run pbem login", site.pbem("doctor").stdout)) == 2
    tokens = Tokens(load_settings(None, site.environment))
    tokens.finish_sign_in(provider.consent(tokens.begin_sign_in(SERVER)))
    done = site.pbem("doctor")
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("with OAuth2") == 2
