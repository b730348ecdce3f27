"""The real daemon in a process of its own, between its listener and a relay on loopback."""

import copy
import email
import email.utils
import os
import signal
import smtplib
import socket
import subprocess
import sys
import threading
from collections import defaultdict
from contextlib import closing, contextmanager, suppress

from pbem.config import load_settings
from pbem.daemon.daemon import Daemon
from pbem.store.database import Database
from pbem.store.models import InboxItem
from pbem.wiring.database import database_url
from tests.support import clock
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
        self._processes = []
        """Shared with its twins."""
        self._mailboxes = defaultdict(list)
        self._sorted = 0
        self._sorting = threading.Lock()
        self.variables = {}
        """Further environment variables."""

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
        return os.environ | given | self.variables

    @property
    def log(self):
        return (self.folder / "daemon.log").read_text()

    def launch(self):
        """Start it, without waiting until it serves."""
        with (self.folder / "daemon.log").open("a") as log:
            self._starts = self.log.count("serving as")
            self.process = subprocess.Popen(
                [*self.program, "serve"], env=self.environment, stderr=log, cwd=self.folder
            )
        self._processes.append(self.process)

    @property
    def serving(self):
        return self.log.count("serving as") > self._starts

    def start(self):
        self.launch()
        wait_until(lambda: self.serving or self.process.poll(), 60)
        assert self.process.poll() is None, self.log

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def with_clock(self, python=sys.executable):
        """Before the start: from now on the site's time stands still unless the test moves it."""
        self.clock = clock.FileClock.create(self.folder / "clock")
        self.program = (python, "-P", clock.__file__, self.clock.folder)
        return self

    def advance(self, seconds):
        """Let time pass as play time: every running process ticks at each second."""
        for _ in range(seconds):
            self.clock.jump(1)
            self.wait(
                lambda: all(
                    p.poll() is not None or self.clock.has_ticked(p.pid) for p in self._processes
                )
            )

    def advance_until(self, condition, seconds=120):
        self.wait(lambda: condition() or self.advance(1), seconds)

    @contextmanager
    def twin(self, name, **settings):
        """Another process of the same site, with a listener and a log of its own."""
        twin = copy.copy(self)
        twin.folder, twin.port, twin.mailbox = self.folder / name, free_port(), self.mailbox
        twin.settings = self.settings | {"listen": f"smtp://{HOST}:{twin.port}"} | settings
        twin.folder.mkdir()
        try:
            twin.start()
            yield twin
        finally:
            if twin.process is not self.process:
                twin.stop(signal.SIGKILL)

    @property
    def loaded_settings(self):
        return load_settings(None, self.environment)

    def rows(self, query):
        url = database_url(self.loaded_settings)
        with closing(Database(url)) as database, database.reading() as session:
            return [tuple(row) for row in session.connection().exec_driver_sql(query)]

    def leave_in_inbox(self, raw, attempts):
        """As if that many processes had claimed this mail and died."""
        url = database_url(self.loaded_settings)
        with closing(Database(url)) as database, database.transaction() as session:
            session.add(InboxItem(lane="", raw=raw, size=len(raw), arrived=0, attempts=attempts))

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
        with self._sorting:
            for _, recipient, raw in self.relay.mails[self._sorted :]:
                self._mailboxes[recipient].append(Mail(raw))
                self._sorted += 1
        return self._mailboxes[address]

    def wait(self, condition, seconds=60):
        return wait_until(condition, seconds)


class MailSystem(LiveSite):
    """Players send through Postfix, and read their mail in Dovecot."""

    def __init__(self, folder, dovecot, postfix, **settings):
        super().__init__(folder, smtp_url=postfix.url, **settings)
        self.dovecot, self.postfix = dovecot, postfix

    def deliver(self, raw):
        headers = email.message_from_bytes(raw)
        sender = email.utils.parseaddr(headers["From"])[1]
        self.postfix.send(sender, [headers["To"]], raw)

    def mailbox(self, address):
        mails = self._mailboxes[address]
        mails += map(Mail, self.dovecot.read(address, skip=len(mails)))
        return mails


class ThreadedSite(LiveSite):
    """The same daemon inside the test's process, where it starts at once and can be patched."""

    daemon = None

    def start(self):
        mask = os.umask(0o077)
        try:
            self.daemon = Daemon(self.loaded_settings).__enter__()
        finally:
            os.umask(mask)

    def stop(self, how=None):
        if self.daemon:
            self.daemon.__exit__()

    @property
    def troubles(self):
        return self.daemon.health.troubles

    def wait(self, condition, seconds=20):
        return wait_until(condition, seconds)
