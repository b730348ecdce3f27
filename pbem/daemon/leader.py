"""What only one process of a site may do: watch the inbox, and keep time."""

import logging
import threading

from pbem.config import Settings
from pbem.daemon.health import INBOX, Health
from pbem.daemon.inbox import Inbox
from pbem.daemon.intake import Intake
from pbem.daemon.timekeeper import Timekeeper
from pbem.operate.accounts import imap_account

log = logging.getLogger(__name__)

_STOP_PATIENCE = 5.0


class Leader:
    """Every process with the mail duty has one, which acts while that process holds the lead."""

    def __init__(self, settings: Settings, intake: Intake, health: Health) -> None:
        self.settings = settings
        self.intake = intake
        self.health = health
        self.database = intake.database
        self._account = imap_account(settings) if settings.imap_url else None
        self._inbox: Inbox | None = None
        self._timekeeper: Timekeeper | None = None

    @property
    def leading(self) -> bool:
        return self._timekeeper is not None

    @property
    def watches_inbox(self) -> bool:
        return self._inbox is not None

    def review(self) -> None:
        """Take over if nobody leads, and step down if the lead may have passed to another."""
        try:
            leads = self.database.presence.renew(lead=True)
        except Exception:
            self.step_down()
            raise
        if leads and not self.leading:
            self._take_over()

    def tick(self) -> bool:
        """True if anything fell due."""
        self.review()
        return self._timekeeper is not None and self._timekeeper.tick()

    def poll(self) -> None:
        if inbox := self._inbox:
            inbox.watcher.poll()

    def await_first_look(self, stopping: threading.Event) -> None:
        while self._inbox and not (
            self._inbox.watcher.first_attempt.wait(0.1) or stopping.is_set()
        ):
            pass

    def step_down(self) -> None:
        inbox, self._inbox, self._timekeeper = self._inbox, None, None
        if inbox:
            inbox.stop()
            inbox.join(_STOP_PATIENCE)
            self.health.report(INBOX, None)

    def _take_over(self) -> None:
        account, delete = self._account, self.settings.imap_delete
        inbox = Inbox(account, self.intake, self.health, delete=delete) if account else None
        timekeeper = Timekeeper(self.intake.referee, self.health, inbox)
        timekeeper.start()
        self._inbox, self._timekeeper = inbox, timekeeper
        if inbox:
            inbox.start()
        if not self.database.is_sqlite:
            log.info("this process now keeps time%s", " and watches the inbox" if inbox else "")
