"""An `InboxWatcher` with a store in memory."""

import json
import re
from dataclasses import asdict

from pbem.mail.transport.imap import InboxWatcher
from pbem.mail.transport.imap_cursor import Cursor
from pbem.mail.transport.imap_reader import JUNK, FolderReader
from tests.support.servers import wait_until


def letter(subject, body="Hello.\r\n"):
    head = f"From: ann@players.test\r\nSubject: {subject}\r\nMessage-ID: <{subject}@players.test>"
    return f"{head}\r\n\r\n{body}".encode()


class Watching:
    """Each `with` is one run of the daemon, which resumes from the last cursor kept."""

    def __init__(self, account, *, delete=False, junk=True, **options):
        self.account, self.delete, self.junk = account, delete, junk
        self.options = options
        self.cursor = self.junk_cursor = None
        self.deliveries = []
        self.health = []

    def __enter__(self):
        account, name = self.account, self.account.endpoint.path or "INBOX"
        inbox = FolderReader(account, name, self.cursor, self.keep, delete=self.delete)
        junk = FolderReader(
            account, JUNK, self.junk_cursor, self.keep_junk, lambda h: b"wanted" in h
        )
        options = {"on_health": self.health.append} | self.options
        self.watcher = InboxWatcher(inbox, junk if self.junk else None, **options)
        self.watcher.start()
        return self

    def __exit__(self, *_):
        self.watcher.stop()

    def keep(self, delivery, cursor):
        if delivery:
            self.deliveries.append(delivery)
        self.cursor = Cursor(**json.loads(json.dumps(asdict(cursor))))

    def keep_junk(self, delivery, cursor):
        if delivery:
            self.deliveries.append(delivery)
        self.junk_cursor = cursor

    @property
    def subjects(self):
        return [re.search(rb"Subject: (\S+)", each.raw)[1].decode() for each in self.deliveries]

    @property
    def problems(self):
        return [line for line in self.health if line]

    def settle(self):
        """Wait for a look at the inbox that began after this call."""
        for _ in range(2):
            looks = self.health.count(None)
            wait_until(lambda looks=looks: self.watcher.poll() or self.health.count(None) > looks)
        return self.subjects
