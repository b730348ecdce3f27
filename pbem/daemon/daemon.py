"""Starting and stopping the parts of the server, in the right order."""

import logging
import threading
from contextlib import ExitStack, closing
from functools import partial

from sqlalchemy.exc import DBAPIError

from pbem.config import Settings
from pbem.daemon.receive.intake import Intake
from pbem.daemon.receive.mailbox import Mailbox
from pbem.daemon.receive.processor import MailProcessor
from pbem.daemon.schedule import Schedule
from pbem.daemon.send.sender import Sender
from pbem.daemon.timekeeper import TICK, Timekeeper
from pbem.daemon.translator import Translator
from pbem.daemon.worker import Worker
from pbem.durations import HOUR, MINUTE, format_duration
from pbem.errors import OperatorError
from pbem.faults import explain
from pbem.health.figures import STUCK_AFTER, read_queues
from pbem.health.parts import INBOX, LISTENER, Health
from pbem.mail.transport.listener import Listener
from pbem.referee.upkeep.prune import prune_in_batches
from pbem.store.database import sqlite_file
from pbem.wiring.accounts import imap_account
from pbem.wiring.database import database_url, lock_folder, make_data_dir
from pbem.wiring.opening import open_referee

log = logging.getLogger(__name__)

_STOP_TIMEOUT = 5.0
_FIRST_PRUNING_DELAY = 5.0
_PRUNING_PAUSE = 0.02
_DELIVERY_CHECK = 10.0
_USE_POSTGRES = "Stop it first, or use PostgreSQL (database_url) to run several."


class Daemon:
    """A context manager: the server runs inside it.

    Of a site's processes, only the one that leads watches the IMAP inbox and enforces deadlines.
    """

    def __init__(self, settings: Settings) -> None:
        settings.require_for_serving()
        self.settings = settings
        self.health = Health()
        self.stopping = threading.Event()
        """Set it to cut a slow start short."""
        self.workers: list[Worker] = []
        self._schedule = Schedule(self.health)
        self._running = ExitStack()
        self._inbox: Mailbox | None = None
        self._timekeeper: Timekeeper | None = None

    def __enter__(self) -> "Daemon":
        try:
            self._start()
        except DBAPIError as error:
            raise OperatorError(f"the server cannot start, as {explain(error)}") from None
        return self

    def _start(self) -> None:
        with ExitStack() as stack:
            make_data_dir(self.settings.data_dir)
            if (file := sqlite_file(database_url(self.settings))) and file.parent.is_dir():
                stack.enter_context(lock_folder(file.parent, _USE_POSTGRES))
            self.referee = open_referee(self.settings)
            locks = stack.enter_context(closing(self.referee.database)).locks
            locks.renew()
            if "translation" in self.settings.duties:
                self._start_worker(Translator(self.settings, self.referee, self.health), stack)
            if "mail" in self.settings.duties:
                self._start_mail(stack)
            else:
                self._schedule.every(TICK, "database", locks.renew)
                stack.enter_context(self._schedule)
            self._start_pages(stack)
            self._running = stack.pop_all()

    def _start_pages(self, stack: ExitStack) -> None:
        if endpoint := self.settings.web:
            from pbem.web.app import Website  # loaded only if used
            from pbem.web.listening import listening

            site = Website(self.referee, self._wake_workers, self.stopping)
            stack.enter_context(listening("web", endpoint, site))

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._running.close()

    def reporting_parts(self) -> list[str]:
        """The parts that report after each step, so that one which is silent is hung."""
        parts = [worker.name for worker in self.workers]
        if "mail" in self.settings.duties:
            parts.append("clock")
            # Only the leader watches the inbox, and after a refused login it is silent on purpose.
            if self._inbox and INBOX not in self.health.troubles:
                parts.append(INBOX)
        return parts

    def _start_mail(self, stack: ExitStack) -> None:
        settings = self.settings
        processor = MailProcessor(self.referee, settings.trusted_receiver)
        self._intake = intake = Intake(processor, self.health, settings)
        sender = Sender(settings, self.referee, self.health)
        self._account = imap_account(settings) if settings.imap_url else None
        with ExitStack() as leading:
            leading.callback(self._step_down)
            self._lead_if_free()  # deadlines get the downtime back before any mail is handled
            self._start_worker(sender, stack)
            self._start_worker(intake, stack)
            stack.enter_context(leading.pop_all())
        self._schedule.every(TICK, "clock", self.tick)
        self._schedule.every(MINUTE, "queues", self.alert_if_stuck)
        self._schedule.every(_DELIVERY_CHECK, "alerts", self.referee.alert_if_mail_fails)
        self._schedule.every(HOUR, "pruning", self._prune, first=_FIRST_PRUNING_DELAY)
        while self._inbox and not (self._inbox.first_attempt.wait(0.1) or self.stopping.is_set()):
            pass  # mail in the IMAP inbox is older than any that the listener would take
        stack.enter_context(self._schedule)
        if settings.listen:
            on_health = partial(self.health.report, LISTENER)
            listen, spool = settings.listen, str(settings.data_dir)
            stack.enter_context(Listener(listen, settings.address, intake.accept, on_health, spool))

    def _start_worker(self, worker: Worker, stack: ExitStack) -> None:
        worker.on_progress = lambda: self._wake_workers(exclude=worker)
        self.workers.append(worker)
        worker.start()
        stack.callback(worker.thread.join, _STOP_TIMEOUT)
        stack.callback(worker.stop)

    def _wake_workers(self, exclude: Worker | None = None) -> None:
        for worker in self.workers:
            if worker is not exclude:
                worker.wake()

    def _lead_if_free(self) -> None:
        """Take over if nobody leads, and step down if the lead may have passed to another."""
        try:
            leads = self.referee.database.locks.renew(lead=True)
        except Exception:
            self._step_down()
            raise
        if not leads or self._timekeeper:
            return
        inbox = Mailbox(self._account, self.settings, self._intake) if self._account else None
        self._inbox, self._timekeeper = inbox, Timekeeper(self.referee, self.health, inbox)
        if inbox:
            inbox.start()
        if not self.referee.database.is_sqlite:
            log.info("this process now keeps time%s", " and watches the inbox" if inbox else "")

    def _step_down(self) -> None:
        inbox, self._inbox, self._timekeeper = self._inbox, None, None
        if inbox:
            inbox.stop()
            inbox.report(None)

    def tick(self) -> None:
        self._lead_if_free()
        if self._timekeeper and self._timekeeper.tick():
            self._wake_workers()

    def _prune(self) -> None:
        if self._timekeeper:
            for _ in prune_in_batches(self.referee.database, self.referee.site):
                if self.stopping.wait(_PRUNING_PAUSE):
                    return

    def alert_if_stuck(self) -> None:
        with self.referee.database.reading() as session:
            queues = read_queues(session, self.referee.site.clock())
        for name, queue in queues.items():
            if queue.oldest_seconds > STUCK_AFTER:
                waited = format_duration(queue.oldest_seconds)
                self.referee.alert(name, f"Something has waited in the {name} for {waited}.")
        for part, why in self.health.lasting(STUCK_AFTER).items():
            self.referee.alert(f"{part} trouble", f"The {part} is out of order: {why}")
