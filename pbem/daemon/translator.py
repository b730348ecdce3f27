"""The worker that takes texts from the translation queue, and returns them to the referee."""

import logging
from functools import partial

from pbem.config import Settings
from pbem.daemon.worker import Worker, backoff
from pbem.durations import MINUTE
from pbem.faults import describe, is_transient
from pbem.health.parts import Health
from pbem.referee.referee import Referee
from pbem.store import translations
from pbem.store.database import retry_on_conflict
from pbem.store.models import TranslationJob
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import Request, TranslationError

log = logging.getLogger(__name__)

_BATCH = 32


class Translator(Worker):
    name = "translator"
    min_interval = 0.03

    def __init__(self, settings: Settings, referee: Referee, health: Health) -> None:
        super().__init__(referee, health)
        self.process = TranslatorProcess(settings.models_dir, settings.translation_memory_mb)
        self._idle_seconds = settings.translation_idle

    def stop(self) -> None:
        super().stop()
        self.process.close()

    def step(self) -> bool:
        with self.database.reading() as session:  # a claim would take the lock for writing
            is_idle = not translations.due(session, self.database.locks, self.clock(), 1)
        if is_idle:
            self.process.stop_if_idle(self._idle_seconds)
            return False
        with self.database.transaction() as session:
            jobs = translations.claim(session, self.database.locks, self.clock(), _BATCH)
        results = self.process.translate([Request(job.text, tuple(job.path)) for job in jobs])
        for job, result in zip(jobs, results, strict=True):
            if not isinstance(result, TranslationError):
                self._deliver(job, result)
            elif not self.stopping.is_set():
                self._postpone(job, str(result))
        return bool(jobs)

    def _deliver(self, job: TranslationJob, texts: list[str]) -> None:
        try:
            retry_on_conflict(partial(self.referee.translated, job.id, job.table_id, texts))
        except Exception as error:
            if is_transient(error):
                raise
            self._postpone(job, describe(error))
        self.on_progress()

    def _postpone(self, job: TranslationJob, why: str) -> None:
        log.warning("translation %d failed, and will be tried again: %s", job.id, why)
        until = self.clock() + backoff(job.attempts, 2, 5 * MINUTE)
        with self.database.transaction() as session:
            translations.postpone(session, job, until, why)
