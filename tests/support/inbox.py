"""An `InboxWatcher` on a thread, with a store in memory."""

import json
import re
import threading
from dataclasses import asdict

from pbem.mail.imap import InboxWatcher, Place
from tests.support.servers import wait_until


def letter(subject, body="Hello.\r\n"):
    head = f"From: ann@players.test\r\nSubject: {subject}\r\nMessage-ID: <{subject}@players.test>"
    return f"{head}\r\n\r\n{body}".encode()


class Watching:
    """Each `with` is one run of the daemon, which goes on from the place that the last one kept."""

    def __init__(self, account, delete=False):
        self.account = account
        self.delete = delete
        self.place = None
        self.deliveries = []
        self.health = []

    def __enter__(self):
        self.watcher = InboxWatcher(
            self.account, self.place, self.keep, on_health=self.health.append, delete=self.delete
        )
        self.stop = threading.Event()
        self.thread = threading.Thread(target=self.watcher.run, args=[self.stop])
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.stop.set()
        self.thread.join(10)
        assert not self.thread.is_alive()

    def keep(self, delivery, place):
        if delivery:
            self.deliveries.append(delivery)
        self.place = Place(**json.loads(json.dumps(asdict(place))))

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
