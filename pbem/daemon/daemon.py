"""Starting and stopping the parts of the server, in the right order."""

import threading
from contextlib import ExitStack, closing

from sqlalchemy.exc import DBAPIError

from pbem.config import Settings
from pbem.daemon.folder_lock import lock_folder
from pbem.daemon.health import Health
from pbem.daemon.intake import Intake
from pbem.daemon.leader import Leader
from pbem.daemon.schedule import Schedule
from pbem.daemon.sender import Sender
from pbem.daemon.timekeeper import TICK
from pbem.daemon.translator import Translator
from pbem.daemon.trial import Trials
from pbem.daemon.worker import Worker
from pbem.durations import HOUR, MINUTE, tell_duration
from pbem.errors import OperatorError
from pbem.faults import explain
from pbem.mail.listener import Listener
from pbem.mail.proof import Prover
from pbem.operate.figures import STUCK_AFTER
from pbem.operate.opening import database_url, make_data_dir, open_referee
from pbem.referee.prune import prune_in_batches
from pbem.store import queues
from pbem.store.database import sqlite_file

_STOP_PATIENCE = 5.0
_FIRST_PRUNING = 5.0
_REST_BETWEEN_PRUNINGS = 0.02
_USE_POSTGRES = "Stop it first, or use PostgreSQL (database_url) to run several."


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
        self._schedule = Schedule(self.health)
        self._running = ExitStack()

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
            presence = stack.enter_context(closing(self.referee.database)).presence
            presence.renew()
            if "translation" in self.settings.duties:
                self._hire(Translator(self.settings, self.referee, self.health), stack)
            if "mail" in self.settings.duties:
                self._start_mail(stack)
            else:
                self._schedule.every(TICK, "database", presence.renew)
                stack.enter_context(self._schedule)
            self._running = stack.pop_all()

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._running.close()

    @property
    def watches_inbox(self) -> bool:
        return "mail" in self.settings.duties and self._leader.watches_inbox

    def _start_mail(self, stack: ExitStack) -> None:
        settings = self.settings
        prover = Prover(settings.address, settings.trusted_receiver)
        intake = Intake(self.referee, prover, self.health, Trials(settings))
        sender = Sender(settings, self.referee, self.health)
        self._leader = leader = Leader(settings, intake, self.health)
        with ExitStack() as leading:
            leading.callback(leader.step_down)
            leader.review()  # the clocks are put right before any mail is handled
            self._hire(sender, stack)
            self._hire(intake, stack)
            stack.enter_context(leading.pop_all())
        self._schedule.every(TICK, "clock", lambda: self._ring() if leader.tick() else None)
        self._schedule.every(settings.imap_poll, "poll", leader.poll)
        self._schedule.every(MINUTE, "queues", self.alert_if_stuck)
        self._schedule.every(HOUR, "pruning", self._prune, first=_FIRST_PRUNING)
        leader.await_first_look(self.stopping)  # what waits in the inbox came first
        stack.enter_context(self._schedule)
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

    def _prune(self) -> None:
        if self._leader.leading:
            for _ in prune_in_batches(self.referee.database, self.referee.site):
                if self.stopping.wait(_REST_BETWEEN_PRUNINGS):
                    return

    def alert_if_stuck(self) -> None:
        now = self.referee.site.clock()
        with self.referee.database.reading() as session:
            depths = queues.depths(session)
        for name, depth in depths.items():
            if depth.oldest and now - depth.oldest > STUCK_AFTER:
                waited = tell_duration(now - depth.oldest)
                self.referee.alert(name, f"Something has waited in the {name} for {waited}.")
        for part, why in self.health.lasting(STUCK_AFTER).items():
            self.referee.alert(f"{part} trouble", f"The {part} is out of order: {why}")
