"""Starting and stopping the parts of the server, in the right order."""

import fcntl
import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC
from pathlib import Path

from apscheduler.schedulers.background import BackgroundScheduler

from pbem.config import Settings
from pbem.daemon.health import Health
from pbem.daemon.inbox import Inbox
from pbem.daemon.intake import Intake
from pbem.daemon.opening import make_data_dir, open_referee
from pbem.daemon.sender import Sender
from pbem.daemon.timekeeper import TICK, Timekeeper
from pbem.daemon.translator import Translator
from pbem.daemon.worker import Worker, explain
from pbem.errors import OperatorError
from pbem.mail.listener import Listener
from pbem.mail.proof import Prover
from pbem.referee.durations import HOUR, MINUTE, tell_duration
from pbem.store import queues

log = logging.getLogger(__name__)

STUCK_AFTER = 15 * MINUTE
_STOP_PATIENCE = 5.0


class Daemon:
    """A context manager: the server runs inside it."""

    def __init__(self, settings: Settings) -> None:
        settings.require("address")
        if "mail" in settings.duties:
            settings.require("imap_url", "listen")
            settings.require("smtp_url")
        self.settings = settings
        self.health = Health()
        self.stopping = threading.Event()
        """Set it to cut a slow start short."""
        self.workers: list[Worker] = []
        self._scheduler = BackgroundScheduler(timezone=UTC)
        self._running = ExitStack()

    def __enter__(self) -> "Daemon":
        with ExitStack() as stack:
            make_data_dir(self.settings.data_dir)
            if not _uses_postgres(self.settings):
                _lock_folder(self.settings.data_dir, stack)
            self.referee = open_referee(self.settings)
            stack.callback(self.referee.database.close)
            if "translation" in self.settings.duties:
                self._hire(Translator(self.settings, self.referee, self.health), stack)
            if "mail" in self.settings.duties:
                self._start_mail(stack)
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def _start_mail(self, stack: ExitStack) -> None:
        settings, referee = self.settings, self.referee
        intake = Intake(referee, Prover(settings.address, settings.trusted_receiver), self.health)
        inbox = Inbox(settings, intake, self.health) if settings.imap_url else None
        timekeeper = Timekeeper(referee, self.health, inbox)
        timekeeper.start()
        self._hire(Sender(settings, referee, self.health), stack)
        self._hire(intake, stack)
        if inbox:
            inbox.start()
            stack.callback(inbox.join, _STOP_PATIENCE)
            stack.callback(inbox.stop)
            self._every(settings.imap_poll, "poll", inbox.watcher.poll)
            while not (inbox.watcher.first_attempt.wait(0.1) or self.stopping.is_set()):
                pass
        self._every(TICK, "clock", lambda: self._ring() if timekeeper.tick() else None)
        self._every(MINUTE, "queues", self._alert_if_stuck)
        self._every(HOUR, "pruning", referee.prune)
        self._scheduler.start()
        stack.callback(self._scheduler.shutdown)
        if settings.listen:
            listener = Listener(settings.listen, settings.address, intake.accept)
            listener.start()
            stack.callback(listener.stop)

    def _hire(self, worker: Worker, stack: ExitStack) -> None:
        worker.on_progress = lambda: self._ring(but=worker)
        self.workers.append(worker)
        worker.start()
        stack.callback(worker.join, _STOP_PATIENCE)
        stack.callback(worker.stop)

    def _ring(self, but: Worker | None = None) -> None:
        for worker in self.workers:
            if worker is not but:
                worker.ring()

    def _every(self, seconds: float, name: str, job: Callable[[], object]) -> None:
        def run() -> None:
            try:
                job()
            except Exception as error:
                self.health.report(name, explain(error))
            else:
                self.health.report(name, None)

        self._scheduler.add_job(
            run, "interval", seconds=seconds, coalesce=True, misfire_grace_time=None
        )

    def _alert_if_stuck(self) -> None:
        now = self.referee.site.clock()
        with self.referee.database.reading() as session:
            depths = queues.depths(session)
        for name, depth in depths.items():
            if depth.oldest and now - depth.oldest > STUCK_AFTER:
                waited = tell_duration(now - depth.oldest)
                self.referee.alert(name, f"Something has waited in the {name} for {waited}.")


def _uses_postgres(settings: Settings) -> bool:
    url = settings.database_url
    return bool(url and url.get_secret_value().startswith("postgres"))


def _lock_folder(folder: Path, stack: ExitStack) -> None:
    lock = stack.enter_context((folder / "daemon.lock").open("w"))
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise OperatorError(
            f"another pbem serve is already running on data_dir {folder}. Stop it first, or use "
            "PostgreSQL (database_url) to run several."
        ) from None
