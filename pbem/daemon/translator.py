"""Messages on their way through the translation desk."""

import logging
import time
from functools import partial

from pbem.config import Settings
from pbem.daemon.health import Health
from pbem.daemon.worker import Worker, backoff, despite_clashes
from pbem.durations import MINUTE
from pbem.faults import describe, is_passing
from pbem.referee.referee import Referee
from pbem.store import queues
from pbem.store.models import TranslationJob
from pbem.translate.desk import Desk, Request, TranslationError

log = logging.getLogger(__name__)

_BATCH = 32
_LULL = 0.05
_LONGEST_GATHERING = 1.0


class Translator(Worker):
    name = "translator"
    pace = 0.1

    def __init__(self, settings: Settings, referee: Referee, health: Health) -> None:
        super().__init__(health)
        self.referee = referee
        self.database = referee.database
        self.clock = referee.site.clock
        self.desk = Desk(
            settings.models_dir, settings.translation_memory_mb, settings.translation_idle
        )

    def stop(self) -> None:
        super().stop()
        self.desk.close()

    def step(self) -> bool:
        if not self._gather():
            self.desk.tidy()
            return False
        with self.database.transaction() as session:
            jobs = queues.take_translations(session, self.database.presence, self.clock(), _BATCH)
        results = self.desk.translate([Request(job.text, tuple(job.path)) for job in jobs])
        for job, result in zip(jobs, results, strict=True):
            if not isinstance(result, TranslationError):
                self._deliver(job, result)
            elif not self.stopping.is_set():
                self._put_off(job, str(result))
        return bool(jobs)

    def _gather(self) -> bool:
        """Whether there is work. Waits while more is coming, as a batch costs little more than
        one text, and whatever misses it waits for the whole of it."""
        until = time.monotonic() + _LONGEST_GATHERING
        seen = 0
        while True:
            with self.database.reading() as session:
                due = queues.due_translations(session, self.clock(), _BATCH, self.database.presence)
                coming = len(due) > seen or (due and queues.waiting_mail(session, 1))
            seen = len(due)
            if not coming or seen == _BATCH or time.monotonic() > until:
                return seen > 0
            self.stopping.wait(_LULL)

    def _deliver(self, job: TranslationJob, texts: list[str]) -> None:
        try:
            despite_clashes(partial(self.referee.translated, job.id, job.table_id, texts))
        except Exception as error:
            if is_passing(error):
                raise
            self._put_off(job, describe(error))
        self.on_progress()

    def _put_off(self, job: TranslationJob, why: str) -> None:
        log.warning("translation %d failed, and will be tried again: %s", job.id, why)
        until = self.clock() + backoff(job.attempts, 2, 5 * MINUTE)
        with self.database.transaction() as session:
            queues.put_off_translation(session, job, until, why)
