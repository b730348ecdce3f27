"""The files in deploy/, under the tools that can check them. test_operator.py runs them."""

import smtplib
import subprocess
from pathlib import Path

import pytest

from tests.support.live import LiveSite
from tests.support.players import SERVER, compose
from tests.support.servers import HOST, Postfix, free_port

pytestmark = pytest.mark.real

DEPLOY = Path(__file__).parents[2] / "deploy"


def passes(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout


def test_the_scripts_pass_shellcheck():
    passes("shellcheck", DEPLOY / "install.sh", DEPLOY / "pbem.sh")


def test_the_units_are_sound(tmp_path):
    units = [*DEPLOY.glob("*.service"), *DEPLOY.glob("*.timer")]
    for unit in units:  # it insists that the program is there
        text = unit.read_text().replace("/opt/pbem/venv/bin/pbem", "/bin/true")
        (tmp_path / unit.name).write_text(text)
    assert len(units) == 3
    assert not passes("systemd-analyze", "verify", "--man=no", *tmp_path.iterdir())


@pytest.mark.parametrize("unit", ["pbem.service", "pbem-backup.service"])
def test_the_services_are_hardened(unit):
    """Exposure runs from 0 to 100."""
    passes("systemd-analyze", "security", "--offline=true", "--threshold=15", DEPLOY / unit)


def test_the_compose_file_is_sound():
    shown = passes("docker-compose", "--file", DEPLOY / "compose.yaml", "config")
    assert f"context: {DEPLOY.parent}\n" in shown
    assert "ports:" not in shown
    both = "--file", DEPLOY / "compose.yaml", "--file", DEPLOY / "compose.web.yaml"
    assert "127.0.0.1:8080:8080" in passes("docker-compose", *both, "config")


def test_the_postfix_recipe_takes_mail_for_the_games_and_the_postmaster_alone(tmp_path):
    port = free_port()
    recipe = (DEPLOY / "postfix.cf").read_text().replace("example.org", "games.test")
    recipe = recipe.replace(":2424", f":{port}")
    routing = ("myorigin", "recipient_delimiter", "virtual_")  # the test's Postfix has the rest
    lines = [each for each in recipe.splitlines() if each.startswith(routing)]
    with (
        Postfix(port, "unused.test", settings=lines) as postfix,
        LiveSite(tmp_path, listen=f"lmtp://{HOST}:{port}") as site,
    ):
        for number, name in enumerate(["postmaster@games.test", "Postmaster"], 1):
            raw = compose("ann@players.test", f"Complaint {number}", headers={"To": name})
            postfix.send("ann@players.test", [name], raw)
            site.wait(lambda count=number: len(site.mailbox("mod@players.test")) == count)
        site.wait(lambda: postfix.log.count("to=<root@localhost>") == 2)
        postfix.send("ann@players.test", [SERVER], compose("ann@players.test", "HELP"))
        assert [mail.kind for mail in site.wait(lambda: site.mailbox("ann@players.test"))] == [
            "info"
        ]
        with pytest.raises(smtplib.SMTPRecipientsRefused):
            postfix.send("ann@players.test", ["nobody@games.test"], raw)
