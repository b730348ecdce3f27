"""The IMAP inbox, joined to the database."""

import threading
from dataclasses import asdict

from pbem.daemon.arrivals import store_delivery
from pbem.daemon.health import INBOX, Health
from pbem.daemon.intake import Intake
from pbem.mail.endpoint import Account
from pbem.mail.imap import InboxWatcher, Place
from pbem.mail.message import Delivery
from pbem.store.marks import read_mark, write_mark

_PLACE = "inbox place"


class Inbox:
    def __init__(self, account: Account, intake: Intake, health: Health, *, delete: bool) -> None:
        self.intake = intake
        self.health = health
        self.clock = intake.referee.site.clock
        self.drained_at = 0.0
        """When it was last known to hold nothing new."""
        with intake.database.reading() as session:
            stored = read_mark(session, _PLACE)
        self.watcher = InboxWatcher(
            account,
            Place(**stored) if stored else None,
            self._keep,
            on_health=self._on_health,
            delete=delete,
        )
        self._stopping = threading.Event()
        self._thread = threading.Thread(
            target=self.watcher.run, args=[self._stopping], name="imap", daemon=True
        )

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def join(self, timeout: float) -> None:
        if self._thread.is_alive():
            self._thread.join(timeout)

    def _keep(self, delivery: Delivery | None, place: Place) -> None:
        with self.intake.database.transaction() as session:
            if delivery:
                store_delivery(session, delivery, self.clock())
            write_mark(session, _PLACE, asdict(place))
        self.intake.ring()

    def _on_health(self, trouble: str | None) -> None:
        if trouble is None:
            self.drained_at = self.clock()
        self.health.report(INBOX, trouble)
