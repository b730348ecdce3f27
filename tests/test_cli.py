import os
import subprocess
import sys


def test_a_terminal_that_knows_only_ascii_gets_no_traceback(tmp_path):
    mail = tmp_path / "mail.eml"
    mail.write_text("From: ann@players.test\n\nSAY 木材\n", encoding="utf-8")
    command = [sys.executable, "-m", "pbem", "inspect", mail]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert rb"SAY \u6728\u6750" in shown.stdout
