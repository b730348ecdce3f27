"""An `InboxWatcher` with a store in memory."""

import json
import re
from dataclasses import asdict

from pbem.mail.transport.imap import InboxWatcher
from pbem.mail.transport.imap_cursor import Cursor
from tests.support.servers import wait_until


def letter(subject, body="Hello.\r\n"):
    head = f"From: ann@players.test\r\nSubject: {subject}\r\nMessage-ID: <{subject}@players.test>"
    return f"{head}\r\n\r\n{body}".encode()


class _Watcher(InboxWatcher):
    def __init__(self, kept):
        self.kept = kept
        cursors = {"inbox": kept.cursor, "junk": kept.junk_cursor}
        cursors = {role: cursor for role, cursor in cursors.items() if cursor}
        super().__init__(kept.account, cursors, junk=kept.junk, delete=kept.delete, **kept.options)

    def store(self, role, delivery, cursor):
        (self.kept.keep if role == "inbox" else self.kept.keep_junk)(delivery, cursor)

    def is_reply(self, junk):
        return b"wanted" in junk.headers

    def clean(self, folder):
        return False

    def deletable(self, folder, uids):
        return [mail.uid for mail in folder.listing(uids)]

    def report(self, problem):
        self.kept.health.append(problem)


class Watching:
    """Each `with` is one run of the daemon, which resumes from the last cursor kept."""

    def __init__(self, account, *, delete=False, junk=True, **options):
        self.account, self.delete, self.junk = account, delete, junk
        self.options = options
        self.cursor = self.junk_cursor = None
        self.deliveries = []
        self.health = []

    def __enter__(self):
        self.watcher = _Watcher(self)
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
