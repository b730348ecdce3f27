"""The files in deploy/, under the tools that can check them. test_operator.py runs them."""

import subprocess
from pathlib import Path

import pytest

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
