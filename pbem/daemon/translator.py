"""Messages on their way through the translation desk."""

import logging

from pbem.config import Settings
from pbem.daemon.health import Health
from pbem.daemon.worker import Worker, backoff
from pbem.referee.durations import MINUTE
from pbem.referee.referee import Referee, describe, is_passing
from pbem.store import queues
from pbem.store.models import TranslationJob
from pbem.translate.desk import Desk, Request, TranslationError

log = logging.getLogger(__name__)

_BATCH = 32


class Translator(Worker):
    name = "translator"

    def __init__(self, settings: Settings, referee: Referee, health: Health) -> None:
        super().__init__(health)
        self.referee = referee
        self.desk = Desk(
            settings.models_dir, settings.translation_memory_mb, settings.translation_idle
        )

    def stop(self) -> None:
        super().stop()
        self.desk.close()

    def step(self) -> bool:
        with self.referee.database.reading() as session:
            jobs = queues.due_translations(session, self.referee.site.clock(), _BATCH)
        if not jobs:
            self.desk.tidy()
            return False
        results = self.desk.translate([Request(job.text, tuple(job.path)) for job in jobs])
        for job, result in zip(jobs, results, strict=True):
            if not isinstance(result, TranslationError):
                self._deliver(job, result)
            elif not self.stopping.is_set():
                self._put_off(job, str(result))
        return True

    def _deliver(self, job: TranslationJob, texts: list[str]) -> None:
        try:
            self.referee.translated(job.id, job.table_id, texts)
        except Exception as error:
            if is_passing(error):
                raise
            self._put_off(job, describe(error))
        self.on_progress()

    def _put_off(self, job: TranslationJob, why: str) -> None:
        log.warning("translation %d failed, and will be tried again: %s", job.id, why)
        until = self.referee.site.clock() + backoff(job.attempts, 2, 5 * MINUTE)
        with self.referee.database.transaction() as session:
            queues.put_off(session, job, until, why)
