"""The real daemon in a process of its own, between its listener and a relay on loopback."""

import os
import signal
import smtplib
import socket
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress

from tests.support.players import SERVER, Mail, Player, seat_party
from tests.support.servers import HOST, free_port, wait_until
from tests.support.smtp_sink import Sink


class LiveSite:
    """`settings` become `PBEM_` variables; None leaves one out."""

    def __init__(self, folder, program=(sys.executable, "-m", "pbem"), **settings):
        self.folder = folder
        self.program = program
        self.relay = Sink()
        self.port = free_port()
        self.settings = {
            "address": SERVER,
            "data_dir": folder / "data",
            "models_dir": folder / "models",
            "listen": f"smtp://{HOST}:{self.port}",
            "smtp_url": f"smtp://{HOST}:{self.relay.port}",
            "moderators": "mod@players.test",
            "rate_limits": "off",
            "min_deadline": "1s",
        } | settings
        self.process = None
        self._mailboxes = defaultdict(list)
        self._sorted = 0

    def __enter__(self):
        self.relay.start()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)
        with suppress(AssertionError):  # a test may have left it stopped
            self.relay.stop()

    @property
    def environment(self):
        given = {f"PBEM_{k.upper()}": str(v) for k, v in self.settings.items() if v is not None}
        return os.environ | given

    @property
    def log(self):
        return (self.folder / "daemon.log").read_text()

    def start(self):
        with (self.folder / "daemon.log").open("a") as log:
            starts = self.log.count("serving as")
            self.process = subprocess.Popen(
                [*self.program, "serve"], env=self.environment, stderr=log, cwd=self.folder
            )
        wait_until(lambda: self.log.count("serving as") > starts or self.process.poll(), 60)
        assert self.process.poll() is None, self.log

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def pbem(self, *arguments):
        """Run another subcommand with this site's settings."""
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def player(self, name):
        return Player(self, name)

    def party(self, game="plots", count=2, options="", **names):
        return seat_party(self, game, count, options, **names)

    def deliver(self, raw):
        with smtplib.SMTP(HOST, self.port, "players.test", timeout=30) as smtp:
            smtp.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            smtp.sendmail("someone@players.test", [SERVER], raw)

    def mailbox(self, address):
        for _, recipient, raw in self.relay.mails[self._sorted :]:
            self._mailboxes[recipient].append(Mail(raw))
            self._sorted += 1
        return self._mailboxes[address]

    def wait(self, condition, seconds=60):
        return wait_until(condition, seconds)
