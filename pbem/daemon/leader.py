"""What only one process of a site may do: watch the IMAP inbox, and enforce deadlines."""

import logging
import threading

from pbem.config import Settings
from pbem.daemon.receive.intake import Intake
from pbem.daemon.receive.mailbox import Mailbox
from pbem.daemon.timekeeper import Timekeeper
from pbem.wiring.accounts import imap_account

log = logging.getLogger(__name__)


class Leader:
    """Every process with the mail duty has one, which acts while that process is the leader."""

    def __init__(self, settings: Settings, intake: Intake) -> None:
        self.settings = settings
        self.intake = intake
        self._account = imap_account(settings) if settings.imap_url else None
        self.inbox: Mailbox | None = None
        self._timekeeper: Timekeeper | None = None

    @property
    def leading(self) -> bool:
        return self._timekeeper is not None

    def renew(self) -> None:
        """Take over if nobody leads, and step down if the lead may have passed to another."""
        try:
            leads = self.intake.database.locks.renew(lead=True)
        except Exception:
            self.step_down()
            raise
        if leads and not self.leading:
            self._take_over()

    def tick(self) -> bool:
        """Keep time if this process leads, and return whether anything fell due."""
        self.renew()
        return self._timekeeper is not None and self._timekeeper.tick()

    def wait_for_first_poll(self, stopping: threading.Event) -> None:
        while self.inbox and not (self.inbox.first_attempt.wait(0.1) or stopping.is_set()):
            pass

    def step_down(self) -> None:
        inbox, self.inbox, self._timekeeper = self.inbox, None, None
        if inbox:
            inbox.stop()
            inbox.report(None)

    def _take_over(self) -> None:
        account = self._account
        inbox = Mailbox(account, self.settings, self.intake) if account else None
        timekeeper = Timekeeper(self.intake.referee, self.intake.health, inbox)
        timekeeper.start()
        self.inbox, self._timekeeper = inbox, timekeeper
        if inbox:
            inbox.start()
        if not self.intake.database.is_sqlite:
            log.info("this process now keeps time%s", " and watches the inbox" if inbox else "")
