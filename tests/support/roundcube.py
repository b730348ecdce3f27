"""Debian's Roundcube on PHP's own web server, on loopback, and a person who uses it."""

import json
import os
import secrets
import socket
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.support.servers import HOST, free_port, wait_until

INSTALLED = Path("/var/lib/roundcube")


@contextmanager
def roundcube(folder, dovecot, postfix):
    """Gives its address. How it shows, quotes and sends mail is left as it is shipped."""
    folder.mkdir()
    with closing(sqlite3.connect(folder / "users.db")) as database:
        database.executescript((INSTALLED / "SQL" / "sqlite.initial.sql").read_text())
    settings = {
        "db_dsnw": f"sqlite:///{folder / 'users.db'}",
        "imap_host": f"{HOST}:{dovecot.imap_port}",
        "smtp_host": f"{HOST}:{postfix.smtp_port}",
        "smtp_user": "",
        "des_key": secrets.token_hex(12),
        "log_dir": str(folder),
        "temp_dir": str(folder),
    }
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "config.inc.php").write_text(
        "<?php $config = json_decode(file_get_contents(__DIR__ . '/settings.json'), true);"
    )
    (folder / "defaults.inc.php").symlink_to(INSTALLED / "config" / "defaults.inc.php")
    port = free_port()
    with (
        (folder / "php.log").open("w") as log,
        subprocess.Popen(
            ["php", "-S", f"{HOST}:{port}", "-t", INSTALLED / "public_html"],
            env=os.environ | {"ROUNDCUBE_CONFIG_DIR": str(folder)},
            stdout=log,
            stderr=log,
        ) as php,
    ):
        try:
            wait_until(lambda: _is_listening(port), 60)
            yield f"http://{HOST}:{port}/"
        finally:
            php.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Webmail:
    def __init__(self, page, url, address, password):
        self.page, self.url = page, url
        page.set_default_timeout(60_000)
        page.goto(url)
        page.locator("#rcmloginuser").fill(address)
        page.locator("#rcmloginpwd").fill(password)
        page.get_by_role("button", name="Login").click()
        page.locator("#messagelist").wait_for(state="attached")

    def open(self, subject):
        """An unread mail that has arrived, by a part of its subject."""
        self.page.goto(f"{self.url}?_task=mail")
        row = self.page.locator("#messagelist tr.unread", has_text=subject).first
        row.locator("span.subject").dblclick()
        self.page.wait_for_url("**_action=show**")

    def open_newest(self):
        self.page.goto(f"{self.url}?_task=mail")
        self.page.locator("#messagelist tr.message span.subject").first.dblclick()
        self.page.wait_for_url("**_action=show**")

    def reply(self, words):
        """Types where Roundcube puts the cursor. Gives all that the form then held."""
        self.page.locator("#toolbar-menu a.reply").click()
        body = self.page.locator("#composebody")
        expect(body).to_be_focused(timeout=60_000)
        self.page.keyboard.insert_text(words)
        whole = body.input_value()
        self.page.get_by_role("button", name="Send").click()
        self.page.wait_for_url(lambda url: "_action=compose" not in url)
        return whole
